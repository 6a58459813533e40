package approvals

import (
	"fmt"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/retention"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/timers"
)

// Sweeper removes the approvals that have ended.
var Sweeper = retention.Sweeper{Kind: timers.ApprovalRetention, Oldest: func(tx *store.Tx) *retention.Oldest {
	for a := range indexed(tx, byEnd.Scan(tx, nil)) {
		return &retention.Oldest{EndedAt: a.endedAt, Remove: a.remove}
	}
	return nil
}}

func (a *approval) retain(tx *store.Tx) {
	byEnd.Put(tx, a.endKey(), &store.Empty{})
	retention.Keep(tx, timers.ApprovalRetention)
}

func (a *approval) remove(tx *store.Tx) {
	parts := []part{planText, summaryText, revocationText}
	for _, d := range a.decisions {
		parts = append(parts, reasonOf(d.person))
	}
	for _, p := range parts {
		texts.Delete(tx, a.textKey(p))
	}
	byStatus.Delete(tx, a.statusKey())
	byEnd.Delete(tx, a.endKey())
	approvals.Delete(tx, keyOf(a.seq))
}

// Audit checks that each of the domain's approvals has its index rows, its timer
// and its people, and was not used too often.
func Audit(tx *store.Tx) error {
	y := tallies.GetOrZero(tx, nil)
	var open, ended, undecided int
	for _, a := range approvals.Scan(tx, nil) {
		inOrder := byEnd.Get(tx, a.endKey()) != nil && retention.Planned(tx, timers.ApprovalRetention)
		if a.open() {
			open++
			inOrder = byPlan.Get(tx, a.planKey()) != nil && (a.expiresAt == 0 || a.expiry().IsSet(tx))
		} else {
			ended++
		}
		if a.status == contracts.GatePending {
			undecided++
		}
		switch {
		case !inOrder || byStatus.Get(tx, a.statusKey()) == nil:
			return fmt.Errorf("approval %s lacks an index row or a timer", a.id)
		case a.uses != 0 && a.used > int64(a.uses), (a.used > 0 || a.status == contracts.GateApproved) && len(a.decisions) < a.gate.approvals:
			return fmt.Errorf("approval %s goes beyond what people approved", a.id)
		}
	}
	if int(y.pending) != undecided {
		return fmt.Errorf("%d approvals are pending, and their count is %d", undecided, y.pending)
	}
	for _, count := range pending.Scan(tx, nil) {
		undecided -= int(count.N)
	}
	if undecided != 0 || int(y.open) != open || byPlan.Len(tx) != open || byEnd.Len(tx) != ended || byStatus.Len(tx) != open+ended {
		return fmt.Errorf("%d approvals are open and %d ended, and their counts or index rows do not add up to that", open, ended)
	}
	return nil
}
