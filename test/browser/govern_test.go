//go:build browser

package browser

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/proof"
	"github.com/moot/moot/test/harness"
)

// governed is a domain with a gate. The browser is the approver's, on a phone.
type governed struct {
	*tab
	swarm                  *harness.Swarm
	owner, approver, agent *client.Client
}

func TestGovernanceOnAPhone(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 1)
	g := governed{tab: newTab(t), swarm: s, owner: s.Client(), approver: person(t, s, "approver", contracts.RoleAdmin)}
	g.agent = s.ClientAs(must(g.owner.AgentCreate(t.Context(), contracts.CreateAgent{Name: "keeper"}))(t).Token)
	must(g.owner.GateSet(t.Context(), contracts.SetGate{}))(t)
	g.do(chromedp.EmulateViewport(390, 800))
	g.open(must(g.approver.SignInCreate(t.Context(), contracts.CreateSignIn{}))(t).Link)
	g.awaitText("#inbox-empty", "Nothing waits for you")

	for _, step := range []struct {
		name string
		run  func(governed, *testing.T)
	}{
		{"approve a fire and see it run", governed.approveAFire},
		{"dispatch a fire that nobody waits for", governed.dispatchAFire},
		{"reject, approve for longer and revoke", governed.decidePlans},
		{"a press that was meant for another card", governed.pressTwice},
		{"answer choices", governed.answerChoices},
		{"keep a schedule", governed.keepASchedule},
		{"vote", governed.vote},
		{"read the ledger", governed.readTheLedger},
		{"answer the agents", governed.answerTheAgents},
	} {
		if !t.Run(step.name, func(t *testing.T) { g := g; g.tab = g.in(t); step.run(g, t); g.fitsThePhone() }) {
			break // each builds on the last
		}
	}
}

func (g governed) fitsThePhone() {
	g.t.Helper()
	if width := eval[int](g.tab, "document.documentElement.scrollWidth"); width != 390 {
		g.t.Errorf("%s is %d px wide", eval[string](g.tab, "location.href"), width)
	}
}

func (g governed) approval(id string) contracts.Approval {
	return must(g.owner.ApprovalGet(g.t.Context(), contracts.GetApproval{ID: id}))(g.t).Approval
}

func (g governed) request(action, plan string) string {
	return must(g.agent.ApprovalRequest(g.t.Context(), contracts.RequestApproval{Action: action, Plan: json.RawMessage(plan)}))(g.t).Approval.ID
}

func (g governed) claim(requestType string) contracts.Task {
	g.t.Helper()
	got := must(g.agent.TaskClaim(g.t.Context(), contracts.ClaimTasks{Types: []string{requestType}, Wait: contracts.Duration(harness.Patience)}))(g.t)
	if len(got.Tasks) != 1 {
		g.t.Fatalf("no task of the type %s came", requestType)
	}
	return got.Tasks[0]
}

func (g governed) fireBackup(payload string) string {
	must(g.owner.SchedulePut(g.t.Context(), contracts.PutSchedule{
		Name: "nightly", Subject: "keeper", Trigger: contracts.TriggerCron, RequestType: "back_up", RequestPayload: json.RawMessage(payload),
	}))(g.t)
	return must(g.owner.ScheduleFire(g.t.Context(), contracts.FireSchedule{Name: "nightly"}))(g.t).ApprovalID
}

func (g governed) download(selector string) []byte {
	return []byte(eval[string](g.tab, "fetch(document.querySelector(%s).href).then(answer => answer.text())", selector))
}

func (g governed) approveAFire(t *testing.T) {
	id := g.fireBackup(`{"keep_days": 30}`)
	waited := make(chan error, 1)
	go func() {
		_, err := g.owner.ScheduleFire(t.Context(), contracts.FireSchedule{Name: "nightly", ApprovalID: id, Wait: contracts.Duration(time.Minute)})
		waited <- err
	}()
	g.awaitText("#approval-"+id+" pre", `"keep_days": 30`)
	g.until(`document.querySelector("#menu .count").textContent === "1"`)
	g.fitsThePhone()
	g.click("#approve-"+id+" button", "Approve")
	if err := <-waited; err != nil {
		t.Fatal(err)
	}
	g.awaitText("#runs", "waiting for a worker")
	task := g.claim("back_up")
	g.awaitText("#runs .badge", "running")
	must(g.agent.TaskComplete(t.Context(), contracts.CompleteTask{Fence: task.Fence, ResultPayload: json.RawMessage(`"412 MB saved"`)}))(t)
	g.awaitText("#runs", "412 MB saved")
	if a := g.approval(id); a.Status != contracts.GateUsed || a.Decisions[0].Person != "approver" {
		t.Errorf("the approval is %+v", a)
	}
}

