package govern

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

// decisionsRead bounds the search for the last approved plan.
const decisionsRead = 200

// request is an approval as a person needs it in order to decide.
type request struct {
	contracts.Approval
	// Schedule is that of a fire.
	Schedule string
	// Lines are the whole plan, compared with that of Last if it is kept.
	Lines []line
	// Last is the last approval of the same action or schedule, if one was found.
	Last *precedent
	// First says that there surely is none.
	First          bool
	Added, Removed int
	// Long plans are decided on their own page, and have no lines in the inbox.
	Long bool

	MayApprove, MayReject bool
	// Barred says why an admin may not decide.
	Barred string
}

type precedent struct {
	ID         string
	At         time.Time
	Same, Gone bool
}

// scheduleOf gives the schedule that an approval is for, or nothing.
func scheduleOf(a contracts.Approval) string {
	var plan struct{ Name string }
	if a.Action == contracts.ActionFireSchedule {
		_ = json.Unmarshal(a.Plan, &plan) // moot wrote it
	}
	return plan.Name
}

// Heading is moot's own words for its own actions, and else the action, which
// unlike the summary is part of what is approved.
func (r request) Heading() string {
	switch r.Action {
	case contracts.ActionFireSchedule:
		return cmp.Or(r.Summary, r.Schedule)
	case contracts.ActionChangeGate:
		return "Weaken the gate"
	}
	return r.Action
}

// Note is what the requester wrote, or moot's words for a change of the gate.
func (r request) Note() string {
	switch r.Action {
	case contracts.ActionFireSchedule:
		return ""
	case contracts.ActionChangeGate:
		return gateChange(r.Plan)
	}
	return r.Summary
}

// MayStand is false for what moot carries out at once.
func (r request) MayStand() bool { return r.Action != contracts.ActionChangeGate }

func rightsOver(v *site.Visit, a contracts.Approval) request {
	r, me := request{Approval: a, Schedule: scheduleOf(a)}, v.Me.Account.Name
	switch {
	case a.Status != contracts.GatePending || !v.Can(contracts.ApprovalDecide.Operation):
	case !slices.Contains(a.Excluded, me):
		r.MayReject = true
		r.MayApprove = !slices.ContainsFunc(a.Decisions, func(d contracts.ApprovalDecision) bool { return d.Person == me })
	case a.Requester == me && !a.Gate.AllowSelf:
		r.Barred = "This is your own request, so another admin has to decide."
	default:
		r.Barred = "The gate is independent, and you made the agent that asks or last edited the plan, so another admin has to decide."
	}
	return r
}

// precedents finds earlier approvals for one drawing of a page. It reads the
// ledger, which has them in the order of deciding and without their plans.
type precedents struct {
	v *site.Visit
	// decisions are by schedule, and under no name those of the whole domain.
	decisions map[string]contracts.Page[entry]
	plans     map[string]json.RawMessage
}

func precedentsFor(v *site.Visit) precedents {
	return precedents{v, map[string]contracts.Page[entry]{}, map[string]json.RawMessage{}}
}

// explain lays r's plan out against the last one that was approved before it.
func (p precedents) explain(r *request) error {
	plan := site.Exact(r.Plan)
	r.Lines = plainLines(plan)
	if err := p.find(r); err != nil || r.Last == nil || r.Last.Same {
		return site.UnlessAbsent(err)
	}
	before, known := p.plans[r.Last.ID]
	if !known {
		last, err := p.v.Client.ApprovalGet(p.v.Context(), contracts.GetApproval{ID: r.Last.ID})
		if site.UnlessAbsent(err) != nil {
			return err
		}
		before, p.plans[r.Last.ID] = last.Approval.Plan, last.Approval.Plan
	}
	if r.Last.Gone = before == nil; r.Last.Gone {
		return nil
	}
	r.Lines = compare(site.Exact(before), plan)
	for _, l := range r.Lines {
		switch l.Mark {
		case "+":
			r.Added++
		case "-":
			r.Removed++
		}
	}
	return nil
}

func (p precedents) find(r *request) (err error) {
	page, known := p.decisions[r.Schedule]
	if !known {
		if page, err = newestEntries(p.v, r.Schedule, "", decisionsRead, contracts.LedgerApprovalDecided); err != nil {
			return err
		}
		p.decisions[r.Schedule] = page
	}
	// One that is settled keeps the comparison that its deciders saw.
	until := r.EndedAt
	if n := len(r.Decisions); n > 0 && r.Status != contracts.GatePending {
		until = r.Decisions[n-1].DecidedAt
	}
	for _, e := range page.Items {
		if e.GateStatus == contracts.GateApproved && e.Action == r.Action && e.ApprovalID != r.ID && (until.IsZero() || !e.Time.After(until)) {
			r.Last = &precedent{ID: e.ApprovalID, At: e.Time, Same: e.PlanHash == r.PlanHash}
			return nil
		}
	}
	r.First = page.Next == ""
	return nil
}
