package tasks

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/leases"
	"github.com/moot/moot/fsm/internal/store"
)

// AtWork reports whether a built-in agent holds a task in any domain. It reads the
// holds of all built-in agents, which their nodes' slots bound.
func AtWork(tx *store.Tx, agent contracts.BuiltinAgent) bool {
	defer tx.Bind(tx.Domain())
	for fence, domain := range heldIn.Scan(tx, nil) {
		if tx.Bind(store.Domain(domain.N)); leases.Get(tx, fence.Uint()).Holder == string(agent) {
			return true
		}
	}
	return false
}

// Withdraw cancels the tasks of a type that are queued for a built-in agent in a
// table's lane, as far as they are among its first thousand.
func Withdraw(tx *store.Tx, agent contracts.BuiltinAgent, kind, table, reason string) {
	left := 1000
	for key := range queue.Scan(tx, laneQueue(string(agent), tableLane(table))) {
		if t := load(tx, seqOf(key[len(key)-keySize:])); t.kind == kind {
			t.cancel(tx, "", reason)
		}
		if left--; left == 0 {
			return
		}
	}
}

func tableLane(table string) string { return "table:" + table }
