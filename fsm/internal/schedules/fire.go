package schedules

import (
	"errors"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/approvals"
	"github.com/moot/moot/fsm/internal/ledger"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/tasks"
)

type dispatcher tasks.Submitter

// firing is one call on its way to an outcome.
type firing struct {
	tx *store.Tx
	c  *ops.Call
	s  *schedule
	l  *slot
	// kind is that of its entry in the ledger.
	kind contracts.LedgerKind
	outcome
}

func begin(tx *store.Tx, c *ops.Call, in *contracts.FireSchedule) (*firing, error) {
	s, err := find(tx, in.Name)
	if err != nil {
		return nil, err
	}
	l, err := s.slotOf(tx, in)
	if err != nil {
		return nil, err
	}
	f := &firing{tx, c, s, l, contracts.LedgerFireRequest, outcome{schedule: s.name, gate: contracts.GatePending, hash: s.hash, slot: l.name}}
	if in.ApprovalID != "" {
		f.under(in.ApprovalID)
	}
	return f, nil
}

// under makes it a fire under an approval. One that is unknown has no status.
func (f *firing) under(approval string) {
	f.kind, f.approval = contracts.LedgerFire, approval
	f.gate, _ = approvals.Check(f.tx, approval, f.s.hash)
}

func (d dispatcher) fire(tx *store.Tx, c *ops.Call, in *contracts.FireSchedule) (*outcome, error) {
	f, err := begin(tx, c, in)
	switch {
	case err != nil:
		return nil, err
	case !approvals.HasGate(tx):
		f.s.report(tx, &f.s.ungoverned, c.Caller.Account, finding{kind: contracts.FindingUngovernedFire})
		f.s.save(tx)
		return f.refuse(noGate)
	case f.l.request != "":
		return f.repeat()
	case in.IfDecided && f.gate == contracts.GatePending:
		f.op, c.WaitOn = contracts.OpRequested, []store.WaitKey{approvals.WaitKey(tx, f.approval), f.l.waitKey(tx)}
		return &f.outcome, nil
	}
	why, err := f.s.hindrance(tx, c)
	switch {
	case c.Unchecked:
		return nil, err
	case why != "":
		return f.refuse(why)
	case f.gate == "":
		return f.refuse(unknownApproval)
	case in.ApprovalID != "":
		return f.dispatch(d)
	}

	shared, _ := approvals.Check(tx, f.l.asked, f.s.hash) // none has no status
	if standing := approvals.Standing(tx, f.s.hash); standing != "" && shared != contracts.GateRejected {
		f.under(standing)
		return f.dispatch(d)
	}
	if shared == "" || shared == contracts.GatePlanChanged {
		return f.open("")
	}
	if f.approval, f.gate = f.l.asked, shared; shared == contracts.GatePending || shared == contracts.GateApproved {
		return f.record(contracts.OpRequested)
	}
	return f.record(contracts.OpDenied)
}

// recordDenied is for a fire by an account or a token that may not fire.
func recordDenied(tx *store.Tx, c *ops.Call, in *contracts.FireSchedule) {
	if f, err := begin(tx, c, in); err == nil {
		if !approvals.HasGate(tx) {
			f.gate = contracts.GateNone
		}
		_, _ = f.refuse(notAllowed)
	}
}

// askStanding asks for the owner, who wrote the plan. So another admin can give
// the approval in one step, and the owner cannot unless the gate allows that.
func askStanding(tx *store.Tx, c *ops.Call, in *contracts.NameSchedule) (*outcome, error) {
	f, err := begin(tx, c, &contracts.FireSchedule{Name: in.Name})
	if err != nil {
		return nil, err
	}
	if !approvals.HasGate(tx) {
		return f.refuse(noGate)
	}
	if why := f.s.unfit(tx); why != "" {
		return f.refuse(why)
	}
	if f.approval = approvals.Pending(tx, f.s.hash); f.approval != "" {
		return f.record(contracts.OpRequested)
	}
	return f.open(f.s.owner)
}

func (f *firing) open(requester string) (_ *outcome, err error) {
	f.approval, err = approvals.Open(f.tx, f.c, approvals.Request{
		Action: contracts.ActionFireSchedule, Plan: f.s.plan(f.s.text(f.tx)), Summary: f.summary(),
		Subject: f.s.name, Editor: f.s.owner, Requester: requester,
	})
	if errors.Is(err, contracts.ErrOverloaded) {
		return f.refuse(tooManyApprovals)
	} else if err != nil {
		return nil, err
	}
	f.l.ask(f.tx, f.s, f.approval)
	return f.record(contracts.OpRequested)
}

func (f *firing) summary() string {
	if f.slot == "" {
		return "Run the schedule " + f.s.name
	}
	return "Run the schedule " + f.s.name + " for the slot " + f.slot
}

// dispatch spends the approval and submits the task, or does neither.
func (f *firing) dispatch(d dispatcher) (*outcome, error) {
	tx, s := f.tx, f.s
	err := tx.Try(func() (err error) {
		if f.gate, err = approvals.Spend(tx, f.c, f.approval, s.hash); f.gate == contracts.GateApproved {
			f.request, err = tasks.Submitter(d).Submit(tx, tasks.Order{
				Account: s.owner, Needs: contracts.SchedulePut.Permission(), Verdict: f.c.Verdict, Schedule: s.name,
				Task: contracts.SubmitTask{
					RequestType: s.requestType, FormatVersion: s.formatVersion, RequestPayload: ops.JSON(s.text(tx).payload), TraceID: f.c.Trace.TraceID(),
				},
			})
		}
		return err
	})
	switch {
	case errors.Is(err, contracts.ErrOverloaded):
		return f.refuse(tooManyTasks)
	case err != nil:
		return nil, err
	case f.gate != contracts.GateApproved:
		return f.record(contracts.OpDenied)
	}
	s.firedAt, s.lastRequest = tx.Now, f.request
	s.save(tx)
	f.l.dispatched(tx, s, f.approval, f.request)
	return f.record(contracts.OpDispatched)
}

// repeat answers as the slot's dispatch did. The ledger has it as a request, so
// that its dispatched entries count the tasks.
func (f *firing) repeat() (*outcome, error) {
	f.kind, f.gate, f.approval, f.request, f.duplicate = contracts.LedgerFireRequest, contracts.GateUsed, f.l.spent, f.l.request, true
	out, err := f.record(contracts.OpRequested)
	out.op, out.gate, out.hash = contracts.OpDispatched, contracts.GateApproved, f.l.hash
	return out, err
}

func (f *firing) refuse(why refusal) (*outcome, error) {
	if f.refusal = why; why == noGate {
		f.gate = contracts.GateNone
	} else if f.gate == "" {
		f.gate = contracts.GateExpired // as far as anybody can still tell
	}
	return f.record(contracts.OpDenied)
}

// record never fails. It has the shape of a handler's result.
func (f *firing) record(op contracts.OpStatus) (*outcome, error) {
	f.op, f.slotsOwn = op, f.l.asked != "" && f.l.asked == f.approval
	detail := f.s.detail(op, f.gate).Text("caller", f.c.Caller.Account).TextIfAny("approval_id", f.approval).
		TextIfAny("slot", f.slot).TextIfAny("request_id", f.request).TextIfAny("reason", string(f.refusal))
	if f.duplicate {
		detail = detail.Bool("duplicate", true)
	}
	ledger.Append(f.tx, f.kind, f.c.Caller.Account, f.s.name, detail)
	return &f.outcome, nil
}
