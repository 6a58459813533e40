package contracts

import (
	"encoding/json"
	"slices"

	jsonv2 "github.com/go-json-experiment/json"
)

// The request types that are moot's own.
const (
	RequestDeliverWebhook         = "deliver_webhook"
	RequestExecuteQuery           = "execute_query"
	RequestInterpretQuery         = "interpret_query"
	RequestStartInvestigation     = "start_investigation"
	RequestRunEvaluation          = "run_evaluation"
	RequestExecuteSchedule        = "execute_schedule"
	RequestReanalyzeData          = "reanalyze_data"
	RequestDeliberateCandidate    = "deliberate_candidate"
	RequestMeaningOpinion         = "meaning_opinion"
	RequestStructureEdit          = "structure_edit"
	RequestStructureConfirm       = "structure_confirm"
	RequestApplyNodeBatch         = "apply_node_batch"
	RequestPrecheckOpinion        = "precheck_opinion"
	RequestNodeDetail             = "node_detail"
	RequestResolveMeaningConflict = "resolve_meaning_conflict"
	RequestRevertKnowledge        = "revert_knowledge"
)

// BuiltinRequest says who may send and who claims the tasks of a type that is
// moot's own. A type with no sender is submitted by the swarm alone.
// It is for moot's own packages, and promises nothing.
type BuiltinRequest struct {
	Type string
	// Users is what an account needs to send it. If it is empty, none may.
	Users Permission
	// Senders are the built-in agents that may send it.
	Senders []BuiltinAgent
	// Fired says that a schedule's fire sends it.
	Fired bool
	// Receivers may claim it. Of several, target in the payload names one.
	Receivers []BuiltinAgent
	// InProcess says that the sender calls the receiver, and there is no task.
	InProcess bool
	// Learns says that only work which may learn sends it.
	Learns bool
	// Lends has the personal permissions that the receiver may use in the name of
	// the person who asked, and who has them.
	Lends []Permission
	// Silent tasks make no events.
	Silent bool
	// Housekeeping tasks carry an event to a built-in agent. Lists and counts have
	// them only when asked for their type.
	Housekeeping bool
}

type team = []BuiltinAgent

var judging = []Permission{MayJudgeKnowledge}

var builtinRequests = []BuiltinRequest{
	{Type: RequestDeliverWebhook, Receivers: team{AgentWebhooks}, Silent: true},
	{Type: RequestExecuteQuery, Users: MayAsk, Senders: team{AgentEvaluator, AgentExplorer}, Receivers: team{AgentDialogue}},
	{Type: RequestSubmitFeedback, Users: MayGiveFeedback, Receivers: team{AgentDialogue}, Learns: true},
	{Type: RequestConfirmEvidence, Users: MayConfirmEvidence, Receivers: team{AgentDialogue}, Learns: true},
	{Type: RequestInterpretQuery, Senders: team{AgentDialogue}, Receivers: team{AgentInterpreter}, InProcess: true},
	{Type: RequestStartInvestigation, Users: MayInvestigate, Receivers: team{AgentInvestigator}},
	{Type: RequestRunEvaluation, Users: MayInvestigate, Receivers: team{AgentEvaluator}},
	{Type: RequestExecuteSchedule, Fired: true, Receivers: team{AgentEvaluator, AgentExplorer}},
	{Type: RequestReanalyzeData, Senders: team{AgentInvestigator}, Receivers: team{AgentStructure}},
	{Type: RequestDeliberateCandidate, Senders: team{AgentInvestigator}, Receivers: team{AgentMeaning}},
	{Type: RequestMeaningOpinion, Senders: team{AgentDialogue}, Receivers: team{AgentMeaning}, Learns: true},
	{Type: RequestStructureEdit, Users: MayEditStructure, Senders: team{AgentDialogue}, Receivers: team{AgentStructure}, Learns: true, Lends: judging},
	{Type: RequestStructureConfirm, Users: MayEditStructure, Receivers: team{AgentStructure}, Learns: true, Lends: judging},
	{Type: RequestApplyNodeBatch, Users: MayJudgeConcepts, Receivers: team{AgentMeaning}, Learns: true, Lends: judging},
	{Type: RequestPrecheckOpinion, Users: MayJudgeConcepts, Receivers: team{AgentMeaning}},
	{Type: RequestNodeDetail, Users: MayReadWork, Receivers: team{AgentMeaning}},
	{Type: RequestResolveMeaningConflict, Users: MayResolveConflict, Receivers: team{AgentMeaning}, Lends: []Permission{MayResolveConflict, MayJudgeKnowledge}},
	{Type: RequestRevertKnowledge, Users: MayJudgeKnowledge, Receivers: team{AgentStructure, AgentMeaning}, Learns: true, Lends: judging},
}

