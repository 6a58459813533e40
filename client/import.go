package client

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"

	"github.com/moot/moot/contracts"
)

// DomainImport makes a new domain from a bundle. The domain appears whole, once the
// bundle's checksum has been found right, or not at all. It holds a few megabytes
// of the bundle at a time. An error from bundle is returned as it is.
func (c *Client) DomainImport(ctx context.Context, in contracts.ImportDomain, bundle io.Reader) (contracts.ImportedDomain, error) {
	c = c.Under(0)
	begun, err := c.DomainBeginImport(ctx, in)
	if err != nil {
		return contracts.ImportedDomain{}, notImported(err)
	}
	var out contracts.ImportedDomain
	b := newBundleReader(bundle)
	header, err := b.header()
	if err == nil {
		err = notImported(c.sendRecords(ctx, begun.ID, b))
	}
	if err == nil {
		out, err = c.DomainFinishImport(ctx, contracts.FinishImport{ID: begun.ID, Header: header, Records: b.records, SHA256: hex.EncodeToString(b.sum.Sum(nil))})
	}
	if err != nil {
		ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), cancelTimeout)
		defer stop()
		_, _ = c.DomainCancelImport(ctx, begun)
	}
	return out, err
}

// notImported is for the steps after which there is no domain, whatever became of them.
func notImported(err error) error {
	if errors.Is(err, contracts.ErrOutcomeUnknown) {
		return contracts.ErrNoQuorum.Errorf(`the import was broken off, and no domain was made: import the bundle again, or see "moot status"`)
	}
	return err
}

// sendRecords passes the lines on as they are, so that the swarm checks them like any input.
func (c *Client) sendRecords(ctx context.Context, id string, b *bundleReader) error {
	var (
		held        [][]byte
		sent, size  int
		afterSingle bool
	)
	for {
		record, field, err := b.next()
		ended, single := err == io.EOF, field == "contract" //nolint:errorlint // a wrapped one is a failure, and not the end
		if err != nil && !ended {
			return err
		}
		if len(held) > 0 && (ended || single || afterSingle || len(held) == contracts.MaxImportRecords || size+len(record) > contracts.MaxPayloadBytes) {
			input := fmt.Appendf(nil, `{"id":%q,"offset":%d,"records":[%s]}`, id, sent, bytes.Join(held, []byte(",")))
			if _, err := c.Call(ctx, contracts.DomainPutImport.Name(), input); err != nil && !ended {
				return b.explain(err)
			} else if err != nil {
				return err
			}
			held, sent, size = held[:0], sent+len(held), 0
		}
		if ended {
			return nil
		}
		held, size, afterSingle = append(held, bytes.Clone(record)), size+len(record), single
	}
}
