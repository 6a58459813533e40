//go:build browser

package browser

import (
	"crypto/ed25519"
	"encoding/base64"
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
		{"lift a quarantine", governed.liftAQuarantine},
		{"weaken a gate of two", governed.weakenTheGate},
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
	g.click("#edit button", "Save") // with no change, which must not be a revision
	g.awaitGone("#edit[open]")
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
	g.open("schedule?name=nightly")
	g.click("#edit summary", "Edit")
	g.fill("[name=cadence_spec]", "at night")
	g.fireBackup(`{"keep_days": 7}`)
	g.click("#edit button", "Save")
	g.awaitText(".refusal", "owner has changed this schedule")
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

func (g governed) liftAQuarantine(t *testing.T) {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	public := base64.StdEncoding.EncodeToString(key[ed25519.SeedSize:])
	fickle := g.swarm.ClientAs(must(g.owner.AgentCreate(t.Context(), contracts.CreateAgent{Name: "fickle", PublicKey: public}))(t).Token)
	p := must(g.owner.ProposalPropose(t.Context(), contracts.Propose{
		Value: json.RawMessage("1"), Voters: []string{"agent:fickle", "agent:keeper"}, Timeout: contracts.Duration(time.Hour), Wait: new(contracts.Duration(0)),
	}))(t)
	for _, vote := range []contracts.Vote{contracts.VoteYes, contracts.VoteNo} {
		_, err := fickle.ProposalVote(t.Context(), contracts.CastVote{ID: p.ID, Vote: vote, Signature: must(proof.SignBallot(p, "agent:fickle", vote, key))(t)})
		if (err == nil) != (vote == contracts.VoteYes) {
			t.Fatalf("the vote %s gave %v", vote, err)
		}
	}
	g.open("reputation")
	g.agree()
	g.awaitText("tbody .badge", "quarantined")
	g.click("button", "Lift")
	g.awaitGone("tbody .badge")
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
