package client

import (
	"context"

	"github.com/moot/moot/contracts"
)

// StateGet reads a value from the caller's private state.
func (c *Client) StateGet(ctx context.Context, in contracts.GetState, opts ...Option) (contracts.StateItem, error) {
	return Do(ctx, c, contracts.StateGet, in, opts...)
}

// StatePut stores a value in the caller's private state.
func (c *Client) StatePut(ctx context.Context, in contracts.PutState, opts ...Option) (contracts.StateVersion, error) {
	return Do(ctx, c, contracts.StatePut, in, opts...)
}

// StateList lists the caller's private state, by key.
func (c *Client) StateList(ctx context.Context, in contracts.ListState, opts ...Option) (contracts.Page[contracts.StateItem], error) {
	return Do(ctx, c, contracts.StateList, in, opts...)
}

// StateDelete deletes a value from the caller's private state.
func (c *Client) StateDelete(ctx context.Context, in contracts.DeleteState, opts ...Option) (contracts.StateDeleted, error) {
	return Do(ctx, c, contracts.StateDelete, in, opts...)
}
