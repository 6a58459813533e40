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
)

// tableFile is a file that is to be uploaded.
type tableFile struct {
	path  string
	bytes int64 // negative if it is not known
	input contracts.UploadTable
}

func (a *app) tableUpload() *cobra.Command {
	call := a.define(contracts.TableUpload.Operation, verb{"upload FILE...", "", `
moot table upload sales.csv customers.xlsx
moot table upload export.csv --name sales --data-type finance --day-first
gunzip -c sales.csv.gz | moot table upload - --name sales`})
	call.Long += `

A table is named after its file, without the ending, unless --name is given; - is standard input. The command
returns once the table can be asked about, and prints what was decided in reading the file. A file that is refused
changes nothing, and the files after it are still uploaded.`
	call.Args, call.ValidArgsFunction = cobra.MinimumNArgs(1), nil
	call.RunE = func(cmd *cobra.Command, paths []string) error {
		if err := call.prepare(nil); err != nil {
			return err
		}
		files, err := tableFiles(call.input, paths)
		if err != nil {
			return err
		}
		return a.connected(cmd, func(ctx context.Context, c *client.Client) error { return a.uploadAll(ctx, c, call.write, files) })
	}
	return a.asClient(a.withJSON(call.Command))
}

// tableFiles finds what is wrong with any of the files before one is sent.
func tableFiles(in *input, paths []string) (files []tableFile, _ error) {
	name, fileName := in.field("name"), in.field("file_name")
	named, fileNamed := len(name.texts) > 0, len(fileName.texts) > 0
	for _, path := range paths {
		base := filepath.Base(path)
		switch {
		case named && len(paths) > 1:
			return nil, invalid("--name names one table, and there are %d files: leave it out, or upload them one by one", len(paths))
		case !named && path == "-":
			return nil, invalid("standard input has no name: give the table one with --name")
		case !named:
			name.texts = []string{cmp.Or(strings.TrimSuffix(base, filepath.Ext(base)), base)}
		}
		if !fileNamed && path != "-" {
			fileName.texts = []string{strings.ToValidUTF8(base, "?")}
		}
		file := tableFile{path: path}
		var err error
		if file.bytes, err = sizeOfTable(path); err != nil {
			return nil, err
		}
		_, decoded, err := in.encode()
		if err != nil {
			return nil, err
		}
		file.input = *decoded.(*contracts.UploadTable)
		if i := slices.IndexFunc(files, func(f tableFile) bool { return f.input.Name == file.input.Name }); i >= 0 {
			return nil, invalid("%s and %s would both be the table %q: upload one of them by itself, with --name", files[i].path, path, file.input.Name)
		}
		files = append(files, file)
	}
	return files, nil
}

func sizeOfTable(path string) (int64, error) {
	if path == "-" {
		return -1, nil
	}
	switch info, err := os.Stat(path); {
	case err != nil:
		return 0, invalid("%w", err)
	case info.IsDir():
		return 0, invalid("%s is a folder: name the files in it, as in %s", path, filepath.Join(path, "*.csv"))
	case !info.Mode().IsRegular():
		return -1, nil
	case contracts.CheckTableSize(info.Size()) != nil:
		return 0, fmt.Errorf("%s: %w", path, contracts.CheckTableSize(info.Size()))
	default:
		return info.Size(), nil
	}
}

func (a *app) uploadAll(ctx context.Context, c *client.Client, flags writeFlags, files []tableFile) error {
	var refused error
	shown := false
	for _, file := range files {
		own := flags
		if own.key != "" && len(files) > 1 {
			own.key += "/" + file.input.Name
		}
		out, err := a.upload(ctx, c, file, own.options())
		if err != nil {
			if file.path != "-" {
				err = fmt.Errorf("%s: %w", file.path, err)
			}
			if len(files) == 1 || !errors.Is(err, contracts.ErrInvalid) && !errors.Is(err, contracts.ErrTooLarge) {
				return err
			}
			refused = exitError{code: a.report(nil, err)}
			continue
		}
		if shown && !a.json {
			a.screen.Line("")
		}
		shown = true
		if err := tell(a, out, func() { a.showTable(out) }); err != nil {
			return err
		}
	}
	return refused
}

func (a *app) upload(ctx context.Context, c *client.Client, file tableFile, options []client.Option) (out contracts.OneTable, err error) {
	err = a.sendFile(ctx, file.path, file.input.Name, file.bytes, func(from io.Reader) (err error) {
		out, err = c.TableUpload(ctx, file.input, from, options...)
		return err
	})
	return out, err
}

// sendFile hands send a file, or for - standard input, and shows how far it has read.
func (a *app) sendFile(ctx context.Context, path, label string, bytes int64, send func(io.Reader) error) error {
	source := os.Stdin
	if path != "-" {
		var err error
		if source, err = os.Open(path); err != nil {
			return invalid("%w", errors.Unwrap(err))
		}
		defer source.Close()
	}
	// A read of a pipe or a terminal cannot be interrupted, so the copy may last until the program ends.
	from, to := io.Pipe()
	defer from.Close()
	defer context.AfterFunc(ctx, func() { to.CloseWithError(ctx.Err()) })()
	go func() {
		_, err := io.Copy(to, source)
		to.CloseWithError(err)
	}()
	bar := a.screen.Transfer(label, bytes)
	defer bar.Clear()
	return send(io.TeeReader(from, bar))
}
