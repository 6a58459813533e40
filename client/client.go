// Package client calls a moot swarm from Go: typed operations over any
// [contracts.Caller], a Caller that speaks HTTP ([Dial]), and leases that renew
// themselves ([Client.Hold]).
//
// A write happens at most once, however often the client has to send it. A
// refusal is a [*contracts.Error]; test for one with errors.Is and its code. A
// write that fails was not done, unless its error is
// [contracts.ErrOutcomeUnknown].
package client

import (
	"cmp"
	"context"
	"encoding/json"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/moot/moot/contracts"
)

// Client runs operations as one account in one domain. It is safe for
// concurrent use, and faster when shared: concurrent calls travel together.
type Client struct {
	caller contracts.Caller
	domain string
	fence  uint64
	dialed *remote
	// builtin is set for an agent inside a node, whose fence authorizes its reads too.
	builtin bool
}

// New gives typed calls over caller. An empty domain is "default".
func New(caller contracts.Caller, domain string) *Client {
	return &Client{caller: caller, domain: cmp.Or(domain, contracts.DefaultDomain), builtin: domain == contracts.AllDomains}
}

// Caller gives what the client calls through, for batches.
func (c *Client) Caller() contracts.Caller { return c.caller }

// Domain gives the domain in which the client works.
func (c *Client) Domain() string { return c.domain }

// In gives a client for another domain, which shares c's connections.
func (c *Client) In(domain string) *Client {
	other := *c
	other.domain = cmp.Or(domain, contracts.DefaultDomain)
	return &other
}

// Under gives a client whose writes in its domain all go [WithFence], and which
// shares c's connections.
func (c *Client) Under(fence uint64) *Client {
	other := *c
	other.fence = fence
	return &other
}

// Close ends the calls and connections of a client that came from [Dial], and
// of all that share them. It first spends up to two seconds on releasing what
// was granted to cancelled calls. A client from [New] has nothing to close.
func (c *Client) Close() error {
	if c.dialed != nil {
		c.dialed.close()
	}
	return nil
}

// Option changes one call.
type Option struct {
	key   string
	fence uint64
}

// WithKey gives a write an idempotency key: for 24 hours, a repeat by the same
// account gets the first answer. Without one the client's own retries are safe,
// but a repeat by the program is a new call.
func WithKey(key string) Option { return Option{key: key} }

// WithFence makes a write happen only if that lease is still the caller's.
func WithFence(fence uint64) Option { return Option{fence: fence} }

// Call runs an operation by its name, with its input and output as JSON.
func (c *Client) Call(ctx context.Context, op string, input json.RawMessage, opts ...Option) (json.RawMessage, error) {
	call := contracts.Call{Domain: c.domain, Op: op, Input: input, TraceParent: TraceParent(ctx)}
	if c.fence != 0 {
		if known, err := contracts.Lookup(op); err != nil || (known.Writes() || c.builtin) && !known.SwarmWide() {
			call.Fence = c.fence
		}
	}
	for _, opt := range opts {
		call.Key, call.Fence = cmp.Or(opt.key, call.Key), cmp.Or(opt.fence, call.Fence)
	}
	return c.caller.Call(ctx, call)
}

// asWritten leaves payloads as they are. Judging them is the swarm's work.
var asWritten = jsonv2.JoinOptions(jsontext.PreserveRawStrings(true), jsontext.AllowDuplicateNames(true))

// Do runs any operation with its own types.
func Do[In, Out any](ctx context.Context, c *Client, op contracts.Op[In, Out], in In, opts ...Option) (Out, error) {
	var out Out
	input, err := jsonv2.Marshal(&in, asWritten)
	if err != nil {
		return out, contracts.ErrInvalid.Errorf("the input of %s cannot be written as JSON (%v): give payloads as valid JSON, and text as UTF-8", op.Name(), err)
	}
	output, err := c.Call(ctx, op.Name(), input, opts...)
	if err != nil {
		return out, err
	}
	if err := contracts.DecodeOutput(output, &out); err != nil {
		code := contracts.ErrInternal
		if op.Writes() {
			code = contracts.ErrOutcomeUnknown
		}
		return out, code.Errorf("the answer to %s cannot be read (%v): use a client of the swarm's release", op.Name(), err)
	}
	return out, nil
}
