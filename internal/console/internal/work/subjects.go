package work

import (
	"encoding/json"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

// destination is the page for some types of event. Its query's parameter, if it
// has one, takes a field of the payload.
type destination struct {
	types                  []string
	page, parameter, field string
	noun                   string
}

// destinations are tried in order.
var destinations = []destination{
	{[]string{"task.*", "choice.*", "lease.*", "progress"}, "task", "id", "request_id", "task"},
	{[]string{"lock.*"}, "locks", "name", "name", "lock"},
	{[]string{"approval.*"}, "approval", "id", "id", "approval"},
	{[]string{"proposal.*"}, "proposal", "id", "id", "proposal"},
	{[]string{"quarantine.*"}, "proposal", "id", "proposal_id", "proposal"},
	{[]string{"conflict.*"}, "conflict", "id", "id", "conflict"},
	{[]string{"evaluation.*"}, "evaluation", "id", "id", "evaluation"},
	{[]string{"finding.*"}, "schedule", "name", "schedule", "schedule"},
	{[]string{"finding.*"}, "findings", "", "", "findings"},
	{[]string{"knowledge_changed", "meaning_changed", "node_state_changed", "meaning_conflict", "repeated_rejection"}, "item", "key", "key", "item"},
	{[]string{"connectivity_built", "data_updated", "structure_changed", "confirmed_reuse"}, "table", "name", "table", "table"},
	{[]string{"upload_complete", "table.*"}, "tables", "", "", "tables"},
	{[]string{"exploratory_question"}, "ask", "text", "question", "question"},
	{[]string{"demand_accumulated", "document_registered"}, "concepts", "", "", "concepts"},
	{[]string{"deliberation_question", "carryover_choice_needed"}, "inbox", "", "", "inbox"},
	{[]string{"carryover_ready"}, "knowledge", "", "", "knowledge"},
	{[]string{"gate.*"}, "gate", "", "", "gate"},
	{[]string{"role.*"}, "people", "", "", "people"},
	{[]string{"domain.*", "domain_registered"}, "settings", "", "", "settings"},
	{[]string{contracts.EdgeObserved}, "graph", "root", "from", "graph"},
}

// subject is what an event is about. It has no Link if the visitor may open no page of it.
type subject struct {
	Noun, Link string
	// Name is the value of the payload's Field.
	Name, Field string
}

func subjectOf(v *site.Visit, event contracts.Event) subject {
	var payload map[string]json.RawMessage
	for _, d := range destinations {
		if !contracts.MatchEventType(d.types, event.EventType) {
			continue
		}
		_ = json.Unmarshal(event.Payload, &payload) // what is no object has no fields
		found := subject{Noun: d.noun}
		switch {
		case d.field == "":
			found.Link = v.LinkIfOpen(d.page)
		case !isEmpty(payload[d.field]):
			found.Name, found.Field = site.Text(payload[d.field]), d.field
			found.Link = v.LinkIfOpen(d.page, d.parameter, site.Clip(found.Name, 1000))
		}
		if found.Link != "" {
			return found
		}
	}
	return subject{}
}
