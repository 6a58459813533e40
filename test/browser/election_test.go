//go:build browser

package browser

import (
	"encoding/json"
	"testing"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

func TestAPageCarriesOnThroughFailures(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 3)
	leader, others := s.Leader()
	c, serving := s.Client(), others[0]
	must(c.GateSet(t.Context(), contracts.SetGate{}))(t)
	agent := s.ClientAs(must(c.AgentCreate(t.Context(), contracts.CreateAgent{Name: "deployer"}))(t).Token)
	request := func(action string) string {
		return must(agent.ApprovalRequest(t.Context(), contracts.RequestApproval{Action: action, Plan: json.RawMessage(`{}`)}))(t).Approval.ID
	}
	b := signedIn(t, s.Client(serving))
	b.open(serving.URL() + "/console/default/inbox")
	eval[bool](b, "window.neverLoadedAgain = true")
	first := request("before")
	b.awaitText("main", "before")
	b.fill("main [name=reason]", "half a thought")

	leader.Kill()
	request("after-the-election")
	b.awaitText("main", "after-the-election")

	// The page's own node goes too, and with it the quorum.
	serving.Kill()
	b.awaitText("#offline", "does not answer")
	leader.Launch("node")
	serving.Start()
	request("after-the-restart")
	b.awaitText("main", "after-the-restart")
	b.until(`!document.querySelector("#offline").textContent`)
	b.until(`window.neverLoadedAgain && document.querySelector("main [name=reason]").value === "half a thought"`)

	b.click("main button", "Approve")
	if got := must(c.ApprovalGet(t.Context(), contracts.GetApproval{ID: first, Wait: contracts.Duration(harness.Patience)}))(t).Approval.Status; got != contracts.GateApproved {
		t.Errorf("the approval is %s", got)
	}

	b.open("swarm")
	b.awaitText("#tolerated", "1")
	leader.Kill()
	b.awaitText("#tolerated", "0")
	others[1].Kill()
	b.awaitText("#leader", "none")
	b.await("#no-quorum")
}
