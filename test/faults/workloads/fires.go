package workloads

import (
	"time"

	"github.com/moot/moot/contracts"
)

// offerFire asks for a fire of the round's schedule, lets the racers gather, and
// approves it for one use. The workload approve sets the gate.
func offerFire(c *Caller) {
	name := c.Name("schedule", 0)
	put := contracts.PutSchedule{Name: name, Subject: name, Trigger: contracts.TriggerCron, ExpectedInterval: contracts.Duration(time.Second), RequestType: name}
	if _, problem := Do(c, contracts.SchedulePut, put); problem != nil {
		return
	}
	in := contracts.FireSchedule{Name: name}
	if c.OneIn(2) {
		in.Slot = c.Unique()
	}
	out, problem := Do(c, contracts.ScheduleFire, in)
	if problem != nil {
		return
	}
	in.ApprovalID = out.ApprovalID
	c.load.toFire.Store(&in)
	c.Rest(80 * time.Millisecond)
	_, _ = Do(c, contracts.ApprovalDecide, contracts.DecideApproval{ID: out.ApprovalID, Approve: new(true), PlanHash: out.PlanHash, Uses: new(1)})
	// The schedule has no agent, so this read has misses to report.
	_, _ = Do(c, contracts.FindingList, contracts.ListFindings{Schedule: name})
	c.Rest(160 * time.Millisecond)
}

// fire mostly waits for the decision, which then starts all its callers at once.
func fire(c *Caller) {
	offered := c.load.toFire.Load()
	if offered == nil {
		return
	}
	in := *offered
	if !c.OneIn(4) {
		in.Wait = contracts.Duration(300 * time.Millisecond)
	}
	_, _ = Do(c, contracts.ScheduleFire, in)
	c.Rest(100 * time.Millisecond)
}

func settleFires(c *Caller) error {
	if _, problem := Do(c, contracts.TaskCount, contracts.CountTasks{RequestType: c.Name("schedule", 0)}); problem != nil {
		return problem
	}
	return nil
}
