package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/moot/moot/contracts"
)

// ErrLeaseLost is in the cause of a [Hold]'s context when the swarm has ended
// the lease, or may be about to.
var ErrLeaseLost = errors.New("the lease is lost")

// Hold keeps the lease of a task or a lock renewed. End it with [Hold.Release],
// or with [Hold.Stop] if something else ends the lease.
type Hold struct {
	client *Client
	fence  uint64
	term   time.Duration
	ctx    context.Context
	end    context.CancelCauseFunc
	done   chan struct{}

	mu      sync.Mutex
	renewed time.Time // no later than the start of the term that is running
	failure error     // of the last renewal
	expiry  *time.Timer
}

// Lock takes a lock and holds it until ctx ends or the hold is released.
func (c *Client) Lock(ctx context.Context, in contracts.AcquireLock, opts ...Option) (*Hold, error) {
	asked := time.Now()
	lease, err := c.LockAcquire(ctx, in, opts...)
	if err != nil {
		return nil, err
	}
	for _, opt := range opts {
		if opt.key != "" {
			asked = time.Time{} // the answer may be that of an earlier call
		}
	}
	return c.Hold(ctx, lease.Fence, time.Duration(in.Lease), asked)
}

// Hold renews a lease three times a term, until ctx ends or the hold does.
//
// term is the lease that was asked for, or zero for the default. asked is the
// time just before the call that got it: the term began no earlier, whatever the
// swarm's clock says. If that is long ago, as after a wait, or zero, Hold renews
// before it returns, and fails with [ErrLeaseLost] if it cannot.
func (c *Client) Hold(ctx context.Context, fence uint64, term time.Duration, asked time.Time) (*Hold, error) {
	h := &Hold{
		client: c.Under(0), fence: fence, term: cmp.Or(term, contracts.DefaultLease),
		renewed: asked, done: make(chan struct{}),
	}
	if time.Since(asked) > h.term/3 {
		if err := h.confirm(ctx); err != nil {
			return nil, err
		}
	}
	h.ctx, h.end = context.WithCancelCause(ctx)
	h.mu.Lock()
	h.expiry = time.AfterFunc(h.left(), h.expire)
	h.mu.Unlock()
	go h.keep()
	return h, nil
}

// Fence gives the lease's fence.
func (h *Hold) Fence() uint64 { return h.fence }

// Context is for the work that the lease guards. It ends with the cause
// [ErrLeaseLost] when a renewal is refused, or when nine tenths of a term have
// passed without one by this machine's monotonic clock, which is before the
// swarm can give the lease to another.
func (h *Hold) Context() context.Context { return h.ctx }

// Report renews the lease of a task now, and stores its progress.
func (h *Hold) Report(ctx context.Context, progress json.RawMessage) error {
	err := h.renew(ctx, progress)
	if final(err) {
		h.end(fmt.Errorf("%w: %w", ErrLeaseLost, err))
	}
	return err
}

// Stop ends the renewals and the context, and leaves the lease as it is.
func (h *Hold) Stop() {
	h.end(nil)
	<-h.done
}

// Release stops the hold and gives the lease up. If it had ended before, the
// error is [contracts.ErrStaleFence].
func (h *Hold) Release(ctx context.Context) error {
	h.Stop()
	_, err := h.client.LeaseRelease(ctx, contracts.ReleaseLease{Fence: h.fence})
	return err
}

// confirm learns when a term began, by starting one. No work runs yet, so there
// is no hurry; but a renewal that took long says little, and is made again.
func (h *Hold) confirm(ctx context.Context) error {
	var err error
	for range 3 {
		if err = h.renew(ctx, nil); err != nil || time.Since(h.renewed) < h.term/2 {
			break
		}
	}
	if err == nil && h.left() > 0 {
		return nil
	}
	if !final(err) {
		// Nobody will hold it, so others should not have to wait for its end.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeGrace)
		defer cancel()
		_, _ = h.client.LeaseRelease(ctx, contracts.ReleaseLease{Fence: h.fence})
	}
	if err == nil {
		return fmt.Errorf("%w: a renewal takes longer than the lease of %v: ask for a longer one", ErrLeaseLost, h.term)
	}
	return fmt.Errorf("%w: %w", ErrLeaseLost, err)
}

func (h *Hold) keep() {
	defer close(h.done)
	timer := time.NewTimer(h.untilDue())
	defer timer.Stop()
	for {
		select {
		case <-h.ctx.Done():
			h.mu.Lock()
			h.expiry.Stop()
			h.mu.Unlock()
			return
		case <-timer.C:
		}
		if h.untilDue() <= 0 && h.Report(h.ctx, nil) != nil {
			timer.Reset(min(h.term/20, time.Second))
		} else {
			timer.Reset(h.untilDue())
		}
	}
}

func (h *Hold) renew(ctx context.Context, progress json.RawMessage) error {
	asked := time.Now()
	_, err := h.client.LeaseRenew(ctx, contracts.RenewLease{Fence: h.fence, Progress: progress})
	h.mu.Lock()
	defer h.mu.Unlock()
	h.failure = err
	if err == nil && asked.After(h.renewed) {
		h.renewed = asked
		if h.expiry != nil && h.ctx.Err() == nil {
			h.expiry.Reset(h.left())
		}
	}
	return err
}

// expire has a timer of its own, so that a renewal that hangs cannot delay it.
func (h *Hold) expire() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.left() > 0 {
		h.expiry.Reset(h.left())
		return
	}
	why := "the swarm did not answer"
	if h.failure != nil {
		why = h.failure.Error()
	}
	h.end(fmt.Errorf("%w: it could not be renewed within %v: %s", ErrLeaseLost, h.term, why))
}

func (h *Hold) left() time.Duration { return h.term - h.term/10 - time.Since(h.renewed) }

func (h *Hold) untilDue() time.Duration {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.term/3 - time.Since(h.renewed)
}

// final reports that no later renewal can succeed.
func final(err error) bool {
	for _, kind := range [...]error{contracts.ErrStaleFence, contracts.ErrUnauthenticated, contracts.ErrDenied, contracts.ErrNotFound, ErrClosed} {
		if errors.Is(err, kind) {
			return true
		}
	}
	return false
}
