package mcp_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

func TestAModelFinishesEachFlow(t *testing.T) {
	tests := map[string]func(domain){}
	for name, flow := range map[string]func(d domain, ann, bob *model){
		"work": work, "locks": locks, "knowledge": knowledge, "votes": votes, "approvals": approvals, "questions": questions, "mistakes": mistakes, "listing": listing,
	} {
		tests[name+" over HTTP"] = func(d domain) { flow(d, d.overHTTP(d.agent("ann")), d.overHTTP(d.agent("bob"))) }
		tests[name+" over stdio"] = func(d domain) { flow(d, d.overStdio(d.agent("ann")), d.overStdio(d.agent("bob"))) }
	}
	inDomains(t, tests)
}

const awkward = `{"z":1.50,"a":12345678901234567890123,"m":[1e3,-0.0]}`

func work(_ domain, ann, bob *model) {
	bob.call("task_claim", `{"types":["review"]}`).is("tasks", "[]").says("next_step", "wait")
	id := ann.call("task_submit", `{"request_type":"review","request_payload":%s}`, awkward).says("next_step", "task_submit").text("task.request.request_id")

	fence := bob.call("task_claim", `{"types":["review"]}`).is("tasks.0.request.request_payload", awkward).text("tasks.0.fence")
	bob.call("lease_release", `{"fence":%s}`, fence)
	bob.refused(contracts.ErrStaleFence, "task_complete", `{"fence":%s}`, fence).says("next_step", "stop")
	bob.refused(contracts.ErrStaleFence, "task_submit", `{"request_type":"part","fence":%s}`, fence)

	// As from a model that fills in every field.
	fence = bob.call("task_claim", `{"types":["review"],"fence":0,"progress":null,"lease":"","wait":"","max":0}`).is("tasks.0.attempt", "1").text("tasks.0.fence")
	bob.call("task_claim", `{"fence":%s,"progress":{"done":0.50}}`, fence).is("fence", fence)
	ann.call("task_submit", `{"request_id":%q}`, id).is("task.state", "claimed", "task.progress", `{"done":0.50}`)
	bob.call("task_submit", `{"request_type":"part","fence":%s}`, fence).is("task.request.cause_ref", id)

	bob.call("task_complete", `{"fence":%s,"result_status":"needs_user","result_payload":{"question":"How many?","options":[0,1]}}`, fence)
	ann.call("task_submit", `{"request_id":%q,"wait":"50s"}`, id).is("task.state", "waiting").says("next_step", "answer")
	ann.refused(contracts.ErrInvalid, "task_submit", `{"request_id":%q,"answer":7}`, id)
	ann.call("task_submit", `{"request_id":%q,"answer":0}`, id).is("task.state", "queued")
	ann.refused(contracts.ErrConflict, "task_submit", `{"request_id":%q,"answer":0}`, id)

	fence = bob.call("task_claim", `{"types":["review"]}`).is("tasks.0.answers.0.answer", "0").text("tasks.0.fence")
	bob.call("task_complete", `{"fence":%s,"result_payload":%s,"next":{"types":["part"]}}`, fence, awkward).is("next.tasks.0.request.request_type", "part")
	bob.refused(contracts.ErrConflict, "task_complete", `{"fence":%s}`, fence).says("error.detail", "task_submit with only the request_id")
	ann.call("task_submit", `{"request_id":%q}`, id).is("task.result.result_payload", awkward, "next_step", "")

	var worker sync.WaitGroup
	defer worker.Wait()
	worker.Go(func() {
		bob.call("task_complete", `{"fence":%s,"result_payload":2}`, bob.call("task_claim", `{"types":["sum"],"wait":"50s"}`).text("tasks.0.fence"))
	})
	ann.call("task_submit", `{"request_type":"sum","wait":"50s"}`).is("task.result.result_payload", "2", "duplicate", "false")
}

func locks(d domain, ann, bob *model) {
	fence := ann.call("lock_acquire", `{"name":"main"}`).says("next_step", "lease_release").text("fence")
	bob.refused(contracts.ErrLockHeld, "lock_acquire", `{"name":"main"}`).is("error.holder", d.account("ann"), "error.fence", "")
	ann.refused(contracts.ErrLockHeld, "lock_acquire", `{"name":"main"}`).is("error.fence", fence)
	ann.call("lock_acquire", `{"fence":%s}`, fence).is("fence", fence)
	ann.refused(contracts.ErrInvalid, "lock_acquire", `{"name":"other","fence":%s}`, fence).says("next_step", "leave fence out")
	ann.refused(contracts.ErrInvalid, "task_complete", `{"fence":%s}`, fence).says("error.detail", "lease_release")
	bob.refused(contracts.ErrStaleFence, "lease_release", `{"fence":%s}`, fence)
	ann.call("lease_release", `{"fence":%s}`, fence)
	bob.call("lock_acquire", `{"names":["main","other"],"wait":"50s"}`)
}

