package load

import (
	"context"
	"sync"
	"time"

	"github.com/moot/moot/bench/internal/cluster"
)

const (
	// ProbeWorkers is how many workers Pause needs.
	ProbeWorkers = 200
	probeEvery   = 10 * time.Millisecond
	// steadyWrites are confirmed before the fault, and again before the end.
	steadyWrites = 100
)

// Pause starts a submit every 10 ms, whatever became of those before it, so that
// no client's time-out or back-off decides the result. It causes the fault once
// writes flow, and gives the longest time from then on without a confirmation.
func (t *Tally) Pause(ctx context.Context, workers []cluster.Worker, fault func() error) (time.Duration, error) {
	var (
		mu           sync.Mutex
		struck, last time.Time
		longest      time.Duration
		confirmed    int // of those begun after struck
	)
	turn := probeEvery * time.Duration(len(workers))
	note := func(began time.Time) {
		mu.Lock()
		defer mu.Unlock()
		if !struck.IsZero() {
			longest, last = max(longest, time.Since(last)), time.Now()
		}
		if began.After(struck) {
			confirmed++
		}
	}
	err := t.drive(ctx, 1, func(ctx context.Context, _ int) error {
		ctx, stop := context.WithCancel(ctx)
		var probes sync.WaitGroup
		defer probes.Wait()
		defer stop()
		idle := make(chan cluster.Worker, len(workers))
		for _, w := range workers {
			idle <- w
		}
		tick := time.NewTicker(probeEvery)
		defer tick.Stop()
		for {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-tick.C:
			}
			mu.Lock()
			steady, recovered := confirmed >= steadyWrites, !struck.IsZero()
			if steady && !recovered {
				struck, last, confirmed = time.Now(), time.Now(), 0
			}
			mu.Unlock()
			if steady && recovered {
				return nil
			}
			if steady {
				if err := fault(); err != nil {
					return err
				}
			}
			w := <-idle
			probes.Go(func() {
				try, stop := context.WithTimeout(ctx, turn-probeEvery)
				defer stop()
				if began := time.Now(); t.Submit(try, w) == nil {
					note(began)
				}
				idle <- w
			})
		}
	})
	return longest, err
}
