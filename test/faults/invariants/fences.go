package invariants

import (
	"cmp"
	"slices"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/faults/history"
)

// grant is a lease that a caller was told of.
type grant struct {
	call  history.Call
	fence uint64
	term  time.Duration
	task  string // empty for a lock
	shown contracts.Task
}

// grantsOf lists the grants by fence.
func grantsOf(h history.History) (grants []grant) {
	claimed := func(call history.Call, in *contracts.ClaimTasks, out *contracts.Claimed) {
		for _, task := range out.Tasks {
			grants = append(grants, grant{call, task.Fence, time.Duration(in.Lease), task.Request.RequestID, task})
		}
	}
	for _, c := range history.Of(h, contracts.TaskClaim) {
		claimed(c.Call, &c.In, &c.Out)
	}
	for _, c := range history.Of(h, contracts.TaskComplete) {
		if c.Out.Next != nil {
			claimed(c.Call, c.In.Next, c.Out.Next)
		}
	}
	for _, c := range history.Of(h, contracts.LockAcquire) {
		if c.Outcome() == history.Done {
			grants = append(grants, grant{call: c.Call, fence: c.Out.Fence, term: time.Duration(c.In.Lease)})
		}
	}
	slices.SortFunc(grants, func(a, b grant) int { return cmp.Compare(a.fence, b.fence) })
	return grants
}

// fences remembers the highest fence of earlier rounds.
type fences struct{ highest uint64 }

func (f *fences) check(h history.History, report Report) {
	var latest grant // among the lower fences, the one that was asked for last
	for _, g := range grantsOf(h) {
		switch {
		case g.fence <= f.highest:
			report("%v got fence %d, and %d was given already", g.call, g.fence, f.highest)
		case g.call.End < latest.call.Start:
			report("%v got fence %d, after %v had got %d", latest.call, latest.fence, g.call, g.fence)
		}
		if f.highest = max(f.highest, g.fence); g.call.Start > latest.call.Start {
			latest = g
		}
	}
}
