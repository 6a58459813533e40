package catalog

import (
	"context"
	"errors"
	"sync"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

const (
	largeBytes  = 4 << 20
	largeAtOnce = 2
	fetchers    = 4
)

// fetch gives a version's file. leave is to be called when that is no longer needed.
func (c *Catalog) fetch(ctx context.Context, cl *client.Client, table, upload string) (version contracts.Table, data []byte, leave func(), err error) {
	got, err := client.Do(ctx, cl, contracts.TableGet, contracts.GetTable{Name: table, Upload: upload})
	if err != nil {
		return version, nil, nil, err
	}
	if version, leave = got.Table, func() {}; version.Bytes > largeBytes {
		select {
		case c.large <- struct{}{}:
			leave = func() { <-c.large }
		case <-ctx.Done():
			return version, nil, nil, ctx.Err()
		}
	}
	data = make([]byte, version.Bytes)
	var fetching sync.WaitGroup
	failures := make([]error, min(fetchers, version.Chunks))
	for first := range failures {
		fetching.Go(func() {
			for i := first; i < version.Chunks && failures[first] == nil; i += fetchers {
				failures[first] = fetchChunk(ctx, cl, contracts.GetChunk{Name: table, Upload: upload, Index: i}, data[i*contracts.ChunkBytes:])
			}
		})
	}
	fetching.Wait()
	if err := errors.Join(failures...); err != nil {
		leave()
		return version, nil, nil, err
	}
	return version, data, leave, nil
}

// fetchChunk tries this node's own copy first, since a chunk never changes.
func fetchChunk(ctx context.Context, cl *client.Client, in contracts.GetChunk, into []byte) error {
	local := in
	local.Stale = true
	chunk, err := client.Do(ctx, cl, contracts.TableGetChunk, local)
	if err != nil {
		chunk, err = client.Do(ctx, cl, contracts.TableGetChunk, in)
	}
	copy(into, chunk.Data)
	return err
}
