package tasks

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/leases"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/timers"
)

var (
	queue     = store.DomainTable[store.Empty](store.TaskQueue)    // by type, priority downwards, and number
	byState   = store.DomainTable[store.Empty](store.TasksByState) // by shelf, type and number
	dedupKeys = store.DomainTable[number](store.TaskDedupKeys)     // of unfinished tasks
	nothing   = &store.Empty{}
)

func (t *task) queueKey() store.Key {
	if t.builtin {
		return laneQueue(string(t.receiver), t.lane).Int(-int64(t.priority)).Uint(t.seq)
	}
	return store.K().Str(t.kind).Int(-int64(t.priority)).Uint(t.seq)
}

// failedShelf is where byState has the done tasks that failed, so that a list
// finds a few among many. Every other task's shelf is its state.
const failedShelf = done | 0x80

func (t *task) shelf() state {
	if t.state == done && t.status == contracts.ResultFailed {
		return failedShelf
	}
	return t.state
}

func (t *task) stateKey() store.Key { return store.K().Byte(byte(t.shelf())).Str(t.kind).Uint(t.seq) }

func (t *task) timer(kind timers.Kind, due int64) timers.Timer {
	return timers.Timer{Due: due, Kind: kind, ID: string(keyOf(t.seq))}
}

func queueWaitKey(tx *store.Tx, kind string) store.WaitKey {
	return tx.Domain().WaitKey(store.TaskQueue, kind)
}

func (t *task) waitKey(tx *store.Tx) store.WaitKey { return tx.Domain().WaitKey(store.Tasks, t.id) }

// move takes the task from its state to another, and saves it. From state zero
// it is new, and in state zero it is not saved. A task that becomes done has
// its result already, and one that stops being done still has it.
func (t *task) move(tx *store.Tx, to state) {
	from := t.state
	recount(tx, t, to)
	t.noteMove(tx, to)
	if t.origin != "" {
		t.reindex(tx, to)
	}
	if t.builtin {
		t.countHold(tx, to)
		defer t.reviewLane(tx)
	}
	if from != 0 {
		byState.Delete(tx, t.stateKey())
		if t.negotiated {
			t.withdraw(tx, to == claimed)
		}
		t.leave(tx)
	}
	if from.unfinished() != to.unfinished() {
		t.setUnfinished(tx, to.unfinished())
	}
	if t.state = to; to != 0 {
		byState.Insert(tx, t.stateKey(), nothing)
		t.enter(tx)
		t.save(tx)
	}
}

func (t *task) leave(tx *store.Tx) {
	switch t.state {
	case queued:
		switch {
		case t.blockers > 0:
			t.stopDepending(tx)
		case t.delayed:
			t.delayed = false
			t.timer(timers.TaskReady, t.notBefore).Cancel(tx)
		case !t.negotiated:
			queue.Delete(tx, t.queueKey())
		}
	case waiting:
		t.closeChoice(tx)
	case done, canceled:
		byFinish.Delete(tx, t.finishKey())
		t.finishedAt = 0
	}
}

func (t *task) enter(tx *store.Tx) {
	switch t.state {
	case queued:
		t.clearHolder()
		t.clearResult(tx)
		t.enqueue(tx)
	case bidding:
		t.openBidding(tx)
	case waiting:
		t.openChoice(tx)
		tx.WakeAll(t.waitKey(tx))
	case done, canceled:
		t.finishedAt = tx.Now
		byFinish.Insert(tx, t.finishKey(), nothing)
		tx.WakeAll(t.waitKey(tx))
	}
}

// setUnfinished adds or removes the rows that only an unfinished task has.
func (t *task) setUnfinished(tx *store.Tx, unfinished bool) {
	if t.negotiated {
		t.countDeal(tx, unfinished)
	}
	deadline := t.timer(timers.TaskDeadline, t.deadline)
	if unfinished {
		if t.deadline != 0 {
			deadline.Add(tx)
		}
		if t.dedupKey != "" {
			dedupKeys.Insert(tx, dedupRow(t.kind, t.dedupKey), &number{t.seq})
		}
		if t.ancestors != "" {
			descendants.Insert(tx, store.Key(t.reach()), nothing)
		}
		return
	}
	if t.deadline != 0 {
		deadline.Cancel(tx)
	}
	if t.dedupKey != "" {
		dedupKeys.Delete(tx, dedupRow(t.kind, t.dedupKey))
	}
	if t.ancestors != "" {
		descendants.Delete(tx, store.Key(t.reach()))
	}
}

// enqueue puts a queued task where claims find it, or sets the timer that will.
func (t *task) enqueue(tx *store.Tx) {
	if t.blockers > 0 {
		return
	}
	if t.delayed = t.notBefore > tx.Now; t.delayed {
		t.timer(timers.TaskReady, t.notBefore).Add(tx)
		return
	}
	if t.negotiated {
		t.offer(tx)
		return
	}
	queue.Insert(tx, t.queueKey(), nothing)
	if t.builtin {
		t.reviewLane(tx)
	} else {
		tx.WakeOne(queueWaitKey(tx, t.kind))
	}
}

// Ready is the callback of timers.TaskReady.
func Ready(tx *store.Tx, id string) {
	if t := load(tx, seqOf(id)); t != nil && t.delayed && t.notBefore <= tx.Now {
		t.enqueue(tx)
		t.save(tx)
	}
}

func (t *task) clearHolder() { t.holder, t.worker, t.member, t.fence = "", "", "", 0 }

// takeBack ends the hold on a task that is about to finish without its holder.
func (t *task) takeBack(tx *store.Tx) {
	if t.state == claimed {
		leases.Get(tx, t.fence).End(tx)
	}
	t.clearHolder()
}

// finish makes the task done. What follows from that is left to runCascades.
func (t *task) finish(tx *store.Tx, by string, status contracts.ResultStatus, r *result) (cascades bool) {
	t.setResult(tx, status, r)
	t.move(tx, done)
	if status == contracts.ResultFailed {
		t.emit(tx, "task.failed", by)
	} else {
		t.emit(tx, "task.done", by)
	}
	t.tellSchedule(tx, runEnd(status), by)
	return t.startCascade(tx, false)
}

// end is finish, and as much of what follows as fits in this command.
func (t *task) end(tx *store.Tx, by string, status contracts.ResultStatus, r *result) {
	if t.finish(tx, by, status, r) {
		runCascades(tx)
	}
}

// Overdue is the callback of timers.TaskDeadline.
func Overdue(tx *store.Tx, id string) {
	if t := load(tx, seqOf(id)); t != nil && t.state.unfinished() && t.deadline != 0 && t.deadline <= tx.Now {
		t.endAtDeadline(tx)
	}
}

func (t *task) endAtDeadline(tx *store.Tx) {
	r := &result{reason: "deadline"}
	if t.progressSize != 0 {
		r.payload = progress.Get(tx, keyOf(t.seq)).payload
	}
	if t.kind == contracts.RequestExecuteQuery {
		t.explainOverdue(tx, r)
	}
	t.takeBack(tx)
	t.end(tx, "", contracts.ResultPartial, r)
}
