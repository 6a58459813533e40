package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/proof"
)

const trustHelp = `

The check is worth what the checkpoint is: take it with "moot ledger checkpoint", and keep it where the swarm's admins
cannot change it. For one that somebody handed you, --key says who must have signed it.`

// againstCheckpoint gives a command the checkpoint that its flags name.
func (a *app) againstCheckpoint(cmd *cobra.Command, run func(kept contracts.Checkpoint, args []string) error) *cobra.Command {
	var path, key string
	cmd.Long = cmd.Short + "." + cmd.Long + trustHelp
	cmd.Flags().StringVar(&path, "checkpoint", "", "the `file` of a checkpoint that you kept, as a note or as JSON")
	cmd.Flags().StringVar(&key, "key", "", "the swarm's public `key`, as in any of its checkpoints")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if path == "" {
			return invalid(`--checkpoint is missing: give a file that "moot ledger checkpoint" printed`)
		}
		text, err := readSmallText(path)
		if err != nil {
			return err
		}
		kept, err := proof.ParseCheckpoint(text)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		if key != "" && key != kept.Key {
			return fmt.Errorf("%s is signed by %s, which is not the key in --key: it is not from that swarm", path, kept.Key)
		}
		return run(kept, args)
	}
	return a.withJSON(cmd)
}

func readSmallText(path string) ([]byte, error) {
	file, err := openText(path)
	if err != nil {
		return nil, invalid("%w", err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, contracts.MaxBatchBytes))
	if err != nil {
		return nil, invalid("%w", err)
	}
	return text, nil
}

func (a *app) verifyLedger() *cobra.Command {
	cmd := command("verify FILE --checkpoint F", "Check an exported ledger, offline", "moot ledger verify ledger.jsonl --checkpoint kept.checkpoint")
	cmd.Long = "\n\nIt fails, and names the place, if an entry was changed, dropped, added or moved. - is standard input."
	cmd.Args, cmd.ValidArgsFunction = arguments(1, 1), nil
	return a.againstCheckpoint(cmd, func(kept contracts.Checkpoint, args []string) error {
		file, err := openText(args[0])
		if err != nil {
			return invalid(`%w: give a file that "moot ledger export" wrote`, err)
		}
		defer file.Close()
		whole, err := proof.VerifyExport(file, kept)
		if err != nil {
			return fmt.Errorf("%s is not the ledger: %w", args[0], err)
		}
		return tell(a, whole, func() { a.showGrowth(kept, whole) })
	})
}

func (a *app) showGrowth(kept, whole contracts.Checkpoint) {
	a.screen.Line("Verified: the %d entries of %s, signed by %s.", whole.Size, whole.Origin, whole.Key)
	if whole.Size > kept.Size {
		a.screen.Line("The first %d are those of your checkpoint. The later ones rest on the swarm's signature alone.", kept.Size)
	}
}

func (a *app) verifyProof() *cobra.Command {
	cmd := command("verify-proof FILE --checkpoint F", "Check, offline, that one entry is in the ledger", `
moot ledger proof 7 --size 120 --json > entry.proof
moot ledger verify-proof entry.proof --checkpoint kept.checkpoint`)
	cmd.Long = "\n\nThe proof's size must be the checkpoint's. It shows that entry, and nothing of the others."
	cmd.Args, cmd.ValidArgsFunction = arguments(1, 1), nil
	return a.againstCheckpoint(cmd, func(kept contracts.Checkpoint, args []string) error {
		text, err := readSmallText(args[0])
		if err != nil {
			return err
		}
		var p contracts.Proof
		if json.Unmarshal(text, &p, json.RejectUnknownMembers(true)) != nil {
			return invalid(`%s is not a proof: give what "moot ledger proof SEQ --json" printed`, args[0])
		}
		if err := proof.VerifyInclusion(p, kept); err != nil {
			return err
		}
		return tell(a, p.Entry, func() {
			e := p.Entry
			a.screen.Line("Verified: entry %d of %s.", e.Seq, kept.Origin)
			a.screen.Fields("time", moment(e.Time), "kind", string(e.Kind), "principal", e.Principal, "subject", e.Subject, "detail", string(e.Detail))
		})
	})
}

func (a *app) auditLedger() *cobra.Command {
	cmd := command("audit --checkpoint F", "Check that the swarm's ledger has only grown since a checkpoint", `
moot ledger audit --checkpoint monday.checkpoint --json > tuesday.checkpoint`)
	cmd.Long = "\n\nIt fetches a proof of a few hashes, and no entries. With --json it prints the new checkpoint."
	return a.asClient(a.againstCheckpoint(cmd, func(kept contracts.Checkpoint, _ []string) error {
		return a.connected(cmd, func(ctx context.Context, c *client.Client) error {
			now, err := c.LedgerCheckpoint(ctx, contracts.GetCheckpoint{})
			if err != nil {
				return err
			}
			p := contracts.Proof{Size: now.Size}
			if kept.Origin == now.Origin && kept.Size > 0 {
				p, err = c.LedgerProof(ctx, contracts.ProveLedger{From: kept.Size, Size: now.Size})
			}
			if errors.Is(err, contracts.ErrNotFound) {
				return fmt.Errorf("the ledger has %d entries, and your checkpoint covers %d: it was cut, or restored from an older backup", now.Size, kept.Size)
			}
			if err == nil {
				err = proof.VerifyConsistency(p, kept, now)
			}
			if err != nil {
				return err
			}
			return tell(a, now, func() { a.showGrowth(kept, now) })
		})
	}))
}
