package tasks

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/store"
)

// The types of the events about a schedule's own task, whose subject is the
// schedule. They are for other areas, not for listeners.
const (
	RunSeen      = "run.seen" // it was claimed, or completed in any way
	RunFailed    = "run.failed"
	RunSucceeded = "run.succeeded" // it is done as ok or partial
)

func (t *task) tellSchedule(tx *store.Tx, eventType, principal string) {
	if t.schedule != "" {
		tx.Emit(store.Event{Type: eventType, Subject: t.schedule, Principal: principal, TraceID: t.traceID, Task: t.id})
	}
}

func runEnd(status contracts.ResultStatus) string {
	if status == contracts.ResultFailed {
		return RunFailed
	}
	return RunSucceeded
}
