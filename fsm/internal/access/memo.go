package access

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// Memo spares the calls of one entry, which mostly come under a few tokens,
// from each reading the same rows. It serves one transaction.
type Memo struct {
	changes uint64
	allowed [8]allowance
	next    int
}

type allowance struct {
	hash   [32]byte
	op     *contracts.Operation
	domain string
	bound  store.Domain
	caller ops.Principal
}

// Authorize gives what the function of that name would.
func (m *Memo) Authorize(tx *store.Tx, hash [32]byte, op *contracts.Operation, domain string, in contracts.Input) (ops.Principal, error) {
	if now := tx.Changes(store.Tokens, store.Accounts, store.DomainNames, store.Roles); now != m.changes {
		*m = Memo{changes: now}
	}
	for i := range m.allowed {
		if a := &m.allowed[i]; a.op == op && a.hash == hash && a.domain == domain {
			tx.Bind(a.bound)
			return a.caller, a.caller.Only.Check(op, in)
		}
	}
	caller, err := Identify(tx, hash, op, domain)
	if err == nil {
		m.allowed[m.next] = allowance{hash, op, domain, tx.Domain(), caller}
		m.next = (m.next + 1) % len(m.allowed)
		err = caller.Only.Check(op, in)
	}
	return caller, err
}
