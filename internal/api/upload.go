package api

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"os"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/api/internal/schema"
)

const (
	// maxUploads bounds the memory of the files that are arriving: each has a few chunks.
	maxUploads = 64
	// maxChunks is how many chunks of all uploads are on their way to the log, ahead of other calls.
	maxChunks = 4
)

// serveUpload takes table.upload's input from the query, and its file from the body.
func (d *door) serveUpload(w http.ResponseWriter, r *http.Request, domain string) error {
	if r.Method != http.MethodPut && r.Method != http.MethodPost {
		return wrongMethod(w, "PUT, POST", "use PUT /v1/{domain}/table.upload?name=NAME, with the file as the body")
	}
	token, err := bearer(r)
	if err != nil {
		return err
	}
	key, fence, err := conditions(r.Header)
	if err != nil {
		return err
	}
	in, err := uploadInput(r)
	if err != nil {
		return err
	}
	defer d.uploads.Add(-1)
	if d.uploads.Add(1) > maxUploads {
		return contracts.ErrOverloaded.Errorf("this node has %d uploads under way: try again in a moment, or call another", maxUploads)
	}
	file := &arriving{door: d, body: r.Body, control: http.NewResponseController(w)}
	out, err := client.New(inTurn{d.As(token), d.chunks}, domain).
		TableUpload(client.WithTraceParent(r.Context(), traceParent(r.Header)), *in, file, client.WithKey(key), client.WithFence(fence))
	if err != nil {
		return interrupted(err, true)
	}
	output, err := contracts.EncodeOutput(&out)
	if err != nil {
		return err
	}
	return d.deliver(w, contracts.TableUpload.Writes, output)
}

func uploadInput(r *http.Request) (*contracts.UploadTable, error) {
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind == "multipart/form-data" {
		return nil, contracts.ErrInvalid.Errorf("the body is a form: send the file itself, as curl -T FILE does")
	}
	if err := contracts.CheckTableSize(r.ContentLength); err != nil {
		return nil, err
	}
	input, err := queryInput(contracts.TableUpload.Operation, r.URL.RawQuery)
	if err != nil {
		return nil, err
	}
	if r.URL.RawQuery == "" {
		return nil, contracts.ErrInvalid.Errorf("name is missing: add ?name=NAME to the URL, and send the file as the body")
	}
	in, err := contracts.TableUpload.Decode(input)
	if err != nil {
		return nil, err
	}
	return in.(*contracts.UploadTable), nil
}

// arriving is a body that has to keep coming. The time that the swarm takes
// between two reads is not held against it.
type arriving struct {
	door     *door
	body     io.Reader
	control  *http.ResponseController
	received int
	waited   time.Duration
}

func (a *arriving) Read(p []byte) (int, error) {
	began := time.Now()
	_ = a.control.SetReadDeadline(a.door.due(began.Add(-a.waited), a.received))
	n, err := a.body.Read(p)
	a.received, a.waited = a.received+n, a.waited+time.Since(began)
	switch {
	case err == nil, errors.Is(err, io.EOF):
		_ = a.control.SetReadDeadline(time.Time{})
		return n, err
	case errors.Is(err, os.ErrDeadlineExceeded):
		return n, withStatus(http.StatusRequestTimeout, contracts.ErrInvalid.Errorf("the file stalled after %d bytes, and nothing was kept: send it again, without a pause", a.received))
	}
	return n, contracts.ErrInvalid.Errorf("the file broke off after %d bytes, and nothing was kept: send it whole", a.received)
}

// inTurn has a caller's chunks wait for a place.
type inTurn struct {
	contracts.Caller
	places chan struct{}
}

func (t inTurn) Call(ctx context.Context, call contracts.Call) (json.RawMessage, error) {
	if call.Op == contracts.TablePutChunk.Name() || call.Op == contracts.DomainPutImport.Name() {
		select {
		case t.places <- struct{}{}:
			defer func() { <-t.places }()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return t.Caller.Call(ctx, call)
}

// uploadPath describes table.upload, which has its input where a read's GET does.
func uploadPath(put endpoint, query []parameter) pathItem {
	file := contentOf("The file, of 256 MiB at most.", "application/octet-stream", &schema.Schema{Type: "string", Format: "binary"})
	file.Required = true
	query = append(query, parameter{Ref: "#/components/parameters/key"}, parameter{Ref: "#/components/parameters/fence"})
	put.RequestBody, put.Parameters = &file, query
	post := put
	post.ID += "_by_post"
	return pathItem{Put: &put, Post: &post}
}
