package client

import (
	"context"

	"github.com/moot/moot/contracts"
)

// SubscriptionPut turns each matching event into a task or a signed webhook.
func (c *Client) SubscriptionPut(ctx context.Context, in contracts.PutSubscription, opts ...Option) (contracts.SavedSubscription, error) {
	return Do(ctx, c, contracts.SubscriptionPut, in, opts...)
}

// SubscriptionGet reads a subscription.
func (c *Client) SubscriptionGet(ctx context.Context, in contracts.GetSubscription, opts ...Option) (contracts.OneSubscription, error) {
	return Do(ctx, c, contracts.SubscriptionGet, in, opts...)
}

// SubscriptionList lists the subscriptions.
func (c *Client) SubscriptionList(ctx context.Context, in contracts.ListSubscriptions, opts ...Option) (contracts.Page[contracts.Subscription], error) {
	return Do(ctx, c, contracts.SubscriptionList, in, opts...)
}

// SubscriptionDelete deletes a subscription.
func (c *Client) SubscriptionDelete(ctx context.Context, in contracts.NameSubscription, opts ...Option) (contracts.Empty, error) {
	return Do(ctx, c, contracts.SubscriptionDelete, in, opts...)
}

// SubscriptionRotate gives a webhook a new secret.
func (c *Client) SubscriptionRotate(ctx context.Context, in contracts.NameSubscription, opts ...Option) (contracts.SavedSubscription, error) {
	return Do(ctx, c, contracts.SubscriptionRotate, in, opts...)
}

// SubscriptionDeliveries lists what became of a subscription's tasks.
func (c *Client) SubscriptionDeliveries(ctx context.Context, in contracts.ListDeliveries, opts ...Option) (contracts.Page[contracts.Delivery], error) {
	return Do(ctx, c, contracts.SubscriptionDeliveries, in, opts...)
}
