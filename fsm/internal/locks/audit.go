package locks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/moot/moot/fsm/internal/leases"
	"github.com/moot/moot/fsm/internal/store"
)

// KnowsLease reports whether each of a lease's locks lists it.
func KnowsLease(tx *store.Tx, lease *leases.Lease) bool {
	for name := range strings.SplitSeq(lease.ID, separator) {
		if !slices.Contains(table.GetOrZero(tx, store.K().Tail(name)).fences, lease.Fence) {
			return false
		}
	}
	return true
}

// Audit checks that each lock of the domain is held, within its slots, by
// leases that name it.
func Audit(tx *store.Tx) error {
	for name, l := range table.Scan(tx, nil) {
		if len(l.fences) == 0 || len(l.fences) > l.slots {
			return fmt.Errorf("lock %q has %d holders and %d slots", name, len(l.fences), l.slots)
		}
		for _, fence := range l.fences {
			lease := leases.Get(tx, fence)
			if lease == nil || lease.Kind != leases.OfLock || !slices.Contains(strings.Split(lease.ID, separator), name.Tail()) {
				return fmt.Errorf("lock %q has no lease with fence %d", name, fence)
			}
		}
	}
	return nil
}
