package access

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// place is where a domain's keys are. Every call reads it, so it also says
// whether the domain is closed for a reset.
type place struct {
	number int64
	closed bool
}

func (p *place) Fields(c *store.Codec) {
	store.Int(c, 1, &p.number)
	store.Bool(c, 2, &p.closed)
}

func enter(tx *store.Tx, name string) *place {
	p := domainNames.Get(tx, store.K().Tail(name))
	if p == nil || name == "" {
		return nil
	}
	tx.Bind(store.Domain(p.number))
	return p
}

// admit keeps a half-reset domain out of sight. Its ledger is whole at all times.
func (p *place) admit(name string, op *contracts.Operation) error {
	if p.closed && op != contracts.DomainReset.Operation && !op.OnLedger() {
		return contracts.ErrOverloaded.Errorf("domain %q is being reset, and nothing was done: try again in a moment", name)
	}
	return nil
}

// EnterFor is Enter for a built-in agent's call.
func EnterFor(tx *store.Tx, name string, op *contracts.Operation) error {
	if p := enter(tx, name); p != nil {
		return p.admit(name, op)
	}
	return contracts.ErrNotFound.Errorf("there is no domain %.200q: call in that of the task", name)
}

// SetClosed closes the transaction's domain to calls, or opens it again.
func SetClosed(tx *store.Tx, closed bool) {
	domainNames.Put(tx, store.K().Tail(Settings(tx).Name), &place{int64(tx.Domain()), closed})
}

// Reserve gives out a domain's number. No call reaches it until it has a name.
func Reserve(tx *store.Tx) store.Domain {
	last := domainNames.GetOrZero(tx, nil)
	last.number++
	domainNames.Put(tx, nil, last)
	return store.Domain(last.number)
}

// CheckNew says why there can be no new domain with this name and first admin.
func CheckNew(tx *store.Tx, name, admin string) error {
	if domainNames.Get(tx, store.K().Tail(name)) != nil {
		return contracts.ErrConflict.Errorf("there is a domain %q already: pick another name", name)
	}
	return canHold(tx, admin, contracts.RoleAdmin)
}

// Launch makes the reserved domain to which the transaction is bound appear, with
// the settings of another.
func Launch(tx *store.Tx, c *ops.Call, name, admin string, like contracts.Domain) {
	domainSettings.Put(tx, nil, &settings{name, ops.Micros(like.Retention), like.MaxDepth, like.MaxDescendants, like.Strict, like.UsableTier})
	launch(tx, c.Caller.Account, name, admin)
	announce(tx, c, name)
}

func launch(tx *store.Tx, by, name, admin string) {
	domainNames.Put(tx, store.K().Tail(name), &place{number: int64(tx.Domain())})
	recordDomain(tx, by, name, admin)
	setRole(tx, by, name, admin, &role{role: contracts.RoleAdmin})
}
