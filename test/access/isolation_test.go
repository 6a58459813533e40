package access_test

import (
	"fmt"
	"io"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"github.com/moot/moot/contracts"
)

// tenant is a domain full of things. Each has a name that the other domains use
// too, or its own mark, which must show nowhere else.
type tenant struct {
	admin, agent, shared user
	mark                 string
	taskFence, lockFence uint64
	approval             contracts.Approval
	conflictID           string
	proposal             string
	upload               string
}

func settle(owner, shared user, domain, mark string) *tenant {
	admin := owner.person(mark + "-admin").in(domain)
	owner.do("domain.create", `{"name": %q, "admin": %q}`, domain, admin.name)
	admin.do("role.assign", `{"account": %q, "role": "admin"}`, shared.name)
	n := &tenant{admin: admin, shared: shared.in(domain), mark: mark}
	n.agent = admin.as(mark+"-agent", admin.do("agent.create", `{"name": "%s-agent"}`, mark).Token)

	// One account, with the same keys in every domain.
	do := func(op, format string, args ...any) answer {
		return n.shared.with("Idempotency-Key", fmt.Sprint(op, args[0])).do(op, format, args...)
	}
	for _, name := range []string{"x", "xx", mark} {
		do("contract.put", `{"kind": "request", "name": %q, "schema": {"title": %q}}`, name, mark)
		do("subscription.put", `{"name": %q, "event_types": [%[1]q], "request_type": "%s-reaction"}`, name, mark)
		do("task.submit", `{"request_type": %q, "request_id": %[1]q, "dedup_key": %[1]q, "request_payload": %q}`, name, mark)
		do("event.publish", `{"event_type": %q, "payload": %q}`, name, mark)
		do("schedule.put", `{"name": %q, "subject": %q, "trigger": "cron", "expected_interval": "1h", "request_payload": %[2]q}`, name, mark)
		n.shared.try("schedule.fire", `{"name": %q}`, name) // with no gate yet, it leaves a finding
		do("state.put", `{"key": %q, "value": %q}`, name, mark)
		do("knowledge.assert", `{"key": %q, "value": %q, "evidence": [%[2]q]}`, name, mark)
		n.lockFence = do("lock.acquire", `{"name": %q, "lease": "1h"}`, name).Fence
	}
	do("event.publish", `{"event_type": %q, "payload": {"kind": "delegation", "from": "x", "to": %q}}`, "edge.observed", mark)
	// The same trace id, and the same id for its agent's span.
	do("graph.observe", `{"traces": [{"trace_id": "%032x", "spans": [{"id": "%016[1]x", "role": "agent", "name": %[2]q},
		{"id": "%016[3]x", "parent": "%016[1]x", "role": "tool", "name": "x"}]}]}`, 1, mark, len(domain))
	n.taskFence = do("task.claim", `{"types": [%q], "worker": %q, "lease": "1h"}`, "x", mark).Tasks[0].Fence
	asking := n.agent.do("task.claim", `{"types": ["xx"]}`).Tasks[0].Fence
	n.agent.do("task.complete", `{"fence": %d, "result_status": "needs_user", "result_payload": {"question": %q}}`, asking, mark)
	n.conflictID = n.agent.do("knowledge.assert", `{"key": "x", "value": [%q]}`, mark).Conflict.ID
	do("task.submit", `{"request_type": "heavy", "request_id": %q, "bidding": "1h", "request_payload": %q}`, "open", mark)
	do("task.bid", `{"request_id": %q, "cost": 1, "worker": %q}`, "open", mark)
	do("task.submit", `{"request_type": %q, "needs": {"labels": {"for": %q}}}`, "heavy", mark)
	admin.do("llm.set_policy", `{"url": "https://model.example.com", "model": %q, "egress": "nothing", "monthly_cap": 1}`, mark)
	n.shared.uploadWord("asked", mark)
	n.shared.answered("asked", "asked")
	n.shared.answered(mark+"-question", "asked")
	admin.do("gate.set", "")
	n.approval = do("approval.request", `{"action": %q, "plan": %q, "summary": %[2]q}`, "x", mark).Approval
	n.proposal = do("proposal.propose", `{"topic": %q, "value": %q, "voters": ["agent:shared"], "wait": 0}`, "x", mark).ID
	do("proposal.vote", `{"vote": %q, "id": %q, "reason": %q}`, "yes", n.proposal, mark)
	n.upload = n.shared.upload("x", "a,"+mark+"\n1,2\n3,4\n")
	n.shared.upload(mark, smallTable)
	do("investigation.start", `{"term": %q}`, mark)
	n.shared.evaluate("x", "how many rows has "+mark)
	for _, name := range []string{"x", mark} {
		n.shared.do("document.register", `{"name": %q, "text": %q}`, name, mark)
	}
	admin.signBothWays(mark + "-cheat")
	n.shared.do("token.create", `{"only": ["lock.acquire:%s"]}`, mark)
	admin.do("token.create", `{"account": %q}`, n.agent.name)
	return n
}