func (g governed) dispatchAFire(t *testing.T) {
	id := g.fireBackup(`{"keep_days": 3}`)
	g.open("inbox")
	g.awaitText("#approval-"+id+" del", `"keep_days": 30`)
	g.awaitText("#approval-"+id+" ins", `"keep_days": 3`)
	g.click("#approve-"+id+" button", "Approve")
	g.awaitText("#dispatch", "has not run yet")
	g.open("inbox")
	g.click("#ready-"+id+" button", "Run it now")
	g.awaitText("#runs", "approver fired it")
	if payload := string(g.claim("back_up").Request.RequestPayload); !strings.HasSuffix(payload, "3}") {
		t.Errorf("the task has %s", payload)
	}
}

func (g governed) decidePlans(t *testing.T) {
	refused, standing := g.request("delete", `{"table": "a\u202eb"}`), g.request("deploy", `{"version": 2}`)
	long := g.request("mail", "["+strings.Repeat("1,", 100)+`"the last"]`)
	g.open("inbox")
	g.awaitText("#approval-"+refused, `a\u202eb`)
	g.click("#reject-"+refused+" summary", "Reject")
	g.fill("#reject-"+refused+" [name=reason]", "It is still in use")
	g.click("#reject-"+refused+" button", "Reject for good")
	g.awaitGone("#approval-" + refused)
	if a := g.approval(refused); a.Status != contracts.GateRejected || a.Reason != "It is still in use" {
		t.Errorf("the rejected one is %+v", a)
	}

	g.click("#stand-"+standing+" summary", "Approve for longer")
	g.fill("#stand-"+standing+" [name=uses]", "5")
	g.click("#stand-"+standing+" button", "Give a standing approval")
	g.awaitGone("#approval-" + standing)
	if a := g.approval(standing); a.Uses != 5 || a.Decisions[0].ValidFor != contracts.Duration(30*24*time.Hour) {
		t.Errorf("the standing one is %+v", a)
	}

	g.awaitGone("#approval-" + long + " form")
	g.click("#approval-"+long+" a", "Read the plan")
	g.awaitText("#plan", "the last")
	g.click("#plan button", "Approve")
	g.click("#revoke summary", "Revoke")
	g.click("#revoke button", "End it")
	g.awaitText("#ending", "approver revoked it")
	g.open("approvals?status=revoked")
	g.await("#approval-" + long)
	g.awaitGone("#approval-" + standing)
}

func (g governed) pressTwice(t *testing.T) {
	first, second := g.request("refund", "1"), g.request("refund", "2")
	g.open("inbox")
	// It presses in the moment in which the second card takes the place of the first.
	eval[bool](g.tab, `!new MutationObserver((_, watch) => {
		if (!document.getElementById(%s)) watch.disconnect(), document.querySelector(%s).click()
	}).observe(document.body, {childList: true, subtree: true})`, "approval-"+first, "#approve-"+second+" button")
	g.click("#approve-"+first+" button", "Approve")
	g.awaitText("#toast", "nothing was sent")
	if a := g.approval(second); a.Status != contracts.GatePending {
		t.Errorf("the plan that nobody has read is %s", a.Status)
	}
	g.click("#approve-"+second+" button", "Approve")
	g.await("#inbox-empty")
}

func (g governed) answerChoices(t *testing.T) {
	must(g.owner.TaskSubmit(t.Context(), contracts.SubmitTask{RequestType: "reply"}))(t)
	ask := func(task contracts.Task, question string) {
		must(g.agent.TaskComplete(t.Context(), contracts.CompleteTask{Fence: task.Fence, ResultStatus: contracts.ResultNeedsUser, ResultPayload: json.RawMessage(question)}))(t)
	}
	ask(g.claim("reply"), `{"question": "Which year?", "options": ["2023", 2024]}`)
	g.click("#inbox-choices button", "2023")
	ask(g.claim("reply"), `{"question": "How many?"}`)
	g.fill(`[name="answer:text"]`, "12")
	g.click("#inbox-choices button", "Answer")
	if answers := g.claim("reply").Answers; string(answers[0].Answer) != `"2023"` || string(answers[1].Answer) != `"12"` {
		t.Errorf("the answers are %s and %s", answers[0].Answer, answers[1].Answer)
	}
}

func (g governed) keepASchedule(t *testing.T) {
	stored := func() contracts.Schedule {
		return must(g.owner.ScheduleGet(t.Context(), contracts.GetSchedule{Name: "a/b"}))(t).Schedule
	}
	g.open("schedules")
	g.click("summary", "New schedule")
	for field, text := range map[string]string{"name": "nightly", "subject": "keeper", "expected_interval": "1h", "request_type": "sync", "request_payload": `{"n": 1.50}`} {
		g.fill("[name="+field+"]", text)
	}
	g.click("button", "Declare it")
	g.awaitText(".refusal", `there is a schedule "nightly" already`)
	g.fill("[name=name]", "a/b")
	g.click("button", "Declare it")

	g.click("#pause button", "Pause")
	g.awaitText("#health", "paused")
	g.awaitGone("#fire")
	g.click("#pause button", "Resume")
	g.awaitText("#health", "not seen yet")
	g.click("#edit summary", "Edit")
	g.fill("[name=cadence_spec]", "on the hour")
	g.click("#edit button", "Save")
	g.awaitText("main > header", "on the hour")
	before := stored()
	if before.Revision != 4 || before.ExpectedInterval != contracts.Duration(time.Hour) || !strings.Contains(string(before.RequestPayload), "1.50") {
		t.Errorf("the schedule is %+v", before)
	}

	g.agree()
	g.click("#ping summary", "Ping URL")
	g.click("#ping button", "Replace it")
	g.until(`document.getElementById("ping-url").textContent !== %s`, before.PingURL)
	ping := eval[string](g.tab, `new URL(document.getElementById("ping-url").textContent).pathname`)
	if status, body := g.swarm.Nodes[0].Get(ping + "/3"); status != http.StatusOK {
		t.Fatalf("the ping gave %d %s", status, body)
	}
	g.awaitText("#health", "failed")

	g.click("#fire button", "Fire")
	g.awaitText("#barred", "your own request")
	g.awaitGone("[name=approve]")
	g.open("schedule?name=nightly")
	g.click("#ask button", "Standing approval")
	g.click("button", "Give a standing approval")
	g.awaitText("#dispatch", "without asking")
	g.open("findings?open=true")
	g.awaitText("tbody", "exit status 3")
}

