package client

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/moot/moot/contracts"
)

const (
	// chunksInFlight keeps the log busy, and is all that another call can find ahead of it.
	chunksInFlight = 4
	uploadWait     = contracts.Duration(time.Minute)
	// cancelTimeout bounds an effort whose failure only leaves the chunks to a timer.
	cancelTimeout = 3 * time.Second
)

// TableUpload uploads a file as a table, or as its next version, and returns once
// the table can be asked about. It holds about a megabyte of the file at a time.
// An error from file is returned as it is.
//
// With [WithKey], a repeat with the same file gives the first version again.
func (c *Client) TableUpload(ctx context.Context, in contracts.UploadTable, file io.Reader, opts ...Option) (contracts.OneTable, error) {
	var all Option
	for _, opt := range opts {
		all.key, all.fence = cmp.Or(opt.key, all.key), cmp.Or(opt.fence, all.fence)
	}
	c = c.Under(cmp.Or(all.fence, c.fence))
	upload, err := c.TableBeginUpload(ctx, in)
	if err != nil {
		return contracts.OneTable{}, notUploaded(err)
	}
	finish := contracts.FinishUpload{Table: in, Upload: upload.ID, Wait: uploadWait}
	if finish.Digest, err = c.sendChunks(ctx, contracts.PutChunk{Name: in.Name, Upload: upload.ID}, file); err == nil {
		upload, err = c.finishUpload(ctx, finish, all.key)
	} else {
		err = notUploaded(err)
	}
	if err != nil || upload.ID != finish.Upload {
		ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), cancelTimeout)
		defer stop()
		_, _ = c.Under(0).TableCancelUpload(ctx, contracts.CancelUpload{Name: in.Name, Upload: finish.Upload})
	}
	switch {
	case err != nil:
		return contracts.OneTable{}, err
	case upload.Table == nil:
		return contracts.OneTable{}, cmp.Or(upload.Problem, contracts.ErrOutcomeUnknown.Errorf("the upload is %s: use a client of the swarm's release", upload.Status))
	}
	return contracts.OneTable{Table: *upload.Table}, nil
}

// notUploaded is for the steps after which there is no table, whatever became of them.
func notUploaded(err error) error {
	if errors.Is(err, contracts.ErrOutcomeUnknown) {
		return contracts.ErrNoQuorum.Errorf(`the upload was broken off, and the table is as it was: upload the file again, or see "moot status"`)
	}
	return err
}

func (c *Client) sendChunks(ctx context.Context, next contracts.PutChunk, file io.Reader) (digest string, err error) {
	sending, stopped := errgroup.WithContext(ctx)
	sending.SetLimit(chunksInFlight)
	sums := sha256.New()
	for ; err == nil && stopped.Err() == nil; next.Index++ {
		chunk := next
		if chunk.Data, err = readChunk(file); len(chunk.Data) == 0 {
			break
		}
		if tooLarge := contracts.CheckTableSize(int64(chunk.Index)*contracts.ChunkBytes + 1); tooLarge != nil {
			err = tooLarge
			break
		}
		sum := sha256.Sum256(chunk.Data)
		sums.Write(sum[:])
		sending.Go(func() error {
			_, err := c.TablePutChunk(stopped, chunk)
			return err
		})
	}
	if err == io.EOF { //nolint:errorlint // a wrapped one is a failure, and not the end
		err = nil
	}
	return hex.EncodeToString(sums.Sum(nil)), cmp.Or(err, sending.Wait(), ctx.Err())
}

// readChunk is not io.ReadFull, which reports a short last chunk with the same
// error that a body gives when it is cut off.
func readChunk(file io.Reader) (data []byte, err error) {
	data = make([]byte, 0, contracts.ChunkBytes)
	for err == nil && len(data) < cap(data) {
		var n int
		n, err = file.Read(data[len(data):cap(data)])
		data = data[:len(data)+n]
	}
	return data, err
}

// finishUpload gives the upload as it has ended. Under a key that may be an earlier one.
func (c *Client) finishUpload(ctx context.Context, in contracts.FinishUpload, key string) (contracts.Upload, error) {
	for {
		upload, err := c.TableFinishUpload(ctx, in, WithKey(key))
		for err == nil && upload.Status == contracts.UploadReading {
			if upload, err = c.TableGetUpload(ctx, contracts.GetUpload{Name: in.Table.Name, Upload: upload.ID, Wait: uploadWait}); err != nil {
				return upload, &caused{contracts.ErrOutcomeUnknown.Errorf("the file has arrived, but the wait for its table ended (%v): %s", err, lookFirst), err}
			}
		}
		switch {
		case err != nil:
			return upload, err
		case upload.Status == contracts.UploadLapsed && upload.ID != in.Upload:
			// The first try was not done. All its repeats agree on the key of the next.
			key = "after upload " + upload.ID
		case upload.Status != contracts.UploadReceiving:
			return upload, nil
		}
	}
}
