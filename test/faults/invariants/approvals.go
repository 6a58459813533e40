package invariants

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/faults/history"
)

// spending is the calls on one approval, which is decided once at most.
type spending struct {
	decision history.Call
	allowed  int64
	uses     []history.Typed[contracts.UseApproval, contracts.OneApproval]
}

// around bounds how often the approval was used at some moment during a call.
func (s *spending) around(c history.Call) (least, most int64) {
	for _, use := range s.uses {
		if use.Outcome() == history.Done && use.End < c.Start {
			least++
		}
		if use.Possible() && use.Start <= c.End {
			most++
		}
	}
	return least, min(most, s.allowed)
}

// checkApprovals holds that an approval is spent only after its decision, no more
// often than that allows, and by no call that was refused or not done.
func checkApprovals(h history.History, report Report) {
	all := map[string]*spending{}
	of := func(id string) *spending {
		if all[id] == nil {
			all[id] = new(spending)
		}
		return all[id]
	}
	for _, c := range history.Of(h, contracts.ApprovalDecide) {
		if s := of(c.In.ID); c.Possible() {
			s.decision, s.allowed = c.Call, int64(*c.In.Uses)
		}
	}
	for _, c := range history.Of(h, contracts.ApprovalUse) {
		s := of(c.In.ID)
		s.uses = append(s.uses, c)
	}
	for _, s := range all {
		s.checkUses(report)
	}
	for _, c := range history.Of(h, contracts.ApprovalGet) {
		least, most := of(c.In.ID).around(c.Call)
		if used := c.Out.Approval.Used; c.Outcome() == history.Done && (used < least || used > most) {
			report("%v saw %d uses, where there were %d to %d", c.Call, used, least, most)
		}
	}
}

func (s *spending) checkUses(report Report) {
	taken := map[int64]bool{}
	for _, c := range s.uses {
		least, most := s.around(c.Call)
		switch nth := c.Out.Approval.Used; c.Code() {
		case "":
			if taken[nth] || nth <= least || nth > most || c.End < s.decision.Start {
				report("%v was given use %d of an approval for %d, which was not there to be had", c.Call, nth, s.allowed)
			}
			taken[nth] = true
		case contracts.ErrApprovalUsed:
			if s.allowed == 0 || most < s.allowed {
				report("%v found an approval for %d used up, after %d uses at most", c.Call, s.allowed, most)
			}
		case contracts.ErrApprovalPending:
			if s.allowed > 0 && s.decision.Outcome() == history.Done && s.decision.End < c.Start {
				report("%v came after %v", c.Call, s.decision)
			}
		default:
			if c.Outcome() == history.Refused {
				report("%v had the right plan, in time", c.Call)
			}
		}
	}
}