// reads has the inputs of the reads that need one.
var reads = map[string]string{
	"task.get": `{"request_id": "x"}`, "state.get": `{"key": "x"}`, "contract.get": `{"kind": "request", "name": "x"}`,
	"subscription.get": `{"name": "x"}`, "subscription.deliveries": `{"name": "x"}`,
	"approval.get": `{"id": "$approval"}`, "schedule.get": `{"name": "x"}`, "proposal.get": `{"id": "$proposal"}`,
	"knowledge.get": `{"key": "x"}`, "knowledge.history": `{"key": "x"}`, "knowledge.search": `{"query": "x"}`, "conflict.get": `{"id": "$conflict"}`,
	"question.get": `{"request_id": "asked"}`, "evidence.get": `{"request_id": "asked"}`,
	"table.get": `{"name": "x"}`, "table.get_chunk": `{"name": "x", "upload": "$upload"}`, "table.get_upload": `{"name": "x", "upload": "$upload"}`,
	"question_set.get": `{"name": "x"}`,
	"task.biddable":    `{"types": ["heavy"]}`, "structure.get": `{"table": "x"}`, "document.get": `{"name": "x"}`,
	"event.stream": `{"wait": "1ms"}`, "ledger.proof": `{"seq": 2}`,
}

func TestNothingOfOneDomainShowsInAnother(t *testing.T) {
	owner := ownerOf(t, start(t, ""))
	shared := owner.person("shared")
	tenants := []*tenant{settle(owner, shared, "lab", "amber"), settle(owner, shared, "labs", "beryl"), settle(owner, shared, "labs.x", "coral")}
	for _, own := range tenants {
		seen := own.readAll(t)
		if !strings.Contains(seen, `"request_payload":"`+own.mark) {
			t.Errorf("%s does not show its own tasks", own.admin.where)
		}
		for _, other := range tenants {
			if other == own {
				continue
			}
			for _, secret := range []string{other.mark, `"` + other.admin.where + `"`} {
				if before, after, found := strings.Cut(seen, secret); found {
					t.Errorf("%s shows %.200s%s%.200s", own.admin.where, before[max(len(before)-200, 0):], secret, after)
				}
			}
			own.asksFor(t, other)
			own.triesFences(t, other)
		}
	}
	for i, own := range tenants {
		next := tenants[(i+1)%len(tenants)]
		if a := own.shared.do("task.claim", `{"types": [%q, "%[1]s-reaction"]}`, next.mark); len(a.Tasks) > 0 {
			t.Errorf("%s claimed %s", own.admin.where, a.body)
		}
		own.shared.do("task.complete", `{"fence": %d}`, own.taskFence)
		own.shared.do("lease.release", `{"fence": %d}`, own.lockFence)
	}
	if swarm := owner.in("_swarm").do("ledger.list", `{"limit": 1000}`).body; strings.Contains(swarm, "lock.acquire") || strings.Contains(swarm, `"amber"`) {
		t.Errorf("the swarm's ledger shows a domain's content: %s", swarm)
	}

	t.Run("a listener hears only its domain, until its account is disabled", func(t *testing.T) {
		own := tenants[1]
		stream, err := own.agent.open("event.stream", `{"after": "now"}`)
		check(t, err)
		defer stream.Body.Close()
		for _, n := range tenants {
			n.shared.do("event.publish", `{"event_type": "last", "payload": %q}`, n.mark)
		}
		own.shared.do("event.publish", `{"event_type": "last", "payload": "the end"}`)
		var heard []byte
		for piece := make([]byte, 4096); !strings.Contains(string(heard), "the end"); {
			n, err := stream.Body.Read(piece)
			check(t, err)
			heard = append(heard, piece[:n]...)
		}
		owner.do("account.disable", `{"name": %q}`, own.agent.name)
		rest, _ := io.ReadAll(stream.Body) // it may break off
		if text := string(heard) + string(rest); strings.Count(text, "data:") != 2 || !strings.Contains(text, own.mark) || !strings.Contains(text, "unauthenticated") {
			t.Errorf("it heard %s", text)
		}
	})
}

