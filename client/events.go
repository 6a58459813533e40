package client

import (
	"context"

	"github.com/moot/moot/contracts"
)

// EventPublish publishes an event.
func (c *Client) EventPublish(ctx context.Context, in contracts.PublishEvent, opts ...Option) (contracts.OneEvent, error) {
	return Do(ctx, c, contracts.EventPublish, in, opts...)
}

// EventList lists events in their order, or waits for the next.
func (c *Client) EventList(ctx context.Context, in contracts.ListEvents, opts ...Option) (contracts.EventPage, error) {
	return Do(ctx, c, contracts.EventList, in, opts...)
}

// EventStream gives server-sent events from one node, until that stream ends.
// [Client.Listen] reads them, and resumes by itself.
func (c *Client) EventStream(ctx context.Context, in contracts.StreamEvents) (contracts.Stream, error) {
	return openStream(ctx, c, contracts.EventStream, in)
}
