package ops

import (
	"encoding/json"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/store"
)

// Question is what the leader has to find out about a command before it
// proposes it, because no schema is ever run in the state machine.
type Question struct {
	// Basis names what the answer rests on. For a payload it is the schema's id.
	Basis string
	// Field is the field of the input that holds Payload, and Contract and
	// Version are for the wording of a refusal.
	Field, Contract string
	Version         int
	Payload         json.RawMessage
	// Schemas, if there are any, are to be judged themselves.
	Schemas []NewSchema
}

// NewSchema is a schema that is being declared, with its field of the input.
type NewSchema struct {
	Field string
	Text  json.RawMessage
}

// Verdict is the leader's answer to a Question. It travels in the command, so
// every node comes to the same outcome, under whatever release.
type Verdict struct {
	Basis string `json:"b"`
	// Fault is why the command is refused, or empty.
	Fault string `json:"f"`
}

// Ask has the leader answer a question about each call of op, in the domains
// that have contracts. ask gives nil if there is nothing to check, or if the
// handler would refuse the call anyway. It must not write. The handler passes
// the same question to Call.Settle.
func Ask[In, Out any](r *Registry, op contracts.Op[In, Out], ask func(*store.Tx, *Call, *In) *Question) {
	r.handlers[op.Name()].Ask = func(tx *store.Tx, c *Call, in contracts.Input) *Question { return ask(tx, c, any(in).(*In)) }
}

// Settle gives the refusal that the call's verdict has for a question, which may
// be nil. A call that overtook a contract on its way has no such verdict. Its
// refusal is not stored, and the leader asks and proposes again.
func (c *Call) Settle(q *Question) error {
	switch {
	case q == nil:
		return nil
	case c.Verdict.Basis != q.Basis:
		c.Unchecked = true
		return contracts.ErrOverloaded.Errorf("the contract of %q was declared while this call was under way, and nothing was done: send the call again", q.Contract)
	case c.Verdict.Fault != "":
		return contracts.ErrInvalid.Errorf("%s", c.Verdict.Fault)
	}
	return nil
}
