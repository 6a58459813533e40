package fsm

import (
	"errors"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/idempotency"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/roster"
	"github.com/moot/moot/fsm/internal/store"
)

// Principal is the account that a token acts as.
type Principal = ops.Principal

// Read authorizes and answers a read, at the time now in Unix microseconds. It
// also returns the index of the last entry that it saw.
func (m *Machine) Read(c Command, now int64) (result Result, applied uint64) {
	h := m.registry.Handler(c.Op)
	if h == nil || h.Run != nil {
		return refusal(contracts.ErrInvalid.Errorf("%.64q is not a read of the state machine", c.Op)), m.Applied()
	}
	err := m.view(now, func(tx *store.Tx) (err error) {
		applied = tx.Applied()
		call := new(ops.Call)
		if call.Caller, err = authorize(tx, nil, &c, h.Op); err != nil {
			return err
		}
		result.Output, result.Err = m.answer(tx, h, call, c.Input, nil)
		result.WaitOn, result.CheckDue = waitKeys(call), call.CheckDue
		return nil
	})
	if err != nil {
		return Result{Err: err}, applied
	}
	return result, applied
}

// Probe is a dry run of a write that can wait. If the result has WaitOn, the
// write would change nothing, and the result is the one that Apply would give.
// Otherwise the write is worth proposing, and the result has no Output.
func (m *Machine) Probe(c Command, now int64) (result Result, applied uint64) {
	err := m.store.Rehearse(func(tx *store.Tx) error {
		tx.Now, tx.Since, tx.Version = now, now, max(roster.Version(tx), 1)
		applied = tx.Applied()
		if result = m.write(tx, new(memo), &c, false); len(result.WaitOn) == 0 || tx.Writes() > 0 {
			result = Result{Err: result.Err}
		} else if result.Err == nil {
			result = m.write(tx, new(memo), &c, true)
		}
		return nil
	})
	if err != nil {
		return Result{Err: m.explain(err)}, applied
	}
	return result, applied
}

// Authenticate finds the account of the token with this SHA-256.
func (m *Machine) Authenticate(hash [32]byte, now int64) (p Principal, refused *contracts.Error) {
	refused = m.view(now, func(tx *store.Tx) (err error) {
		p, err = access.Authenticate(tx, hash)
		return err
	})
	return p, refused
}

// Authorize decides a command as Apply and Read would. It is for operations
// that the node serves itself.
func (m *Machine) Authorize(c Command, now int64) (p Principal, refused *contracts.Error) {
	op, err := contracts.Lookup(c.Op)
	if err != nil {
		return p, contracts.AsError(err)
	}
	refused = m.view(now, func(tx *store.Tx) (err error) {
		p, err = authorize(tx, nil, &c, op)
		return err
	})
	return p, refused
}

func (m *Machine) view(now int64, fn func(*store.Tx) error) *contracts.Error {
	return m.explain(m.store.View(func(tx *store.Tx) error {
		tx.Now = now
		return fn(tx)
	}))
}

// explain sends the caller of a stopped machine to another node. Whatever was
// read before it stopped is no answer.
func (m *Machine) explain(err error) *contracts.Error {
	if err != nil && (m.store.Err() != nil || errors.Is(err, store.ErrClosed)) {
		return contracts.ErrNoQuorum.Errorf("this node has stopped: call another, and see this one's log")
	}
	return contracts.AsError(m.registry.Explain(err))
}

// Repeats reports whether a write's idempotency key has an outcome already.
func (m *Machine) Repeats(c Command, now int64) (stored bool) {
	// A storage error stops the machine, and the next call says so.
	_ = m.store.View(func(tx *store.Tx) error {
		op, err := contracts.Lookup(c.Op)
		if err != nil {
			return err
		}
		tx.Now = now
		caller, err := authorize(tx, nil, &c, op)
		if err == nil {
			slot := idempotency.Find(tx, caller.Account, c.Key, c.KeyMadeUp)
			stored = slot.Outcome() != nil
		}
		return err
	})
	return stored
}
