package approvals

import (
	"cmp"
	"iter"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/ledger"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// cause says why moot voided an approval.
type cause string

const (
	planChanged     cause = "plan_changed"
	approverRemoved cause = "approver_removed"
	restored        cause = "restored"
	domainReset     cause = "domain_reset"
)

var explanations = map[cause]string{
	planChanged:     "its plan was changed",
	approverRemoved: "one of its approvers is no longer an admin",
	restored:        "the swarm was restored or recovered, so it may have been used already",
	domainReset:     "the domain was reset",
}

func revoke(tx *store.Tx, c *ops.Call, in *contracts.RevokeApproval) (*approval, error) {
	a, err := find(tx, in.ID)
	switch by := c.Caller.Account; {
	case err != nil:
		return nil, err
	case a.requester != by && !c.Caller.May(contracts.MayGovern):
		return nil, contracts.ErrDenied.Errorf("approval %s was asked for by %q: only that account or an admin can revoke it", a.id, a.requester)
	case a.status == contracts.GateRevoked:
	case !a.open() || a.overdue(tx):
		return nil, Refusal(a.id, a.verdict(tx, a.hash))
	default:
		a.end(tx, contracts.GateRevoked, by)
		a.write(tx, revocationText, in.Reason)
		a.record(tx, contracts.LedgerApprovalRevoked, by, a.detail())
		a.publish(tx, contracts.EventApprovalRevoked, by)
	}
	return a, nil
}

// Expire is the callback of timers.ApprovalExpiry.
func Expire(tx *store.Tx, id string) {
	if a := lookUp(tx, id); a != nil {
		a.expireIfDue(tx)
	}
}

func (a *approval) expireIfDue(tx *store.Tx) {
	if a.overdue(tx) {
		a.end(tx, contracts.GateExpired, "")
		a.record(tx, contracts.LedgerApprovalExpired, "", a.detail())
		a.publish(tx, contracts.EventApprovalExpired, "")
	}
}

func (a *approval) void(tx *store.Tx, by string, why cause) {
	status := contracts.GateRevoked
	if a.voidedBy = why; why == planChanged {
		status = contracts.GatePlanChanged
	}
	a.end(tx, status, by)
	a.record(tx, contracts.LedgerApprovalVoided, by, a.detail().Text("cause", string(why)))
	// One command may have only so many events, and a restore must not fail. A reset removes the events.
	if why != restored && why != domainReset {
		a.publish(tx, contracts.EventApprovalVoided, by)
	}
}

func withStatus(tx *store.Tx, status contracts.GateStatus) iter.Seq[*approval] {
	return indexed(tx, byStatus.Scan(tx, store.K().Str(string(status))))
}

// FollowAdmins is the reaction that takes back the decisions of a person who is
// no longer an admin. contracts.MaxOpenApprovals bounds its work.
func FollowAdmins(tx *store.Tx, e store.Event) error {
	if e.Type != access.AdminLost {
		return nil
	}
	for a := range withStatus(tx, contracts.GatePending) {
		if a.decidedBy(e.Subject) {
			a.forget(tx, e.Subject)
			a.save(tx)
			a.record(tx, contracts.LedgerDecisionDropped, e.Principal, a.detail().Text("person", e.Subject))
		}
	}
	for a := range withStatus(tx, contracts.GateApproved) {
		if a.decidedBy(e.Subject) {
			a.void(tx, e.Principal, approverRemoved)
		}
	}
	return nil
}

// StartOver voids the open approvals of every domain. A history that a restore
// has lost may have spent, rejected or revoked any of them.
func StartOver(tx *store.Tx) {
	for range access.EachDomain(tx) {
		for a := range indexed(tx, byPlan.Scan(tx, nil)) {
			a.void(tx, "", restored)
		}
	}
}

// Reset voids the domain's open approvals until the command is busy, and reports
// whether none is left.
func Reset(tx *store.Tx, by string) bool {
	for a := range indexed(tx, byPlan.Scan(tx, nil)) {
		if tx.Busy() {
			return false
		}
		a.void(tx, by, domainReset)
	}
	return true
}

func (a *approval) detail() ops.Object {
	return ops.Object{}.Text("approval_id", a.id).Text("action", a.action).Text("plan_hash", a.hash).Text("gate_status", string(a.status))
}

func (a *approval) record(tx *store.Tx, kind contracts.LedgerKind, by string, detail ops.Object) {
	ledger.Append(tx, kind, by, cmp.Or(a.subject, a.id), detail)
}

func (a *approval) publish(tx *store.Tx, kind *contracts.EventType, by string) {
	payload := ops.Object{}.Text("id", a.id).Text("action", a.action).Text("requester", a.requester).Text("plan_hash", a.hash).Text("status", string(a.status))
	tx.Emit(store.Event{Type: kind.Name(), Subject: a.id, Principal: by, TraceID: a.traceID, CauseRef: a.task, Task: a.task, Payload: payload.String()})
}
