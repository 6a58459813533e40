package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/moot/moot/client"
	"github.com/moot/moot/cmd/moot/internal/screen"
	"github.com/moot/moot/contracts"
)

func (a *app) tableDownload() *cobra.Command {
	var in contracts.GetTable
	cmd := command("download NAME [FILE]", "Get a table's file back, as it was uploaded", `
moot table download sales sales.csv
moot table download sales --version 1 | head`)
	cmd.Long = cmd.Short + ".\n\nFILE must be new. Without it, or with -, the file goes to standard output."
	cmd.Args = arguments(1, 2)
	cmd.Flags().Uint64Var(&in.Version, "version", 0, "The version (the newest).")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		in.Name = args[0]
		return a.connected(cmd, func(ctx context.Context, c *client.Client) error {
			out, err := c.TableGet(ctx, in)
			switch {
			case err != nil:
				return err
			case len(args) == 2 && args[1] != "-":
				return a.saveTable(ctx, c, out.Table, args[1])
			case !screen.IsTerminal(a.screen.Out):
				return c.TableDownload(ctx, out.Table, a.screen.Out)
			}
			var text bytes.Buffer
			err = c.TableDownload(ctx, out.Table, &text)
			a.screen.Text(string(bytes.ReplaceAll(text.Bytes(), []byte("\r\n"), []byte("\n"))))
			return err
		})
	}
	return a.asClient(cmd)
}

// saveTable leaves no part of a file behind.
func (a *app) saveTable(ctx context.Context, c *client.Client, t contracts.Table, path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return exitError{exitConflict, errors.New(path + " exists, and a download replaces nothing: give a new name, or delete it")}
	} else if err != nil {
		return err
	}
	bar := a.screen.Transfer(t.Name, t.Bytes)
	defer bar.Clear()
	if err := errors.Join(c.TableDownload(ctx, t, io.MultiWriter(file, bar)), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