func knowledge(_ domain, ann, bob *model) {
	ann.call("knowledge_assert", `{"key":"db/primary","value":%s,"evidence":["the config"]}`, awkward).is("item.tier", "candidate")
	ann.call("knowledge_assert", `{"key":"cache","value":"redis"}`)
	bob.call("knowledge_search", `{"query":"primary"}`).is("items.0.value", awkward, "items.1", "")
	bob.call("knowledge_search", `{"query":"","prefix":"db/primary"}`).is("items.0.key", "db/primary", "items.1", "")
	next := bob.call("knowledge_search", `{"limit":1}`).is("items.0.key", "cache").text("next")
	bob.call("knowledge_search", `{"after":%q}`, next).is("items.0.key", "db/primary")
	bob.call("knowledge_assert", `{"key":"cache","value":"memcached"}`).is("item.disputed", "true").says("next_step", "rival")
	bob.call("knowledge_assert", `{"key":"db/primary","value":2,"base_version":1}`).is("item.version", "2")
	bob.refused(contracts.ErrStaleFence, "knowledge_assert", `{"key":"late","value":1,"fence":999999}`)
}

func votes(d domain, ann, bob *model) {
	ann.call("proposal_propose", `{"value":"v1","topic":"release"}`).is("accepted", "true")
	bob.call("proposal_vote", `{}`).is("items", "[]")
	id := ann.call("proposal_propose", `{"value":%s,"voters":["agent:%s"],"timeout":"10m","wait":"0s"}`, awkward, d.account("bob")).
		is("outcome", "open").says("next_step", "proposal_propose").text("id")
	bob.call("proposal_vote", `{"wait":"50s"}`).is("items.0.id", id, "items.0.value", awkward)
	bob.refused(contracts.ErrInvalid, "proposal_vote", `{"id":%q}`, id)
	bob.call("proposal_vote", `{"id":%q,"vote":"no","reason":"untested"}`, id).is("outcome", "rejected")
	ann.call("proposal_propose", `{"id":%q}`, id).is("outcome", "rejected", "votes.0.reason", "untested")
	ann.refused(contracts.ErrInvalid, "proposal_propose", `{"id":%q,"value":1}`, id)
}

func approvals(d domain, ann, bob *model) {
	const ask, use = `{"action":"deploy","plan":%s}`, `{"id":%q,"action":"deploy","plan":%s,"wait":%q}`
	decide := func(asked result, approve bool) {
		d.admin("approval.decide", `{"id":%q,"plan_hash":%q,"approve":%v,"reason":"see task.list"}`, asked.text("approval.id"), asked.text("approval.plan_hash"), approve)
	}
	ann.refused(contracts.ErrNoGate, "approval_request", ask, awkward).says("next_step", "Tell your user")
	d.admin("gate.set", `{}`)

	asked := ann.call("approval_request", ask, awkward).is("approval.status", "pending", "approval.plan", awkward)
	id := asked.text("approval.id")
	ann.refused(contracts.ErrApprovalPending, "approval_use", use, id, awkward, "10ms").is("error.approval_id", id).says("next_step", "wait")
	ann.refused(contracts.ErrPlanChanged, "approval_use", use, id, "1", "50s")
	bob.refused(contracts.ErrDenied, "approval_use", use, id, awkward, "0s")
	decide(asked, true)
	ann.call("approval_use", use, id, awkward, "50s").is("approval.status", "used")
	ann.refused(contracts.ErrApprovalUsed, "approval_use", use, id, awkward, "50s")

	asked = ann.call("approval_request", ask, "2")
	decide(asked, false)
	got := harness.Must(ann.session.CallTool(d.Context(), toolCall("approval_use", use, asked.text("approval.id"), "2", "50s")))(d)
	textOf(d, got).is("error.code", "approval_rejected").says("error.detail", `"see task.list"`)
}

const sales = "city,net amount,gross amount\nOslo,1.50,2\nRome,2,3\n"

func questions(d domain, ann, _ *model) {
	harness.Must(d.owner.TableUpload(d.Context(), contracts.UploadTable{Name: "sales"}, strings.NewReader(sales)))(d)
	ann.call("question_ask", `{"text":"total gross amount"}`).is("result.result_payload.rows", "[[5]]", "next_step", "")
	ann.call("question_ask", `{"text":"how many zebras sing?"}`).is("result.reason", "declined").says("next_step", "unknown_words").says("next_step", "tell your user")

	id := ann.call("question_ask", `{"text":"total amount","wait":"0s"}`).text("result.request_id")
	open := ann.call("question_ask", `{"request_id":%q}`, id).is("state", "waiting").says("next_step", "answer")
	var options []string
	_ = json.Unmarshal([]byte(open.raw("result.result_payload.options")), &options)
	for _, option := range options {
		if strings.Contains(option, "gross") {
			ann.call("question_ask", `{"request_id":%q,"answer":%q}`, id, option).is("result.result_payload.rows", "[[5]]")
			return
		}
	}
	d.Errorf("no option is the gross amount: %s", open.json)
}

