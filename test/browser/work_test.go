//go:build browser

package browser

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

func TestWorkIsFollowedAndSteered(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 1)
	ctx, owner := t.Context(), s.Client()
	coder := s.ClientAs(must(owner.AgentCreate(ctx, contracts.CreateAgent{Name: "coder"}))(t).Token)
	hour := contracts.Duration(time.Hour)
	claim := func(t *testing.T, kind string) uint64 {
		t.Helper()
		in := contracts.ClaimTasks{Types: []string{kind}, Lease: hour, Wait: contracts.Duration(harness.Patience)}
		return must(coder.TaskClaim(ctx, in))(t).Tasks[0].Fence
	}
	get := func(t *testing.T, id string) contracts.Task {
		t.Helper()
		return must(owner.TaskGet(ctx, contracts.GetTask{RequestID: id}))(t).Task
	}
	browser := signedIn(t, owner)

	t.Run("a task from submit to retry", func(t *testing.T) {
		b := browser.in(t)
		b.open("tasks")
		b.awaitText(".empty", "No tasks yet")
		b.click("summary", "Submit a task")
		b.fill("[name=request_type]", "build")
		b.fill("[name=request_payload]", "{")
		b.click("#submit button", "Submit")
		b.awaitText(".refusal", "is not JSON")
		b.fill("[name=request_payload]", `{"note": "<b>bold</b>"}`)
		b.fill("[name=max_attempts]", "5")
		b.click("#submit button", "Submit")
		b.awaitText("#request pre", "<b>bold</b>")
		id := eval[string](b, `new URLSearchParams(location.search).get("id")`)
		if task := get(t, id); task.MaxAttempts != 5 {
			t.Errorf("the task is %+v", task)
		}

		must(coder.TaskComplete(ctx, contracts.CompleteTask{
			Fence: claim(t, "build"), ResultStatus: contracts.ResultFailed, Reason: "the disk is full", Retry: true, RetryAfter: contracts.Duration(time.Millisecond),
		}))(t)
		fence := claim(t, "build")
		must(coder.LeaseRenew(ctx, contracts.RenewLease{Fence: fence, Progress: json.RawMessage(`"half way"`)}))(t)
		must(coder.TaskSubmit(ctx, contracts.SubmitTask{RequestType: "lint", RequestID: "a/../b?", CauseRef: id}))(t)
		b.awaitText("#standing", "half way")
		b.awaitText("#attempts", "the disk is full")
		b.awaitText("#tree li li", "a/../b?")

		must(coder.TaskComplete(ctx, contracts.CompleteTask{
			Fence: fence, ResultStatus: contracts.ResultNeedsUser, ResultPayload: json.RawMessage(`{"question": "Which?", "options": [7, "8"]}`),
		}))(t)
		b.click("#choice button", "8")
		b.awaitText("#answers", "Which?")
		if answer := string(get(t, id).Answers[0].Answer); answer != `"8"` {
			t.Errorf("the answer is %s", answer)
		}

		b.click("summary", "Cancel")
		b.fill("[name=reason]", "not needed")
		b.click("button", "Cancel the task")
		b.awaitText("#canceled", "not needed")
		b.awaitText("#tree li li", "canceled")
		b.click("button", "Retry")
		b.awaitText("#outcome", "queued")
		var whole contracts.Task
		text := eval[string](b, `fetch(document.querySelector("#download a").href).then(r => r.text())`)
		if err := json.Unmarshal([]byte(text), &whole); err != nil || whole.Request.RequestID != id || whole.State != contracts.TaskQueued {
			t.Errorf("the download is %s: %v", text, err)
		}
		b.click("#tree a", "lint")
		b.awaitText("header .mono", "a/../b?")
	})

	t.Run("bids and dependencies", func(t *testing.T) {
		b := browser.in(t)
		must(owner.TaskSubmit(ctx, contracts.SubmitTask{RequestType: "train", RequestID: "model", Bidding: contracts.Duration(time.Second)}))(t)
		must(coder.TaskBid(ctx, contracts.PlaceBid{RequestID: "model", Cost: "0.250"}))(t)
		must(owner.TaskSubmit(ctx, contracts.SubmitTask{RequestType: "ship", RequestID: "release", DependsOn: []string{"model"}}))(t)
		b.open("task?id=release")
		b.click("#dependencies a", "train")
		b.awaitText("#bids tbody", "0.250")
		must(coder.TaskComplete(ctx, contracts.CompleteTask{Fence: claim(t, "train"), ResultStatus: contracts.ResultFailed, Reason: "it diverged"}))(t)
		b.awaitText("#result", "it diverged")
	})

	t.Run("filters and pages", func(t *testing.T) {
		b := browser.in(t)
		for i := range 52 {
			must(owner.TaskSubmit(ctx, contracts.SubmitTask{RequestType: "mail", RequestID: fmt.Sprint("m", i)}))(t)
		}
		b.open("tasks")
		b.awaitText("#tasks tbody tr:first-child", "m51")
		b.click("#tally-failed", "2")
		b.until(`[...document.querySelectorAll("#tasks tbody tr")].map(e => e.id).join() === "task-release,task-model"`)
		b.click("#tally-queued", "queued")
		b.await("#tally-queued[aria-current]")
		b.fill("#filters [name=type]", "mail")
		b.click("button", "Filter")
		b.awaitText("#tally-all", "52")
		b.click("a", "Next page")
		b.until(`[...document.querySelectorAll("#tasks tbody tr")].map(e => e.id).join() === "task-m1,task-m0"`)
	})

	t.Run("locks and events", func(t *testing.T) {
		b := browser.in(t)
		lease := must(coder.LockAcquire(ctx, contracts.AcquireLock{Name: "deploy", Lease: hour}))(t)
		b.open("locks")
		b.agree()
		b.click("#lock-deploy button", "Break")
		b.awaitText(".empty", "No lock is held")
		if _, err := coder.LeaseCheck(ctx, contracts.CheckLease{Fence: lease.Fence}); err == nil {
			t.Error("the lock is still held")
		}

		b.open("events")
		b.awaitText("#events tbody tr:first-child", "lock.broken")
		b.click("summary", "Publish")
		b.fill("[name=event_type]", "order.paid")
		b.fill("[name=payload]", `{"order": 7}`)
		b.click("#publish button", "Publish")
		b.awaitText("#events tbody tr:first-child", "order: 7")
		latest := func(eventType string) string {
			page := must(owner.EventList(ctx, contracts.ListEvents{Types: []string{eventType}, NewestFirst: true, Limit: 1}))(t)
			return fmt.Sprint("events/", page.Items[0].Seq)
		}
		b.open(latest("order.paid"))
		b.awaitText("#payload", `"order": 7`)
		b.open(latest("task.awarded"))
		b.awaitText("#result", "it diverged")
		b.open("events/99999")
		b.awaitText("main", "there is no event 99999")
		b.await(`#page[data-live=""]`) // or it would load itself for ever
		b.open("events?types=a*b")
		b.awaitText(".note", "put * only at the end")
	})

	t.Run("the graph", func(t *testing.T) {
		b := browser.in(t)
		for _, edge := range []string{"a b", "b c", "c b", "c <i>x</i>"} {
			from, to, _ := strings.Cut(edge, " ")
			payload := must(json.Marshal(contracts.Edge{Kind: contracts.EdgeDelegation, From: from, To: to}))(t)
			must(coder.EventPublish(ctx, contracts.PublishEvent{EventType: contracts.EdgeObserved, Payload: payload}))(t)
		}
		labels := `[...document.querySelectorAll("#drawing text")].map(e => e.textContent).sort().join() === %s`
		b.open("graph")
		b.until(labels, "<i>x</i>,a,b,c")
		b.click("#drawing a", "b")
		b.until(labels, "<i>x</i>,b,c")
		b.agree()
		b.click("#relations tr:has([name=to][value^='<']) button", "Forget")
		b.until(labels, "b,c")
		if left := must(owner.GraphGet(ctx, contracts.GetGraph{}))(t).Relations; len(left) != 3 {
			t.Errorf("the graph is left with %+v", left)
		}
	})

	t.Run("a learner steers only their own tasks", func(t *testing.T) {
		b, learner := browser.in(t), person(t, s, "analyst", contracts.RoleLearner)
		must(learner.TaskSubmit(ctx, contracts.SubmitTask{RequestType: "mail", RequestID: "own"}))(t)
		must(coder.LockAcquire(ctx, contracts.AcquireLock{Name: "deploy", Lease: hour}))(t)
		b.click("button", "Sign out")
		b.await("#signin")
		b.open(must(learner.SignInCreate(ctx, contracts.CreateSignIn{}))(t).Link)
		b.awaitText("#menu footer", "analyst")
		for page, want := range map[string]int{"task?id=own": 1, "task?id=m1": 0, "task?id=model": 0, "locks": 0, "graph": 0} {
			b.open(page)
			b.await("#request, #locks, #drawing")
			if got := eval[int](b, `document.querySelectorAll("main form[method=post]").length`); got != want {
				t.Errorf("%s has %d forms, want %d", page, got, want)
			}
		}
	})
}
