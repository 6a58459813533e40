package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/moot/moot/client"
	"github.com/moot/moot/cmd/moot/internal/screen"
	"github.com/moot/moot/contracts"
)

// exportTries lets an export to a file outlast a few changes of its domain.
const exportTries = 3

func (a *app) domainExport() *cobra.Command {
	cmd := command("export FILE", contracts.DomainExport.Help(), `
moot domain export ops.moot --domain ops
moot domain export - | gzip > default.moot.gz`)
	cmd.Long = cmd.Short + ".\n\nFILE must be new; - is standard output. The bundle has every cell that you may see, and is not encrypted."
	cmd.Args, cmd.ValidArgsFunction, cmd.Annotations = arguments(1, 1), nil, map[string]string{operationKey: contracts.DomainExport.Name()}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if args[0] == "-" && screen.IsTerminal(a.screen.Out) {
			return invalid("a bundle is not for a terminal: name a file, or pipe it on")
		}
		return a.connected(cmd, func(ctx context.Context, c *client.Client) error {
			if args[0] == "-" {
				return export(ctx, c, a.screen.Out)
			}
			return a.saveBundle(ctx, c, args[0])
		})
	}
	return a.asClient(cmd)
}

func export(ctx context.Context, c *client.Client, to io.Writer) error {
	bundle, err := c.DomainExport(ctx, contracts.Empty{})
	if err != nil {
		return err
	}
	defer bundle.Close()
	_, err = io.Copy(to, bundle)
	return err
}

// saveBundle leaves no part of a file behind.
func (a *app) saveBundle(ctx context.Context, c *client.Client, path string) error {
	for try := 1; ; try++ {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if errors.Is(err, fs.ErrExist) {
			return exitError{exitConflict, errors.New(path + " exists, and an export replaces nothing: give a new name, or delete it")}
		} else if err != nil {
			return err
		}
		bar := a.screen.Transfer(c.Domain(), -1)
		err = errors.Join(export(ctx, c, io.MultiWriter(file, bar)), file.Sync(), file.Close())
		if bar.Clear(); err == nil {
			a.screen.Line("Domain %s is in %s.", c.Domain(), path)
			return nil
		}
		if stuck := os.Remove(path); stuck != nil || try == exportTries || !errors.Is(err, contracts.ErrConflict) {
			return errors.Join(err, stuck)
		}
	}
}

func (a *app) domainImport() *cobra.Command {
	var in contracts.ImportDomain
	cmd := command("import FILE", contracts.DomainImport.Help(), `
moot domain import ops.moot --name ops --admin ann
gunzip -c ops.moot.gz | moot domain import - --name ops --admin ann`)
	cmd.Long = cmd.Short + ".\n\nThe domain appears whole or not at all. - is standard input."
	cmd.Args, cmd.ValidArgsFunction, cmd.Annotations = arguments(1, 1), nil, map[string]string{operationKey: contracts.DomainImport.Name()}
	cmd.Flags().StringVar(&in.Name, "name", "", "The new domain's name.")
	cmd.Flags().StringVar(&in.Admin, "admin", "", "The person who is its first admin.")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if in.Name == "" || in.Admin == "" {
			return invalid("--name or --admin is missing: give the new domain's name, and the person who is its first admin")
		}
		return a.connected(cmd, func(ctx context.Context, c *client.Client) error {
			var out contracts.ImportedDomain
			err := a.sendFile(ctx, args[0], in.Name, -1, func(bundle io.Reader) (err error) {
				out, err = c.DomainImport(ctx, in, bundle)
				return err
			})
			if err != nil {
				return err
			}
			return tell(a, out, func() { a.screen.Line("Domain %s is imported, and %s is its admin.", out.Domain.Name, in.Admin) })
		})
	}
	return a.asClient(a.withJSON(cmd))
}

// bundleSteps are what export and import are made of.
func (a *app) bundleSteps() []*cobra.Command {
	nothing := func(contracts.Empty) {}
	return []*cobra.Command{
		operation(a, contracts.DomainBeginExport, verb{"begin-export", "", "moot domain begin-export"}, asJSON[contracts.BundleHeader](a)),
		operation(a, contracts.DomainReadExport, verb{"read-export", "", `moot domain read-export --after "$NEXT"`}, asJSON[contracts.BundlePage](a)),
		operation(a, contracts.DomainBeginImport, verb{"begin-import NAME", "name", "moot domain begin-import copy --admin owner"}, asJSON[contracts.Import](a)),
		operation(a, contracts.DomainPutImport, verb{"put-import ID", "id", `moot domain put-import "$ID" --records @records.json`}, nothing),
		operation(a, contracts.DomainFinishImport, verb{"finish-import ID", "id", `moot domain finish-import "$ID" --header @header.json --records 12`},
			asJSON[contracts.ImportedDomain](a)),
		operation(a, contracts.DomainCancelImport, verb{"cancel-import ID", "id", `moot domain cancel-import "$ID"`}, nothing),
	}
}

// asJSON shows an output that is only of use to a program.
func asJSON[Out any](a *app) func(Out) {
	return func(out Out) {
		data, _ := json.Marshal(out) // it came as JSON
		a.screen.Text(string(data))
	}
}
