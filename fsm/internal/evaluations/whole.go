package evaluations

import (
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

// Reset removes the domain's question sets and suggestions, and the runs of all agents.
func Reset(tx *store.Tx) {
	for _, s := range sets.Scan(tx, nil) {
		s.drop(tx)
	}
	suggested.Drop(tx, nil)
	runs.Reset(tx)
}
