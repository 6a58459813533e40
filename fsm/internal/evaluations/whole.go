package evaluations

import (
	"iter"

	"github.com/go-json-experiment/json"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/events"
	"github.com/moot/moot/fsm/internal/runs"
	"github.com/moot/moot/fsm/internal/store"
)

// Concerns reports whether an event is worth a task for an agent. A4 and A8 mind
// only the knowledge that answers rest on, and A4 only while it has a set to run.
func Concerns(tx *store.Tx, agent contracts.BuiltinAgent, e events.Recorded) bool {
	if agent != contracts.AgentEvaluator && agent != contracts.AgentExplorer {
		return true
	}
	var about struct {
		Key string `json:"key"`
	}
	if e.Type == contracts.EventKnowledgeChanged.Name() && (json.Unmarshal(e.Payload(), &about) != nil || contracts.KeeperOf(about.Key).Agent == "") {
		return false
	}
	if agent == contracts.AgentExplorer {
		return true
	}
	for _, s := range sets.Scan(tx, nil) {
		if s.confirmedBy != "" {
			return true
		}
	}
	return false
}

// Sets yields the domain's question sets with their labels, for an export.
func Sets(tx *store.Tx) iter.Seq2[contracts.QuestionSet, contracts.DataTypes] {
	return func(yield func(contracts.QuestionSet, contracts.DataTypes) bool) {
		for _, s := range sets.Scan(tx, nil) {
			if !yield(s.show(tx), s.label()) {
				return
			}
		}
	}
}

// Import stores a set as [Sets] gave it. The caller has checked it as the input of question_set.put.
func Import(tx *store.Tx, in contracts.QuestionSet, label contracts.DataTypes) {
	s := &set{name: in.Name, version: in.Version, count: len(in.Questions), updatedBy: in.UpdatedBy, updatedAt: in.UpdatedAt.UnixMicro(), given: label}
	if in.Confirmed {
		s.confirmedBy, s.confirmedAt = in.ConfirmedBy, in.ConfirmedAt.UnixMicro()
	}
	t := &text{stored(in.Questions), stored(in.Questions)}
	for i, q := range t.given {
		if q.taken {
			t.given[i] = question{text: q.text, table: q.table}
		}
	}
	sets.Put(tx, keyOf(s.name), s)
	texts.Put(tx, keyOf(s.name), t)
}

// Reset removes the domain's question sets and suggestions, and the runs of all agents.
func Reset(tx *store.Tx) {
	for _, s := range sets.Scan(tx, nil) {
		s.drop(tx)
	}
	suggested.Drop(tx, nil)
	runs.Reset(tx)
}
