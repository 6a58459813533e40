package client

import (
	"context"

	"github.com/moot/moot/contracts"
)

// StructureGet shows how a table is read now, with the tier of each column and join.
func (c *Client) StructureGet(ctx context.Context, in contracts.GetStructure, opts ...Option) (contracts.Structure, error) {
	return Do(ctx, c, contracts.StructureGet, in, opts...)
}

// StructureEdit changes how a column or a file is read, or adds or removes a join.
// An edit that the data does not bear out is no error: its result is failed.
func (c *Client) StructureEdit(ctx context.Context, in contracts.EditStructure, opts ...Option) (contracts.OneResult, error) {
	return Do(ctx, c, contracts.StructureEdit, in, opts...)
}

// StructureConfirm confirms the structure of a table with its joins, or of one column or join.
func (c *Client) StructureConfirm(ctx context.Context, in contracts.ConfirmStructure, opts ...Option) (contracts.OneResult, error) {
	return Do(ctx, c, contracts.StructureConfirm, in, opts...)
}

// StructureRevert brings back an earlier version of what is known about a table, a column or a join.
func (c *Client) StructureRevert(ctx context.Context, in contracts.RevertStructure, opts ...Option) (contracts.OneResult, error) {
	return Do(ctx, c, contracts.StructureRevert, in, opts...)
}
