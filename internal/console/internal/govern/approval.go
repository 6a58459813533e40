package govern

import (
	"slices"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

type approvalsView struct {
	contracts.Page[contracts.Approval]
	Tabs   []tab
	NoGate bool
}

func listApprovals(v *site.Visit) (err error) {
	view := approvalsView{Tabs: tabsOf(v, "status", "", "All", "pending", "Pending", "approved", "Approved", "used", "Used",
		"rejected", "Rejected", "expired", "Expired", "revoked", "Revoked", "plan_changed", "Plan changed")}
	in := contracts.ListApprovals{Status: contracts.GateStatus(v.Query("status")), NewestFirst: true, After: v.Query("after"), Limit: pageSize}
	if view.Page, err = v.Client.ApprovalList(v.Context(), in); err != nil {
		return err
	}
	if view.NoGate, err = lacksGate(v); err != nil {
		return err
	}
	return site.Render(v, "approvals", view)
}

func lacksGate(v *site.Visit) (bool, error) {
	gate, err := v.Client.GateGet(v.Context(), contracts.GetGate{})
	return err == nil && gate.Gate == nil, site.UnlessAbsent(err)
}

type approvalView struct {
	request
	// Runs are the newest tasks that were dispatched under it.
	Runs      []run
	MayRevoke bool
}

// run is a dispatched fire.
type run struct {
	entry
	// Task is nil if it is no longer kept, or not for the visitor to see.
	Task *contracts.Task
}

// runsShown bounds the tasks that one page reads.
const runsShown = 5

func showApproval(v *site.Visit) error {
	got, err := v.Client.ApprovalGet(v.Context(), contracts.GetApproval{ID: v.Query("id")})
	if err != nil {
		return err
	}
	view := approvalView{request: rightsOver(v, got.Approval)}
	if err := precedentsFor(v).explain(&view.request); err != nil {
		return err
	}
	if view.Schedule != "" && view.Used > 0 {
		if view.Runs, err = runsUnder(v, view.request); err != nil {
			return err
		}
	}
	open := isOpen(view.Status)
	view.MayRevoke = open && v.Can(contracts.ApprovalRevoke.Operation) && (view.Requester == v.Me.Account.Name || v.May(contracts.MayGovern))
	if v.Title = view.Heading(); open {
		v.Page().Every = untold
	}
	if slices.ContainsFunc(view.Runs, func(r run) bool { return r.Task != nil && unfinished(r.Task) }) {
		v.Page().Every = time.Second
	}
	return site.Render(v, "approval", view)
}

func unfinished(task *contracts.Task) bool {
	return task.State != contracts.TaskDone && task.State != contracts.TaskCanceled
}

func runsUnder(v *site.Visit, r request) (runs []run, err error) {
	fires, err := newestEntries(v, r.Schedule, "", decisionsRead, contracts.LedgerFire)
	if err != nil {
		return nil, site.UnlessAbsent(err)
	}
	for _, e := range fires.Items {
		if e.ApprovalID == r.ID && e.OpStatus == contracts.OpDispatched && len(runs) < runsShown {
			task, err := taskOf(v, e.RequestID)
			if err != nil {
				return nil, err
			}
			runs = append(runs, run{e, task})
		}
	}
	return runs, nil
}

func taskOf(v *site.Visit, id string) (*contracts.Task, error) {
	if id == "" || !v.Can(contracts.TaskGet.Operation) {
		return nil, nil
	}
	got, err := v.Client.TaskGet(v.Context(), contracts.GetTask{RequestID: id})
	if err != nil {
		return nil, site.UnlessAbsent(err)
	}
	return &got.Task, nil
}