// readAll gives the answer to every read, by the domain's own people and, within
// the domain, by the account that is in all.
func (n *tenant) readAll(t *testing.T) string {
	var seen strings.Builder
	for _, op := range contracts.Operations() {
		input := strings.NewReplacer("$approval", n.approval.ID, "$proposal", n.proposal, "$upload", n.upload).Replace(reads[op.Name()])
		input = strings.ReplaceAll(input, "$conflict", n.conflictID)
		if op == contracts.LeaseCheck.Operation || op == contracts.DomainGetCarryover.Operation || op.Writes() && !op.Recorded() {
			continue
		}
		if _, paged := op.InputType().FieldByName("Limit"); paged && input == "" {
			input = `{"limit": 1000}`
		}
		if !op.SwarmWide() {
			seen.WriteString(n.shared.do(op.Name(), "%s", input).body)
		}
		seen.WriteString(n.admin.try(op.Name(), "%s", input).body + n.agent.try(op.Name(), "%s", input).body)
	}
	// Hints at a misspelled name come from the names that are known.
	for _, near := range []string{"ambe", "bery", "cora"} {
		a := n.shared.try("task.submit", `{"request_type": %q}`, near)
		if seen.WriteString(a.body); a.status != http.StatusOK {
			t.Errorf("%s", a.body)
		}
	}
	return seen.String()
}

