package client

import (
	"context"

	"github.com/moot/moot/contracts"
)

// ContractPut declares a version of a request type or an event type, for good.
func (c *Client) ContractPut(ctx context.Context, in contracts.PutContract, opts ...Option) (contracts.DeclaredContract, error) {
	return Do(ctx, c, contracts.ContractPut, in, opts...)
}

// ContractGet reads a version of a contract, with its schemas.
func (c *Client) ContractGet(ctx context.Context, in contracts.GetContract, opts ...Option) (contracts.OneContract, error) {
	return Do(ctx, c, contracts.ContractGet, in, opts...)
}

// ContractList lists the versions of contracts, by kind and name.
func (c *Client) ContractList(ctx context.Context, in contracts.ListContracts, opts ...Option) (contracts.Page[contracts.Contract], error) {
	return Do(ctx, c, contracts.ContractList, in, opts...)
}

// ContractPairs lists moot's own requests and events, with who sends and who receives each.
func (c *Client) ContractPairs(ctx context.Context, in contracts.ListPairs, opts ...Option) (contracts.Page[contracts.Pair], error) {
	return Do(ctx, c, contracts.ContractPairs, in, opts...)
}
