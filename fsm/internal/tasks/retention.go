package tasks

import (
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/timers"
)

// sweepEvery lets tasks that finished one by one go in a few entries.
const sweepEvery = timers.Second

// byFinish has the finished tasks by time and number. One timer for each domain
// follows its first row.
var byFinish = store.DomainTable[store.Empty](store.TasksByFinish)

func (t *task) finishKey() store.Key { return store.K().Int(t.finishedAt).Uint(t.seq) }

func retention(tx *store.Tx) int64 { return ops.Micros(access.Settings(tx).Retention) }

// sweepFrom moves the domain's timer, or with zero removes it. The caller saves y.
func (y *tally) sweepFrom(tx *store.Tx, due int64) {
	if y.sweepAt != 0 {
		timers.Timer{Due: y.sweepAt, Kind: timers.TaskRetention}.Cancel(tx)
	}
	if y.sweepAt = due; due != 0 {
		timers.Timer{Due: due, Kind: timers.TaskRetention}.Set(tx)
	}
}

// planSweep sets the timer for the oldest finished task, but not before a time.
func planSweep(tx *store.Tx, notBefore int64) {
	var due int64
	if key, row := byFinish.First(tx, nil); row != nil {
		due = max(key.Int()+retention(tx), notBefore)
	}
	if y := tallies.GetOrZero(tx, nil); due != 0 || y.sweepAt != 0 {
		y.sweepFrom(tx, due)
		tallies.Put(tx, nil, y)
	}
}

// FollowRetention is the reaction that applies a new retention to the tasks
// that are finished already.
func FollowRetention(tx *store.Tx, e store.Event) error {
	if e.Type == access.DomainChanged {
		planSweep(tx, tx.Now)
	}
	return nil
}

// Sweep is the callback of timers.TaskRetention.
func Sweep(tx *store.Tx, _ string) {
	finishedBy := tx.Now - retention(tx)
	for !tx.Busy() {
		key, row := byFinish.First(tx, nil)
		if row == nil || key.Int() > finishedBy {
			planSweep(tx, tx.Now+sweepEvery)
			return
		}
		load(tx, key.Uint()).remove(tx)
	}
	planSweep(tx, tx.Now)
}

func (t *task) remove(tx *store.Tx) {
	t.move(tx, 0)
	t.clearResult(tx)
	t.clearProgress(tx)
	t.leaveFamily(tx)
	if t.answersSize != 0 {
		answers.Delete(tx, keyOf(t.seq))
	}
	for _, fence := range t.completions {
		completions.Delete(tx, keyOf(fence))
	}
	if t.negotiated {
		deals.Delete(tx, keyOf(t.seq))
	}
	if t.named {
		names.Delete(tx, store.K().Tail(t.id))
	}
	requests.Delete(tx, keyOf(t.seq))
	tasks.Delete(tx, keyOf(t.seq))
}
