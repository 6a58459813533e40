package client

import (
	"context"

	"github.com/moot/moot/contracts"
)

// KnowledgeAssert says what the caller holds to be the value of a key. The item
// that it gives may show a rival value.
func (c *Client) KnowledgeAssert(ctx context.Context, in contracts.AssertKnowledge, opts ...Option) (contracts.OneKnowledgeItem, error) {
	return Do(ctx, c, contracts.KnowledgeAssert, in, opts...)
}

// KnowledgeGet reads an item with its tier, and its conflict if that is open.
func (c *Client) KnowledgeGet(ctx context.Context, in contracts.GetKnowledge, opts ...Option) (contracts.OneKnowledgeItem, error) {
	return Do(ctx, c, contracts.KnowledgeGet, in, opts...)
}

// KnowledgeList lists knowledge items, by key.
func (c *Client) KnowledgeList(ctx context.Context, in contracts.ListKnowledge, opts ...Option) (contracts.Page[contracts.KnowledgeItem], error) {
	return Do(ctx, c, contracts.KnowledgeList, in, opts...)
}

// KnowledgeTiers lists keys and tiers without values, as a reader may.
func (c *Client) KnowledgeTiers(ctx context.Context, in contracts.ListKnowledge, opts ...Option) (contracts.Page[contracts.KnowledgeTier], error) {
	return Do(ctx, c, contracts.KnowledgeTiers, in, opts...)
}

// KnowledgeSearch finds items by words. Even an empty page may have a Next,
// which [All] follows.
func (c *Client) KnowledgeSearch(ctx context.Context, in contracts.SearchKnowledge, opts ...Option) (contracts.Page[contracts.KnowledgeItem], error) {
	return Do(ctx, c, contracts.KnowledgeSearch, in, opts...)
}

// KnowledgeHistory lists all that has happened to an item, oldest or newest first.
func (c *Client) KnowledgeHistory(ctx context.Context, in contracts.ListKnowledgeChanges, opts ...Option) (contracts.Page[contracts.KnowledgeChange], error) {
	return Do(ctx, c, contracts.KnowledgeHistory, in, opts...)
}

// KnowledgeTransition changes the tier of the version that the caller has seen.
func (c *Client) KnowledgeTransition(ctx context.Context, in contracts.TransitionKnowledge, opts ...Option) (contracts.OneKnowledgeItem, error) {
	return Do(ctx, c, contracts.KnowledgeTransition, in, opts...)
}

// KnowledgeRevert brings back an earlier version, as a new one.
func (c *Client) KnowledgeRevert(ctx context.Context, in contracts.RevertKnowledge, opts ...Option) (contracts.OneKnowledgeItem, error) {
	return Do(ctx, c, contracts.KnowledgeRevert, in, opts...)
}

// ConflictGet reads a conflict, or waits until it is resolved.
func (c *Client) ConflictGet(ctx context.Context, in contracts.GetConflict, opts ...Option) (contracts.OneConflict, error) {
	return Do(ctx, c, contracts.ConflictGet, in, opts...)
}

// ConflictList lists conflicts, oldest or newest first.
func (c *Client) ConflictList(ctx context.Context, in contracts.ListConflicts, opts ...Option) (contracts.Page[contracts.Conflict], error) {
	return Do(ctx, c, contracts.ConflictList, in, opts...)
}

// ConflictResolve picks the side that wins, or puts one to a vote and waits for it.
func (c *Client) ConflictResolve(ctx context.Context, in contracts.ResolveConflict, opts ...Option) (contracts.OneConflict, error) {
	return Do(ctx, c, contracts.ConflictResolve, in, opts...)
}
