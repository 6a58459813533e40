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
	result := agents.Result{Payload: heeded{a.results.drop(job.Request.DomainID, func(d *derived) bool { return d.outdatedBy(event, about) })}}
	record := contracts.RecordChange{At: event.Time}
	switch event.EventType {
	case contracts.EventDataUpdated.Name(), contracts.EventKnowledgeChanged.Name(), contracts.EventNodeStateChanged.Name():
		return result, nil // quality does not count these
	case contracts.EventStructureChanged.Name():
		record.Table = about.Table
	}
	_, err := client.Do(ctx, job.Client(), contracts.QuestionRecordChange, record)
	return result, err
}

// outdatedBy spares what was calculated after the change, as its event may come late.
func (d *derived) outdatedBy(event contracts.Event, c change) bool {
	switch event.EventType {
	case contracts.EventDataUpdated.Name(), contracts.EventConfirmedReuse.Name():
		return slices.ContainsFunc(d.tables, func(t contracts.TableReading) bool {
			return t.Table == c.Table && (t.Version < c.Version || c.Deleted && t.Version == c.Version)
		})
	case contracts.EventStructureChanged.Name():
		return d.made.Before(event.Time) && slices.ContainsFunc(d.tables, func(t contracts.TableReading) bool { return t.Table == c.Table })
	case contracts.EventMeaningChanged.Name(), contracts.EventNodeStateChanged.Name(), contracts.EventKnowledgeChanged.Name():
		return d.made.Before(event.Time) && slices.ContainsFunc(d.knowledge, func(used contracts.KnowledgeUsed) bool { return used.Key == c.Key })
	}
	return false
}

// noteOutdated warns a follow-up that the answer before it would be another now.
func (t *turn) noteOutdated(ctx context.Context) {
	previous, _ := t.thread.lastAnswered(t.job.Request.RequestID)
	// One that is gone has nothing to be compared with.
	if got, err := t.job.Client().QuestionGet(ctx, contracts.GetQuestion{RequestID: previous.RequestID}); err == nil && len(got.Outdated) > 0 {
		t.note("The answer before this one is outdated. %s", got.Outdated[0])
	}
}
