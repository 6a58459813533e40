package contracts

import (
	"encoding/json"
	"slices"
)

// The events among the built-in agents. With [EventKnowledgeChanged] they are all
// that [BuiltinEvents] lists. None holds evidence, or a cell of a table.
var (
	EventUploadComplete = declareEvent("upload_complete", MayReadWork, "table version upload data_type",
		"All of a file has arrived, and it is yet to be read.")
	EventDocumentRegistered = declareEvent("document_registered", MayReadWork, "name version data_type",
		"A glossary or notes were registered.")
	EventConnectivityBuilt = declareEvent("connectivity_built", MayReadWork, "table version joins",
		"A table's columns and joins are known.")
	EventDataUpdated = declareEvent("data_updated", MayReadWork, "table version rows deleted",
		"A table has a new version that can be asked about.")
	EventMeaningChanged = declareEvent("meaning_changed", MayReadWork, "key table names version tier state used_by",
		"A concept means something else.")
	EventStructureChanged = declareEvent("structure_changed", MayReadWork, "table version deleted added_columns lost_columns changed_columns joins_changed",
		"A table's columns or joins are not what they were.")
	EventNodeStateChanged = declareEvent("node_state_changed", MayReadWork, "key table names version tier state used_by",
		"A concept was switched on or off.")
	EventMeaningConflict = declareEvent("meaning_conflict", MayReadWork, "key detail table version",
		"Two views of a structure or a concept wait for an admin.")
	EventConfirmedReuse = declareEvent("confirmed_reuse", MayReadWork, "table version keys",
		"A new version of a table keeps what people confirmed.")
	EventCarryoverChoiceNeeded = declareEvent("carryover_choice_needed", MayReadWork, "name sources",
		"After a reset, an admin is to pick the knowledge to carry over.")
	EventCarryoverReady = declareEvent("carryover_ready", MayReadWork, "name",
		"Earlier knowledge is ready to be matched to the new tables.")
	EventDeliberationQuestion = declareEvent("deliberation_question", MayReadWork, "question id term table key document options asked_at",
		"A person is asked what a word means.")
	EventExploratoryQuestion = declareEvent("exploratory_question", MayReadWork, "question table kind interest measure",
		"A question is suggested.")
	EventRepeatedRejection = declareEvent("repeated_rejection", MayReadWork, "key cause table count questions request_ids",
		"One thing was rejected three times.")
	EventDemandAccumulated = declareEvent("demand_accumulated", MayReadWork, "term status count questions tables first_asked last_asked data_types",
		"An unknown term was asked for three times.")
	EventDomainRegistered = declareEvent("domain_registered", MayReadWork, "name",
		"A domain is new.")
	EventProgress = declareEvent("progress", MayReadWork, "request_id attempt span phase at took error",
		"A step of a built-in agent's work has started or ended.")
)

// Party is an end of a pair that is not an agent by itself.
type Party string

// The parties.
const (
	PartyUser            Party = "user"
	PartySchedule        Party = "schedule"
	PartyIngest          Party = "ingest"
	PartyUserInput       Party = "user input"
	PartyLifeCycle       Party = "domain life cycle"
	PartyKnowledgePolicy Party = "knowledge policy"
	PartyObservability   Party = "observability"
	PartyPipeline        Party = "pipeline"
	PartyDerivedData     Party = "derived data"
	PartyConversation    Party = "conversation"
	PartyRetrieval       Party = "retrieval"
	PartyQuality         Party = "quality"
)

// duties has the parties that an agent plays. It publishes in their name, and
// gets their events as tasks. The other parties are people, or the state machine.
var duties = map[Party]BuiltinAgent{
	PartyPipeline:     AgentDialogue,
	PartyDerivedData:  AgentDialogue,
	PartyConversation: AgentDialogue,
	PartyRetrieval:    AgentDialogue,
	PartyQuality:      AgentDialogue,
}

// Agent gives the built-in agent that is or plays the party, or "".
// It is for moot's own packages, and promises nothing.
func (p Party) Agent() BuiltinAgent {
	if agent, ok := duties[p]; ok {
		return agent
	}
	return BuiltinAgent(p).Profile().Agent
}

// BuiltinEvent says who publishes an event among the built-in agents, and whom
// it is for. An agent is a party under its principal.
// It is for moot's own packages, and promises nothing.
type BuiltinEvent struct {
	Type     string
	From, To []Party
	// FirstIfCause, if set, sends it to one receiver: the first if that is the
	// cause in its payload, and else the second.
	FirstIfCause string
	// Awaited says that somebody waits for the receiver's work. No limit of
	// delegation holds its task back, and if that cannot be made, the cause is refused.
	Awaited bool
}

type parties = []Party

