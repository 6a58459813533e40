package schedules

import (
	"fmt"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/approvals"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/terms"
)

// refusal is why a fire is an error to its caller. The fire still commits, to be
// on record, and its answer makes the error: so no wording is in the state.
type refusal string

const (
	noGate           refusal = "no_gate"
	notAllowed       refusal = "not_allowed"
	paused           refusal = "paused"
	retired          refusal = "retired"
	noDispatcher     refusal = "no_dispatcher"
	ownerUnfit       refusal = "owner_lost_role"
	againstContract  refusal = "contract"
	unknownApproval  refusal = "unknown_approval"
	tooManyApprovals refusal = "too_many_approvals"
	tooManyTasks     refusal = "too_many_tasks"
)

// outcome is the receipt of a fire.
type outcome struct {
	schedule                      string
	op                            contracts.OpStatus
	gate                          contracts.GateStatus
	approval, hash, request, slot string
	duplicate                     bool
	refusal                       refusal
	slotsOwn                      bool // the slot asked for the approval
}

func (o *outcome) Fields(c *store.Codec) {
	store.String(c, 1, &o.schedule)
	store.String(c, 2, &o.op)
	store.String(c, 3, &o.gate)
	store.String(c, 4, &o.approval)
	store.String(c, 5, &o.hash)
	store.String(c, 6, &o.request)
	store.String(c, 7, &o.slot)
	store.Bool(c, 8, &o.duplicate)
	store.String(c, 9, &o.refusal)
	store.Bool(c, 10, &o.slotsOwn)
}

// asOwner gives a call by the schedule's owner, or nil if no task may run as that account.
func (s *schedule) asOwner(tx *store.Tx, verdict ops.Verdict) *ops.Call {
	if owner, err := access.ActAs(tx, s.owner); err == nil && owner.May(contracts.SchedulePut.Permission()) {
		return &ops.Call{Caller: owner, Verdict: verdict}
	}
	return nil
}

// unfit says why no approval could make the schedule run, or nothing.
func (s *schedule) unfit(tx *store.Tx) refusal {
	switch {
	case s.status == contracts.SchedulePaused:
		return paused
	case s.status == contracts.ScheduleRetired:
		return retired
	case s.requestType == "":
		return noDispatcher
	case s.asOwner(tx, ops.Verdict{}) == nil:
		return ownerUnfit
	}
	return ""
}

// hindrance is unfit, and then the contract, which may be newer than the
// schedule. The error is the contract's.
func (s *schedule) hindrance(tx *store.Tx, c *ops.Call) (refusal, error) {
	if why := s.unfit(tx); why != "" {
		return why, nil
	}
	owner := s.asOwner(tx, c.Verdict)
	if err := mayRequest(tx, owner, s.declaration, s.text(tx)); err != nil {
		c.Unchecked = owner.Unchecked
		return againstContract, err
	}
	return "", nil
}

func askFire(tx *store.Tx, _ *ops.Call, in *contracts.FireSchedule) *ops.Question {
	s := load(tx, in.Name)
	if s == nil || s.unfit(tx) != "" {
		return nil
	}
	return terms.Request(s.requestType).Ask(tx, s.asOwner(tx, ops.Verdict{}), s.formatVersion, payloadField, ops.JSON(s.text(tx).payload))
}

func showOutcome[In any](tx *store.Tx, c *ops.Call, _ *In, o *outcome) (*contracts.Fired, error) {
	if o.refusal != "" {
		return nil, o.explain(tx, *c)
	}
	out := &contracts.Fired{
		OpStatus: o.op, GateStatus: o.gate, ApprovalID: o.approval, PlanHash: o.hash, RequestID: o.request, Slot: o.slot, Duplicate: o.duplicate,
	}
	if o.op == contracts.OpDenied {
		out.Reason = o.denial()
	}
	return out, nil
}

// denial does not tell a slot to ask again, where it would get the same answer.
func (o *outcome) denial() string {
	if o.slotsOwn && o.gate != contracts.GatePending && o.gate != contracts.GatePlanChanged {
		return fmt.Sprintf("approval %s has the status %s, and the slot %q has no other: fire with another slot to ask again", o.approval, o.gate, o.slot)
	}
	return contracts.AsError(approvals.Refusal(o.approval, o.gate)).Detail
}

func (o *outcome) explain(tx *store.Tx, c ops.Call) error {
	switch o.refusal {
	case noGate:
		return approvals.NoGate(c.Caller.Domain)
	case paused, retired:
		return contracts.ErrConflict.Errorf("schedule %q is %s: put it again with the status active", o.schedule, o.refusal)
	case noDispatcher:
		return contracts.ErrNoDispatcher.Errorf("schedule %q has no request_type, so a fire has no task to submit: put it again with one", o.schedule)
	case ownerUnfit:
		return contracts.ErrDenied.Errorf("the task would run as the owner of schedule %q, who is disabled or may no longer declare schedules: "+
			"change the schedule to become its owner, or give the role back", o.schedule)
	case unknownApproval:
		return contracts.ErrNotFound.Errorf("this domain has no approval %q: fire without approval_id to ask for one", o.approval)
	case tooManyApprovals:
		return contracts.ErrConflict.Errorf("too many requests wait for a decision: have admins decide or revoke some, and fire again")
	case tooManyTasks:
		return contracts.ErrConflict.Errorf("the domain is at its limit of unfinished tasks, and the approval is not spent: let workers catch up, and fire again")
	}
	detail := "put it again with a request that fits"
	if _, err := load(tx, o.schedule).hindrance(tx, &c); err != nil && !c.Unchecked {
		detail = contracts.AsError(err).Detail
	}
	return contracts.ErrConflict.Errorf("the domain's contracts refuse the task of schedule %q: %s", o.schedule, detail)
}
