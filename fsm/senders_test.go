package fsm

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/moot/moot/contracts"
)

// sender is an account, or a built-in agent under an admin's task.
type sender struct {
	name, token string
	fence       uint64
}

// refusal is denied, but for a server admin, who finds no domain, and for A1, which is no caller at all.
func (from sender) refusal() contracts.Code {
	return cmp.Or(map[string]contracts.Code{"server-admin": contracts.ErrNotFound, "A1": contracts.ErrUnauthenticated}[from.name], contracts.ErrDenied)
}

func (s *swarm) attempt(from sender, op, format string, args ...any) error {
	c := s.command(from.token, op, fmt.Sprintf(format, args...))
	c.Fence = from.fence
	if result := s.call(c); result.Err != nil {
		return result.Err
	}
	return nil
}

func (s *swarm) claimAs(agent contracts.BuiltinAgent) []contracts.Task {
	return s.do(string(agent)+"@*", "task.claim", `{"types": [%q]}`, agent.Types()[0]).(*contracts.Claimed).Tasks
}

// everybody gives a sender of each role, and each built-in agent. A1 never has a task.
func (s *swarm) everybody() []sender {
	s.do("owner", "subscription.put", `{"name": "hook", "event_types": ["ping"], "webhook": {"url": "http://127.0.0.1:9/"}}`)
	s.do("owner", "event.publish", `{"event_type": "ping"}`)
	s.do("owner", "schedule.put", `{"name": "n", "subject": "A8", "trigger": "manual", "request_type": "execute_schedule", "request_payload": {"target": "A8"}}`)
	s.do("owner", "gate.set", `{"allow_self": true}`)
	asked, err := json.Marshal(s.do("owner", "schedule.ask", `{"name": "n"}`))
	must(s.t, err)
	s.do("owner", "approval.decide", `{"id": %q, "plan_hash": %q, "approve": true, "uses": 0}`, pick(asked, "approval_id"), pick(asked, "plan_hash"))
	s.do("owner", "schedule.fire", `{"name": "n"}`)
	for _, kind := range strings.Fields("execute_query run_evaluation start_investigation structure_edit apply_node_batch") {
		s.do("owner", "task.submit", `{"request_type": %q}`, kind)
	}
	s.do("owner", "account.create", `{"name": "root", "kind": "person"}`)
	s.do("owner", "account.set_server_admin", `{"name": "root", "server_admin": true}`)
	s.advance(time.Second) // see Gathers

	all := []sender{{"server-admin", "root", 0}, {"admin", "owner", 0}, {"learner", "lee", 0}, {"reader", "rita", 0}, {"agent", "ann", 0}}
	for _, p := range contracts.BuiltinProfiles() {
		from := sender{name: cmp.Or(p.Code, "webhooks"), token: string(p.Agent)}
		if !p.InProcess {
			held := s.claimAs(p.Agent)
			if len(held) == 0 {
				s.t.Fatalf("%s has no task to act under", p.Agent)
			}
			from.fence = held[0].Fence
		}
		all = append(all, from)
	}
	return all
}

// requestSenders and eventSenders say who can send by a call. What has nobody comes
// from the state machine itself, or is a call in process.
var (
	requestSenders = map[string]string{
		"execute_query":            "admin learner reader agent A4 A8",
		"interpret_query":          "",
		"start_investigation":      "admin learner",
		"run_evaluation":           "admin learner",
		"execute_schedule":         "",
		"reanalyze_data":           "A5",
		"deliberate_candidate":     "A5",
		"meaning_opinion":          "A0",
		"structure_edit":           "admin learner A0",
		"structure_confirm":        "admin learner",
		"apply_node_batch":         "admin learner",
		"precheck_opinion":         "admin learner",
		"node_detail":              "admin learner agent",
		"resolve_meaning_conflict": "admin",
		"revert_knowledge":         "admin learner",
		"deliver_webhook":          "",
		"submit_feedback":          "admin learner",
		"confirm_evidence":         "admin learner",
	}
	eventSenders = map[string]string{
		"upload_complete":         "",
		"document_registered":     "",
		"connectivity_built":      "A6",
		"data_updated":            "A6",
		"meaning_changed":         "A7",
		"structure_changed":       "A6",
		"node_state_changed":      "A7",
		"meaning_conflict":        "A6 A7",
		"confirmed_reuse":         "A6",
		"carryover_choice_needed": "",
		"carryover_ready":         "",
		"deliberation_question":   "A7",
		"exploratory_question":    "A8",
		"knowledge_changed":       "",
		"repeated_rejection":      "A0",
		"demand_accumulated":      "A0",
		"domain_registered":       "",
		"progress":                "webhooks A0 A4 A5 A6 A7 A8",
	}
)

