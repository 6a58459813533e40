package client

import (
	"context"

	"github.com/moot/moot/contracts"
)

// LockAcquire takes a named lock, or waits for it.
func (c *Client) LockAcquire(ctx context.Context, in contracts.AcquireLock, opts ...Option) (contracts.Lease, error) {
	return Do(ctx, c, contracts.LockAcquire, in, opts...)
}

// LockList lists the locks that are held.
func (c *Client) LockList(ctx context.Context, in contracts.ListLocks, opts ...Option) (contracts.Page[contracts.Lock], error) {
	return Do(ctx, c, contracts.LockList, in, opts...)
}

// LockBreak ends the leases of all holders of a lock.
func (c *Client) LockBreak(ctx context.Context, in contracts.BreakLock, opts ...Option) (contracts.Lock, error) {
	return Do(ctx, c, contracts.LockBreak, in, opts...)
}

// LeaseRenew gives a lease a full term again.
func (c *Client) LeaseRenew(ctx context.Context, in contracts.RenewLease, opts ...Option) (contracts.Lease, error) {
	return Do(ctx, c, contracts.LeaseRenew, in, opts...)
}

// LeaseRelease gives up a lock, or hands a task back at no cost of an attempt.
func (c *Client) LeaseRelease(ctx context.Context, in contracts.ReleaseLease, opts ...Option) (contracts.Empty, error) {
	return Do(ctx, c, contracts.LeaseRelease, in, opts...)
}

// LeaseCheck asks whether a lease is still the caller's.
func (c *Client) LeaseCheck(ctx context.Context, in contracts.CheckLease, opts ...Option) (contracts.Lease, error) {
	return Do(ctx, c, contracts.LeaseCheck, in, opts...)
}
