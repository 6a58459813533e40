package store

import (
	"cmp"
	"slices"

	"github.com/tidwall/btree"
)

const (
	maxGaps = 1 << 14
	// piecesKept is how many parts of one gap outlast a write-out.
	piecesKept = 8
)

// gaps are ranges in which Pebble is known to have no key but those that the
// overlay hides. They let a scan jump over the tombstones at the head of a
// queue. Forgetting a gap is always safe.
type gaps struct {
	byStart btree.Map[string, string] // disjoint, each within one table
}

func (g *gaps) atOrBefore(key string) (r span, ok bool) {
	g.byStart.Descend(key, func(lo, hi string) bool {
		r, ok = span{lo, hi}, true
		return false
	})
	return r, ok
}

func (g *gaps) atOrAfter(key string) (r span, ok bool) {
	g.byStart.Ascend(key, func(lo, hi string) bool {
		r, ok = span{lo, hi}, true
		return false
	})
	return r, ok
}

// skip returns the end of the gap that holds key, or else key.
func (g *gaps) skip(key string) string {
	if r, ok := g.atOrBefore(key); ok && key < r.hi {
		return r.hi
	}
	return key
}

func (g *gaps) add(r span) {
	if r.lo >= r.hi {
		return
	}
	if g.byStart.Len() >= maxGaps {
		g.byStart.Clear()
	}
	if before, ok := g.atOrBefore(r.lo); ok && r.lo <= before.hi && sameTable(r, before) {
		r = span{before.lo, max(r.hi, before.hi)}
	}
	for {
		next, ok := g.atOrAfter(r.lo)
		if !ok || next.lo > r.hi || !sameTable(r, next) {
			break
		}
		r.hi = max(r.hi, next.hi)
		g.byStart.Delete(next.lo)
	}
	g.byStart.Set(r.lo, r.hi)
}

// cut takes one key out of its gap.
func (g *gaps) cut(key string) {
	if r, ok := g.atOrBefore(key); ok && key < r.hi {
		g.byStart.Delete(r.lo)
		g.add(span{r.lo, key})
		g.add(span{successor(key), r.hi})
	}
}

// cutAround takes out the keys that a write-out has just given to Pebble. Of
// the pieces between them it keeps the widest, where old tombstones lie.
func (g *gaps) cutAround(o *overlay) {
	starts, ends := g.byStart.KeyValues()
	var pieces []span
	for i, lo := range starts {
		pieces = pieces[:0]
		rest := span{lo, ends[i]}
		o.ascend(lo[tableOffset], lo, func(key string, _ *pending) bool {
			if key >= rest.hi {
				return false
			}
			pieces = append(pieces, span{rest.lo, key})
			rest.lo = successor(key)
			return true
		})
		if len(pieces) == 0 {
			continue
		}
		g.byStart.Delete(lo)
		g.add(pieces[0])
		g.add(rest)
		inner := pieces[1:]
		slices.SortFunc(inner, func(a, b span) int { return cmp.Compare(a.shared(), b.shared()) })
		for _, r := range inner[:min(len(inner), piecesKept)] {
			g.add(r)
		}
	}
}

// shared is the length of the prefix that both ends have: the less, the wider.
func (r span) shared() int {
	n := 0
	for n < len(r.lo) && n < len(r.hi) && r.lo[n] == r.hi[n] {
		n++
	}
	return n
}

func successor(key string) string { return key + "\x00" }

func sameTable(a, b span) bool { return a.lo[:tableOffset+1] == b.lo[:tableOffset+1] }
