package terms

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// Memo spares the calls of one entry from each asking whether their domain has
// terms at all. It serves one transaction.
type Memo struct {
	changes uint64
	domain  store.Domain
	none    bool
}

// None reports that the transaction's domain has no contract and is not strict.
func (m *Memo) None(tx *store.Tx) bool {
	if tx.Domain() == store.Swarm {
		return true
	}
	if now := tx.Changes(store.ContractTypes, store.DomainSettings); now != m.changes || tx.Domain() != m.domain {
		*m = Memo{now, tx.Domain(), !Any(tx) && !access.Settings(tx).Strict}
	}
	return m.none
}

// reserved reports that moot itself says who sends and receives the type.
func (t Type) reserved() bool {
	if t.Kind == contracts.ContractEvent {
		return contracts.ReservedEventType(t.Name)
	}
	_, builtIn := contracts.LookupBuiltinRequest(t.Name)
	return builtIn
}

// builtIn reports that moot defines the type, so that a strict domain knows it.
func (t Type) builtIn() bool {
	return t.reserved() || t == Event(contracts.EdgeObserved)
}

// Send decides whether the caller may submit or publish a payload, which is in
// this field of its input, as a version of the type. The operation must have
// registered Ask with the same arguments.
func (t Type) Send(tx *store.Tx, c *ops.Call, number int, field string, payload json.RawMessage) error {
	v, err := t.admit(tx, c, number)
	if v == nil {
		return err
	}
	return c.Settle(t.question(v.schema, number, field, payload))
}

// Ask gives the question that Send will settle.
func (t Type) Ask(tx *store.Tx, c *ops.Call, number int, field string, payload json.RawMessage) *ops.Question {
	if v, _ := t.admit(tx, c, number); v != nil { // a refusal is left to Send
		return t.question(v.schema, number, field, payload)
	}
	return nil
}

// SendUnchecked is Send for a subscription, whose payloads the state machine
// makes where no leader sees them. A version with a schema refuses it.
func (t Type) SendUnchecked(tx *store.Tx, c *ops.Call, number int) error {
	v, err := t.admit(tx, c, number)
	if v != nil && v.schema != "" {
		return contracts.ErrInvalid.Errorf(
			"version %d of the %s type %q has a schema, and a subscription cannot check its tasks against one: use a type without, and give the event type a schema", number, t.Kind, t.Name)
	}
	return err
}

// MaySend decides whether the caller may have moot publish the type for it.
func (t Type) MaySend(tx *store.Tx, c *ops.Call) error {
	_, err := t.admit(tx, c, 1)
	return err
}

// admit gives the version under which a caller may send, or nil if the type is
// not declared.
func (t Type) admit(tx *store.Tx, c *ops.Call, number int) (*version, error) {
	if c.NoTerms {
		return nil, nil
	}
	if v := t.version(tx, number); v != nil {
		if !among(v.senders, &c.Caller) {
			return nil, contracts.ErrDenied.Errorf("%q is not among the senders of version %d of the %s type %q (%s): use one of those, or have an admin declare a further version",
				c.Caller.Account, number, t.Kind, t.Name, someOf(v.senders))
		}
		return v, nil
	}
	if all := types.Get(tx, t.key()); all != nil {
		return nil, contracts.ErrInvalid.Errorf("the %s type %q has no version %d: give a format_version that is declared (the highest is %d), or have an admin use contract.put",
			t.Kind, t.Name, number, all.highest)
	}
	if access.Settings(tx).Strict && !t.builtIn() {
		return nil, contracts.ErrInvalid.Errorf("the domain is strict, and the %s type %q is not declared: have an admin use contract.put%s", t.Kind, t.Name, t.suggestion(tx))
	}
	return nil, nil
}

func (t Type) question(schema string, number int, field string, payload json.RawMessage) *ops.Question {
	if schema == "" {
		return nil
	}
	return &ops.Question{Basis: schema, Field: field, Contract: t.Name, Version: number, Payload: payload}
}

// HasResults reports whether any version of a request type has a result schema.
func (t Type) HasResults(tx *store.Tx) bool { return types.GetOrZero(tx, t.key()).hasResults }

// AskResult gives the question about the payload of an ok result, or nil.
func (t Type) AskResult(tx *store.Tx, number int, payload json.RawMessage) *ops.Question {
	if v := t.version(tx, number); v != nil {
		return t.question(v.resultSchema, number, "result_payload", payload)
	}
	return nil
}

// Reaches reports whether a principal may claim or see the type.
func (t Type) Reaches(tx *store.Tx, p *ops.Principal) bool {
	return t.reserved() || among(types.GetOrZero(tx, t.key()).receivers, p)
}

// Receive is Reaches for a caller that is owed a reason.
func (t Type) Receive(tx *store.Tx, c *ops.Call) error {
	if c.NoTerms || t.Reaches(tx, &c.Caller) {
		return nil
	}
	all := types.Get(tx, t.key())
	return contracts.ErrDenied.Errorf("%q is not among the receivers of the %s type %q (%s, by version %d): leave the type out, or have an admin declare a further version",
		c.Caller.Account, t.Kind, t.Name, someOf(all.receivers), all.receiversOf)
}

func among(parties []string, p *ops.Principal) bool {
	return len(parties) == 0 || slices.ContainsFunc(parties, func(party string) bool {
		role, isRole := strings.CutPrefix(party, contracts.RolePrefix)
		return party == p.Account || isRole && role == string(p.Role)
	})
}

func someOf(parties []string) string {
	const most = 5
	if len(parties) > most {
		return strings.Join(parties[:most], ", ") + " and others"
	}
	return strings.Join(parties, ", ")
}
