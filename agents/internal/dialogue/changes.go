package dialogue

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/moot/moot/agents"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// change is what the events that reach A0 say of their subject.
type change struct {
	Key     string `json:"key"`
	Table   string `json:"table"`
	Version uint64 `json:"version"`
	Deleted bool   `json:"deleted"`
}

// heeded is the result of an event's task.
type heeded struct {
	Dropped int `json:"dropped"` // results, from this node's cache
}

// heed takes an event for the duties that A0 plays. Retrieval needs nothing of
// it, as each question reads anew what is known; nor does most of conversation,
// as question.get holds an answer against what is known now.
func (a *Agent) heed(ctx context.Context, job *agents.Job) (agents.Result, error) {
	var (
		event contracts.Event
		about change
	)
	if err := job.Decode(&event); err != nil {
		return agents.Result{}, err
	}
	if err := json.Unmarshal(event.Payload, &about); err != nil {
		return agents.Result{}, agents.Permanent(err)
	}
	record, outdated := contracts.RecordChange{At: event.Time}, func(d *derived) bool { return d.made.Before(event.Time) && d.restsOn(about) }
	counted := false
	switch event.EventType {
	case contracts.EventDataUpdated.Name():
		outdated = func(d *derived) bool {
			return slices.ContainsFunc(d.tables, func(t contracts.TableReading) bool {
				return t.Table == about.Table && (t.Version < about.Version || about.Deleted && t.Version == about.Version)
			})
		}
	case contracts.EventStructureChanged.Name():
		record.Table, counted = about.Table, true
	case contracts.EventMeaningChanged.Name(), contracts.EventConfirmedReuse.Name():
		counted = true
	case contracts.EventDeliberationQuestion.Name(), contracts.EventExploratoryQuestion.Name():
		outdated, counted = func(*derived) bool { return false }, true
	}
	result := agents.Result{Payload: heeded{a.results.drop(job.Request.DomainID, outdated)}}
	if !counted {
		return result, nil
	}
	_, err := client.Do(ctx, job.Client(), contracts.QuestionRecordChange, record)
	return result, err
}

// restsOn goes by the knowledge item if the change names one, and else by the table.
func (d *derived) restsOn(c change) bool {
	if c.Key != "" {
		return slices.ContainsFunc(d.knowledge, func(used contracts.KnowledgeUsed) bool { return used.Key == c.Key })
	}
	return slices.ContainsFunc(d.tables, func(t contracts.TableReading) bool { return t.Table == c.Table })
}

// noteOutdated warns a follow-up that the answer before it would be another now.
func (t *turn) noteOutdated(ctx context.Context) {
	previous, _ := t.thread.lastAnswered(t.job.Request.RequestID)
	// One that is gone has nothing to be compared with.
	if got, err := t.job.Client().QuestionGet(ctx, contracts.GetQuestion{RequestID: previous.RequestID}); err == nil && len(got.Outdated) > 0 {
		t.note("The answer before this one is outdated. %s", got.Outdated[0])
	}
}
