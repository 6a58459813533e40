package client

import (
	"context"

	"github.com/moot/moot/contracts"
)

// InvestigationStart has A5 look into something, or joins the investigation of it
// that waits for review. The result's payload is a [contracts.InvestigationOutcome].
func (c *Client) InvestigationStart(ctx context.Context, in contracts.StartInvestigation, opts ...Option) (contracts.OneResult, error) {
	return Do(ctx, c, contracts.InvestigationStart, in, opts...)
}

// InvestigationGet shows an investigation with its causes, its candidates and its triggers.
func (c *Client) InvestigationGet(ctx context.Context, in contracts.GetRun, opts ...Option) (contracts.OneInvestigation, error) {
	return Do(ctx, c, contracts.InvestigationGet, in, opts...)
}

// InvestigationList lists the investigations, newest first.
func (c *Client) InvestigationList(ctx context.Context, in contracts.ListRuns, opts ...Option) (contracts.Page[contracts.Run[contracts.Investigation]], error) {
	return Do(ctx, c, contracts.InvestigationList, in, opts...)
}

// InvestigationReview accepts a candidate, gives the meaning in words, or dismisses.
// A meaning that A7 refuses is no error: the output's result is failed.
func (c *Client) InvestigationReview(ctx context.Context, in contracts.ReviewInvestigation, opts ...Option) (contracts.ReviewedInvestigation, error) {
	return Do(ctx, c, contracts.InvestigationReview, in, opts...)
}
