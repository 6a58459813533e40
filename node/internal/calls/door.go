// Package calls is the side of a call that belongs to the node that took it:
// authenticate, check the input, fill in what must not be left to the state
// machine, send it to the leader, and hand back grants that nobody is left to
// receive. The package makes no compatibility promise.
package calls

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"sync/atomic"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm"
	"github.com/moot/moot/node/internal/forward"
	"github.com/moot/moot/node/internal/listen"
	"github.com/moot/moot/node/internal/metrics"
	"github.com/moot/moot/node/internal/route"
	"github.com/moot/moot/node/internal/tracing"
)

// maxRequests bounds the calls and batches under way on one node, parked ones included.
const maxRequests = 40_000

// Handler serves an operation that needs the outside world. The caller is
// authorized already.
type Handler func(context.Context, contracts.Input) (contracts.Output, error)

// Handlers are the node's own operations.
type Handlers map[*contracts.Operation]Handler

// Handle adds one.
func Handle[In, Out any](handlers Handlers, op contracts.Op[In, Out], handle func(context.Context, *In) (*Out, error)) {
	handlers[op.Operation] = func(ctx context.Context, in contracts.Input) (contracts.Output, error) {
		typed, _ := any(in).(*In) // op decoded it
		return handle(ctx, typed)
	}
}

// Door takes calls.
type Door struct {
	State    *fsm.Machine
	Router   *route.Router
	Metrics  *metrics.Set
	Tracer   *tracing.Tracer
	Clock    func() time.Time
	Handlers Handlers
	// Dress completes an output that is to be signed, or whose secret has just been filled in.
	Dress func(contracts.Output)
	// WebhookSecret derives the secret with an id.
	WebhookSecret func(id string) string
	// SealAPIKey keeps a model's key out of the log.
	SealAPIKey func(domain, url, key string) string
	// CaughtUp reports whether the state is recent enough for a stale read.
	CaughtUp func() bool
	// Listeners serves event.stream.
	Listeners *listen.Hub
	// Open ends when the node begins to stop, and every wait with it.
	Open context.Context

	requests atomic.Int64
	keys     contracts.MadeUpKeys
}

// Caller acts with one token.
type Caller struct {
	door  *Door
	token string
	hash  [sha256.Size]byte
	// builtin callers have no token.
	builtin bool
	helps   bool // see Behalf
}

// As gives a caller for token.
func (d *Door) As(token string) *Caller {
	return &Caller{door: d, token: token, hash: sha256.Sum256([]byte(token))}
}

// AsBuiltin gives the caller of a built-in agent.
func (d *Door) AsBuiltin(agent contracts.BuiltinAgent) *Caller {
	return &Caller{door: d, hash: fsm.BuiltinToken(agent), builtin: true}
}

// Requests is the number of calls and batches under way.
func (d *Door) Requests() int64 { return d.requests.Load() }

// Call implements [contracts.Caller].
func (c *Caller) Call(ctx context.Context, call contracts.Call) (json.RawMessage, error) {
	replies, err := c.CallAll(ctx, []contracts.Call{call})
	if err != nil {
		return nil, err
	}
	if problem := replies[0].Error; problem != nil {
		return nil, problem
	}
	return replies[0].Output, nil
}

// CallAll implements [contracts.Caller]. Neighbours that are all writes or all
// reads go to the leader together.
func (c *Caller) CallAll(ctx context.Context, calls []contracts.Call) ([]contracts.Reply, error) {
	if !c.builtin { // those are few, and their parked claims are no load
		defer c.door.requests.Add(-1)
		if c.door.requests.Add(1) > maxRequests {
			return nil, overloaded()
		}
	}
	if len(calls) > contracts.MaxBatchCalls {
		return nil, contracts.ErrTooLarge.Errorf("the batch has more than %d calls: split it", contracts.MaxBatchCalls)
	}
	if err := c.authenticate(ctx); err != nil {
		return nil, err
	}
	b := batch{Caller: c, replies: make([]contracts.Reply, len(calls)), run: make([]prepared, 0, len(calls))}
	for i, call := range calls {
		b.add(ctx, call, &b.replies[i])
	}
	b.flush(ctx)
	if ctx.Err() != nil {
		b.undeliver()
		return nil, ctx.Err()
	}
	return b.replies, nil
}

