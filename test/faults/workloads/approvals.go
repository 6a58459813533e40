package workloads

import (
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/faults/history"
)

// approve asks for an approval, lets the spenders gather, and gives it.
func approve(c *Caller) {
	out, problem := Do(c, contracts.ApprovalRequest, contracts.RequestApproval{Action: "spend", Plan: c.Payload()})
	if problem != nil {
		if problem.Code == contracts.ErrNoGate {
			_, _ = Do(c, contracts.GateSet, contracts.SetGate{AllowSelf: true})
		}
		return
	}
	c.load.offered.Store(&out.Approval)
	c.Rest(80 * time.Millisecond)
	uses := 1
	if c.OneIn(4) {
		uses = 3
	}
	_, _ = Do(c, contracts.ApprovalDecide, contracts.DecideApproval{ID: out.Approval.ID, Approve: new(true), PlanHash: out.Approval.PlanHash, Uses: &uses})
	c.Rest(120 * time.Millisecond)
}

// spend mostly waits for the decision, which then starts all its callers at once.
func spend(c *Caller) {
	offered := c.load.offered.Load()
	if offered == nil {
		return
	}
	if !c.OneIn(4) {
		_, _ = Do(c, contracts.ApprovalGet, contracts.GetApproval{ID: offered.ID, Wait: contracts.Duration(300 * time.Millisecond)})
	}
	_, _ = Do(c, contracts.ApprovalUse, contracts.UseApproval{ID: offered.ID, Action: offered.Action, Plan: offered.Plan})
	c.Rest(60 * time.Millisecond)
}

func settleApprovals(c *Caller) error {
	for _, asked := range history.Of(c.load.Recorder.History(), contracts.ApprovalRequest) {
		if asked.Outcome() != history.Done {
			continue
		}
		if _, problem := Do(c, contracts.ApprovalGet, contracts.GetApproval{ID: asked.Out.Approval.ID}); problem != nil {
			return problem
		}
	}
	// Requests whose answer was lost would add up to the bound in a long run.
	left, problem := Do(c, contracts.ApprovalList, contracts.ListApprovals{Status: contracts.GatePending})
	for i := 0; problem == nil && i < len(left.Items); i++ {
		_, problem = Do(c, contracts.ApprovalRevoke, contracts.RevokeApproval{ID: left.Items[i].ID})
	}
	if problem != nil {
		return problem
	}
	return nil
}