const (
	a4 = Party(AgentEvaluator)
	a5 = Party(AgentInvestigator)
	a6 = Party(AgentStructure)
	a7 = Party(AgentMeaning)
	a8 = Party(AgentExplorer)
)

var builtinEvents = []BuiltinEvent{
	{Type: EventUploadComplete.name, From: parties{PartyIngest}, To: parties{a6}, Awaited: true},
	{Type: EventDocumentRegistered.name, From: parties{PartyUserInput}, To: parties{a6, a7}},
	{Type: EventConnectivityBuilt.name, From: parties{a6}, To: parties{a7}},
	{Type: EventDataUpdated.name, From: parties{a6}, To: parties{PartyDerivedData, PartyConversation, a4, a5}},
	{Type: EventMeaningChanged.name, From: parties{a7}, To: parties{PartyDerivedData, PartyConversation, PartyRetrieval, PartyQuality}},
	{Type: EventStructureChanged.name, From: parties{a6}, To: parties{a7, PartyDerivedData, PartyConversation, PartyQuality}},
	{Type: EventNodeStateChanged.name, From: parties{a7}, To: parties{PartyDerivedData, PartyConversation}},
	{Type: EventMeaningConflict.name, From: parties{a6, a7}, To: parties{PartyUser}},
	{Type: EventConfirmedReuse.name, From: parties{a6}, To: parties{PartyDerivedData, PartyConversation, PartyQuality}},
	{Type: EventCarryoverChoiceNeeded.name, From: parties{PartyLifeCycle}, To: parties{PartyUser}},
	{Type: EventCarryoverReady.name, From: parties{PartyLifeCycle}, To: parties{a6}},
	{Type: EventDeliberationQuestion.name, From: parties{a7}, To: parties{PartyUser, PartyQuality}},
	{Type: EventExploratoryQuestion.name, From: parties{a8}, To: parties{PartyUser, PartyQuality}},
	{Type: EventKnowledgeChanged.name, From: parties{PartyKnowledgePolicy}, To: parties{PartyDerivedData, PartyConversation, PartyRetrieval, a4, a8}},
	{Type: EventRepeatedRejection.name, From: parties{PartyQuality}, To: parties{a7, a5}, FirstIfCause: "meaning"},
	{Type: EventDemandAccumulated.name, From: parties{PartyPipeline}, To: parties{a5}},
	{Type: EventDomainRegistered.name, From: parties{PartyLifeCycle}, To: parties{a5}},
	{Type: EventProgress.name, From: parties{PartyObservability}, To: parties{PartyUser}},
}

// BuiltinEvents lists the events among the built-in agents.
// It is for moot's own packages, and promises nothing.
func BuiltinEvents() []BuiltinEvent {
	all := slices.Clone(builtinEvents)
	for i := range all {
		all[i].From, all[i].To = slices.Clone(all[i].From), slices.Clone(all[i].To)
	}
	return all
}

// RoutedEvents lists the events that can become tasks: [BuiltinEvents], and those
// of the swarm's own after which an agent has to tidy up.
// It is for moot's own packages, and promises nothing.
func RoutedEvents() []BuiltinEvent {
	all := BuiltinEvents()
	changed := &all[slices.IndexFunc(all, func(e BuiltinEvent) bool { return e.Type == EventKnowledgeChanged.name })]
	changed.To = append(changed.To, a6)
	return append(all, BuiltinEvent{Type: EventTableDeleted.name, To: parties{a6}})
}

// Publishes reports whether the agent is among the senders of an event. Every
// agent reports its own progress.
// It is for moot's own packages, and promises nothing.
func (a BuiltinAgent) Publishes(eventType string) bool {
	return a == AgentEvaluator && eventType == EventEvaluationRegressed.name || slices.ContainsFunc(builtinEvents, func(e BuiltinEvent) bool {
		return e.Type == eventType && slices.ContainsFunc(e.From, func(p Party) bool { return p.Agent() == a || p == PartyObservability })
	})
}

// Takers gives the agents that get a task for an event with this payload.
func (e BuiltinEvent) Takers(payload json.RawMessage) []BuiltinAgent {
	to := e.To
	if e.FirstIfCause != "" {
		if to = e.To[1:]; payloadText(payload, "cause") == e.FirstIfCause {
			to = e.To[:1]
		}
	}
	return agentsOf(to, func(p Party) bool {
		return p.Agent() != "" && (p != a6 || e.Type != EventKnowledgeChanged.name || takesBackStructure(payload))
	})
}

func (e BuiltinEvent) agents() []BuiltinAgent {
	return agentsOf(e.To, func(p Party) bool { return p.Agent() != "" })
}

func agentsOf(all []Party, wanted func(Party) bool) (agents []BuiltinAgent) {
	for _, p := range all {
		if wanted(p) && !slices.Contains(agents, p.Agent()) {
			agents = append(agents, p.Agent())
		}
	}
	return agents
}
