package client

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"sync"
	"time"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/moot/moot/contracts"
)

// openStream is [Do] for an operation whose output is a stream.
func openStream[In any](ctx context.Context, c *Client, op contracts.Op[In, contracts.Stream], in In) (contracts.Stream, error) {
	streamer, ok := c.caller.(contracts.Streamer)
	if !ok {
		return contracts.Stream{}, contracts.ErrInvalid.Errorf("%s needs a caller that is a contracts.Streamer: use a node's, or Dial", op.Name())
	}
	input, err := jsonv2.Marshal(&in, asWritten)
	if err != nil {
		return contracts.Stream{}, contracts.ErrInvalid.Errorf("the input of %s cannot be written as JSON (%v): give text as UTF-8", op.Name(), err)
	}
	return streamer.Stream(ctx, contracts.Call{Domain: c.domain, Op: op.Name(), Input: input, TraceParent: TraceParent(ctx)})
}

// Stream implements [contracts.Streamer]. It tries again like any read until a
// node has begun to answer, and not afterwards.
func (r *remote) Stream(ctx context.Context, call contracts.Call) (contracts.Stream, error) {
	op, err := contracts.Lookup(call.Op)
	if err != nil {
		return contracts.Stream{}, err
	}
	if !op.Streams() {
		return contracts.Stream{}, contracts.ErrInvalid.Errorf("%s gives no stream: use Call", op.Name())
	}
	if call.TraceParent != "" {
		ctx = WithTraceParent(ctx, call.TraceParent)
	}
	if !r.admit() {
		return contracts.Stream{}, ErrClosed
	}
	defer r.busy.Done()
	for e := (effort{remote: r, since: time.Now()}); ; {
		body, back := r.download(ctx, e.target(), op, call)
		if back == nil {
			return contracts.Stream{ReadCloser: body}, nil
		}
		if !e.again(ctx, back) {
			return contracts.Stream{}, e.failure(ctx)
		}
	}
}

// download sets no time limit: the node is probed for as long as it takes.
func (r *remote) download(ctx context.Context, n *node, op *contracts.Operation, call contracts.Call) (io.ReadCloser, *setback) {
	path := op.Name()
	if !op.SwarmWide() {
		path = url.PathEscape(call.Domain) + "/" + path
	}
	ctx, done := r.whileOpen(ctx)
	ctx, abort := context.WithCancelCause(ctx)
	open := &request{abort}
	r.track(n, open)
	end := sync.OnceFunc(func() {
		n.untrack(open, false)
		abort(nil)
		done()
	})
	resp, back := r.begin(ctx, n, n.base+"/v1/"+path, call.Input)
	if back == nil && resp.Header.Get("Content-Type") != op.StreamType() {
		_ = resp.Body.Close()
		back = misdirected(n, "does not answer as a moot node does: check the address")
	}
	if back != nil {
		end()
		return nil, back
	}
	r.reached.Store(true)
	return &downloading{body: resp.Body, remote: r, from: n, end: end}, nil
}

func (r *remote) begin(ctx context.Context, n *node, url string, input []byte) (*http.Response, *setback) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(input))
	if err != nil {
		return nil, misdirected(n, "cannot be called (%v): check the address", err)
	}
	if req.Header = r.header; TraceParent(ctx) != "" {
		req.Header = r.header.Clone()
		req.Header.Set("Traceparent", TraceParent(ctx))
	}
	resp, err := r.transport.RoundTrip(req)
	if err != nil {
		return nil, broken(ctx, n, err, false)
	}
	if resp.StatusCode != http.StatusOK {
		defer resp.Body.Close()
		return nil, r.refusal(n, resp)
	}
	return resp, nil
}

type downloading struct {
	body   io.ReadCloser
	remote *remote
	from   *node
	end    func()
}

func (d *downloading) Read(into []byte) (int, error) {
	n, err := d.body.Read(into)
	if err != nil && !errors.Is(err, io.EOF) {
		if d.from.hungLately() {
			d.remote.moveOn(d.from)
		}
		err = &caused{contracts.ErrNoQuorum.Errorf("the answer of %s broke off (%v): call again", d.from.base, err), err}
	}
	return n, err
}

func (d *downloading) Close() error {
	defer d.end()
	return d.body.Close()
}
