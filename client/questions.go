package client

import (
	"context"

	"github.com/moot/moot/contracts"
)

// QuestionAsk asks about the domain's tables, and waits. The result's payload is
// a [contracts.QueryAnswer].
func (c *Client) QuestionAsk(ctx context.Context, in contracts.AskQuestion, opts ...Option) (contracts.OneResult, error) {
	return Do(ctx, c, contracts.QuestionAsk, in, opts...)
}

// QuestionGet reads the answer to a question, or waits for it.
func (c *Client) QuestionGet(ctx context.Context, in contracts.GetQuestion, opts ...Option) (contracts.OneResult, error) {
	return Do(ctx, c, contracts.QuestionGet, in, opts...)
}

// QuestionReplay runs the plan of an earlier answer again.
func (c *Client) QuestionReplay(ctx context.Context, in contracts.ReplayQuestion, opts ...Option) (contracts.OneResult, error) {
	return Do(ctx, c, contracts.QuestionReplay, in, opts...)
}

// EvidenceGet lists the source rows of an answer.
func (c *Client) EvidenceGet(ctx context.Context, in contracts.GetEvidence, opts ...Option) (contracts.Page[contracts.SourceRow], error) {
	return Do(ctx, c, contracts.EvidenceGet, in, opts...)
}
