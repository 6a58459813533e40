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
