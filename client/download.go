package client

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"

	"github.com/moot/moot/contracts"
)

// TableDownload writes the file of a version, as [Client.TableGet] gave it, to w.
// What it has written is the whole file only if it returns nil.
func (c *Client) TableDownload(ctx context.Context, table contracts.Table, w io.Writer) error {
	digest := sha256.New()
	for index := range table.Chunks {
		// A chunk never changes, so the node's own copy will do if it has one yet.
		in := contracts.GetChunk{Name: table.Name, Upload: table.Upload, Index: index, Stale: true}
		chunk, err := c.TableGetChunk(ctx, in)
		if in.Stale = false; err != nil && ctx.Err() == nil {
			chunk, err = c.TableGetChunk(ctx, in)
		}
		if err != nil {
			return err
		}
		sum := sha256.Sum256(chunk.Data)
		digest.Write(sum[:])
		if _, err := w.Write(chunk.Data); err != nil {
			return err
		}
	}
	if hex.EncodeToString(digest.Sum(nil)) != table.Digest {
		return contracts.ErrInternal.Errorf("the file of table %q does not match its digest: call another node, and check this one's disk", table.Name)
	}
	return nil
}