// asksFor checks that another domain's things are refused just as those that do not exist.
func (n *tenant) asksFor(t *testing.T, other *tenant) {
	same := func(what, name string, ask func(name string) answer) {
		present, absent := ask(name), ask("absent")
		present.body, present.Detail = strings.ReplaceAll(present.body, name, "absent"), strings.ReplaceAll(present.Detail, name, "absent")
		if absent.status == http.StatusOK || !reflect.DeepEqual(present, absent) {
			t.Errorf("%s in %s gives %s, and for what is absent %s", what, n.admin.where, present.body, absent.body)
		}
	}
	for op, input := range map[string]string{
		"task.get": `{"request_id": %q}`, "task.cancel": `{"request_id": %q}`, "task.retry": `{"request_id": %q}`,
		"task.submit": `{"request_type": "y", "depends_on": [%q]}`, "choice.answer": `{"request_id": %q, "answer": 1}`,
		"table.get": `{"name": %q}`, "table.delete": `{"name": %q}`, "document.get": `{"name": %q}`, "document.delete": `{"name": %q}`,
		"lock.break": `{"name": %q}`, "state.get": `{"key": %q}`,
		"knowledge.get": `{"key": %q}`, "knowledge.history": `{"key": %q}`, "knowledge.revert": `{"key": %q, "version": 1}`,
		"knowledge.transition":    `{"key": %q, "version": 1, "to": "rejected"}`,
		"task.bid":                `{"request_id": %q, "cost": 1}`,
		"subscription.deliveries": `{"name": %q}`, "schedule.get": `{"name": %q}`, "schedule.fire": `{"name": %q}`, "schedule.rotate": `{"name": %q}`,
	} {
		same(op, other.mark, func(name string) answer { return n.shared.try(op, input, name) })
	}
	for op, input := range map[string]string{
		"role.assign": `{"account": %q, "role": "admin"}`, "role.remove": `{"account": %q}`,
		"token.list": `{"account": %q}`, "token.create": `{"account": %q}`, "signin.create": `{"account": %q}`,
	} {
		same(op, other.agent.name, func(name string) answer { return n.admin.try(op, input, name) })
	}
	for op, input := range map[string]string{
		"approval.get": `{"id": %q}`, "approval.revoke": `{"id": %q}`, "approval.use": `{"id": %q, "action": "x", "plan": "` + other.mark + `"}`,
		"approval.decide": `{"id": %q, "approve": true, "plan_hash": "` + other.approval.PlanHash + `"}`,
	} {
		same(op, other.approval.ID, func(id string) answer { return n.shared.try(op, input, id) })
	}
	for op, input := range map[string]string{"conflict.get": `{"id": %q}`, "conflict.resolve": `{"id": %q, "vote": {}}`} {
		same(op, other.conflictID, func(id string) answer { return n.shared.try(op, input, id) })
	}
	for op, input := range map[string]string{"proposal.get": `{"id": %q}`, "proposal.vote": `{"id": %q, "vote": "yes"}`} {
		same(op, other.proposal, func(id string) answer { return n.shared.try(op, input, id) })
	}
	for op, input := range map[string]string{"quarantine.lift": `{"voter": "agent:%s"}`, "proposal.propose": `{"value": 1, "voters": ["agent:%s"]}`} {
		same(op, other.mark+"-cheat", func(name string) answer { return n.shared.try(op, input, name) })
	}
	for _, op := range []string{"question.get", "question.replay", "evidence.get"} {
		same(op, other.mark+"-question", func(id string) answer { return n.shared.try(op, `{"request_id": %q}`, id) })
	}
	for op, rest := range map[string]string{"feedback.submit": `"verdict": "wrong"`, "evidence.confirm": `"row": 1`} {
		same(op, other.mark+"-question", func(id string) answer { return n.shared.try(op, `{"request_id": %q, %s}`, id, rest) })
	}
	for _, op := range []string{"table.get", "table.get_chunk", "table.get_upload", "table.cancel_upload"} {
		same(op, other.upload, func(id string) answer { return n.shared.try(op, `{"name": "x", "upload": %q}`, id) })
	}
	same("a token's id", other.agent.do("token.create", "").ID, func(id string) answer { return n.admin.try("token.revoke", `{"id": %q}`, id) })
	if present, absent := n.admin.in(other.admin.where).try("domain.get", ""), n.admin.in("absent").try("domain.get", ""); present.Code != contracts.ErrNotFound ||
		strings.Replace(present.Detail, `"`+other.admin.where+`"`, `"absent"`, 1) != absent.Detail {
		t.Errorf("another domain gives %s, and none %s", present.body, absent.body)
	}
}

// triesFences uses the holder's own fences in the wrong domain.
func (n *tenant) triesFences(t *testing.T, other *tenant) {
	for _, fence := range []uint64{other.taskFence, other.lockFence} {
		answers := []answer{n.shared.with("Moot-Fence", fence).try("state.put", `{"key": "x", "value": 0}`)}
		for _, op := range []string{"lease.check", "lease.renew", "lease.release", "task.complete"} {
			answers = append(answers, n.shared.try(op, `{"fence": %d}`, fence))
		}
		for _, a := range answers {
			if a.Code != contracts.ErrStaleFence {
				t.Errorf("a fence of %s in %s: %s", other.admin.where, n.admin.where, a.body)
			}
		}
	}
}
