package tasks

import (
	"cmp"
	"fmt"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

func findOwn(tx *store.Tx, c *ops.Call, id, verb string) (*task, error) {
	t, err := find(tx, c, "request_id", id)
	if err == nil && t.origin != "" && !c.Caller.May(contracts.MayManageDomain) {
		return nil, contracts.ErrDenied.Errorf("task %q was made by a subscription: ask an admin to %s it", id, verb)
	}
	if err == nil && t.housekeeping && !c.Caller.May(contracts.MayManageDomain) {
		return nil, contracts.ErrDenied.Errorf("task %q takes an event to a built-in agent: ask an admin to %s it", id, verb)
	}
	if err == nil && t.requester != c.Caller.Account && !c.Caller.May(contracts.MayManageDomain) {
		return nil, contracts.ErrDenied.Errorf("task %q was submitted by %q: ask that account or an admin to %s it", id, t.requester, verb)
	}
	return t, err
}

func cancel(tx *store.Tx, c *ops.Call, in *contracts.CancelTask) (*number, error) {
	t, err := findOwn(tx, c, in.RequestID, "cancel")
	if err != nil {
		return nil, err
	}
	if t.state == done {
		return nil, contracts.ErrConflict.Errorf("task %q is done already, so there is nothing to cancel: task.get gives its result", t.id)
	}
	if t.state != canceled {
		t.cancel(tx, c.Caller.Account, cmp.Or(in.Reason, fmt.Sprintf("canceled by %q", c.Caller.Account)))
		if t.startCascade(tx, true) {
			runCascades(tx)
		}
	}
	return &number{t.seq}, nil
}

func (t *task) cancel(tx *store.Tx, by, reason string) {
	t.takeBack(tx)
	t.clearResult(tx)
	t.lastFailure = reason
	t.move(tx, canceled)
	t.emit(tx, "task.canceled", by)
}

func (limit capacity) retry(tx *store.Tx, c *ops.Call, in *contracts.RetryTask) (*number, error) {
	t, err := findOwn(tx, c, in.RequestID, "retry")
	if err != nil {
		return nil, err
	}
	switch {
	case t.state.unfinished():
		return nil, contracts.ErrConflict.Errorf("task %q is %s, not finished: wait for it, or cancel it first", t.id, stateNames[t.state])
	case t.status == contracts.ResultOK:
		return nil, contracts.ErrConflict.Errorf("task %q is done with an ok result: submit a new task to run it again", t.id)
	case t.dedupKey != "" && dedupKeys.Get(tx, dedupRow(t.kind, t.dedupKey)) != nil:
		return nil, contracts.ErrConflict.Errorf("another task with the dedup_key %q is unfinished: wait for that one", t.dedupKey)
	case cascades.Get(tx, keyOf(t.seq)) != nil:
		return nil, contracts.ErrOverloaded.Errorf("the descendants and dependents of task %q are still being ended: try again in a moment", t.id)
	}
	if err := cmp.Or(limit.check(tallies.GetOrZero(tx, nil)), t.checkDistinctNeeds(tx), t.resume(tx, &c.Caller, false)); err != nil {
		return nil, err
	}
	r := requests.Get(tx, keyOf(t.seq))
	if failure := t.dependOn(tx, r.dependencies); failure != "" {
		return nil, contracts.ErrConflict.Errorf("task %q would fail again, because its %s: retry that one first", t.id, failure)
	}
	if t.deadline <= tx.Now {
		t.deadline = 0
	}
	t.attempt, t.lastFailure, t.setbacks, t.notBefore = 0, "", nil, r.notBefore
	t.clearProgress(tx)
	t.move(tx, queued)
	t.emit(tx, "task.retried", c.Caller.Account)
	return &number{t.seq}, nil
}
