// Package ops is what an area uses to offer operations: the registry of
// handlers, the call that a handler is given, and pages of lists.
//
// A write is two functions. Its handler changes the state on every node, and
// returns a small receipt. Its answer turns that receipt into the output, only
// where somebody waits for it, and again for a repeat under the same key. An
// answer cannot write, so the state never depends on who was listening.
//
// The package makes no compatibility promise.
package ops

import (
	"errors"
	"fmt"
	"log/slog"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/store"
)

// maxEvents stops reactions that keep setting each other off.
const maxEvents = 100_000

// Handler is one operation, with its types taken off.
type Handler struct {
	// Op is nil for a system command.
	Op *contracts.Operation
	// Run is nil for a read.
	Run        func(*store.Tx, *Call, contracts.Input) (store.Record, error)
	Answer     func(*store.Tx, *Call, contracts.Input, store.Record) (contracts.Output, error)
	NewReceipt func() store.Record
	// Denied, if not nil, records a call that the caller's role or token did not allow.
	Denied func(*store.Tx, *Call, contracts.Input)
	// Linger is nil unless the write, once done, waits for what it has begun.
	Linger func(*store.Tx, store.Record) []store.WaitKey
	// Ask is nil unless the leader may have to check something first.
	Ask func(*store.Tx, *Call, contracts.Input) *Question
}

// Reaction is run for each event of a handler or a timer, after it and in the
// same transaction, bound to the event's domain. Its error undoes the cause too.
type Reaction func(*store.Tx, store.Event) error

// Registry holds all that the areas offer. It does not change once it is in use.
type Registry struct {
	log       *slog.Logger
	handlers  map[string]*Handler
	reactions []Reaction
}

// NewRegistry returns an empty registry that reports faults to log.
func NewRegistry(log *slog.Logger) *Registry {
	return &Registry{log: log, handlers: map[string]*Handler{}}
}

// Handler returns the handler of an operation or a system command, or nil.
func (r *Registry) Handler(name string) *Handler { return r.handlers[name] }

func (r *Registry) add(name string, h *Handler) {
	if r.handlers[name] != nil || h.Op != nil && h.Op.Writes() != (h.Run != nil) {
		panic("ops: " + name + " has two handlers, or one of the wrong sort")
	}
	r.handlers[name] = h
}

// Read registers the handler of a read.
func Read[In, Out any](r *Registry, op contracts.Op[In, Out], read func(*store.Tx, *Call, *In) (*Out, error)) {
	r.add(op.Name(), &Handler{
		Op: op.Operation,
		Answer: func(tx *store.Tx, c *Call, in contracts.Input, _ store.Record) (contracts.Output, error) {
			return read(tx, c, any(in).(*In))
		},
	})
}

// Write registers the handler of a write, and its answer. The receipt is
// stored with the idempotency key, so it holds references, never payloads.
func Write[In, Out, R any, P store.Ptr[R]](r *Registry, op contracts.Op[In, Out],
	run func(*store.Tx, *Call, *In) (*R, error),
	answer func(*store.Tx, *Call, *In, *R) (*Out, error),
) {
	r.add(op.Name(), &Handler{
		Op: op.Operation,
		Run: func(tx *store.Tx, c *Call, in contracts.Input) (store.Record, error) {
			receipt, err := run(tx, c, any(in).(*In))
			return P(receipt), err
		},
		Answer: func(tx *store.Tx, c *Call, in contracts.Input, receipt store.Record) (contracts.Output, error) {
			return answer(tx, c, any(in).(*In), receipt.(P))
		},
		NewReceipt: func() store.Record { return P(new(R)) },
	})
}

// Linger lets a write wait once it is done and its receipt is stored. until gives
// what to wait on, or nothing when the wait is over. It must not write.
func Linger[In, Out, R any, P store.Ptr[R]](r *Registry, op contracts.Op[In, Out], until func(*store.Tx, P) []store.WaitKey) {
	r.handlers[op.Name()].Linger = func(tx *store.Tx, receipt store.Record) []store.WaitKey { return until(tx, receipt.(P)) }
}

// Errand is Write and Linger for an operation that has a request type, whatever its input is.
func Errand[R any, P store.Ptr[R]](r *Registry, op *contracts.Operation,
	run func(*store.Tx, *Call, contracts.Input) (*R, error),
	until func(*store.Tx, *R) []store.WaitKey,
	answer func(*store.Tx, *Call, *R) (*contracts.OneResult, error),
) {
	r.add(op.Name(), &Handler{
		Op: op,
		Run: func(tx *store.Tx, c *Call, in contracts.Input) (store.Record, error) {
			receipt, err := run(tx, c, in)
			return P(receipt), err
		},
		Linger: func(tx *store.Tx, receipt store.Record) []store.WaitKey { return until(tx, receipt.(P)) },
		Answer: func(tx *store.Tx, c *Call, _ contracts.Input, receipt store.Record) (contracts.Output, error) {
			return answer(tx, c, receipt.(P))
		},
		NewReceipt: func() store.Record { return P(new(R)) },
	})
}

// OnDenied has a write put on record the calls that authorization refuses to an
// account of the domain. They are refused all the same.
func OnDenied[In, Out any](r *Registry, op contracts.Op[In, Out], record func(*store.Tx, *Call, *In)) {
	r.handlers[op.Name()].Denied = func(tx *store.Tx, c *Call, in contracts.Input) { record(tx, c, any(in).(*In)) }
}

// System registers a command that only nodes propose. It has no idempotency
// key, so a repeat must be harmless. answer may be nil.
func System[In any](r *Registry, name string, run func(*store.Tx, *In) error, answer func(*store.Tx, *In) contracts.Output) {
	r.add(name, &Handler{
		Run: func(tx *store.Tx, _ *Call, in contracts.Input) (store.Record, error) {
			return nil, run(tx, any(in).(*In))
		},
		Answer: func(tx *store.Tx, _ *Call, in contracts.Input, _ store.Record) (contracts.Output, error) {
			if answer == nil {
				return &contracts.Empty{}, nil
			}
			return answer(tx, any(in).(*In)), nil
		},
	})
}

// React adds a reaction. Each event goes to all of them, in the order in which
// they were added.
func (r *Registry) React(reaction Reaction) { r.reactions = append(r.reactions, reaction) }

// Atomically runs fn and then the reactions to its events, and undoes all of
// that if any of it fails or panics. The error is a *contracts.Error.
func (r *Registry) Atomically(tx *store.Tx, fn func() error) error {
	return r.Explain(tx.Try(func() error {
		if err := fn(); err != nil {
			return err
		}
		for range maxEvents {
			event, ok := tx.NextEvent()
			if !ok {
				return nil
			}
			for _, react := range r.reactions {
				tx.Bind(event.Domain)
				if err := react(tx, event); err != nil {
					return err
				}
			}
		}
		return fmt.Errorf("more than %d events follow from one command", maxEvents)
	}))
}

// Explain turns a handler's error into a *contracts.Error. It logs one that is
// no refusal, and keeps its text from the caller.
func (r *Registry) Explain(err error) error {
	if err == nil {
		return nil
	}
	if refusal, ok := errors.AsType[*contracts.Error](err); ok {
		return refusal
	}
	var stack string
	if p, ok := errors.AsType[*store.Panic](err); ok {
		stack = string(p.Stack)
	}
	r.log.Error("a handler failed, and its writes were undone", "error", err, "stack", stack)
	return contracts.ErrInternal.Errorf("moot has a fault in this operation: the node's log has the details, for a bug report")
}
