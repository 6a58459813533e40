package approvals

import (
	"fmt"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/timers"
)

// sweepEvery lets approvals that ended one by one go in a few entries.
const sweepEvery = timers.Second

func retention(tx *store.Tx) int64 { return ops.Micros(access.Settings(tx).Retention) }

func (y *tally) sweep() timers.Timer {
	return timers.Timer{Due: y.sweepAt, Kind: timers.ApprovalRetention}
}

// retain keeps an approval that has ended for the domain's retention.
func (a *approval) retain(tx *store.Tx) {
	byEnd.Put(tx, a.endKey(), &store.Empty{})
	if tallies.Get(tx, nil).sweepAt == 0 {
		planSweep(tx, tx.Now)
	}
}

// planSweep sets the domain's timer for what ended first, but not before a time.
func planSweep(tx *store.Tx, notBefore int64) {
	y := tallies.Get(tx, nil)
	if y == nil {
		return
	}
	if y.sweepAt != 0 {
		y.sweep().Cancel(tx)
		y.sweepAt = 0
	}
	if key, row := byEnd.First(tx, nil); row != nil {
		y.sweepAt = max(key.Int()+retention(tx), notBefore)
		y.sweep().Set(tx)
	}
	tallies.Put(tx, nil, y)
}

// FollowRetention is the reaction that applies a new retention to the approvals
// that have ended already.
func FollowRetention(tx *store.Tx, e store.Event) error {
	if e.Type == access.DomainChanged {
		planSweep(tx, tx.Now)
	}
	return nil
}

// Sweep is the callback of timers.ApprovalRetention.
func Sweep(tx *store.Tx, _ string) {
	endedBy, next := tx.Now-retention(tx), tx.Now
	for a := range indexed(tx, byEnd.Scan(tx, nil)) {
		if a.endedAt > endedBy {
			next += sweepEvery
			break
		}
		if a.remove(tx); tx.Busy() {
			break
		}
	}
	planSweep(tx, next)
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
		inOrder := byEnd.Get(tx, a.endKey()) != nil && y.sweep().IsSet(tx)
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
	for _, count := range pending.Scan(tx, nil) {
		undecided -= int(count.N)
	}
	if undecided != 0 || int(y.open) != open || byPlan.Len(tx) != open || byEnd.Len(tx) != ended || byStatus.Len(tx) != open+ended {
		return fmt.Errorf("%d approvals are open and %d ended, and their counts or index rows do not add up to that", open, ended)
	}
	return nil
}
