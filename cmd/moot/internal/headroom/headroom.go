// Package headroom paces the garbage collector of a node's process. Go collects
// when the heap has doubled, which for a small heap under load is many times a
// second. The package makes no compatibility promise.
package headroom

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

const (
	// garbageBytes is how much a busy node may pile up between two collections.
	garbageBytes = 96 << 20
	lookEvery    = 250 * time.Millisecond
	// busyBytes allocated between two looks tell a busy node from an idle one,
	// which should stay small.
	busyBytes = 1 << 20
	usual     = 100
)

// Keep paces the collector until its result is called, unless GOGC is set.
func Keep() (stop func()) {
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	done := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		defer debug.SetGCPercent(usual)
		tick := time.NewTicker(lookEvery)
		defer tick.Stop()
		samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/allocs:bytes"}}
		metrics.Read(samples)
		for current := usual; ; {
			select {
			case <-done:
				return
			case <-tick.C:
			}
			before := samples[1].Value.Uint64()
			metrics.Read(samples)
			// Setting it stops the world for a moment, so small changes are left out.
			if next := percent(samples[0].Value.Uint64(), samples[1].Value.Uint64()-before); 8*max(next-current, current-next) > current {
				current = next
				debug.SetGCPercent(next)
			}
		}
	})
	return func() {
		close(done)
		running.Wait()
	}
}

func percent(live, allocated uint64) int {
	if allocated < busyBytes {
		return usual
	}
	return int(min(max(100*garbageBytes/max(live, 1), 60), 800))
}
