package graph

import (
	"iter"

	"github.com/moot/moot/fsm/internal/store"
)

// walk goes through the names that a root reaches, breadth first and each once.
// Nothing is kept between pages, so each finds its place anew. Names are looked
// for only when those known have run out: early pages cost little.
type walk struct {
	tx      *store.Tx
	depth   int // zero for any
	follows func(edge, *relation) bool

	names    []string
	distance map[string]int
	expanded int // names whose relations have been followed
	visits   int // that are left

	exhausted bool // it ran out of visits
	lost      bool // it ended without meeting the place to start from
}

// from yields the relations of each name in turn, starting behind an edge if one is given.
func (w *walk) from(root string, behind edge) iter.Seq2[edge, *relation] {
	return func(yield func(edge, *relation) bool) {
		w.names, w.distance, w.lost = []string{root}, map[string]int{root: 0}, behind.from != ""
		for i := 0; w.has(i); i++ {
			if w.lost = w.lost && w.names[i] != behind.from; w.lost {
				continue
			}
			if !w.visit() {
				return
			}
			for e, r := range scan(w.tx, w.names[i], behind) {
				if !yield(e, r) {
					return
				}
			}
		}
	}
}

// has reports whether there is an i-th name, and looks for more if need be.
func (w *walk) has(i int) bool {
	for ; i == len(w.names) && w.expanded < i; w.expanded++ {
		name := w.names[w.expanded]
		next := w.distance[name] + 1
		if next == w.depth || !w.visit() {
			return false
		}
		for e, r := range scan(w.tx, name, edge{}) {
			if !w.visit() {
				return false
			}
			if _, known := w.distance[e.to]; !known && w.follows(e, r) {
				w.names, w.distance[e.to] = append(w.names, e.to), next
			}
		}
	}
	return i < len(w.names)
}

func (w *walk) visit() bool {
	w.visits--
	w.exhausted = w.visits < 0
	return !w.exhausted
}
