package invariants

import (
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/faults/history"
)

// gpus is the capacity that the lab gives every member.
const gpus = 2

// checkCapacity holds that a unit goes to a task only once the lease that had it
// has ended, and that nothing is booked in the end.
func checkCapacity(h history.History, report Report) {
	heldUntil := safeTimes(h)
	for _, c := range history.Of(h, contracts.TaskComplete) {
		if c.Outcome() == history.Done {
			heldUntil[c.In.Fence] = max(heldUntil[c.In.Fence], c.Start)
		}
	}
	type unit struct {
		member string
		number int
	}
	type hold struct {
		fence uint64
		until time.Duration
	}
	latest := map[unit]hold{}
	for _, g := range grantsOf(h) {
		if g.shown.Needs == nil {
			continue
		}
		if numbers := g.shown.Units["gpu"]; len(numbers) != g.shown.Needs.Resources["gpu"] {
			report("%v got the units %v for the needs %v", g.call, numbers, g.shown.Needs)
		}
		for _, number := range g.shown.Units["gpu"] {
			u := unit{g.shown.Member, number}
			switch before := latest[u]; {
			case number < 0 || number >= gpus:
				report("%v got the unit %v, which does not exist", g.call, u)
			case before.fence == g.fence || g.call.End < before.until:
				report("%v got the unit %v, which fence %d held until %v", g.call, u, before.fence, before.until)
			}
			latest[u] = hold{g.fence, heldUntil[g.fence]}
		}
	}
	var last contracts.Status
	for _, c := range history.Of(h, contracts.SwarmStatus) {
		if c.Final {
			last = c.Out
		}
	}
	for _, m := range last.Members {
		if len(m.Booked) > 0 {
			report("all tasks are finished, and %s has %v booked", m.Name, m.Booked)
		}
	}
}
