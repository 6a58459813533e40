package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/moot/moot/client"
	"github.com/moot/moot/cmd/moot/internal/screen"
	"github.com/moot/moot/contracts"
)

func (a *app) ledger() *cobra.Command {
	return group("ledger", "Read, export and verify the record of decisions", `
moot ledger checkpoint > kept.checkpoint
moot ledger export ledger.jsonl
moot ledger verify ledger.jsonl --checkpoint kept.checkpoint`,
		operation(a, contracts.LedgerList, verb{"list", "", "moot ledger list --subject ann\nmoot ledger list --domain " + contracts.SwarmLedger},
			table(a, "SEQ TIME KIND PRINCIPAL SUBJECT DETAIL", func(e contracts.LedgerEntry) []string {
				return []string{count(e.Seq), moment(e.Time), string(e.Kind), e.Principal, e.Subject, string(e.Detail)}
			})),
		operation(a, contracts.LedgerCheckpoint, verb{"checkpoint", "", "moot ledger checkpoint > kept.checkpoint"},
			func(c contracts.Checkpoint) { a.screen.Text(c.Note) }),
		operation(a, contracts.LedgerProof, verb{"proof [SEQ]", "seq", "moot ledger proof 7 --json > entry.proof"}, a.showProof),
		a.exportLedger(), a.verifyLedger(), a.verifyProof(), a.auditLedger(),
	)
}

func (a *app) showProof(p contracts.Proof) {
	fields := []string{"size", count(p.Size), "root hash", p.RootHash}
	if e := p.Entry; e != nil {
		fields = append(fields, "entry", fmt.Sprintf("%d: %s of %s by %s", e.Seq, e.Kind, e.Subject, e.Principal), "its hash", e.Hash)
	}
	for _, hash := range p.Inclusion {
		fields = append(fields, "inclusion", hash)
	}
	for _, hash := range p.Consistency {
		fields = append(fields, "consistency", hash)
	}
	a.screen.Fields(fields...)
}

func (a *app) exportLedger() *cobra.Command {
	cmd := command("export [FILE]", "Write the whole ledger as JSON Lines", "moot ledger export ledger.jsonl\nmoot ledger export | gzip > ledger.jsonl.gz")
	cmd.Long = cmd.Short + `.

Each line is an entry, and the last also carries a signed checkpoint. FILE must be new; without it, or with -, the
lines go to standard output.`
	cmd.Args, cmd.ValidArgsFunction = arguments(0, 1), nil
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.connected(cmd, func(ctx context.Context, c *client.Client) error {
			if len(args) == 1 && args[0] != "-" {
				return a.exportTo(ctx, c, args[0])
			}
			_, err := c.ExportLedger(ctx, jsonLines{a.screen})
			return err
		})
	}
	return a.asClient(a.withJSON(cmd))
}

func (a *app) exportTo(ctx context.Context, c *client.Client, path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return exitError{exitConflict, errors.New(path + " exists, and an export replaces nothing: give a new name, or delete it")}
	}
	if err != nil {
		return invalid("%w: name a new file in a folder that you can write to", err)
	}
	out := bufio.NewWriter(file)
	head, err := c.ExportLedger(ctx, out)
	if err = cmp.Or(err, out.Flush(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return tell(a, head, func() { a.screen.Line("Wrote the %d entries of %s to %s.", head.Size, head.Origin, path) })
}

// jsonLines prints each Write as one value.
type jsonLines struct{ screen *screen.Screen }

func (l jsonLines) Write(line []byte) (int, error) {
	l.screen.JSON(line)
	return len(line), l.screen.Failure()
}
