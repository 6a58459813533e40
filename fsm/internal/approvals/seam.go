package approvals

import (
	"encoding/json"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/proof"
)

// This file is all that a higher area needs to govern a plan of its own. It asks
// under a reserved action, which approval.request and approval.use refuse, so no
// account can make or spend an approval with such a plan's hash. Nothing here
// checks the caller's role: that is for the area's own operation.

// Request is what Open asks for, in the name of the call's account.
type Request struct {
	Action  string
	Plan    json.RawMessage
	Summary string
	// Subject stands for the approval in the ledger, such as a schedule's name.
	Subject string
	// Editor last changed the plan. An independent gate does not let them decide.
	Editor string
	// Requester is the account for which the call asks, if not its own. The ledger names both.
	Requester string
	// Task and TraceID are of the task that asks, if one does.
	Task, TraceID string
}

// Hash gives a plan's hash in the transaction's domain.
func Hash(tx *store.Tx, action string, plan json.RawMessage) (string, error) {
	hash, err := proof.PlanHash(access.Settings(tx).Name, action, plan)
	if err != nil {
		return "", contracts.ErrInvalid.Errorf("the plan has no single meaning (%v): give each key once, and text as Unicode", err)
	}
	return hash, nil
}

// HasGate reports whether the domain has a gate.
func HasGate(tx *store.Tx) bool { return gates.Get(tx, nil) != nil }

// Open opens a pending approval, with its event and its ledger entry, and gives
// its id. It refuses, and writes nothing, as no_gate or as overloaded.
func Open(tx *store.Tx, c *ops.Call, r Request) (id string, err error) {
	a, err := openUnder(tx, c, gates.GetOrZero(tx, nil).terms, r)
	if err != nil {
		return "", err
	}
	return a.id, nil
}

// Standing gives the oldest standing approval of a plan that can be used now, or "".
func Standing(tx *store.Tx, hash string) (id string) { return firstAt(tx, hash, standing) }

// Pending gives the oldest request for a plan that can be decided now, or "".
func Pending(tx *store.Tx, hash string) (id string) { return firstAt(tx, hash, undecided) }

func firstAt(tx *store.Tx, hash string, at stage) string {
	for a := range indexed(tx, byPlan.Scan(tx, store.K().Str(hash).Byte(byte(at)))) {
		if !a.overdue(tx) {
			return a.id
		}
	}
	return ""
}

// IsStanding reports whether an approval was given for more than one use.
func IsStanding(tx *store.Tx, id string) bool {
	a := lookUp(tx, id)
	return a != nil && a.uses != 1
}

// WaitKey is woken when an approval changes its status.
func WaitKey(tx *store.Tx, id string) store.WaitKey { return waitKey(tx, id) }

// Check says what Spend would, and writes nothing.
func Check(tx *store.Tx, id, hash string) (contracts.GateStatus, error) {
	a, err := find(tx, id)
	if err != nil {
		return "", err
	}
	return a.verdict(tx, hash), nil
}

// Spend uses an approval once for the plan with this hash, whoever asked for it.
// GateApproved says that it was spent, and any other status why it was not; the
// caller records a refusal. The only error is not_found. An approval holds after
// its gate is cleared, so a caller that needs a gate asks HasGate.
func Spend(tx *store.Tx, c *ops.Call, id, hash string) (contracts.GateStatus, error) {
	a, err := find(tx, id)
	if err != nil {
		return "", err
	}
	return a.spend(tx, c.Caller.Account, hash), nil
}

// Void ends all open approvals of a plan that an account has just changed.
func Void(tx *store.Tx, by, oldHash string) {
	for a := range indexed(tx, byPlan.Scan(tx, store.K().Str(oldHash))) {
		a.void(tx, by, planChanged)
	}
}

// NoGate is the refusal for a domain that has no gate.
func NoGate(domain string) error {
	command := "moot gate set"
	if domain != contracts.DefaultDomain {
		command += " --domain " + domain
	}
	return contracts.ErrNoGate.Errorf("no approval gate in domain %q: an admin can run %q", domain, command)
}

// Refusal is the error for an approval that Spend did not spend.
func Refusal(id string, status contracts.GateStatus) error {
	switch status {
	case contracts.GatePending:
		refusal := contracts.ErrApprovalPending.Errorf(`approval %s is pending: an admin can run "moot approval decide %[1]s", and approval.get waits for that`, id)
		refusal.ApprovalID = id
		return refusal
	case contracts.GateRejected:
		return contracts.ErrApprovalRejected.Errorf("approval %s was rejected, which is final: approval.get gives the reason", id)
	case contracts.GateExpired:
		return contracts.ErrApprovalExpired.Errorf("approval %s has expired: ask again", id)
	case contracts.GateRevoked:
		return contracts.ErrApprovalRevoked.Errorf("approval %s was revoked: approval.get says why, and you may ask again", id)
	case contracts.GateUsed:
		return contracts.ErrApprovalUsed.Errorf("approval %s is used up: ask again to act again", id)
	default:
		return contracts.ErrPlanChanged.Errorf("the plan is not the one that approval %s is for: compare it with approval.get, and ask again for the new one", id)
	}
}
