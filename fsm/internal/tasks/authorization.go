package tasks

import (
	"slices"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// inherit lets the decision on a request travel with the work that its holder
// delegates. Whoever merely names a task as a cause gets nothing from it.
func (r *request) inherit(tx *store.Tx, c *ops.Call, child *task) error {
	if child.ancestors == "" {
		return nil
	}
	parent := load(tx, seqOf(child.ancestors[len(child.ancestors)-keySize:]))
	if parent == nil || parent.state != claimed || parent.holder != c.Caller.Account {
		return nil
	}
	first := requests.Get(tx, keyOf(parent.seq))
	r.role, r.learn = first.role, first.learn
	if len(first.allowedTypes) == 0 {
		return nil
	}
	own := r.allowedTypes
	r.allowedTypes = slices.DeleteFunc(first.allowedTypes, func(kind string) bool { return len(own) > 0 && !slices.Contains(own, kind) })
	if len(r.allowedTypes) == 0 { // which would mean all
		return contracts.ErrDenied.Errorf("%q is allowed none of the data types of task %q, and so cannot delegate it: release it, or ask an admin of the domain",
			c.Caller.Account, parent.id)
	}
	return nil
}
