package fsm

import (
	"encoding/binary"
	"errors"

	"github.com/cespare/xxhash/v2"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/idempotency"
	"github.com/moot/moot/fsm/internal/leases"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// write takes one command through its steps: authorize, look the key up, check
// the fence, run, record, and answer.
func (m *Machine) write(tx *store.Tx, memo *memo, c *Command, answer bool) Result {
	h := m.registry.Handler(c.Op)
	if h == nil || h.Run == nil || c.System != (h.Op == nil) {
		return refusal(contracts.ErrInvalid.Errorf("%.64q is not a write of the state machine, so it has no place in the log", c.Op))
	}
	tx.StartCommand()
	tx.Bind(store.Swarm)
	call := &ops.Call{Fence: c.Fence, Seed: c.Seed, Nonce: c.Nonce, SecretHash: c.SecretHash, Trace: c.Trace, Verdict: c.Verdict}
	var (
		receipt store.Record
		refused error
		domain  store.Domain
	)
	err := tx.Try(func() (err error) {
		if !c.System {
			call.Caller, err = authorize(tx, &memo.Memo, c, h.Op)
			if h.Denied != nil && errors.Is(err, contracts.ErrDenied) && tx.Domain() != store.Swarm {
				h.Denied(tx, call, c.Input)
				refused = err
				return nil
			}
			if err != nil {
				return err
			}
		}
		domain, call.NoTerms = tx.Domain(), !c.System && memo.terms.None(tx)
		if receipt, refused = m.runOnce(tx, h, c, call); h.Linger != nil && refused == nil {
			call.WaitOn = h.Linger(tx, receipt)
		}
		return nil
	})
	if err != nil {
		return refusal(m.registry.Explain(err))
	}
	result := Result{Err: contracts.AsError(refused), WaitOn: waitKeys(call), Granted: refused == nil && len(call.Granted) > 0, Unchecked: call.Unchecked}
	if answer && refused == nil {
		tx.Bind(domain)
		result.Output, result.Err = m.answer(tx, h, call, c.Input, receipt)
		if result.Err != nil && result.Err.Code == contracts.ErrInternal {
			result.Err = contracts.ErrOutcomeUnknown.Errorf("the call was done, but moot has a fault in showing its output: read the outcome, and report this")
		}
	}
	return result
}

// runOnce runs the handler, unless the command's key has an outcome already.
func (m *Machine) runOnce(tx *store.Tx, h *ops.Handler, c *Command, call *ops.Call) (store.Record, error) {
	if c.System || c.Key == "" {
		return m.run(tx, h, c, call)
	}
	outcome := idempotency.Outcome{Fingerprint: fingerprint(c)}
	slot := idempotency.Find(tx, call.Caller.Account, c.Key, c.KeyMadeUp)
	if first := slot.Outcome(); first != nil {
		if first.Fingerprint != outcome.Fingerprint {
			return nil, contracts.ErrKeyReused.Errorf("the idempotency key %.200q was used for another call: give each call its own", c.Key)
		}
		return replay(tx, h, &slot)
	}
	if err := slot.CheckQuota(tx, m.limits.ownKeys); err != nil {
		return nil, err
	}

	receipt, err := m.run(tx, h, c, call)
	switch refused := contracts.AsError(err); {
	case len(call.WaitOn) > 0, refused != nil && !idempotency.Lasting(refused.Code):
		return receipt, err
	case refused != nil:
		outcome.Code, outcome.Detail = refused.Code, refused.Detail
	default:
		outcome.Receipt = tx.Encode(receipt)
		if len(call.Granted) > 0 {
			outcome.Granted, outcome.Try = call.Granted, tryOf(c.Seed)
		}
	}
	slot.Store(tx, outcome)
	return receipt, err
}

func (m *Machine) run(tx *store.Tx, h *ops.Handler, c *Command, call *ops.Call) (receipt store.Record, err error) {
	err = m.registry.Atomically(tx, func() (err error) {
		if c.Fence != 0 {
			if tx.Domain() == store.Swarm {
				return contracts.ErrInvalid.Errorf("a fence holds within one domain, and %s is on the swarm as a whole: leave the fence out", c.Op)
			}
			if _, err := leases.Held(tx, call, c.Fence); err != nil {
				return err
			}
		}
		receipt, err = h.Run(tx, call, c.Input)
		return err
	})
	return receipt, err
}

func replay(tx *store.Tx, h *ops.Handler, slot *idempotency.Slot) (store.Record, error) {
	first := *slot.Outcome()
	if first.Code != "" {
		return nil, first.Code.Errorf("%s", first.Detail)
	}
	if len(first.Granted) > 0 {
		// This answer may reach the caller, so Undeliver must leave the leases alone.
		first.Granted, first.Try = nil, 0
		slot.Store(tx, first)
	}
	receipt := h.NewReceipt()
	return receipt, store.Decode(first.Receipt, receipt)
}

func (m *Machine) answer(tx *store.Tx, h *ops.Handler, call *ops.Call, in contracts.Input, receipt store.Record) (contracts.Output, *contracts.Error) {
	var out contracts.Output
	err := tx.Look(func() (err error) {
		out, err = h.Answer(tx, call, in, receipt)
		return err
	})
	if err != nil {
		return nil, contracts.AsError(m.registry.Explain(err))
	}
	return out, nil
}

// fingerprint covers the token of a call that mints a secret, because under
// another token the first nonce would give a secret that does not work.
func fingerprint(c *Command) uint64 {
	b := append(append(make([]byte, 0, 128), c.Fingerprint[:]...), c.Op...)
	if c.SecretHash != [32]byte{} {
		b = append(b, c.Token[:]...)
	}
	return xxhash.Sum64(b)
}

func tryOf(seed [16]byte) uint64 { return uint64(binary.BigEndian.Uint32(seed[:])) }

func waitKeys(call *ops.Call) []WaitKey {
	if len(call.WaitOn) == 0 {
		return nil
	}
	return append(call.WaitOn, access.WaitKey(call.Caller.Account))
}
