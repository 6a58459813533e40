package store

import (
	"cmp"
	"iter"
	"math"
	"slices"
)

// Beyond yields the rows whose keys are prefix and a number from 1, starting next
// to a number, or at an end for zero. They rise, or if back is set they fall.
func (t Table[R, P]) Beyond(tx *Tx, prefix Key, number uint64, back bool) iter.Seq2[Parts, *R] {
	if !back {
		return t.After(tx, prefix, Parts(K().Uint(number)))
	}
	return func(yield func(Parts, *R) bool) {
		for n := t.Below(tx, prefix, cmp.Or(number, math.MaxUint64)); n != 0; n = t.Below(tx, prefix, n) {
			if !yield(Parts(K().Uint(n)), t.Get(tx, slices.Clip(prefix).Uint(n))) {
				return
			}
		}
	}
}

// Below gives the highest number under limit, or zero, among the rows whose keys
// are prefix and a number from 1. The store seeks only forward, so it steps back
// ever further and then halves: its seeks grow with the logarithm of the distance.
func (t Table[R, P]) Below(tx *Tx, prefix Key, limit uint64) (highest uint64) {
	base := string(t.key(tx, prefix))
	lowestIn := func(from, to uint64) uint64 {
		key, _, ok := tx.seek(span{string(Key(base).Uint(from)), string(Key(base).Uint(to))}, false)
		if !ok {
			return 0
		}
		rest := Parts(key[len(base):])
		return rest.Uint()
	}
	if limit <= 1 {
		return 0
	}
	if highest = lowestIn(limit-1, limit); highest == 0 {
		highest = lowestIn(1, limit)
	}
	// No row lies between limit and the limit that was given.
	for step := uint64(2); highest != 0 && highest+1 < limit; {
		step = min(step, (limit-highest)/2)
		if found := lowestIn(limit-step, limit); found != 0 {
			highest = found
		} else {
			limit -= step
		}
		step *= 2
	}
	return highest
}
