package tasks

import (
	"github.com/moot/moot/fsm/internal/retention"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/timers"
)

// byFinish has the finished tasks by time and number. One timer for each domain
// follows its first row.
var byFinish = store.DomainTable[store.Empty](store.TasksByFinish)

func (t *task) finishKey() store.Key { return store.K().Int(t.finishedAt).Uint(t.seq) }

// Sweeper removes the tasks that are finished.
var Sweeper = retention.Sweeper{Kind: timers.TaskRetention, Oldest: func(tx *store.Tx) *retention.Oldest {
	key, row := byFinish.First(tx, nil)
	if row == nil {
		return nil
	}
	finishedAt, seq := key.Int(), key.Uint()
	return &retention.Oldest{EndedAt: finishedAt, Remove: func(tx *store.Tx) { load(tx, seq).remove(tx) }}
}}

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
