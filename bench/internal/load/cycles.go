package load

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/moot/moot/bench/internal/cluster"
)

// stall is how long a system may confirm nothing before its run fails.
const stall = time.Minute

// Timing is the cycles that ended within a window.
type Timing struct {
	Span time.Duration
	// Cycles are their durations, shortest first.
	Cycles []time.Duration
}

// Rate is cycles a second.
func (t Timing) Rate() float64 { return float64(len(t.Cycles)) / t.Span.Seconds() }

// Quantile is the duration that this share of the cycles did not exceed.
func (t Timing) Quantile(share float64) time.Duration {
	return t.Cycles[max(int(math.Ceil(share*float64(len(t.Cycles))))-1, 0)]
}

// Cycles has each worker submit, claim and complete without a break. After the
// warm-up it calls window, and times the cycles that end while that runs. Then
// each worker finishes its cycle. Any failed call fails the run.
func (t *Tally) Cycles(ctx context.Context, workers []cluster.Worker, warmUp time.Duration, window func(context.Context) error) (Timing, error) {
	const warming, timed, over = 0, 1, 2
	var phase atomic.Int32
	var timing Timing
	took := make([][]time.Duration, len(workers))
	err := t.drive(ctx, len(workers)+1, func(ctx context.Context, i int) error {
		if i == len(workers) {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-time.After(warmUp):
			}
			began := time.Now()
			phase.Store(timed)
			err := window(ctx)
			phase.Store(over)
			timing.Span = time.Since(began)
			return err
		}
		for phase.Load() != over {
			began := time.Now()
			if err := t.Submit(ctx, workers[i]); err != nil {
				return err
			}
			if err := t.Finish(ctx, workers[i]); err != nil {
				return err
			}
			if phase.Load() == timed {
				took[i] = append(took[i], time.Since(began))
			}
		}
		return nil
	})
	timing.Cycles = slices.Concat(took...)
	slices.Sort(timing.Cycles)
	if err == nil && len(timing.Cycles) == 0 {
		err = errors.New("no cycle ended within the time: give a longer one")
	}
	return timing, err
}

// Repeat runs step, which is Submit or Finish, so many times in all.
func (t *Tally) Repeat(ctx context.Context, workers []cluster.Worker, times int, step func(context.Context, cluster.Worker) error) error {
	var taken atomic.Int64
	return t.drive(ctx, len(workers), func(ctx context.Context, i int) error {
		for taken.Add(1) <= int64(times) {
			if err := step(ctx, workers[i]); err != nil {
				return err
			}
		}
		return nil
	})
}

// drive runs jobs side by side until all end, one fails, or nothing moves.
func (t *Tally) drive(ctx context.Context, jobs int, job func(context.Context, int) error) error {
	ctx, fail := context.WithCancelCause(ctx)
	var running, watching sync.WaitGroup
	defer watching.Wait()
	defer fail(nil)
	watching.Go(func() {
		for seen := int64(-1); ; {
			now := t.submitted.Load() + t.finished.Load()
			if now == seen {
				fail(fmt.Errorf("nothing was confirmed for %s", stall))
			}
			seen = now
			select {
			case <-ctx.Done():
				return
			case <-time.After(stall):
			}
		}
	})
	for i := range jobs {
		running.Go(func() {
			// A context for each, or all calls would contend for the lock of one.
			own, stop := context.WithCancel(ctx)
			defer stop()
			if err := job(own, i); err != nil {
				fail(err)
			}
		})
	}
	running.Wait()
	return context.Cause(ctx)
}
