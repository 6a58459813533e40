package tasks

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/leases"
	"github.com/moot/moot/fsm/internal/store"
)

// AtWork gives a test of whether a built-in agent holds a task in any domain. It
// reads the holds of all built-in agents, which their nodes' slots bound.
func AtWork(agent contracts.BuiltinAgent) func(*store.Tx) bool {
	return func(tx *store.Tx) bool {
		defer tx.Bind(tx.Domain())
		for fence, domain := range heldIn.Scan(tx, nil) {
			if tx.Bind(store.Domain(domain.N)); leases.Get(tx, fence.Uint()).Holder == string(agent) {
				return true
			}
		}
		return false
	}
}
