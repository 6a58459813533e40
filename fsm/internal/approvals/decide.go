package approvals

import (
	"cmp"
	"slices"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

type decision struct {
	person   string
	approve  bool
	uses     int   // zero for no limit
	validFor int64 // zero if none was given
	at       int64
}

func (d *decision) Fields(c *store.Codec) {
	store.String(c, 1, &d.person)
	store.Bool(c, 2, &d.approve)
	store.Int(c, 3, &d.uses)
	store.Int(c, 4, &d.validFor)
	store.Int(c, 5, &d.at)
}

func (a *approval) decidedBy(person string) bool {
	return slices.ContainsFunc(a.decisions, func(d decision) bool { return d.person == person })
}

// forget drops a person's decision. The caller saves a.
func (a *approval) forget(tx *store.Tx, person string) {
	a.decisions = slices.DeleteFunc(a.decisions, func(d decision) bool { return d.person == person })
	texts.Delete(tx, a.textKey(reasonOf(person)))
}

func (a *approval) mayDecide(tx *store.Tx, p *ops.Principal, in *contracts.DecideApproval) error {
	switch verdict := a.verdict(tx, in.PlanHash); {
	case p.Kind != contracts.KindPerson:
		return contracts.ErrDenied.Errorf("%q is no person, and only people decide: ask an admin of the domain", p.Account)
	case p.Account == a.requester && !a.gate.allowSelf:
		return contracts.ErrDenied.Errorf("%q asked for approval %s, and its gate has no allow_self: ask another admin, or withdraw it with approval.revoke", p.Account, a.id)
	case slices.Contains(a.interested, p.Account):
		return contracts.ErrDenied.Errorf(
			"the gate of approval %s is independent, and %q created the agent that asks or last edited the plan: ask another admin", a.id, p.Account)
	case verdict == contracts.GateApproved:
		return contracts.ErrConflict.Errorf("approval %s is approved already: to stop it, use approval.revoke", a.id)
	case verdict == contracts.GatePlanChanged && a.open():
		return contracts.ErrPlanChanged.Errorf("plan_hash is not that of approval %s, so you have seen another plan: read this one with approval.get", a.id)
	case verdict != contracts.GatePending:
		return Refusal(a.id, verdict)
	case *in.Approve && a.decidedBy(p.Account):
		return contracts.ErrConflict.Errorf("%q has approved %s already, and counts once with any token: it needs %d people, so ask another admin",
			p.Account, a.id, a.gate.approvals)
	}
	return nil
}

func decide(tx *store.Tx, c *ops.Call, in *contracts.DecideApproval) (*approval, error) {
	a, err := find(tx, in.ID)
	if err != nil {
		return nil, err
	}
	if err := a.mayDecide(tx, &c.Caller, in); err != nil {
		return nil, err
	}
	d := decision{c.Caller.Account, *in.Approve, *in.Uses, ops.Micros(in.ValidFor), tx.Now}
	if a.action == contracts.ActionChangeGate {
		d.uses, d.validFor = 1, 0
	}
	a.forget(tx, d.person) // who has approved may still reject
	a.decisions = append(a.decisions, d)
	a.write(tx, reasonOf(d.person), in.Reason)
	switch {
	case !d.approve:
		a.end(tx, contracts.GateRejected, d.person)
		a.publish(tx, contracts.EventApprovalRejected, d.person)
	case len(a.decisions) < a.gate.approvals:
		a.save(tx)
	default:
		a.approve(tx)
		a.publish(tx, contracts.EventApprovalApproved, d.person)
	}
	detail := a.detail().Bool("approve", d.approve).Number("uses", int64(d.uses))
	if d.validFor != 0 {
		detail = detail.Text("valid_for", duration(d.validFor).String())
	}
	a.record(tx, contracts.LedgerApprovalDecided, d.person, detail)
	if a.action == contracts.ActionChangeGate && a.status == contracts.GateApproved {
		a.changeGate(tx, d.person)
	}
	return a, nil
}

// approve gives the approval the narrowest terms that any of its people gave.
func (a *approval) approve(tx *store.Tx) {
	a.leave(tx)
	requestExpires := a.expiresAt
	a.status, a.uses, a.expiresAt = contracts.GateApproved, 0, 0
	for _, d := range a.decisions {
		a.uses = narrower(a.uses, d.uses)
		if d.validFor != 0 {
			a.expiresAt = narrower(a.expiresAt, tx.Now+d.validFor)
		} else if d.uses == 1 {
			a.expiresAt = narrower(a.expiresAt, requestExpires)
		}
	}
	a.enter(tx)
}

// narrower compares limits of which zero is none.
func narrower[N int | int64](a, b N) N { return min(cmp.Or(a, b), cmp.Or(b, a)) }
