package contracts

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestThePairsAreAsWrittenHere(t *testing.T) {
	const want = `deliver_webhook: > moot:webhooks
execute_query: user A4 A8 > A0
interpret_query: A0 > A1
start_investigation: user > A5
run_evaluation: user > A4
execute_schedule: schedule > A4 A8
reanalyze_data: A5 > A6
deliberate_candidate: A5 > A7
meaning_opinion: A0 > A7
structure_edit: user A0 > A6
structure_confirm: user > A6
apply_node_batch: user > A7
precheck_opinion: user > A7
node_detail: user > A7
resolve_meaning_conflict: user > A7
revert_knowledge: user > A6 A7
upload_complete: ingest > A6
document_registered: user input > A6 A7
connectivity_built: A6 > A7
data_updated: A6 > derived data conversation A4 A5
meaning_changed: A7 > derived data conversation retrieval quality
structure_changed: A6 > A7 derived data conversation quality
node_state_changed: A7 > derived data conversation
meaning_conflict: A6 A7 > user
confirmed_reuse: A6 > derived data conversation quality
carryover_choice_needed: domain life cycle > user
carryover_ready: domain life cycle > A6
deliberation_question: A7 > user quality
exploratory_question: A8 > user quality
knowledge_changed: knowledge policy > derived data conversation retrieval A4 A8
repeated_rejection: quality > A7 A5
demand_accumulated: pipeline > A5
domain_registered: domain life cycle > A5
progress: observability > user`
	var got []string
	for _, p := range Pairs() {
		line := p.Name + ":"
		for _, party := range slices.Concat(p.Senders, []Party{">"}, p.Receivers) {
			if code := BuiltinAgent(party).Profile().Code; code != "" {
				party = Party(code)
			}
			line += " " + string(party)
		}
		got = append(got, line)
	}
	for line := range strings.Lines(want) {
		if !slices.Contains(got, strings.TrimSpace(line)) {
			t.Errorf("no pair is %q", line)
		}
	}
}

func TestARejectionGoesToTheAgentOfItsCause(t *testing.T) {
	rejection := builtinEvents[slices.IndexFunc(builtinEvents, func(e BuiltinEvent) bool { return e.Type == "repeated_rejection" })]
	const want = "[moot:meaning] [moot:investigator]"
	if got := fmt.Sprint(rejection.Takers([]byte(`{"cause": "meaning"}`)), rejection.Takers([]byte(`{"cause": "data"}`))); got != want {
		t.Errorf("it goes to %s, not %s", got, want)
	}
}

func TestACallInProcessIsHeldToItsPair(t *testing.T) {
	if err := CheckPair(AgentDialogue, RequestInterpretQuery, AgentInterpreter); err != nil {
		t.Error(err)
	}
	for _, err := range []error{
		CheckPair(AgentStructure, RequestInterpretQuery, AgentInterpreter),
		CheckPair(AgentDialogue, RequestInterpretQuery, AgentMeaning),
		CheckPair(AgentDialogue, "other", AgentInterpreter),
	} {
		if !errors.Is(err, ErrDenied) {
			t.Errorf("got %v", err)
		}
	}
}

func TestOperationsOfBuiltinAgentsAreNotOffered(t *testing.T) {
	if len(BuiltinOperations()) == 0 {
		t.Fatal("there are none")
	}
	for _, op := range BuiltinOperations() {
		if slices.Contains(Operations(), op) || checkOnly(&[]string{op.name}) == nil || nearestOperation(op.name) == op.name {
			t.Errorf("%s is offered to accounts", op.name)
		}
	}
}
