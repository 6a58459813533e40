package tasks

import "github.com/moot/moot/fsm/internal/store"

// Delegated is the type of the event that an account has claimed a child task,
// and is not the one that last did. It is for other areas, not for listeners.
const Delegated = "task.delegated"

// Delegation is what such an event is about.
type Delegation struct {
	From, To    string
	SubmittedAt int64
	// AnswersEdge says that the task goes back to a subscription's task for an
	// edge.observed. To publish its own edge would set that off again.
	AnswersEdge bool
}

// noteDelegate is for a task that is being handed out, and is yet to be saved.
// A subscription's task may have ancestors, but nobody delegated it.
func (t *task) noteDelegate(tx *store.Tx) {
	if t.ancestors == "" || t.origin != "" || t.silent || t.delegate == t.holder {
		return
	}
	t.delegate = t.holder
	tx.Emit(store.Event{Type: Delegated, Subject: t.id, Principal: t.holder, TraceID: t.traceID, CauseRef: t.id, Task: t.id})
}

// DelegationOf reads the subject of a Delegated event.
func DelegationOf(tx *store.Tx, e store.Event) Delegation {
	t := lookUp(tx, e.Subject)
	return Delegation{t.requester, e.Principal, requests.Get(tx, keyOf(t.seq)).submittedAt, t.answersEdge}
}
