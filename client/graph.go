package client

import (
	"context"

	"github.com/moot/moot/contracts"
)

// GraphGet reads a page of the graph's relations. The ledger records each read.
func (c *Client) GraphGet(ctx context.Context, in contracts.GetGraph, opts ...Option) (contracts.Graph, error) {
	return Do(ctx, c, contracts.GraphGet, in, opts...)
}

// WholeGraph is [Client.GraphGet] for all pages. The input's Limit is the size of
// a page, and the largest if it is zero.
func (c *Client) WholeGraph(ctx context.Context, in contracts.GetGraph) (contracts.Graph, error) {
	if in.Limit == 0 {
		in.Limit = contracts.MaxPageItems
	}
	relations := []contracts.Relation{}
	for {
		page, err := c.GraphGet(ctx, in)
		if err != nil {
			return contracts.Graph{}, err
		}
		if relations = append(relations, page.Relations...); page.Next == "" {
			page.Relations = relations
			return page, nil
		}
		in.After = page.Next
	}
}

// GraphForget removes relations from the graph, until they are observed again.
func (c *Client) GraphForget(ctx context.Context, in contracts.ForgetRelations, opts ...Option) (contracts.Forgotten, error) {
	return Do(ctx, c, contracts.GraphForget, in, opts...)
}

// GraphObserve derives edges from spans. An OpenTelemetry exporter needs no
// client: it posts to /v1/{domain}/otlp/v1/traces.
func (c *Client) GraphObserve(ctx context.Context, in contracts.ObserveSpans, opts ...Option) (contracts.SpansObserved, error) {
	return Do(ctx, c, contracts.GraphObserve, in, opts...)
}
