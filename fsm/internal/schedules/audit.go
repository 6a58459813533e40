package schedules

import (
	"errors"
	"fmt"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/subscriptions"
)

// Audit checks the domain's schedules against their indexes, findings and timers.
func Audit(tx *store.Tx) error {
	var all, due, open int
	for _, s := range schedules.Scan(tx, nil) {
		all++
		if pings.GetOrZero(tx, named(s.pingID)).ID != s.name || subjects.Get(tx, named(s.subject)) == nil {
			return fmt.Errorf("schedule %q lacks the row of its ping or of its subject", s.name)
		}
		if (s.due != 0) != (s.watched() && s.missed == 0) || s.due != 0 && byDue.Get(tx, s.dueKey()) == nil {
			return fmt.Errorf("schedule %q is not watched as it should be", s.name)
		}
		if s.due != 0 {
			due++
		}
		for _, seq := range []uint64{s.missed, s.failed, s.ungoverned} {
			if seq == 0 {
				continue
			}
			if open++; opened.Get(tx, findingKey(seq)) == nil || findings.GetOrZero(tx, findingKey(seq)).schedule != s.name {
				return fmt.Errorf("finding %d of schedule %q is not open", seq, s.name)
			}
		}
	}
	sharing := 0
	for _, row := range subjects.Scan(tx, nil) {
		sharing += row.schedules
	}
	if sharing != all || pings.Len(tx) != all || byDue.Len(tx) != due || opened.Len(tx) != open || CountOpenFindings(tx) != int64(open) || byCure.Len(tx) > open || bySchedule.Len(tx) != findings.Len(tx) {
		return errors.New("the index rows of schedules and findings do not add up")
	}
	y := tallies.GetOrZero(tx, nil)
	if wanted := due > 0 && subscriptions.Wanted(tx, contracts.EventFindingReported.Name()); wanted != (y.checkAt != 0) || wanted && !y.timer().IsSet(tx) {
		return errors.New("a timer for misses is missing, or is set where nobody subscribes to findings")
	}
	return nil
}
