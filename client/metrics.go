package client

import (
	"context"

	"github.com/moot/moot/contracts"
)

// MetricsRead gives the metrics of the node that answers, with the domains named.
func (c *Client) MetricsRead(ctx context.Context, in contracts.Empty, opts ...Option) (contracts.Metrics, error) {
	return Do(ctx, c, contracts.MetricsRead, in, opts...)
}
