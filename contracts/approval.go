package contracts

import (
	"encoding/json"
	"strings"
	"time"
)

// GateStatus says where an approval stands, or what the gate said to a fire.
type GateStatus string

// The statuses. Those after GateApproved are final.
const (
	GateNone        GateStatus = "no_gate" // of a fire only: the domain has no gate
	GatePending     GateStatus = "pending"
	GateApproved    GateStatus = "approved"
	GateRejected    GateStatus = "rejected"
	GateExpired     GateStatus = "expired"
	GateRevoked     GateStatus = "revoked" // also by a restore, or because an approver is no longer an admin
	GateUsed        GateStatus = "used"
	GatePlanChanged GateStatus = "plan_changed"
)

// The actions of the approvals that moot itself opens.
const (
	ActionChangeGate   = "gate.change"
	ActionFireSchedule = "schedule.fire"
)

// ReservedAction reports whether only moot may ask for an action and use it.
func ReservedAction(action string) bool {
	namespace, _, dotted := strings.Cut(action, ".")
	return dotted && (namespace == "gate" || namespace == "schedule" || namespace == "moot")
}

// Limits on approvals.
const (
	MaxPendingApprovals = 1000   // of one requester in one domain
	MaxOpenApprovals    = 50_000 // pending or approved, in one domain
)

// Approval is a request for people's consent to one plan, and what became of it.
type Approval struct {
	ID          string             `json:"id" help:"Its name."`
	Status      GateStatus         `json:"status" help:"pending, approved, rejected, expired, revoked, used or plan_changed."`
	Action      string             `json:"action" help:"The kind of thing to be done."`
	Plan        json.RawMessage    `json:"plan,omitzero" help:"Exactly what will be done."`
	PlanHash    string             `json:"plan_hash" help:"The hash of the domain, the action and the plan."`
	Summary     string             `json:"summary,omitzero" help:"The requester's note. It is no part of the hash."`
	Requester   string             `json:"requester" help:"The account that asked."`
	Gate        Gate               `json:"gate" help:"The gate as it was then, which is the one that holds."`
	Excluded    []string           `json:"excluded" help:"The accounts that this gate does not let decide."`
	Decisions   []ApprovalDecision `json:"decisions" help:"The decisions that count, one for each person."`
	Uses        int                `json:"uses" help:"How often it may be used; 0 is unlimited. It is 1 until it is approved."`
	Used        int64              `json:"used" help:"How often it has been."`
	RequestedAt time.Time          `json:"requested_at" help:"When it was asked for."`
	ExpiresAt   time.Time          `json:"expires_at,omitzero" help:"When it expires. A standing approval may have no such time."`
	EndedAt     time.Time          `json:"ended_at,omitzero" help:"When its status became final."`
	EndedBy     string             `json:"ended_by,omitzero" help:"The account that made it so, or system."`
	Reason      string             `json:"reason,omitzero" help:"Why it was rejected or revoked."`
}

// ApprovalDecision is one person's say.
type ApprovalDecision struct {
	Person    string    `json:"person" help:"The admin who decided."`
	Approve   bool      `json:"approve" help:"Whether they approved."`
	Reason    string    `json:"reason,omitzero" help:"Why."`
	Uses      int       `json:"uses" help:"The uses that they allowed; 0 is unlimited."`
	ValidFor  Duration  `json:"valid_for,omitzero" help:"The time that they allowed."`
	DecidedAt time.Time `json:"decided_at" help:"When."`
}

// OneApproval is the output of operations on one approval.
type OneApproval struct {
	Approval Approval `json:"approval" help:"The approval."`
}

const approvalFields = "id action requester plan_hash status"

// The events of an approval. None holds its plan or its summary.
var (
	EventApprovalRequested = declareEvent("approval.requested", MayReadWork, approvalFields, "A request waits for people to decide.")
	EventApprovalApproved  = declareEvent("approval.approved", MayReadWork, approvalFields, "A request has all the approvals that it needs.")
	EventApprovalRejected  = declareEvent("approval.rejected", MayReadWork, approvalFields, "A person rejected a request.")
	EventApprovalUsed      = declareEvent("approval.used", MayReadWork, approvalFields, "An approval was used once.")
	EventApprovalExpired   = declareEvent("approval.expired", MayReadWork, approvalFields, "A request or an approval ran out of time.")
	EventApprovalRevoked   = declareEvent("approval.revoked", MayReadWork, approvalFields, "A request was withdrawn, or an approval revoked.")
	EventApprovalVoided    = declareEvent("approval.voided", MayReadWork, approvalFields, "The plan changed, or an approver is no longer an admin.")
)

// The ledger's entries about an approval. Their subject is its id, or its
// schedule's name. Each detail has approval_id, action, plan_hash and gate_status.
var (
	LedgerApprovalRequested = ledgerKind("approval_requested", "An approval was asked for. The detail has approval_id, action, plan_hash, gate_status and the gate.")
	LedgerApprovalDecided   = ledgerKind("approval_decided", "A person decided. The detail also has approve, uses and any valid_for.")
	LedgerApprovalUsed      = ledgerKind("approval_used", "The approval was used. The detail also has used, the count so far.")
	LedgerApprovalRefused   = ledgerKind("approval_refused", "A use was refused. The detail also has the refusal and the offered_hash.")
	LedgerApprovalExpired   = ledgerKind("approval_expired", "The request or approval ran out of time.")
	LedgerApprovalRevoked   = ledgerKind("approval_revoked", "The request was withdrawn, or the approval revoked.")
	LedgerApprovalVoided    = ledgerKind("approval_voided", "The approval no longer holds. The detail also has the cause: plan_changed, approver_removed or restored.")
	LedgerDecisionDropped   = ledgerKind("approval_decision_dropped", "A pending request lost the decision of a person who is no longer an admin. The detail also has the person.")
)
