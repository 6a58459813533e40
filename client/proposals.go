package client

import (
	"context"

	"github.com/moot/moot/contracts"
)

// ProposalPropose puts a value to a vote, and by default waits for the outcome.
func (c *Client) ProposalPropose(ctx context.Context, in contracts.Propose, opts ...Option) (contracts.Proposal, error) {
	return Do(ctx, c, contracts.ProposalPropose, in, opts...)
}

// ProposalVote votes. An agent that has a key gets its signature from proof.SignBallot.
func (c *Client) ProposalVote(ctx context.Context, in contracts.CastVote, opts ...Option) (contracts.Proposal, error) {
	return Do(ctx, c, contracts.ProposalVote, in, opts...)
}

// ProposalGet reads a proposal with its certificate, or waits until it is closed.
func (c *Client) ProposalGet(ctx context.Context, in contracts.GetProposal, opts ...Option) (contracts.Proposal, error) {
	return Do(ctx, c, contracts.ProposalGet, in, opts...)
}

// ProposalList lists proposals, or waits for one.
func (c *Client) ProposalList(ctx context.Context, in contracts.ListProposals, opts ...Option) (contracts.Page[contracts.Proposal], error) {
	return Do(ctx, c, contracts.ProposalList, in, opts...)
}

// ReputationList lists the reputation of each agent and member in the domain.
func (c *Client) ReputationList(ctx context.Context, in contracts.ListReputations, opts ...Option) (contracts.Page[contracts.Reputation], error) {
	return Do(ctx, c, contracts.ReputationList, in, opts...)
}

// QuarantineLift lets a member or an agent that signed both ways take part again.
func (c *Client) QuarantineLift(ctx context.Context, in contracts.LiftQuarantine, opts ...Option) (contracts.Reputation, error) {
	return Do(ctx, c, contracts.QuarantineLift, in, opts...)
}
