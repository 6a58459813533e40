// Package invariants judges histories. Each file is one promise. A check reports
// only what no correct swarm could have answered, and one that cannot reach a
// verdict reports that. The package makes no compatibility promise.
package invariants

import (
	"fmt"

	"github.com/moot/moot/test/faults/history"
)

// Report takes one violation.
type Report func(format string, args ...any)

// Invariant is one promise. Check is given each round's history in turn, and may
// remember a little of earlier ones.
type Invariant struct {
	Name  string
	Check func(history.History, Report)
}

// All gives the invariants for one run.
func All() []Invariant {
	return []Invariant{
		{"linearizable state", checkState},
		{"linearizable locks", checkLocks},
		{"each submit once", checkSubmits},
		{"one result", checkResults},
		{"rising fences", new(fences).check},
		{"full terms", checkTerms},
		{"each unit once", checkCapacity},
		{"nothing lost later", new(keepsakes).check},
		{"each event once", checkEvents},
		{"each approval once", checkApprovals},
		{"one task for each fire", checkFires},
		{"equal states", checkHashes},
		{"no stray error", checkErrors},
	}
}

// Check gives the violations in one round.
func Check(all []Invariant, h history.History) (violations []string) {
	for _, invariant := range all {
		invariant.Check(h, func(format string, args ...any) {
			violations = append(violations, invariant.Name+": "+fmt.Sprintf(format, args...))
		})
	}
	return violations
}
