package store

import (
	"math"
	"slices"
	"testing"
)

func TestBelowFindsTheHighestNumberUnderAnyLimit(t *testing.T) {
	table := SwarmTable[Empty](TasksByState)
	numbers := []uint64{1, 2, 3, 7, 64, 65, 300, 1 << 20, 1<<20 + 2, 1 << 62}
	s := open(t, Config{Dir: t.TempDir()})
	for i, n := range numbers {
		update(t, s, func(tx *Tx) {
			table.Put(tx, K().Str("a").Uint(n+1), &Empty{})
			table.Put(tx, K().Str("b").Uint(n), &Empty{})
			table.Put(tx, K().Str("d").Uint(n+2), &Empty{})
		})
		if i == len(numbers)/2 {
			must(t, s.Dump(func(_, _ []byte) {})) // the rest stay in the overlay
		}
	}
	update(t, s, func(tx *Tx) { table.Delete(tx, K().Str("b").Uint(7)) })
	numbers = slices.DeleteFunc(numbers, func(n uint64) bool { return n == 7 })

	limits := []uint64{1 << 20, 1<<20 + 1, 1<<20 + 2, 1<<20 + 3, 1 << 62, 1<<62 + 1, math.MaxUint64}
	for n := range uint64(400) {
		limits = append(limits, n)
	}
	update(t, s, func(tx *Tx) {
		for _, limit := range limits {
			var want uint64
			if at, _ := slices.BinarySearch(numbers, limit); at > 0 {
				want = numbers[at-1]
			}
			if got := table.Below(tx, K().Str("b"), limit); got != want {
				t.Errorf("below %d is %d, want %d", limit, got, want)
			}
			if got := table.Below(tx, K().Str("c"), limit); got != 0 {
				t.Errorf("below %d is %d, under a prefix that has no rows", limit, got)
			}
		}
	})
}
