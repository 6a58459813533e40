package tasks

import (
	"fmt"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/store"
)

// dependents has a row for each of a task's blockers, by the blocker's number
// and then its own. A task depends only on older ones, so there is no cycle.
var dependents = store.DomainTable[store.Empty](store.TaskDependents)

// failure says why those who depend on the task must fail, or is empty.
func (t *task) failure() string {
	switch {
	case t.state == canceled:
		return fmt.Sprintf("dependency %q was canceled", t.id)
	case t.state == done && t.status == contracts.ResultFailed:
		return fmt.Sprintf("dependency %q failed", t.id)
	default:
		return ""
	}
}

// dependOn blocks the task on those of its dependencies that are unfinished. If
// one has failed, it changes nothing and says so. One that retention has
// removed no longer counts.
func (t *task) dependOn(tx *store.Tx, dependencies []uint64) (failure string) {
	var open []*task
	for _, seq := range dependencies {
		switch d := load(tx, seq); {
		case d == nil:
		case d.state.unfinished():
			open = append(open, d)
		case d.failure() != "":
			return d.failure()
		}
	}
	for _, d := range open {
		dependents.Insert(tx, keyOf(d.seq).Uint(t.seq), nothing)
		if !d.hasDependents {
			d.hasDependents = true
			d.save(tx)
		}
	}
	t.blockers = len(open)
	return ""
}

func (t *task) stopDepending(tx *store.Tx) {
	for _, seq := range requests.Get(tx, keyOf(t.seq)).dependencies {
		dependents.Delete(tx, keyOf(seq).Uint(t.seq))
	}
	t.blockers = 0
}

// settleDependent tells one task that its dependency has finished, and reports
// whether there was one to tell.
func settleDependent(tx *store.Tx, dependency uint64, failure string) bool {
	key, row := dependents.First(tx, keyOf(dependency))
	if row == nil {
		return false
	}
	t := load(tx, seqOf(key))
	if failure != "" {
		t.finish(tx, "", contracts.ResultFailed, &result{reason: failure})
		return true
	}
	dependents.Delete(tx, keyOf(dependency).Uint(t.seq))
	t.blockers--
	t.enqueue(tx)
	t.save(tx)
	return true
}
