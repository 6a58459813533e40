package tasks

import (
	"slices"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// Asked is a built-in task, for an area that learns from it.
type Asked struct {
	ID, Type, Requester string
	Label               contracts.DataTypes
	FinishedAt          int64

	task    *task
	request *request
}

func (t *task) asked(tx *store.Tx) *Asked {
	r := requests.Get(tx, keyOf(t.seq))
	return &Asked{ID: t.id, Type: t.kind, Requester: t.requester, Label: r.label, FinishedAt: t.finishedAt, task: t, request: r}
}

// Held gives the task under whose fence a built-in agent calls.
func Held(tx *store.Tx, c *ops.Call) *Asked { return lookUp(tx, c.Caller.Under.Task).asked(tx) }

// Question finds a question that the caller may read.
func Question(tx *store.Tx, c *ops.Call, id string) (*Asked, error) {
	t, err := findQuestion(tx, c, id)
	if err != nil {
		return nil, err
	}
	return t.asked(tx), nil
}

// Answer is the payload of the task's result, if it is done.
func (a *Asked) Answer(tx *store.Tx) string {
	if a.task.state != done {
		return ""
	}
	return results.GetOrZero(tx, keyOf(a.task.seq)).payload
}

// Note gives what was noted on the task under a name, or "".
func (a *Asked) Note(name string) string {
	for pair := range slices.Chunk(a.request.notes, 2) {
		if pair[0] == name {
			return pair[1]
		}
	}
	return ""
}

// SetNote keeps a text for as long as the task is kept. No caller is shown it.
func (a *Asked) SetNote(tx *store.Tx, name, text string) {
	notes := []string{name, text}
	for pair := range slices.Chunk(a.request.notes, 2) {
		if pair[0] != name {
			notes = append(notes, pair...)
		}
	}
	a.request.notes = notes
	requests.Put(tx, keyOf(a.task.seq), a.request)
}

// namesRows reports a task whose payload is evidence.
func (t *task) namesRows() bool {
	return t.kind == contracts.RequestSubmitFeedback || t.kind == contracts.RequestConfirmEvidence
}