func (s *swarm) send(from sender, name string) error {
	if _, isEvent := eventSenders[name]; isEvent {
		return s.attempt(from, "event.publish", `{"event_type": %q, "payload": {}}`, name)
	}
	return s.attempt(from, "task.submit", `{"request_type": %q, "request_payload": {"target": "A7"}}`, name)
}

func TestOnlyTheListedSendersOfAPairCanSendIt(t *testing.T) {
	s := startSwarm(t)
	everybody := s.everybody()
	for _, pair := range contracts.Pairs() {
		t.Run(pair.Name, func(t *testing.T) {
			listed, isRequest := requestSenders[pair.Name]
			publishers, isEvent := eventSenders[pair.Name]
			if !isRequest && !isEvent {
				t.Fatal("the pair has no row in this test")
			}
			reachesAgent := slices.ContainsFunc(pair.Receivers, func(p contracts.Party) bool { return p.Agent() != "" })
			for _, from := range everybody {
				err := s.send(from, pair.Name)
				if may := slices.Contains(strings.Fields(listed+publishers), from.name); may && err != nil || !may && !errors.Is(err, from.refusal()) {
					t.Errorf("%s is listed: %t, and gets: %v", from.name, may, err)
				}
				// Nor can anybody pass an event off as the task that carries it.
				if isEvent {
					if err := s.attempt(from, "task.submit", `{"request_type": %q}`, pair.Name); reachesAgent && !errors.Is(err, from.refusal()) {
						t.Errorf("%s submits it as a task, and gets: %v", from.name, err)
					}
				}
			}
		})
	}
}

func TestNoAgentRaisesATierButAtAPersonsRequest(t *testing.T) {
	s := startSwarm(t)
	everybody := s.everybody()
	for _, pair := range contracts.Pairs() {
		for _, from := range everybody {
			if from.name == "admin" || from.fence != 0 {
				_ = s.send(from, pair.Name) // those that are listed make the tasks
			}
		}
	}
	s.do("owner", "task.submit", `{"request_type": "revert_knowledge", "request_payload": {"target": "A6"}}`)
	keys := []string{"other/x", "structure/x", "meaning/x"}
	for _, key := range keys {
		s.do("owner", "knowledge.assert", `{"key": %q, "value": 1}`, key)
	}
	for _, from := range everybody {
		if from.fence != 0 {
			s.do(from.token, "lease.release", `{"fence": %d}`, from.fence)
		}
	}

	s.advance(time.Second)

	var raised, tried []string
	for _, p := range contracts.BuiltinProfiles() {
		for !p.InProcess {
			held := s.claimAs(p.Agent)
			if len(held) == 0 {
				break
			}
			request := held[0].Request
			tried = append(tried, request.RequestType)
			for _, key := range keys {
				for _, tier := range []string{"confirmed", "approved"} {
					c := s.command(string(p.Agent), "knowledge.transition", fmt.Sprintf(`{"key": %q, "version": 1, "to": %q}`, key, tier))
					c.Fence = held[0].Fence
					if result, _ := s.m.Probe(c, s.now); result.Err == nil {
						raised = append(raised, fmt.Sprint(p.Code, " ", key, " ", request.RequestType, " ", request.Requester.InternalUserID))
					}
				}
				// Its support counts for no tier either.
				_ = s.attempt(sender{token: string(p.Agent), fence: held[0].Fence}, "knowledge.assert", `{"key": %q, "value": 1}`, key)
			}
			s.do(string(p.Agent), "task.complete", `{"fence": %d}`, held[0].Fence)
		}
	}

	want := []string{
		"A6 structure/x revert_knowledge owner", "A6 structure/x structure_confirm owner", "A6 structure/x structure_edit owner",
		"A7 meaning/x apply_node_batch owner", "A7 meaning/x resolve_meaning_conflict owner", "A7 meaning/x revert_knowledge owner",
	}
	if slices.Sort(raised); !slices.Equal(slices.Compact(raised), want) {
		t.Errorf("tiers can be raised under\n%s", strings.Join(raised, "\n"))
	}
	for _, kind := range strings.Fields("execute_schedule reanalyze_data deliberate_candidate meaning_opinion connectivity_built demand_accumulated") {
		if !slices.Contains(tried, kind) {
			t.Errorf("no agent held a task of type %s", kind)
		}
	}
	for _, key := range keys {
		if tier := s.do("owner", "knowledge.get", `{"key": %q}`, key).(*contracts.OneKnowledgeItem).Item.Tier; tier != contracts.TierCandidate {
			t.Errorf("%s has become %s", key, tier)
		}
	}
}
