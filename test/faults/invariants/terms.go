package invariants

import (
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/faults/history"
)

// clockError covers a wall clock that is being slewed.
const clockError = 20 * time.Millisecond

// safeTimes gives, by fence, the time until which a task surely was its holder's.
func safeTimes(h history.History) map[uint64]time.Duration {
	terms, safeUntil := map[uint64]time.Duration{}, map[uint64]time.Duration{}
	for _, g := range grantsOf(h) {
		if g.task != "" {
			terms[g.fence], safeUntil[g.fence] = g.term, g.call.Start+g.term-clockError
		}
	}
	renewals, completions := history.Of(h, contracts.LeaseRenew), history.Of(h, contracts.TaskComplete)
	for _, c := range renewals {
		if term, ok := terms[c.In.Fence]; ok && c.Outcome() == history.Done {
			safeUntil[c.In.Fence] = max(safeUntil[c.In.Fence], c.Start+term-clockError)
		}
	}
	gaveUp := func(call history.Call, fence uint64) {
		if call.Possible() {
			safeUntil[fence] = min(safeUntil[fence], call.Start)
		}
	}
	for _, c := range history.Of(h, contracts.LeaseRelease) {
		gaveUp(c.Call, c.In.Fence)
	}
	for _, c := range completions {
		gaveUp(c.Call, c.In.Fence)
	}
	return safeUntil
}

// checkTerms holds that a task is its holder's for a full term from when the
// holder sent the claim or the last renewal, whatever the swarm's clocks do.
func checkTerms(h history.History, report Report) {
	grants, safeUntil := grantsOf(h), safeTimes(h)
	renewals, completions := history.Of(h, contracts.LeaseRenew), history.Of(h, contracts.TaskComplete)
	ended := func(call history.Call, fence uint64) {
		if call.End < safeUntil[fence] {
			report("the lease with fence %d was good until %v, and %v found it ended", fence, safeUntil[fence], call)
		}
	}
	for _, c := range renewals {
		if c.Code() == contracts.ErrStaleFence {
			ended(c.Call, c.In.Fence)
		}
	}
	for _, c := range completions {
		if c.Code() == contracts.ErrStaleFence {
			ended(c.Call, c.In.Fence)
		}
	}
	before := map[string]uint64{}
	for _, g := range grants {
		ended(g.call, before[g.task])
		before[g.task] = g.fence
	}
}
