package client

import (
	"context"

	"github.com/moot/moot/contracts"
)

// GateSet says how many admins must approve a request, and who may not.
func (c *Client) GateSet(ctx context.Context, in contracts.SetGate, opts ...Option) (contracts.OneGate, error) {
	return Do(ctx, c, contracts.GateSet, in, opts...)
}

// GateClear removes the gate.
func (c *Client) GateClear(ctx context.Context, in contracts.Empty, opts ...Option) (contracts.OneGate, error) {
	return Do(ctx, c, contracts.GateClear, in, opts...)
}

// GateGet reads the gate, if the domain has one.
func (c *Client) GateGet(ctx context.Context, in contracts.GetGate, opts ...Option) (contracts.OneGate, error) {
	return Do(ctx, c, contracts.GateGet, in, opts...)
}

// ApprovalRequest asks the domain's admins to approve exactly this plan.
func (c *Client) ApprovalRequest(ctx context.Context, in contracts.RequestApproval, opts ...Option) (contracts.OneApproval, error) {
	return Do(ctx, c, contracts.ApprovalRequest, in, opts...)
}

// ApprovalDecide approves or rejects a request.
func (c *Client) ApprovalDecide(ctx context.Context, in contracts.DecideApproval, opts ...Option) (contracts.OneApproval, error) {
	return Do(ctx, c, contracts.ApprovalDecide, in, opts...)
}

// ApprovalUse spends an approval. Act on its plan only if this succeeds.
func (c *Client) ApprovalUse(ctx context.Context, in contracts.UseApproval, opts ...Option) (contracts.OneApproval, error) {
	return Do(ctx, c, contracts.ApprovalUse, in, opts...)
}

// ApprovalGet reads an approval, or waits until it is no longer pending.
func (c *Client) ApprovalGet(ctx context.Context, in contracts.GetApproval, opts ...Option) (contracts.OneApproval, error) {
	return Do(ctx, c, contracts.ApprovalGet, in, opts...)
}

// ApprovalList lists approvals, or waits for one.
func (c *Client) ApprovalList(ctx context.Context, in contracts.ListApprovals, opts ...Option) (contracts.Page[contracts.Approval], error) {
	return Do(ctx, c, contracts.ApprovalList, in, opts...)
}

// ApprovalRevoke withdraws a request, or ends an approval.
func (c *Client) ApprovalRevoke(ctx context.Context, in contracts.RevokeApproval, opts ...Option) (contracts.OneApproval, error) {
	return Do(ctx, c, contracts.ApprovalRevoke, in, opts...)
}
