package invariants

import (
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/faults/history"
)

// checkErrors holds that no fault makes a good call look like a bad one.
func checkErrors(h history.History, report Report) {
	for _, c := range h {
		switch c.Code() {
		case contracts.ErrInternal, contracts.ErrInvalid, contracts.ErrUnauthenticated, contracts.ErrDenied, contracts.ErrKeyReused, contracts.ErrTooLarge:
			report("%v: %s", c, c.Err.Detail)
		case contracts.ErrNotFound:
			// Workloads read only tasks whose submit was acknowledged. A claim may name a member that has just left.
			left := c.Op == contracts.TaskClaim.Name() && strings.Contains(c.Err.Detail, "has no member")
			if !left && c.Op != contracts.StateGet.Name() && c.Op != contracts.LockBreak.Name() {
				report("%v: %s", c, c.Err.Detail)
			}
		}
	}
}
