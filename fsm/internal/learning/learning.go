// Package learning keeps what a domain learns from being asked: demand, verdicts,
// marked rows, remembered choices, recent questions and the quality figures.
//
// Only A0 adds to it, under a task that may learn and that a person asked for.
// What a task or a person has added is noted on the question's own task, so a
// repeat counts once, and the note goes with the task. All else has a bound.
//
// The package makes no compatibility promise.
package learning

import (
	"github.com/go-json-experiment/json"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/tables"
	"github.com/moot/moot/fsm/internal/tasks"
)

// Register adds the area's operations.
func Register(r *ops.Registry) {
	ops.Write(r, contracts.QuestionRecord, recordQuestion, ops.NoAnswer)
	ops.Read(r, contracts.QuestionListRecent, listRecent)
	ops.Write(r, contracts.QuestionRecordChange, recordChange, ops.NoAnswer)
	ops.Read(r, contracts.QuestionGet, getQuestion)
	ops.Read(r, contracts.DemandList, listDemand)
	ops.Write(r, contracts.DemandClose, closeDemand, showClosed)
	ops.Write(r, contracts.FeedbackRecord, recordFeedback, showRecorded)
	ops.Read(r, contracts.FeedbackList, listMarked)
	ops.Read(r, contracts.PreferenceList, listPreferences)
	ops.Write(r, contracts.PreferenceForget, forget, showForgotten)
	ops.Read(r, contracts.QualityGet, getQuality)
}

// Reset removes all that the domain has learned here, in a few writes however much it is.
func Reset(tx *store.Tx) {
	terms.rows.Drop(tx, nil)
	recents.rows.Drop(tx, nil)
	suspects.rows.Drop(tx, nil)
	calculations.rows.Drop(tx, nil)
	preferences.Drop(tx, nil)
	changes.rows.Drop(tx, nil)
	figures.Drop(tx, nil)
	ages.Drop(tx, nil)
	places.Drop(tx, nil)
}

// teaches reports whether a call under a task is to leave a trace.
func teaches(c *ops.Call, held *tasks.Asked) bool {
	return c.Caller.Learns() && contracts.BuiltinAgent(held.Requester).Profile().Agent == ""
}

// answer is what this area reads of a [contracts.QueryAnswer], so that a later
// release's fields change nothing here.
type answer struct {
	Text   string `json:"text"`
	Tables []struct {
		Table   string `json:"table"`
		Version uint64 `json:"version"`
	} `json:"tables"`
	Knowledge []struct {
		Key      string         `json:"key"`
		Version  uint64         `json:"version"`
		Tier     contracts.Tier `json:"tier"`
		Disputed bool           `json:"disputed"`
	} `json:"knowledge"`
}

// answerTo gives the zero answer for a question that has none.
func answerTo(tx *store.Tx, q *tasks.Asked) (a answer) {
	if json.Unmarshal([]byte(q.Answer(tx)), &a) != nil {
		return answer{}
	}
	return a
}

// label is that of the answer's tables, or without any that of its question.
func (a answer) label(tx *store.Tx, q *tasks.Asked) (label contracts.DataTypes) {
	if len(a.Tables) == 0 {
		return q.Label
	}
	for _, t := range a.Tables {
		label = label.With(tables.LabelOf(tx, t.Table, t.Version, q.Label))
	}
	return label
}

// tell publishes an event of A0's, as a consequence of the task that it holds.
func tell(tx *store.Tx, c *ops.Call, kind *contracts.EventType, payload ops.Object, label contracts.DataTypes) {
	under := c.Caller.Under
	tx.Emit(store.Event{
		Type: kind.Name(), Principal: c.Caller.Account, TraceID: under.TraceID, CauseRef: under.Task, Task: under.Task,
		Payload: payload.String(), DataTypes: label,
	})
}

// latest adds a text at the end of a list, which keeps each once, and the last few.
func latest(list []string, text string, most int) []string {
	kept := make([]string, 0, len(list)+1)
	for _, other := range list {
		if other != text {
			kept = append(kept, other)
		}
	}
	kept = append(kept, text)
	return kept[max(0, len(kept)-most):]
}