func mistakes(_ domain, ann, _ *model) {
	for _, c := range []struct{ tool, input, says string }{
		{"task_submit", `{}`, "request_type"},
		{"task_submit", `{"request_type":"a","wiat":"1s"}`, `the nearest is "wait"`},
		{"question_ask", `{"question":"x"}`, "takes answer, deadline, request_id, table, text,"},
		{"task_complete", `{"requestid":"x"}`, "reason, result_payload"},
		{"task_submit", `{"request_type":"a","wait":"soon"}`, "not a duration"},
		{"task_submit", `{"request_id":"a","request_payload":1}`, "request_type is missing"},
		{"task_submit", `{"request_type":"a","answer":1}`, "request_id"},
		{"task_submit", `{"request_type":"a","request_type":"b"}`, "twice"},
		{"task_submit", `{"request_type":"a","fence":"x"}`, "give the number"},
		{"task_submit", `[1]`, "JSON object"},
		{"task_claim", `{"types":"a"}`, "a list"},
		{"task_claim", `{"types":["a"],"progress":1}`, "fence"},
		{"task_claim", `{"types":["a"],"lease":"1ms"}`, "lease"},
		{"task_complete", `{"fence":1,"next":7}`, "next must be an object"},
		{"lock_acquire", `null`, "name"},
		{"knowledge_search", `{"query":"?"}`, "knowledge_search without a query"},
		{"approval_request", `{"action":"gate.change","plan":1}`, "moot's own"},
		{"question_ask", `{"text":"x","answer":"y"}`, "request_id"},
	} {
		ann.refused(contracts.ErrInvalid, c.tool, "%s", c.input).says("error.detail", c.says)
	}
	ann.refused(contracts.ErrNotFound, "task_submit", `{"request_id":"none"}`)
	ann.refused(contracts.ErrNotFound, "proposal_propose", `{"id":"none"}`)
	ann.refused(contracts.ErrNotFound, "approval_use", `{"id":"none","action":"a","plan":1}`)
	ann.refused(contracts.ErrTooLarge, "task_submit", `{"request_type":"a","request_payload":%q}`, strings.Repeat("x", contracts.MaxPayloadBytes))
	if _, err := ann.session.CallTool(ann.Context(), toolCall("approval_decide", `{}`)); err == nil || !strings.Contains(err.Error(), "unknown tool") {
		ann.Errorf("approval_decide gave %v", err)
	}
}

func listing(d domain, ann, _ *model) {
	if len(ann.tools) != 12 {
		d.Errorf("there are %d tools", len(ann.tools))
	}
	checkWording(d.T, ann.session.InitializeResult().Instructions)
	for name, tool := range ann.tools {
		op := harness.Must(contracts.Lookup(strings.Replace(name, "_", ".", 1)))(d)
		if a := tool.Annotations; a.ReadOnlyHint == op.Writes() || a.DestructiveHint == nil || a.OpenWorldHint == nil {
			d.Errorf("%s has %+v", name, a)
		}
		if p := op.Permission(); p != contracts.MayCoordinate && p != contracts.MayReadWork && p != contracts.MayAsk {
			d.Errorf("%s needs %s", name, p)
		}
		input := result{d.T, string(harness.Must(json.Marshal(tool.InputSchema))(d))}.is("type", "object", "anyOf", "")
		all := fmt.Sprint(tool.Description, input.json, string(harness.Must(json.Marshal(tool.OutputSchema))(d)))
		checkWording(d.T, all)
		for _, banned := range []string{"$ref", "int64", "at most 5m", "30s;"} {
			if strings.Contains(all, banned) {
				d.Errorf("%s has %q in %s", name, banned, all)
			}
		}
	}
	for tool, input := range map[string]string{
		"task_submit": `{"request_id":"a","wait":"5s"}`, "task_claim": `{"fence":1,"progress":[1]}`, "proposal_vote": `{}`,
		"task_complete": `{"fence":1,"result_payload":{"a":1},"evidence_list":["a",{}],"next":{"types":["a"]}}`,
	} {
		if err := ann.validate(ann.tools[tool].InputSchema, input); err != nil {
			d.Errorf("the schema of %s refuses %s: %v", tool, input, err)
		}
	}
	if ann.validate(ann.tools["approval_use"].InputSchema, `{"id":"a"}`) == nil {
		d.Error("the schema of approval_use requires no plan")
	}
}
