package client

import (
	"context"
	"fmt"
	"io"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/proof"
)

// LedgerList lists the ledger's entries, oldest first.
func (c *Client) LedgerList(ctx context.Context, in contracts.ListLedger, opts ...Option) (contracts.Page[contracts.LedgerEntry], error) {
	return Do(ctx, c, contracts.LedgerList, in, opts...)
}

// LedgerCheckpoint gives the signed head of the ledger's tree.
func (c *Client) LedgerCheckpoint(ctx context.Context, in contracts.GetCheckpoint, opts ...Option) (contracts.Checkpoint, error) {
	return Do(ctx, c, contracts.LedgerCheckpoint, in, opts...)
}

// LedgerProof proves that an entry is in the ledger, or that the ledger has only
// grown since it had a size.
func (c *Client) LedgerProof(ctx context.Context, in contracts.ProveLedger, opts ...Option) (contracts.Proof, error) {
	return Do(ctx, c, contracts.LedgerProof, in, opts...)
}

// ExportLedger writes the ledger as JSON Lines, for [proof.VerifyExport], and
// gives the checkpoint that covers what it wrote. Each line is one Write.
func (c *Client) ExportLedger(ctx context.Context, to io.Writer) (contracts.Checkpoint, error) {
	head, err := c.LedgerCheckpoint(ctx, contracts.GetCheckpoint{})
	if err != nil || head.Size == 0 {
		return head, err
	}
	for entry, err := range All(ctx, c, contracts.LedgerList, contracts.ListLedger{Limit: contracts.MaxPageItems}) {
		if err != nil {
			return head, err
		}
		line := proof.Exported{LedgerEntry: entry}
		if entry.Seq == head.Size {
			line.Checkpoint = head.Note
		}
		text, err := jsonv2.Marshal(line)
		if err == nil {
			_, err = to.Write(append(text, '\n'))
		}
		if err != nil {
			return head, fmt.Errorf("write entry %d: %w", entry.Seq, err)
		}
		if entry.Seq == head.Size {
			return head, nil
		}
	}
	return head, contracts.ErrConflict.Errorf("the ledger has lost entries during the export, as after a restore: export it again")
}
