package fsm

import (
	"encoding/json"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/terms"
	"github.com/moot/moot/fsm/internal/wire"
)

// Question is what the leader must find out about a command before it proposes
// it: whether a payload fits a schema, or whether schemas are fit to be declared.
type Question = ops.Question

// Verdict is the answer to a Question, for Command.Verdict.
type Verdict = ops.Verdict

// memo is what the commands of one entry share.
type memo struct {
	access.Memo
	terms terms.Memo
}

func (s *summary) readContracts(tx *store.Tx) {
	s.contracted = map[string]bool{}
	for name := range access.EachDomain(tx) {
		if terms.Any(tx) {
			s.contracted[name] = true
		}
	}
}

// MayAsk tells, without decoding it or reading the state, whether an encoded
// command can have a Question, and whether it can give later ones theirs.
func (m *Machine) MayAsk(command []byte) (asks, declares bool) {
	op, domain := wire.Leading(command)
	if string(op) == contracts.ContractPut.Name() {
		return true, true
	}
	if string(op) == contracts.DomainPutImport.Name() {
		return true, false
	}
	if !m.summary.Load().contracted[string(domain)] {
		return false, false
	}
	h := m.registry.Handler(string(op))
	return h != nil && h.Ask != nil, false
}

// Ask gives a command's question as the state is now, or nil. A caller that is
// not authorized has none, and so costs no check.
func (m *Machine) Ask(c Command, now int64) (q *Question) {
	h := m.registry.Handler(c.Op)
	if h == nil || h.Ask == nil {
		return nil
	}
	// Whatever fails here fails again when the command is applied.
	_ = m.view(now, func(tx *store.Tx) (err error) {
		call := &ops.Call{Fence: c.Fence}
		if call.Caller, err = access.Authorize(tx, c.Token, h.Op, c.Domain, c.Input); err == nil {
			q = h.Ask(tx, call, c.Input)
		}
		return err
	})
	return q
}

// Schema gives the schema that is the Basis of a question about a payload.
func (m *Machine) Schema(domain, basis string) (text json.RawMessage, err error) {
	err = m.store.View(func(tx *store.Tx) error {
		if access.Enter(tx, domain) {
			text = terms.Schema(tx, basis)
		}
		return nil
	})
	return text, err
}