// builtinTypes has the requests, and a row for each event that can become a task.
var builtinTypes = func() map[string]*BuiltinRequest {
	all := map[string]*BuiltinRequest{}
	for i, r := range builtinRequests {
		all[r.Type] = &builtinRequests[i]
	}
	for _, e := range RoutedEvents() {
		if to := e.agents(); len(to) > 0 {
			all[e.Type] = &BuiltinRequest{Type: e.Type, Receivers: to, Silent: true, Housekeeping: true}
		}
	}
	return all
}()

// BuiltinRequests lists the request types that are moot's own, but for those
// that carry events.
// It is for moot's own packages, and promises nothing.
func BuiltinRequests() (all []BuiltinRequest) {
	for i := range builtinRequests {
		all = append(all, builtinRequests[i].clone())
	}
	return all
}

// LookupBuiltinRequest finds a request type among moot's own.
// It is for moot's own packages, and promises nothing.
func LookupBuiltinRequest(requestType string) (BuiltinRequest, bool) {
	if r := builtinTypes[requestType]; r != nil {
		return r.clone(), true
	}
	return BuiltinRequest{}, false
}

func (r *BuiltinRequest) clone() BuiltinRequest {
	c := *r
	c.Senders, c.Receivers, c.Lends = slices.Clone(r.Senders), slices.Clone(r.Receivers), slices.Clone(r.Lends)
	return c
}

// Receiver gives the agent that a payload is for.
func (r BuiltinRequest) Receiver(payload json.RawMessage) (BuiltinAgent, error) {
	if len(r.Receivers) == 1 {
		return r.Receivers[0], nil
	}
	target := payloadText(payload, "target")
	for _, agent := range r.Receivers {
		if agent.answersTo(target) {
			return agent, nil
		}
	}
	return "", ErrInvalid.Errorf("%s has two receivers, and target in its payload is %s: give %q or %q",
		r.Type, quote(target), r.Receivers[0].Profile().Code, r.Receivers[1].Profile().Code)
}

// CheckPair refuses a request between two built-in agents that is not listed.
// It is for calls in process: the swarm checks tasks itself.
// It is for moot's own packages, and promises nothing.
func CheckPair(from BuiltinAgent, requestType string, to BuiltinAgent) error {
	if r := builtinTypes[requestType]; r != nil && slices.Contains(r.Senders, from) && slices.Contains(r.Receivers, to) {
		return nil
	}
	return ErrDenied.Errorf("%q may not send %s to %q: contract.pairs shows who may", from, quote(requestType), to)
}

// TableIn gives the table that a payload names, for [BuiltinProfile.ByTable], or "".
// It is for moot's own packages, and promises nothing.
func TableIn(payload json.RawMessage) string {
	for _, field := range [...]string{"table", "name"} {
		if name := payloadText(payload, field); CheckName(field, name) == nil {
			return name
		}
	}
	return ""
}

// payloadText gives a field of an object if that is text, or "".
func payloadText(payload json.RawMessage, field string) (text string) {
	var fields map[string]json.RawMessage
	if jsonv2.Unmarshal(payload, &fields) != nil || jsonv2.Unmarshal(fields[field], &text) != nil {
		return ""
	}
	return text
}