// authenticate keeps strangers from costing any parsing. The state machine
// checks the token again, in the log's order.
func (c *Caller) authenticate(ctx context.Context) error {
	if c.builtin {
		return nil
	}
	if c.token == "" {
		return contracts.ErrUnauthenticated.Errorf("no token was given: send Authorization: Bearer TOKEN; the first one is in owner.token in the first node's data folder")
	}
	if _, refused := c.door.State.Authenticate(c.hash, c.door.now()); refused == nil {
		return nil
	}
	// The token may be newer than this node's state.
	return c.door.ask(ctx, fsm.Command{Op: contracts.SwarmCA.Name(), Token: c.hash, Input: &contracts.Empty{}})
}

// Try has the leader say whether one of the node's own commands would be
// refused, and do nothing.
func (d *Door) Try(ctx context.Context, command fsm.Command) error { return d.ask(ctx, command) }

// Do has the leader apply one of the node's own commands.
func (d *Door) Do(ctx context.Context, command fsm.Command) error { return d.send(ctx, command, true) }

// DoIfAllowed is Try and then Do, for a command that a caller without a token
// sets off. One that is refused adds nothing to the log.
func (d *Door) DoIfAllowed(ctx context.Context, command fsm.Command) error {
	defer d.requests.Add(-1)
	if d.requests.Add(1) > maxRequests {
		return overloaded()
	}
	if err := d.Try(ctx, command); err != nil {
		return err
	}
	return d.Do(ctx, command)
}

func overloaded() error {
	return contracts.ErrOverloaded.Errorf("this node has %d calls under way: try again shortly, or call another node", maxRequests)
}

// DoAll is Do for several commands in one request. It gives each one's refusal or nil.
func (d *Door) DoAll(ctx context.Context, commands []fsm.Command) (refusals []*contracts.Error, _ error) {
	req := forward.Request{Write: true}
	for _, command := range commands {
		encoded, err := command.Encode()
		if err != nil {
			return nil, err
		}
		req.Calls = append(req.Calls, forward.Call{Command: encoded})
	}
	resp := d.Router.Send(ctx, req)
	if resp.Status != forward.Done {
		return nil, failure(resp.Status)
	}
	for _, outcome := range resp.Outcomes {
		refusals = append(refusals, toReply(outcome).Error)
	}
	return refusals, nil
}

// Ping succeeds if a leader has just heard from a majority.
func (d *Door) Ping(ctx context.Context) error {
	if resp := d.Router.Send(ctx, forward.Request{}); resp.Status != forward.Done {
		return failure(resp.Status)
	}
	return nil
}

// ask sends a command to the leader as a read, for its error alone.
func (d *Door) ask(ctx context.Context, command fsm.Command) error {
	return d.send(ctx, command, false)
}

func (d *Door) send(ctx context.Context, command fsm.Command, write bool) error {
	_, err := d.outputOf(ctx, command, write)
	return err
}

func (d *Door) outputOf(ctx context.Context, command fsm.Command, write bool) (json.RawMessage, error) {
	encoded, err := command.Encode()
	if err != nil {
		return nil, err
	}
	resp := d.Router.Send(ctx, forward.Request{Write: write, Calls: []forward.Call{{Command: encoded}}})
	if resp.Status != forward.Done {
		return nil, failure(resp.Status)
	}
	reply := toReply(resp.Outcomes[0])
	if reply.Error != nil {
		return nil, reply.Error
	}
	return reply.Output, nil
}

func (d *Door) now() int64 { return d.Clock().UnixMicro() }

func failure(status forward.Status) *contracts.Error {
	if status == forward.Unknown {
		return contracts.ErrOutcomeUnknown.Errorf("the leader was lost while it had this write, which may or may not have happened: repeat it with the same Idempotency-Key")
	}
	return contracts.ErrNoQuorum.Errorf(`this node cannot reach a majority of the voters, so nothing was done: call another node, or see "moot status"`)
}

func toReply(outcome forward.Outcome) contracts.Reply {
	if !outcome.Failed {
		return contracts.Reply{Output: outcome.Body}
	}
	problem := new(contracts.Error)
	if err := json.Unmarshal(outcome.Body, problem); err != nil {
		problem = contracts.ErrOutcomeUnknown.Errorf("the leader's answer cannot be read (%v): repeat the call with the same Idempotency-Key", err)
	}
	return contracts.Reply{Error: problem}
}