func (g governed) vote(t *testing.T) {
	g.open("proposals")
	g.click("summary", "Propose")
	g.fill("[name=value]", `{"day": "Tuesday"}`)
	g.fill(`[name="voters[]"]`, "agent:approver, agent:keeper")
	g.click("button", "Put it to the vote")
	g.awaitText("#outcome", "open")
	g.open("inbox")
	g.click("#inbox-votes a", "Read and vote")
	g.fill("#vote [name=reason]", "Monday is a holiday")
	g.click("#vote button", "Vote yes")
	g.awaitText("#votes", "Monday is a holiday")
	g.awaitGone("#vote")
	id := eval[string](g.tab, `new URL(location).searchParams.get("id")`)
	want := must(g.agent.ProposalVote(t.Context(), contracts.CastVote{ID: id, Vote: contracts.VoteYes}))(t).Certificate
	g.awaitText("#outcome", "accepted")
	var got contracts.Certificate
	if err := json.Unmarshal(g.download("a[download]"), &got); err != nil || got.Signature != want.Signature || string(got.Value) != string(want.Value) {
		t.Errorf("the certificate is %+v: %v", got, err)
	}
	g.open("reputation")
	g.awaitText("tbody", "agent:keeper")
}

func (g governed) readTheLedger(t *testing.T) {
	for i := range 50 {
		must(g.agent.KnowledgeAssert(t.Context(), contracts.AssertKnowledge{Key: fmt.Sprint("fact/", i), Value: json.RawMessage("1")}))(t)
	}
	g.open("ledger")
	head := must(proof.ParseCheckpoint(g.download("#checkpoint a")))(t)
	g.await(fmt.Sprintf(".journal > #entry-%d:first-child", head.Size))
	g.click("[rel=next]", "Next page")
	g.await(fmt.Sprintf(".journal > #entry-%d:first-child", head.Size-50))
	g.fill("[name=kind]", "fire")
	g.fill("[name=subject]", "nightly")
	g.click("button", "Filter")
	g.until(`document.querySelectorAll(".journal > details").length === 2`)
	g.click(".journal summary", "approver")
	g.awaitText(".journal [open] dl", "plan hash")
}

func (g governed) answerTheAgents(t *testing.T) {
	must(g.owner.TableUpload(t.Context(), contracts.UploadTable{Name: "orders"}, strings.NewReader("price,quantity\n2,3\n5,1\n")))(t)
	must(g.owner.DocumentRegister(t.Context(), contracts.RegisterDocument{Name: "glossary", Text: "- **Takings**: price times discount\n- **Churn**: an order with priority over 2\n"}))(t)
	g.open("inbox")
	const takings, churn = `article:has([value="takings" i]) `, `article:has([value="churn" i]) `
	g.await(takings)
	g.await(churn)
	asked := func() int64 {
		return must(g.owner.TaskCount(t.Context(), contracts.CountTasks{RequestType: contracts.RequestNodeDetail}))(t).Items[0].Done
	}
	harness.AwaitRest(t, g.owner)
	g.open("inbox")
	before := asked()
	if g.open("inbox"); asked() != before {
		t.Error("the inbox took a task, although nothing had changed")
	}

	g.fill(takings+"[name=means]", "price times nonsense")
	g.click(takings+"button", "Define")
	g.awaitText(".refusal", "nonsense")
	g.fill(takings+"[name=means]", "price times quantity")
	g.click(takings+"button", "Define")
	g.awaitGone(takings)
	g.click(churn+"button", "Dismiss")
	g.awaitGone(churn)

	must(g.owner.DomainReset(t.Context(), contracts.ResetDomain{}))(t)
	g.open("inbox")
	g.click("#carryover button", "Carry over")
	g.awaitGone("#carryover")
	if chosen := must(g.owner.DomainListCarryover(t.Context(), contracts.ListCarryover{}))(t); chosen.ChosenBy != "approver" {
		t.Errorf("the carry-over is %+v", chosen)
	}
}
