package agents

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

const (
	firstPause = 50 * time.Millisecond
	maxPause   = 2 * time.Second
)

// persist repeats a write until it succeeds, ctx ends or its error is final.
// All tries have one key, so a task whose grant was lost on the way is found.
func (w *worker) persist(ctx context.Context, final func(error) bool, try func(key client.Option) error) error {
	key := client.WithKey(w.keys.Next())
	for pause := firstPause; ; pause = min(2*pause, maxPause) {
		err := try(key)
		if err == nil && w.outage.CompareAndSwap(true, false) {
			w.log.Info("the swarm answers again")
		}
		if err == nil || final(err) || ctx.Err() != nil {
			return err
		}
		if w.outage.CompareAndSwap(false, true) {
			w.log.Warn("the swarm does not answer; the worker keeps trying", "error", err)
		}
		if !sleep(ctx, pause/2+rand.N(pause/2)) {
			return err
		}
	}
}

// cannotHeal reports that the same call would get the same error at any time.
func cannotHeal(err error) bool {
	if errors.Is(err, client.ErrClosed) {
		return true
	}
	return !isAny(contracts.AsError(err), contracts.ErrNoQuorum, contracts.ErrOutcomeUnknown, contracts.ErrOverloaded, contracts.ErrInternal)
}

func isAny(err error, kinds ...error) bool {
	for _, kind := range kinds {
		if errors.Is(err, kind) {
			return true
		}
	}
	return false
}

// sleep reports whether the whole time passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
		return false
	}
}
