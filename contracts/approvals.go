package contracts

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"math"
	"strings"
	"time"
)

// The operations on approvals. Each is bound to the hash of one plan, which
// proof.PlanHash computes.
var (
	ApprovalRequest = declare[RequestApproval, OneApproval]("approval.request", write, MayCoordinate,
		"Ask the domain's admins to approve exactly this plan.")
	ApprovalDecide = declare[DecideApproval, OneApproval]("approval.decide", write, MayGovern,
		"Approve or reject a request, as a person who has seen its plan.")
	ApprovalUse = declare[UseApproval, OneApproval]("approval.use", write, MayCoordinate,
		"Spend an approval of your own, just before you act on its plan.")
	ApprovalGet = declare[GetApproval, OneApproval]("approval.get", read, MayReadWork,
		"Read an approval, or wait until it is no longer pending.")
	ApprovalList = declare[ListApprovals, Page[Approval]]("approval.list", read, MayReadWork,
		"List approvals, oldest or newest first, or wait for one.")
	ApprovalRevoke = declare[RevokeApproval, OneApproval]("approval.revoke", write|shrinks, MayCoordinate,
		"Withdraw a request, or end an approval that could still be used.")
)

// RequestApproval is the input of approval.request.
type RequestApproval struct {
	Action  string          `json:"action" help:"The kind of thing to be done, such as deploy."`
	Plan    json.RawMessage `json:"plan" help:"Exactly what will be done, as any JSON up to 1 MiB."`
	Summary string          `json:"summary,omitzero" help:"A note for the approvers. It is no part of the plan's hash."`
}

func (in *RequestApproval) prepare() error {
	return cmp.Or(checkPlan(in.Action, &in.Plan), checkText("summary", in.Summary))
}

func (in *RequestApproval) names() []string { return []string{in.Action} }

func checkPlan(action string, plan *json.RawMessage) error {
	if err := CheckName("action", action); err != nil {
		return err
	}
	if ReservedAction(action) {
		return ErrInvalid.Errorf("the action %s is moot's own, as are all that start with gate., schedule. or moot.: "+
			"pick another name, or use gate.set or schedule.fire", quote(action))
	}
	if len(*plan) == 0 {
		return ErrInvalid.Errorf(`plan is missing: say exactly what will be done, such as {"version": "1.4.2"}`)
	}
	return checkPayload("plan", plan)
}

// DecideApproval is the input of approval.decide. Of several approvers' uses
// and valid_for, the narrowest hold.
type DecideApproval struct {
	ID       string   `json:"id" help:"The approval."`
	Approve  *bool    `json:"approve" help:"True approves. False rejects, which is final."`
	PlanHash string   `json:"plan_hash" help:"The hash of the plan that you have seen."`
	Reason   string   `json:"reason,omitzero" help:"Why."`
	Uses     *int     `json:"uses,omitzero" help:"How often it may be used (1; 0 is unlimited). More than once makes it a standing approval."`
	ValidFor Duration `json:"valid_for,omitzero" nonzero:"a duration such as 30d" help:"How long it lasts once approved (one use: until the request expires; standing: until revoked)."`
}

func (in *DecideApproval) prepare() error {
	in.PlanHash, in.Uses = strings.ToLower(in.PlanHash), cmp.Or(in.Uses, new(1))
	hash, err := hex.DecodeString(in.PlanHash)
	switch {
	case in.Approve == nil:
		return ErrInvalid.Errorf("approve is missing: give true or false")
	case err != nil || len(hash) != 32:
		return ErrInvalid.Errorf("plan_hash is missing, or is not 64 hex digits: read the plan with approval.get, and give its whole hash")
	case *in.Uses < 0 || *in.Uses > math.MaxInt32:
		return ErrInvalid.Errorf("uses is %d: give 1 to %d, or 0 for no limit", *in.Uses, math.MaxInt32)
	case in.ValidFor != 0 && in.ValidFor < Duration(time.Millisecond):
		return ErrInvalid.Errorf("valid_for is %v: give the requester time to act, such as 10m", in.ValidFor)
	}
	return cmp.Or(CheckName("id", in.ID), checkText("reason", in.Reason))
}

// UseApproval is the input of approval.use. Give the plan as it is at this
// moment, and act only if the call succeeds.
type UseApproval struct {
	ID     string          `json:"id" help:"The approval."`
	Action string          `json:"action" help:"The action, as it was asked for."`
	Plan   json.RawMessage `json:"plan" help:"What is about to be done. It must have the hash that was approved."`
}

func (in *UseApproval) prepare() error {
	return cmp.Or(CheckName("id", in.ID), checkPlan(in.Action, &in.Plan))
}

func (in *UseApproval) names() []string { return []string{in.Action} }

// GetApproval is the input of approval.get.
type GetApproval struct {
	ID    string   `json:"id" help:"The approval."`
	Wait  Duration `json:"wait,omitzero" help:"How long to wait while it is pending, at most 5m. After that it is given as it is."`
	Stale bool     `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *GetApproval) prepare() error {
	return cmp.Or(CheckName("id", in.ID), checkWait("wait", in.Wait))
}

func (in *GetApproval) waitField() *Duration { return &in.Wait }

// ListApprovals is the input of approval.list.
type ListApprovals struct {
	Status      GateStatus `json:"status,omitzero" help:"Only approvals with this status."`
	NewestFirst bool       `json:"newest_first,omitzero" help:"Begin with the latest approval, or with the one before after, and go back."`
	After       string     `json:"after,omitzero" help:"An approval's id, or the next of the page before."`
	Limit       int        `json:"limit,omitzero" help:"The most items on the page (100, at most 1000)."`
	Wait        Duration   `json:"wait,omitzero" help:"How long to wait while the page would be empty, at most 5m."`
	Stale       bool       `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *ListApprovals) prepare() error {
	return cmp.Or(
		checkChoice("status", cmp.Or(in.Status, GatePending), GatePending, GateApproved, GateRejected, GateExpired, GateRevoked, GateUsed, GatePlanChanged),
		checkPage(in.After, &in.Limit),
		checkWait("wait", in.Wait),
	)
}

func (in *ListApprovals) waitField() *Duration { return &in.Wait }

// RevokeApproval is the input of approval.revoke. Only an admin revokes
// another's approval. Revoking twice is harmless.
type RevokeApproval struct {
	ID     string `json:"id" help:"The approval."`
	Reason string `json:"reason,omitzero" help:"Why."`
}

func (in *RevokeApproval) prepare() error {
	return cmp.Or(CheckName("id", in.ID), checkText("reason", in.Reason))
}
