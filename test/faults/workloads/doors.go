package workloads

import (
	"bytes"
	"context"
	cryptorand "crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptrace"
	"strconv"
	"sync/atomic"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/faults/history"
)

// door is a way to make a call. A call with no answer gives outcome_unknown.
type door func(ctx context.Context, random *rand.Rand, op *contracts.Operation, input json.RawMessage, fence uint64) (json.RawMessage, *contracts.Error)

func goDoor(c *client.Client) door {
	return func(ctx context.Context, _ *rand.Rand, op *contracts.Operation, input json.RawMessage, fence uint64) (json.RawMessage, *contracts.Error) {
		output, err := c.Call(ctx, op.Name(), input, client.WithFence(fence))
		if problem, ok := errors.AsType[*contracts.Error](err); ok || err == nil {
			return output, problem
		}
		return nil, contracts.ErrOutcomeUnknown.Errorf("%v", err)
	}
}

// plainDoor calls as a script with curl would.
type plainDoor struct {
	http  *http.Client
	token string
	urls  func() []string
}

func newPlainDoor(token string, urls func() []string) *plainDoor {
	return &plainDoor{&http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 32}}, token, urls}
}

// anyNode tries once without a key, or up to three nodes under a key of its own.
func (p *plainDoor) anyNode(ctx context.Context, random *rand.Rand, op *contracts.Operation, input json.RawMessage, fence uint64) (output json.RawMessage, problem *contracts.Error) {
	key, tries := "", 1
	if op.Writes() && random.IntN(2) == 0 {
		key, tries = cryptorand.Text(), 3
	}
	var unsure *contracts.Error
	for range tries {
		urls := p.urls()
		output, problem = p.post(ctx, urls[random.IntN(len(urls))], op, input, key, fence)
		switch (history.Call{Err: problem}).Outcome() {
		case history.Done, history.Refused:
			return output, problem
		case history.Unknown:
			unsure = problem
		case history.NotDone:
		}
	}
	if unsure != nil {
		return nil, unsure
	}
	return nil, problem
}

func (p *plainDoor) oneNode(url string) door {
	return func(ctx context.Context, _ *rand.Rand, op *contracts.Operation, input json.RawMessage, fence uint64) (json.RawMessage, *contracts.Error) {
		return p.post(ctx, url, op, input, "", fence)
	}
}

func (p *plainDoor) post(ctx context.Context, url string, op *contracts.Operation, input json.RawMessage, key string, fence uint64) (json.RawMessage, *contracts.Error) {
	if url += "/v1/"; !op.SwarmWide() {
		url += contracts.DefaultDomain + "/"
	}
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url+op.Name(), bytes.NewReader(input))
	if err != nil {
		return nil, contracts.AsError(err)
	}
	req.Header.Set("Authorization", "Bearer "+p.token)
	if key != "" {
		req.Header.Set("Idempotency-Key", key)
	}
	if fence != 0 {
		req.Header.Set("Moot-Fence", strconv.FormatUint(fence, 10))
	}
	var body []byte
	resp, err := p.http.Do(req)
	if err == nil {
		defer resp.Body.Close()
		body, err = io.ReadAll(resp.Body)
	}
	switch {
	case err != nil && connected.Load():
		return nil, contracts.ErrOutcomeUnknown.Errorf("%v", err)
	case err != nil:
		return nil, contracts.ErrNoQuorum.Errorf("%v", err)
	case resp.StatusCode == http.StatusOK:
		return body, nil
	}
	problem := new(contracts.Error)
	if json.Unmarshal(body, problem) != nil || problem.Code.Status() != resp.StatusCode {
		return nil, contracts.ErrInternal.Errorf("status %d came with %q", resp.StatusCode, body)
	}
	return nil, problem
}
