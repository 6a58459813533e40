package access

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// ActAs gives an account as it stands now in the transaction's domain. It is
// for what the swarm does on that account's behalf, with no token.
func ActAs(tx *store.Tx, name string) (ops.Principal, error) {
	a, held := accounts.Get(tx, store.K().Tail(name)), roles.Get(tx, store.K().Tail(name))
	if a == nil || a.disabled || held == nil {
		return ops.Principal{}, contracts.ErrDenied.Errorf("the task would run as %q, who is disabled or has no role in the domain: have an admin take it over", name)
	}
	return ops.Principal{Account: name, Kind: a.kind, Domain: Settings(tx).Name, Role: held.role, AllowedTypes: held.allowedTypes}, nil
}
