package mcp

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

const (
	// maxHolds is the number of leases, lost ones included, from which on no more are taken.
	maxHolds = 1000
	// maxShown is how many of those that are held a result lists.
	maxShown = 20
	// Clients give a server about two seconds between closing its input and a signal.
	partingLimit = 2 * time.Second
)

// heldLease is a lease as the model is told of it.
type heldLease struct {
	Fence     uint64   `json:"fence" help:"The lease."`
	RequestID string   `json:"request_id,omitzero" help:"Its task."`
	Locks     []string `json:"locks,omitzero" help:"Its locks."`
	Why       string   `json:"why,omitzero" help:"Why it was lost."`
}

type hold struct {
	heldLease
	stop context.CancelFunc
	// ending counts the calls under way that end the lease, which is then no loss.
	ending int
}

// keeper renews the leases of one process. Unlike a [client.Hold] it gives none
// up before the swarm has: it cannot stop a model's work, and the swarm keeps a
// lease through its own outage. A nil keeper does nothing.
type keeper struct {
	client *client.Client
	term   time.Duration
	logger *slog.Logger

	renewing sync.WaitGroup
	mu       sync.Mutex
	holds    map[uint64]*hold
}

func newKeeper(c *client.Client, term time.Duration, logger *slog.Logger) *keeper {
	return &keeper{client: c, term: term, logger: logger, holds: map[uint64]*hold{}}
}

func (k *keeper) checkRoom() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(k.holds) >= maxHolds {
		return contracts.ErrOverloaded.Errorf("you hold %d leases: end some with task.complete or lease.release", len(k.holds))
	}
	return nil
}

func (k *keeper) has(fence uint64) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.holds[fence] != nil
}

// keep renews a lease that was just granted. If the call has been cancelled the
// model will never hear of it, and it is released.
func (k *keeper) keep(call context.Context, lease heldLease, term time.Duration) {
	if k == nil {
		return
	}
	if call.Err() != nil {
		k.release(lease.Fence)
		return
	}
	ctx, stop := context.WithCancel(context.Background())
	h := &hold{heldLease: lease, stop: stop}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.holds[lease.Fence] = h
	k.renewing.Go(func() {
		defer stop()
		if err := k.renew(ctx, lease.Fence, term); err != nil {
			k.mu.Lock()
			defer k.mu.Unlock()
			h.Why = forModel(err.Detail)
		}
	})
}

// renew goes on until ctx ends, or gives the refusal after which no renewal can succeed.
func (k *keeper) renew(ctx context.Context, fence uint64, term time.Duration) *contracts.Error {
	for pause := term / 3; ; {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
		}
		_, err := k.client.LeaseRenew(ctx, contracts.RenewLease{Fence: fence})
		if pause = term / 3; err == nil {
			continue
		}
		switch problem := contracts.AsError(err); problem.Code {
		case contracts.ErrStaleFence, contracts.ErrUnauthenticated, contracts.ErrDenied, contracts.ErrNotFound:
			return problem
		default:
			pause = min(term/20, time.Second)
		}
	}
}

// ending is for a call that ends a lease. The function that it gives takes the call's error.
func (k *keeper) ending(fence uint64) func(error) {
	if k == nil {
		return func(error) {}
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	h := k.holds[fence]
	if h == nil {
		return func(error) {}
	}
	h.ending++
	return func(err error) {
		k.mu.Lock()
		defer k.mu.Unlock()
		if h.ending--; err == nil || errors.Is(err, contracts.ErrStaleFence) {
			h.stop()
			delete(k.holds, fence)
		}
	}
}

// report gives the oldest leases that are held, and those lost since the last report.
func (k *keeper) report() (held, lost []heldLease) {
	if k == nil {
		return nil, nil
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, fence := range slices.Sorted(maps.Keys(k.holds)) {
		switch h := k.holds[fence]; {
		case h.ending > 0:
		case h.Why != "":
			lost = append(lost, h.heldLease)
			delete(k.holds, fence)
		case len(held) < maxShown:
			held = append(held, h.heldLease)
		}
	}
	return held, lost
}

// close is for when no call is under way any more.
func (k *keeper) close() {
	for _, h := range k.holds {
		h.stop()
	}
	k.renewing.Wait()
	var releasing sync.WaitGroup
	for fence := range k.holds {
		releasing.Go(func() { k.release(fence) })
	}
	releasing.Wait()
}

func (k *keeper) release(fence uint64) {
	ctx, stop := context.WithTimeout(context.Background(), partingLimit)
	defer stop()
	if _, err := k.client.LeaseRelease(ctx, contracts.ReleaseLease{Fence: fence}); err != nil && !errors.Is(err, contracts.ErrStaleFence) {
		k.logger.Warn("a lease was not released, and will run out", "fence", fence, "error", err)
	}
}
