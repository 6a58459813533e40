//go:build browser

package browser

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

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

func (g governed) weakenTheGate(t *testing.T) {
	must(g.owner.GateSet(t.Context(), contracts.SetGate{Approvals: 2}))(t)
	if _, err := g.owner.GateSet(t.Context(), contracts.SetGate{}); !errors.Is(err, contracts.ErrApprovalPending) {
		t.Fatalf("weakening it gave %v", err)
	}
	id := must(g.owner.GateGet(t.Context(), contracts.GetGate{}))(t).PendingChange
	g.open("inbox")
	g.awaitText("#approval-"+id, "go from 2 to 1")
	g.awaitGone("#stand-" + id)
	g.click("#approve-"+id+" button", "Approve")
	g.awaitText("#pending-"+id, "1 of 2 approvals")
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
