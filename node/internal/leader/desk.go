// Package leader is what a node does while it leads: it proposes writes, answers
// reads behind a barrier, parks calls that have to wait, and fires timers. A
// write that would find nothing to do is answered like a read, so callers that
// wait or poll add nothing to the log. The package makes no compatibility promise.
package leader

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/moot/moot/consensus"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm"
	"github.com/moot/moot/node/internal/forward"
	"github.com/moot/moot/node/internal/schemas"
	"github.com/moot/moot/node/internal/waiting"
)

// Desk runs the requests of every node, its own too.
type Desk struct {
	Log   *consensus.Log[fsm.Result]
	State *fsm.Machine
	Room  *waiting.Room
	Judge *schemas.Judge
	Clock func() time.Time
	// Full says why the swarm may not grow now, or is nil.
	Full func() *contracts.Error
	// Trusted reports that this node's clock is near most voters'.
	Trusted func() bool
	// Served gives the last time at which this node knew the swarm to serve.
	Served func() int64
	Logger *slog.Logger

	reign atomic.Pointer[reign]
}

type reign struct {
	ctx  context.Context
	term uint64
}

// Open lets the desk take the requests of one term, until ctx ends.
func (d *Desk) Open(ctx context.Context, term uint64) { d.reign.Store(&reign{ctx, term}) }

// Run implements [forward.Handler].
func (d *Desk) Run(ctx context.Context, req forward.Request) forward.Response {
	now := d.reign.Load()
	if now == nil || now.term != req.Term || now.ctx.Err() != nil || ctx.Err() != nil {
		return forward.Response{Status: forward.NotDone}
	}
	var results []fsm.Result
	var err error
	switch {
	case req.Wait > 0 && len(req.Calls) == 1:
		results, err = d.park(ctx, now, req)
	case req.Write:
		results, err = d.write(ctx, now, req.Calls)
	default:
		return d.read(ctx, req.Calls)
	}
	return respond(req, results, err)
}

func (d *Desk) read(ctx context.Context, calls []forward.Call) forward.Response {
	if d.Log.ReadBarrier(ctx) != nil {
		return forward.Response{Status: forward.NotDone}
	}
	return renderAll(len(calls), false, func(i int) fsm.Result { return d.lookAndCheck(ctx, calls[i]) })
}

// Authorized is the answer to a call that its own node serves.
type Authorized struct {
	// Index is at or above all that was acknowledged before the call.
	Index uint64 `json:"index"`
}

// look runs a read, or tries a write without doing it. It also gives the index
// of the state that it saw.
func (d *Desk) look(call forward.Call, write bool) (fsm.Result, uint64) {
	command, err := fsm.DecodeCommand(call.Command)
	if err != nil {
		return fsm.Result{Err: contracts.ErrInvalid.Errorf("the leader cannot read this call (%v): upgrade every node first", err)}, 0
	}
	now := d.Clock().UnixMicro()
	if write || command.System {
		return d.State.Probe(command, now)
	}
	if op, err := contracts.Lookup(command.Op); err == nil && op.ServedByNode() {
		_, refused := d.State.Authorize(command, now)
		return fsm.Result{Output: &Authorized{Index: d.State.Applied()}, Err: refused}, 0
	}
	return d.State.Read(command, now)
}

func (d *Desk) write(ctx context.Context, now *reign, calls []forward.Call) ([]fsm.Result, error) {
	// Under load a call rides in an entry that is written anyway, and trying it
	// first would only do its work twice.
	if d.Log.InFlight() == 0 && d.allBlocked(calls) != nil {
		if err := d.Log.ReadBarrier(ctx); err != nil {
			return nil, err
		}
		if results := d.allBlocked(calls); results != nil {
			return results, nil
		}
	}
	results, _, err := d.proposeChecked(now, calls)
	return results, err
}

// allBlocked gives the calls' answers if none of them would do anything.
func (d *Desk) allBlocked(calls []forward.Call) (results []fsm.Result) {
	for _, call := range calls {
		if !call.Blocks {
			return nil
		}
	}
	for _, call := range calls {
		result, _ := d.look(call, true)
		if len(result.WaitOn) == 0 {
			return nil
		}
		results = append(results, result)
	}
	return results
}

// propose does not heed the caller's leaving: its grants must become known.
func (d *Desk) propose(now *reign, calls []forward.Call) ([]fsm.Result, uint64, error) {
	full := d.Full()
	commands := make([][]byte, 0, len(calls))
	var refused []int
	for i, call := range calls {
		if full != nil && call.Grows && !d.repeats(call) {
			refused = append(refused, i)
		} else {
			commands = append(commands, call.Command)
		}
	}
	var done []fsm.Result
	var index uint64
	if len(commands) > 0 {
		var err error
		if done, index, err = d.Log.Propose(now.ctx, commands); err != nil || len(done) == len(calls) {
			return done, index, err
		}
	}
	for _, i := range refused {
		done = slices.Insert(done, i, fsm.Result{Err: full})
	}
	return done, index, nil
}

// repeats reports that the call was done before, and is owed its first answer.
func (d *Desk) repeats(call forward.Call) bool {
	command, err := fsm.DecodeCommand(call.Command)
	return err == nil && d.State.Repeats(command, d.Clock().UnixMicro())
}

func respond(req forward.Request, results []fsm.Result, err error) forward.Response {
	var problem *contracts.Error
	switch {
	case err == nil:
		return renderAll(len(results), req.Write, func(i int) fsm.Result { return results[i] })
	case errors.Is(err, consensus.ErrOutcomeUnknown):
		return forward.Response{Status: forward.Unknown}
	case errors.Is(err, consensus.ErrOverloaded):
		problem = contracts.ErrOverloaded.Errorf("the leader's queue of writes is full, and nothing was done: try again shortly")
	case errors.Is(err, consensus.ErrTooLarge):
		problem = contracts.ErrTooLarge.Errorf("a call does not fit a log entry: store large data elsewhere and pass a reference")
	default:
		return forward.Response{Status: forward.NotDone}
	}
	return renderAll(len(req.Calls), req.Write, func(int) fsm.Result { return fsm.Result{Err: problem} })
}

// Undelivered implements [forward.Handler].
func (d *Desk) Undelivered(req forward.Request, resp forward.Response) {
	var granted [][]byte
	for i, outcome := range resp.Outcomes {
		if outcome.Granted {
			granted = append(granted, req.Calls[i].Command)
		}
	}
	if commands := Undeliveries(granted); len(commands) > 0 {
		_, _, _ = d.Log.Propose(d.reign.Load().ctx, commands) // else the leases run out
	}
}

// Undeliveries gives the commands that take back what these commands granted.
func Undeliveries(granted [][]byte) (commands [][]byte) {
	for _, encoded := range granted {
		command, err := fsm.DecodeCommand(encoded)
		if err == nil {
			encoded, err = fsm.Undeliver(command).Encode()
		}
		if err == nil {
			commands = append(commands, encoded)
		}
	}
	return commands
}

// System applies one of the node's own commands, if this node still leads.
func (d *Desk) System(ctx context.Context, command fsm.Command) (contracts.Output, error) {
	rand.Read(command.Seed[:])
	encoded, err := command.Encode()
	if err != nil {
		return nil, err
	}
	results, _, err := d.Log.Propose(ctx, [][]byte{encoded})
	if err != nil {
		return nil, contracts.ErrNoQuorum.Errorf("the swarm cannot commit just now (%v): try again", err)
	}
	if results[0].Err != nil {
		return nil, results[0].Err
	}
	return results[0].Output, nil
}
