package client

import (
	"context"

	"github.com/moot/moot/contracts"
)

// FeedbackSubmit judges or corrects an answer. The result's payload is a
// [contracts.QueryAnswer], which is the new answer if rows were changed.
func (c *Client) FeedbackSubmit(ctx context.Context, in contracts.SubmitFeedback, opts ...Option) (contracts.OneResult, error) {
	return Do(ctx, c, contracts.FeedbackSubmit, in, opts...)
}

// FeedbackList lists the rows that people have included, left out or confirmed.
func (c *Client) FeedbackList(ctx context.Context, in contracts.ListFeedback, opts ...Option) (contracts.Page[contracts.MarkedRows], error) {
	return Do(ctx, c, contracts.FeedbackList, in, opts...)
}

// EvidenceConfirm confirms source rows of an answer.
func (c *Client) EvidenceConfirm(ctx context.Context, in contracts.ConfirmEvidence, opts ...Option) (contracts.OneResult, error) {
	return Do(ctx, c, contracts.EvidenceConfirm, in, opts...)
}

// DemandList lists the unknown terms for which questions were declined.
func (c *Client) DemandList(ctx context.Context, in contracts.ListDemand, opts ...Option) (contracts.Page[contracts.Demand], error) {
	return Do(ctx, c, contracts.DemandList, in, opts...)
}

// DemandClose closes the demand for a term.
func (c *Client) DemandClose(ctx context.Context, in contracts.CloseDemand, opts ...Option) (contracts.OneDemand, error) {
	return Do(ctx, c, contracts.DemandClose, in, opts...)
}

// PreferenceList lists the caller's remembered choices.
func (c *Client) PreferenceList(ctx context.Context, in contracts.ListPreferences, opts ...Option) (contracts.Page[contracts.Preference], error) {
	return Do(ctx, c, contracts.PreferenceList, in, opts...)
}

// PreferenceForget forgets one of them, or all.
func (c *Client) PreferenceForget(ctx context.Context, in contracts.ForgetPreference, opts ...Option) (contracts.ForgottenChoices, error) {
	return Do(ctx, c, contracts.PreferenceForget, in, opts...)
}

// QualityGet gives the domain's quality figures.
func (c *Client) QualityGet(ctx context.Context, in contracts.GetQuality, opts ...Option) (contracts.Quality, error) {
	return Do(ctx, c, contracts.QualityGet, in, opts...)
}
