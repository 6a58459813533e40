package calculator

import (
	"cmp"
	"slices"

	"github.com/cockroachdb/apd/v3"

	"github.com/moot/moot/contracts"
)

// members are the rows that an aggregate takes, each with its group.
type members struct {
	frame
	of     []uint32
	groups int
}

func (m members) pick(places []uint32) members {
	return members{m.frame.pick(places), gather(m.of, places), m.groups}
}

// aggregate gives a value for each group, and marks the rows that it took in the trail.
func (r *run) aggregate(q *query, a *node, m members, t *trail) vector {
	if a.where != nil {
		places := r.filter(a.where, m.frame, "the condition of the "+nameOf(a.op))
		t.take(places)
		m = m.pick(places)
	} else {
		t.takenAll = true
	}
	if a.feelsRepeats() && q.repeated(a.slot) {
		m = m.pick(r.once(m, a.slot))
	}
	counts := make([]int64, m.groups)
	if len(a.args) == 0 {
		for _, group := range m.of {
			counts[group]++
		}
		return integers(counts)
	}
	v := r.evaluate(a.args[0], m.frame)
	var unknown []uint32
	for i, code := range v.codes {
		if v.typed(code) {
			counts[m.of[i]]++
		} else {
			unknown = append(unknown, uint32(i))
		}
	}
	r.noteLeftOut(a.args[0], m.frame, unknown, "the "+nameOf(a.op))
	switch a.op {
	case contracts.OpCount:
		return integers(counts)
	case contracts.OpCountDistinct:
		return r.countDistinct(v, m)
	case contracts.OpMin, contracts.OpMax:
		return r.extreme(v, m, a.op == contracts.OpMax)
	case contracts.OpMedian:
		return r.median(v, m, counts)
	}
	sums := r.sums(v, m)
	return r.forGroups(counts, func(group int) scalar {
		sum := scalar{kind: Number, number: &sums[group]}
		if a.op == contracts.OpMean {
			return divide(sum, integer(counts[group]))
		}
		return sum
	})
}

func nameOf(op contracts.Operator) string {
	return cmp.Or(map[contracts.Operator]string{contracts.OpCountDistinct: "count", contracts.OpMin: "minimum", contracts.OpMax: "maximum"}[op], string(op))
}

// once gives the places at which a row of a slot first stands in its group.
func (r *run) once(m members, slot int) (places []uint32) {
	seen := map[uint64]uint32{}
	for i, row := range m.rows[slot] {
		r.tick()
		if int(number(seen, uint64(m.of[i])<<32|uint64(row))) == len(places) {
			places = append(places, uint32(i))
		}
	}
	return places
}

func integers(counts []int64) vector {
	v := vector{kind: Number, codes: make([]uint32, len(counts))}
	for group, n := range counts {
		v.codes[group] = v.enter(integer(n))
	}
	return v
}

// forGroups computes a number for each group that has values.
func (r *run) forGroups(counts []int64, f func(group int) scalar) vector {
	v := vector{kind: Number, codes: make([]uint32, len(counts))}
	for group, n := range counts {
		r.tick()
		var s scalar
		if n > 0 {
			s = f(group)
		}
		v.codes[group] = v.enter(s)
	}
	return v
}

// sums adds machine integers where it can, and carries into decimals before one overflows.
func (r *run) sums(v vector, m members) []apd.Decimal {
	sums := make([]apd.Decimal, m.groups)
	plus := arithmetic(exact.Add)
	multiples, exponent := v.scaled()
	if multiples == nil {
		for i, code := range v.codes {
			if r.tick(); v.typed(code) {
				plus.into(&sums[m.of[i]], &sums[m.of[i]], &v.numbers[code])
			}
		}
		return sums
	}
	partial := make([]int64, m.groups)
	carry := func(group uint32) {
		r.tick()
		plus.into(&sums[group], &sums[group], apd.New(partial[group], exponent))
		partial[group] = 0
	}
	for i, code := range v.codes {
		if int(code) < len(multiples) {
			group := m.of[i]
			if partial[group] += multiples[code]; max(partial[group], -partial[group]) > small {
				carry(group)
			}
		}
	}
	for group := range partial {
		carry(uint32(group))
	}
	return sums
}

func (r *run) countDistinct(v vector, m members) vector {
	ids := map[identity]uint32{}
	values := r.recode(v, func(s scalar) uint32 { return number(ids, s.identity()) })
	counts := make([]int64, m.groups)
	for _, i := range r.once(members{frame{rows: [][]uint32{values}}, m.of, m.groups}, 0) {
		if v.typed(v.codes[i]) {
			counts[m.of[i]]++
		}
	}
	return integers(counts)
}

// extreme keeps the dictionary, so that the value is shown as it was written.
func (r *run) extreme(v vector, m members, highest bool) vector {
	ordinals := r.ordinals(v)
	missing := uint32(len(v.cells))
	best := slices.Repeat([]uint32{missing}, m.groups)
	for i, code := range v.codes {
		if !v.typed(code) {
			continue
		}
		if b := &best[m.of[i]]; *b == missing || highest && ordinals[code] > ordinals[*b] || !highest && ordinals[code] < ordinals[*b] {
			*b = code
		}
	}
	v.codes = best
	return v
}

func (r *run) median(v vector, m members, counts []int64) vector {
	ordinals := r.ordinals(v)
	byGroup := make([][]uint32, m.groups)
	for i, code := range v.codes {
		if v.typed(code) {
			byGroup[m.of[i]] = append(byGroup[m.of[i]], code)
		}
	}
	return r.forGroups(counts, func(group int) scalar {
		codes := byGroup[group]
		slices.SortFunc(codes, func(a, b uint32) int {
			r.tick()
			return cmp.Compare(ordinals[a], ordinals[b])
		})
		both := add(v.entry(codes[(len(codes)-1)/2]), v.entry(codes[len(codes)/2]))
		return multiply(both, scalar{kind: Number, number: apd.New(5, -1)})
	})
}
