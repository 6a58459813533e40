package approvals

import (
	"cmp"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// Cause gives the id and trace of the task that the call's fence holds, if any.
type Cause func(tx *store.Tx, c *ops.Call, causeRef string) (task, traceID string)

// Register adds the area's operations.
func Register(r *ops.Registry, causeOf Cause) {
	ops.Write(r, contracts.GateSet, setGate, showChange[contracts.SetGate])
	ops.Write(r, contracts.GateClear, clearGate, showChange[contracts.Empty])
	ops.Read(r, contracts.GateGet, getGate)
	ops.Write(r, contracts.ApprovalRequest, causeOf.request, showReceipt[contracts.RequestApproval])
	ops.Write(r, contracts.ApprovalDecide, decide, showReceipt[contracts.DecideApproval])
	ops.Write(r, contracts.ApprovalUse, use, showUse)
	ops.Write(r, contracts.ApprovalRevoke, revoke, showReceipt[contracts.RevokeApproval])
	ops.Read(r, contracts.ApprovalGet, get)
	ops.Read(r, contracts.ApprovalList, list)
}

func (causeOf Cause) request(tx *store.Tx, c *ops.Call, in *contracts.RequestApproval) (*approval, error) {
	r := Request{Action: in.Action, Plan: in.Plan, Summary: in.Summary}
	r.Task, r.TraceID = causeOf(tx, c, "")
	return openUnder(tx, c, gates.GetOrZero(tx, nil).terms, r)
}

func openUnder(tx *store.Tx, c *ops.Call, gate terms, r Request) (*approval, error) {
	requester, y := cmp.Or(r.Requester, c.Caller.Account), tallies.GetOrZero(tx, nil)
	switch {
	case gate.none():
		return nil, NoGate(c.Caller.Domain)
	case pending.GetOrZero(tx, store.K().Tail(requester)).N >= contracts.MaxPendingApprovals:
		return nil, contracts.ErrOverloaded.Errorf(
			"%q has %d requests pending: wait for decisions, or withdraw some with approval.revoke", requester, contracts.MaxPendingApprovals)
	case y.open >= contracts.MaxOpenApprovals:
		return nil, contracts.ErrOverloaded.Errorf("the domain has %d approvals pending or approved: an admin can end some with approval.revoke", y.open)
	}
	hash, err := Hash(tx, r.Action, r.Plan)
	if err != nil {
		return nil, err
	}
	y.last++
	tallies.Put(tx, nil, y)
	a := &approval{
		seq: y.last, id: ops.NumberedID(y.last, c.Seed), status: contracts.GatePending, action: r.Action, hash: hash, requester: requester, subject: r.Subject,
		gate: gate, uses: 1, requestedAt: tx.Now, expiresAt: tx.Now + gate.expires, task: r.Task, traceID: cmp.Or(r.TraceID, c.Trace.TraceID()),
	}
	for _, name := range []string{access.Creator(tx, requester), r.Editor} {
		if gate.independent && name != "" {
			a.interested = append(a.interested, name)
		}
	}
	a.enter(tx)
	a.write(tx, planText, string(r.Plan))
	a.write(tx, summaryText, r.Summary)
	a.record(tx, contracts.LedgerApprovalRequested, c.Caller.Account, a.detail().JSON("gate", gate.json()).TextIfAny("requester", r.Requester))
	a.publish(tx, contracts.EventApprovalRequested, c.Caller.Account)
	tx.WakeAll(waitKey(tx, ""))
	return a, nil
}

// attempt is the receipt of a use. Its refusal commits, to be on record.
type attempt struct {
	approval
	verdict contracts.GateStatus
}

func (t *attempt) Fields(c *store.Codec) {
	t.approval.Fields(c)
	store.String(c, 60, &t.verdict)
}

func use(tx *store.Tx, c *ops.Call, in *contracts.UseApproval) (*attempt, error) {
	a, err := find(tx, in.ID)
	switch {
	case err != nil:
		return nil, err
	case contracts.ReservedAction(a.action):
		return nil, contracts.ErrDenied.Errorf("approval %s is for %s, which only moot carries out: approval.use is for what approval.request asked for", a.id, a.action)
	case a.requester != c.Caller.Account:
		return nil, contracts.ErrDenied.Errorf("approval %s is for %q, and nobody else can use it: ask for one of your own", a.id, a.requester)
	}
	hash, err := Hash(tx, in.Action, in.Plan)
	if err != nil {
		return nil, err
	}
	verdict := a.spend(tx, c.Caller.Account, hash)
	if verdict == contracts.GatePending {
		return nil, Refusal(a.id, verdict)
	}
	if verdict != contracts.GateApproved {
		a.record(tx, contracts.LedgerApprovalRefused, c.Caller.Account, a.detail().Text("refusal", string(verdict)).Text("offered_hash", hash))
	}
	return &attempt{*a, verdict}, nil
}

func showUse(tx *store.Tx, c *ops.Call, in *contracts.UseApproval, t *attempt) (*contracts.OneApproval, error) {
	if t.verdict != contracts.GateApproved {
		return nil, Refusal(t.id, t.verdict)
	}
	return showReceipt(tx, c, in, &t.approval)
}

// verdict says whether the approval lets the plan with this hash go ahead now.
func (a *approval) verdict(tx *store.Tx, hash string) contracts.GateStatus {
	switch {
	case a.overdue(tx):
		return contracts.GateExpired
	case a.open() && a.hash != hash:
		return contracts.GatePlanChanged
	}
	return a.status
}

func (a *approval) spend(tx *store.Tx, by, hash string) contracts.GateStatus {
	a.expireIfDue(tx) // for good, even if the clock goes back
	if verdict := a.verdict(tx, hash); verdict != contracts.GateApproved {
		return verdict
	}
	if a.used++; a.used == int64(a.uses) {
		a.end(tx, contracts.GateUsed, by)
	} else {
		a.save(tx)
	}
	a.record(tx, contracts.LedgerApprovalUsed, by, a.detail().Number("used", a.used))
	a.publish(tx, contracts.EventApprovalUsed, by)
	return contracts.GateApproved
}
