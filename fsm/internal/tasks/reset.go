package tasks

import "github.com/moot/moot/fsm/internal/store"

// Reset removes the domain's unfinished tasks until the command is busy, and
// reports whether none is left. They go one by one, since they have leases,
// bookings, timers and turns outside the domain's tables.
func Reset(tx *store.Tx) bool {
	for _, s := range [...]state{claimed, bidding, waiting, queued} {
		for key := range byState.Scan(tx, store.K().Byte(byte(s))) {
			if tx.Busy() {
				return false
			}
			t := load(tx, seqOf(key[len(key)-keySize:]))
			t.takeBack(tx)
			t.remove(tx)
			tx.WakeAll(t.waitKey(tx))
		}
	}
	return true
}

// ResetCounts is for when the rows of the finished tasks are dropped. No task's
// number is used again.
func ResetCounts(tx *store.Tx) {
	if y := tallies.Get(tx, nil); y != nil {
		y.counts = counts{}
		tallies.Put(tx, nil, y)
	}
}
