package client

import (
	"context"

	"github.com/moot/moot/contracts"
)

// LLMSetPolicy names the domain's language model, its cap, and what may be sent to it.
func (c *Client) LLMSetPolicy(ctx context.Context, in contracts.SetLLMPolicy, opts ...Option) (contracts.LLMStatus, error) {
	return Do(ctx, c, contracts.LLMSetPolicy, in, opts...)
}

// LLMGetPolicy reads the model's policy, this month's spending and the last failure.
func (c *Client) LLMGetPolicy(ctx context.Context, in contracts.GetLLMPolicy, opts ...Option) (contracts.LLMStatus, error) {
	return Do(ctx, c, contracts.LLMGetPolicy, in, opts...)
}

// LLMClearPolicy stops the use of the model, and deletes its API key.
func (c *Client) LLMClearPolicy(ctx context.Context, in contracts.Empty, opts ...Option) (contracts.LLMStatus, error) {
	return Do(ctx, c, contracts.LLMClearPolicy, in, opts...)
}
