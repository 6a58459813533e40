package contracts

import (
	"cmp"
	"time"
)

// The operations on a domain's gate, which says whose approval an action needs.
// A new domain has none, and so can approve nothing.
//
// A change that weakens a gate of two or more people opens an approval, and is
// refused as [ErrApprovalPending]. It takes effect when they have approved it.
var (
	GateSet = declare[SetGate, OneGate]("gate.set", write, MayGovern,
		"Say how many admins must approve a request, and who may not.")
	GateClear = declare[Empty, OneGate]("gate.clear", write, MayGovern,
		"Remove the gate, after which nothing more can be asked for or fired.")
	GateGet = declare[GetGate, OneGate]("gate.get", read, MayViewDomain,
		"Read the gate, if the domain has one.")
)

// What a change of the gate leaves on record.
var (
	EventGateChanged = declareEvent("gate.changed", MayViewDomain, "domain", "The gate was set or cleared.")

	LedgerGateSet     = ledgerKind("gate_set", "The domain's gate was set. The detail has the gate, and the approval_id if that took one.")
	LedgerGateCleared = ledgerKind("gate_cleared", "The domain's gate was removed. The detail has the approval_id if that took one.")
)

// Limits and defaults of a gate.
const (
	MaxGateApprovals  = 10
	DefaultGateExpiry = 24 * time.Hour
)

// Gate says whose approval a request needs.
type Gate struct {
	Approvals   int      `json:"approvals" help:"How many people must approve."`
	AllowSelf   bool     `json:"allow_self" help:"The requester may be one of them."`
	Independent bool     `json:"independent" help:"The creator of the requesting agent and the plan's last editor may not."`
	Expires     Duration `json:"expires" help:"How long a request has to be approved and used."`
}

// SetGate is the input of gate.set. It gives the whole gate.
type SetGate struct {
	Approvals   int      `json:"approvals,omitzero" nonzero:"1 to 10" help:"How many people must approve (1, at most 10)."`
	AllowSelf   bool     `json:"allow_self,omitzero" help:"Let the requester be one of them."`
	Independent bool     `json:"independent,omitzero" help:"Keep out the creator of the requesting agent, and the plan's last editor."`
	Expires     Duration `json:"expires,omitzero" nonzero:"people time to decide" help:"How long a request has to be approved and used (24h)."`
}

func (in *SetGate) prepare() error {
	if in.Expires = cmp.Or(in.Expires, Duration(DefaultGateExpiry)); in.Expires < Duration(time.Millisecond) {
		return ErrInvalid.Errorf("expires is %v: give people time to decide, such as 1h", in.Expires)
	}
	return checkCount("approvals", &in.Approvals, 1, MaxGateApprovals)
}

// GetGate is the input of gate.get.
type GetGate struct {
	Stale bool `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (*GetGate) prepare() error { return nil }

// OneGate is the output of the operations on the gate.
type OneGate struct {
	Gate          *Gate    `json:"gate,omitzero" help:"The gate. It is left out if the domain has none."`
	PendingChange string   `json:"pending_change,omitzero" help:"The id of an approval that would weaken it."`
	Warnings      []string `json:"warnings" help:"What looks like a mistake, such as asking for more admins than there are."`
}
