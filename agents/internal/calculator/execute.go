package calculator

import (
	"cmp"
	"math"
	"slices"

	"github.com/moot/moot/contracts"
)

// execute gives the rows or groups of a query's result, in order.
func (r *run) execute(q *query) (frame, *trail) {
	rows, pairings := r.join(q)
	var verdicts []uint32
	if q.where != nil {
		verdicts = r.evaluate(q.where, rows).codes
		r.noteLeftOut(q.where, rows, placesOf(verdicts, maybe), "the condition")
	}
	r.notePartners(q, rows, pairings, verdicts)
	if q.where != nil {
		rows = rows.pick(placesOf(verdicts, yes))
	}
	t := &trail{q: q, rows: rows, pairings: pairings}
	items := r.group(q, t)
	places := count(items.size)
	if q.having != nil {
		places = r.filter(q.having, items, "the condition on groups")
	}
	t.place = slices.Repeat([]int32{unused}, items.size)
	return items.pick(r.arrange(q, items, places, t.place)), t
}

func (r *run) filter(condition *node, f frame, what string) []uint32 {
	verdicts := r.evaluate(condition, f).codes
	r.noteLeftOut(condition, f, placesOf(verdicts, maybe), what)
	return placesOf(verdicts, yes)
}

// group gives the groups with their aggregates, or the rows if the query has no groups.
func (r *run) group(q *query, t *trail) frame {
	items := t.rows
	if len(q.groupBy) > 0 {
		var firsts []uint32
		t.group, firsts = r.classes(t.rows.size, r.evaluateAll(q.groupBy, t.rows))
		items = t.rows.pick(firsts)
		items.noun = "group"
	} else if q.grouped {
		items = frame{size: 1, noun: "group"}
	}
	items.aggregates = map[*node]vector{}
	for _, a := range q.aggregates {
		if a.overall || len(q.groupBy) == 0 {
			whole := r.aggregate(q, a, members{t.rows, make([]uint32, t.rows.size), 1}, t)
			items.aggregates[a] = whole.pick(make([]uint32, items.size))
		} else {
			items.aggregates[a] = r.aggregate(q, a, members{t.rows, t.group, items.size}, t)
		}
	}
	return items
}

func (r *run) evaluateAll(nodes []*node, f frame) (vectors []vector) {
	for _, n := range nodes {
		vectors = append(vectors, r.evaluate(n, f))
	}
	return vectors
}

// arrange orders some items, drops repeats, and applies offset and limit. It
// gives those that remain, and records in place what became of each item.
func (r *run) arrange(q *query, items frame, places []uint32, place []int32) []uint32 {
	plan := q.plan
	f := items
	if len(places) < items.size {
		f = items.pick(places)
	}
	order, compare := r.sort(q, f)
	all, rank := order, count(len(order))
	if plan.Distinct {
		var firsts []uint32
		rank, firsts = r.classes(len(order), r.evaluateAll(q.outputs, f.pick(order)))
		order = gather(order, firsts)
	}
	from, to := min(plan.Offset, len(order)), len(order)
	tied := func(i int) bool {
		return len(q.order) > 0 && i > 0 && i < len(order) && compare(order[i-1], order[i]) == 0
	}
	if plan.Limit > 0 && plan.Limit < to-from {
		for to = from + plan.Limit; tied(to); {
			to++
		}
		if extra := to - from - plan.Limit; extra > 0 {
			r.notes.add("There is a tie for place %d, so %d rows are kept.", from+plan.Limit, to-from)
		}
	}
	if tied(from) {
		r.notes.add("There is a tie between places %d and %d, so the order of the file decides which is skipped.", from, from+1)
	}
	for i, item := range all {
		if n := int(rank[i]); n < from {
			place[places[item]] = skipped
		} else if n < to {
			place[places[item]] = int32(n - from)
		}
	}
	return gather(places, order[from:to])
}

// dayOfWeek is what weekdays are sorted by: 0 for Monday, to 6. No plan can name it.
const dayOfWeek contracts.Operator = "day_of_week"

const unranked = math.MaxInt64

// sort orders the rows of a frame. It may leave out those that a limit would.
func (r *run) sort(q *query, f frame) (order []uint32, compare func(a, b uint32) int) {
	order = count(f.size)
	var keys [][]int64
	compare = func(a, b uint32) int {
		for _, key := range keys {
			if key[a] != key[b] {
				return cmp.Compare(key[a], key[b])
			}
		}
		return 0
	}
	for i, n := range q.order {
		if n.op == contracts.OpWeekday {
			n = &node{op: dayOfWeek, kind: Number, args: n.args}
		}
		keys = append(keys, r.sortKey(r.evaluate(n, f), q.plan.OrderBy[i].Descending))
	}
	if len(keys) == 0 {
		return order, compare
	}
	if first := keys[0]; q.plan.Limit > 0 {
		unknown := slices.DeleteFunc(count(f.size), func(i uint32) bool { return first[i] != unranked })
		r.noteLeftOut(q.order[0], f, unknown, "the ranking")
		last := int64(unranked - 1)
		if !q.plan.Distinct && q.plan.Offset < MaxRows && q.plan.Limit < MaxRows {
			last = min(last, nthLeast(first, q.plan.Offset+q.plan.Limit))
		}
		order = slices.DeleteFunc(order, func(i uint32) bool { return first[i] > last })
	}
	slices.SortFunc(order, func(a, b uint32) int {
		r.tick()
		return cmp.Or(compare(a, b), cmp.Compare(a, b))
	})
	return order, compare
}

func (r *run) sortKey(v vector, descending bool) []int64 {
	ordinals, key := r.ordinals(v), make([]int64, len(v.codes))
	for i, code := range v.codes {
		switch {
		case !v.typed(code):
			key[i] = unranked
		case descending:
			key[i] = -ordinals[code]
		default:
			key[i] = ordinals[code]
		}
	}
	return key
}

// nthLeast spares a top ten the sorting of all rows.
func nthLeast(values []int64, n int) int64 {
	bound := int64(unranked)
	var least []int64
	settle := func() {
		if slices.Sort(least); len(least) >= n {
			least, bound = least[:n], least[n-1]
		}
	}
	for _, value := range values {
		if value < bound {
			if least = append(least, value); len(least) == 4*n {
				settle()
			}
		}
	}
	settle()
	return bound
}
