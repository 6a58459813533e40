package govern

import (
	"errors"
	"slices"
	"strconv"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

type schedulesView struct {
	contracts.Page[contracts.Schedule]
	NoGate bool
	// New fills the form for a new one.
	New contracts.Schedule
}

func listSchedules(v *site.Visit) (err error) {
	view := schedulesView{New: contracts.Schedule{Trigger: contracts.TriggerCron, Status: contracts.ScheduleActive}}
	if view.Page, err = v.Client.ScheduleList(v.Context(), contracts.ListSchedules{After: v.Query("after"), Limit: pageSize}); err != nil {
		return err
	}
	if view.NoGate, err = lacksGate(v); err != nil {
		return err
	}
	return site.Render(v, "schedules", view)
}

type scheduleView struct {
	contracts.Schedule
	NoGate   bool
	Findings []contracts.Finding
	// Approvals are the open ones of its present plan.
	Approvals []contracts.Approval
	LastTask  *contracts.Task
	History   contracts.Page[entry]
}

// Standing reports that a fire would run without asking.
func (s scheduleView) Standing() bool {
	return slices.ContainsFunc(s.Approvals, func(a contracts.Approval) bool { return a.Status == contracts.GateApproved && a.Uses != 1 })
}

// historyShown is the most entries on a schedule's page, and approvalsShown the most approvals.
const historyShown, approvalsShown = 20, 5

var historyKinds = []contracts.LedgerKind{
	contracts.LedgerSchedulePut, contracts.LedgerScheduleRotated, contracts.LedgerFireRequest, contracts.LedgerFire, contracts.LedgerCadenceMiss,
	contracts.LedgerApprovalDecided, contracts.LedgerApprovalExpired, contracts.LedgerApprovalRevoked, contracts.LedgerApprovalVoided,
}

func showSchedule(v *site.Visit) error {
	got, err := v.Client.ScheduleGet(v.Context(), contracts.GetSchedule{Name: v.Query("name")})
	if err != nil {
		return err
	}
	view := scheduleView{Schedule: got.Schedule}
	findings, err := v.Client.FindingList(v.Context(), contracts.ListFindings{Open: true, Schedule: view.Name})
	if view.Findings = findings.Items; site.UnlessAbsent(err) != nil {
		return err
	}
	if view.NoGate, err = lacksGate(v); err != nil {
		return err
	}
	if view.LastTask, err = taskOf(v, view.LastRequestID); err != nil {
		return err
	}
	if view.History, err = newestEntries(v, view.Name, v.Query("after"), historyShown, historyKinds...); site.UnlessAbsent(err) != nil {
		return err
	}
	if view.Approvals, err = openApprovalsOf(v, view.Schedule); site.UnlessAbsent(err) != nil {
		return err
	}
	v.Title = view.Name
	return site.Render(v, "schedule", view)
}

// openApprovalsOf goes by the ledger, since approvals are not listed by schedule.
// An approval's newest entry has its status.
func openApprovalsOf(v *site.Visit, s contracts.Schedule) (open []contracts.Approval, err error) {
	if !v.Can(contracts.ApprovalGet.Operation) {
		return nil, nil
	}
	page, err := newestEntries(v, s.Name, "", decisionsRead, contracts.LedgerApprovalRequested, contracts.LedgerApprovalDecided,
		contracts.LedgerApprovalUsed, contracts.LedgerApprovalExpired, contracts.LedgerApprovalRevoked, contracts.LedgerApprovalVoided)
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for _, e := range page.Items {
		if !seen[e.ApprovalID] && e.PlanHash == s.PlanHash && isOpen(e.GateStatus) && len(open) < approvalsShown {
			got, err := v.Client.ApprovalGet(v.Context(), contracts.GetApproval{ID: e.ApprovalID})
			if site.UnlessAbsent(err) != nil {
				return nil, err
			}
			if isOpen(got.Approval.Status) {
				open = append(open, got.Approval)
			}
		}
		seen[e.ApprovalID] = true
	}
	return open, nil
}

func isOpen(status contracts.GateStatus) bool {
	return status == contracts.GatePending || status == contracts.GateApproved
}

// asSeen gives the schedule of a form, unless it has another revision than the
// form's page showed. schedule.put would replace it whole, and make the caller
// the owner of a plan that they have not seen.
func asSeen(v *site.Visit) (contracts.Schedule, error) {
	if err := v.ParseForm(); err != nil {
		return contracts.Schedule{}, err
	}
	got, err := v.Client.ScheduleGet(v.Context(), contracts.GetSchedule{Name: v.Field("name")})
	switch s, seen := got.Schedule, v.Field("_revision"); {
	case seen == "0" && errors.Is(err, contracts.ErrNotFound):
		return s, nil
	case err != nil || seen == strconv.Itoa(s.Revision):
		return s, err
	case seen == "0":
		return s, contracts.ErrConflict.Errorf("there is a schedule %q already: pick another name, or edit that one on its page", s.Name)
	default:
		return s, contracts.ErrConflict.Errorf("%s has changed this schedule since the page was drawn: load it again, and look at revision %d", s.Owner, s.Revision)
	}
}

func putSchedule(v *site.Visit) error {
	if _, err := asSeen(v); err != nil {
		return err
	}
	return v.Submit(contracts.SchedulePut.Operation)
}

func setScheduleStatus(v *site.Visit) error {
	s, err := asSeen(v)
	if err != nil {
		return err
	}
	_, err = v.Client.SchedulePut(v.Context(), contracts.PutSchedule{
		Name: s.Name, Subject: s.Subject, Trigger: s.Trigger, CadenceSpec: s.CadenceSpec, ExpectedInterval: s.ExpectedInterval, GraceFactor: s.GraceFactor,
		Status: contracts.ScheduleStatus(v.Field("status")), RequestType: s.RequestType, FormatVersion: s.FormatVersion, RequestPayload: s.RequestPayload,
	}, v.Key())
	if err != nil {
		return err
	}
	return v.Done("")
}

// fire shows a denial as a refusal, which for the operation is an outcome. The
// approval's page has whatever comes next: the decision, or the run.
func fire(v *site.Visit) error {
	if err := v.ParseForm(); err != nil {
		return err
	}
	fired, err := v.Client.ScheduleFire(v.Context(), contracts.FireSchedule{Name: v.Field("name"), ApprovalID: v.Field("approval_id")}, v.Key())
	switch {
	case err != nil:
		return err
	case fired.OpStatus == contracts.OpDenied:
		return contracts.ErrConflict.Errorf("%s", fired.Reason)
	case !v.Can(contracts.ApprovalGet.Operation):
		return v.Done("")
	}
	return v.Done(v.Link("approval", "id", fired.ApprovalID))
}
