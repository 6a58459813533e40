package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/tabular"
)

func (a *app) documents() *cobra.Command {
	return group("document", "Register glossaries and notes that say what words and columns mean", "moot document register glossary.md\nmoot document list",
		a.documentRegister(),
		operation(a, contracts.DocumentList, verb{"list", "", "moot document list"},
			table(a, "NAME VERSION DATA_TYPE BYTES REGISTERED BY", func(d contracts.DocumentSummary) []string {
				return []string{d.Name, count(d.Version), d.DataType, fmt.Sprint(d.Bytes), moment(d.RegisteredAt), d.RegisteredBy}
			})),
		operation(a, contracts.DocumentGet, verb{"get NAME", "name", "moot document get glossary"},
			func(out contracts.OneDocument) { a.screen.Text(out.Document.Text) }),
		operation(a, contracts.DocumentDelete, verb{"delete NAME", "name", "moot document delete glossary"},
			func(out contracts.DeletedDocument) {
				a.screen.Line("Deleted %s. What was learned from it stays.", out.Name)
			}),
	)
}

func (a *app) documentRegister() *cobra.Command {
	call := a.define(contracts.DocumentRegister.Operation, verb{"register FILE...", "", `
moot document register glossary.md notes.txt
moot document register --name revenue --text "Revenue is price times quantity."`})
	call.Long += `

A document is named after its file, without the ending, unless --name is given; - is standard input. If one file
cannot be read, none is registered. The agents read a document right after the command returns.`
	call.ValidArgsFunction = nil
	call.RunE = func(cmd *cobra.Command, paths []string) error {
		documents, err := documentsIn(call, paths)
		if err != nil {
			return err
		}
		return a.connected(cmd, func(ctx context.Context, c *client.Client) error {
			for _, document := range documents {
				flags := call.write
				if flags.key != "" && len(documents) > 1 {
					flags.key += "/" + document.Name
				}
				out, err := c.DocumentRegister(ctx, document, flags.options()...)
				if err == nil {
					err = tell(a, out, func() { a.screen.Line("Registered %s, version %d.", out.Name, out.Version) })
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
	return a.asClient(a.withJSON(call.Command))
}

// documentsIn finds what is wrong with any of the files before one is sent.
func documentsIn(call *invocation, paths []string) (documents []contracts.RegisterDocument, _ error) {
	if err := call.prepare(nil); err != nil {
		return nil, err
	}
	name, text := call.input.field("name"), call.input.field("text")
	named, given := len(name.texts) > 0, len(text.texts) > 0
	switch {
	case given == (len(paths) > 0):
		return nil, invalid("give files, or else --text with --name")
	case named && len(paths) > 1:
		return nil, invalid("--name names one document, and there are %d files: leave it out, or register them one by one", len(paths))
	case !named && (given || slices.Contains(paths, "-")):
		return nil, invalid("the text has no file to be named after: give the document a name with --name")
	case given:
		paths = []string{"--text"}
	}
	for _, path := range paths {
		if base := filepath.Base(path); !named {
			name.texts = []string{cmp.Or(strings.TrimSuffix(base, filepath.Ext(base)), base)}
		}
		if !given {
			content, err := readDocument(path)
			if err != nil {
				return nil, invalid("%s: %w", path, err)
			}
			text.texts = []string{content}
		}
		_, decoded, err := call.input.encode()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		document := *decoded.(*contracts.RegisterDocument)
		if i := slices.IndexFunc(documents, func(d contracts.RegisterDocument) bool { return d.Name == document.Name }); i >= 0 {
			return nil, invalid("%s and %s would both be the document %q: register one of them by itself, with --name", paths[i], path, document.Name)
		}
		documents = append(documents, document)
	}
	return documents, nil
}

func readDocument(path string) (_ string, err error) {
	file := os.Stdin
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return "", errors.Unwrap(err)
		}
		defer file.Close()
	}
	// No encoding takes more than two bytes for one of UTF-8.
	limited := &io.LimitedReader{R: file, N: 2*contracts.MaxDocumentBytes + 4}
	text, err := tabular.ReadText(limited)
	if limited.N == 0 || len(text) > contracts.MaxDocumentBytes {
		return "", errors.New("a document may have 1 MiB: register it in parts, each under its own name")
	}
	return text, err
}
