package store

import (
	"slices"
	"sync"

	"github.com/tidwall/btree"
)

// cellOverhead is roughly what a key costs in memory beyond its bytes.
const cellOverhead = 96

// overlay holds the writes that Pebble has not seen. A key that is made and
// deleted between two write-outs never reaches Pebble, and leaves no tombstone.
//
// Most rows are only ever looked up by key, and many are gone again before any
// scan. So rows are put in order only when a scan of their table asks for it.
type overlay struct {
	rows    map[string]*pending // the live and the dead
	dropped []span          // older than all of rows
	bytes   int

	ordering sync.Mutex // readers put rows in order too
	tables   [256]ordered
}

// pending is a row that Pebble has not seen.
type pending struct {
	key string
	slot
	inTree bool
}

// ordered has the live rows of one table, so that no scan walks over dead ones.
type ordered struct {
	tree    btree.Map[string, *pending]
	waiting []*pending // not in the tree yet, and perhaps no longer live
}

type cell struct {
	value string
	// fresh means that Pebble has nothing under this key.
	fresh bool
}

// span is the keys from lo up to, but without, hi.
type span struct{ lo, hi string }

// slot is all that the overlay knows about one key.
type slot struct {
	cell
	live, dead bool
}

// reset empties the overlay, and keeps the room that its map has grown to.
func (o *overlay) reset() {
	rows := o.rows
	if clear(rows); rows == nil {
		rows = map[string]*pending{}
	}
	*o = overlay{rows: rows}
}

// set changes the slot of key, whose row is r if it has one.
func (o *overlay) set(key string, r *pending, now slot) {
	table := &o.tables[key[tableOffset]]
	o.bytes += now.size(key)
	if r != nil {
		if o.bytes -= r.size(key); r.live == now.live && r.dead == now.dead {
			r.slot = now
			return
		}
		if r.slot = (slot{}); r.inTree {
			table.tree.Delete(key)
		}
	}
	if !now.live && !now.dead {
		delete(o.rows, key)
		return
	}
	r = &pending{key: key, slot: now}
	if o.rows[key] = r; now.live {
		table.add(r)
	}
}

func (t *ordered) add(r *pending) {
	if len(t.waiting) == cap(t.waiting) {
		t.waiting = slices.DeleteFunc(t.waiting, func(r *pending) bool { return !r.live })
		t.waiting = slices.Grow(t.waiting, len(t.waiting)+16)
	}
	t.waiting = append(t.waiting, r)
}

// ascend visits the live rows of one table from a key on, while visit says so.
func (o *overlay) ascend(table byte, from string, visit func(string, *pending) bool) {
	o.ordering.Lock()
	defer o.ordering.Unlock()
	t := &o.tables[table]
	for _, r := range t.waiting {
		if r.live {
			t.tree.Load(r.key, r)
			r.inTree = true
		}
	}
	clear(t.waiting)
	t.waiting = t.waiting[:0]
	t.tree.Ascend(from, visit)
}

func (s slot) size(key string) int {
	if !s.live && !s.dead {
		return 0
	}
	return len(key) + len(s.value) + cellOverhead
}

func (o *overlay) isDropped(key string) bool {
	for _, r := range o.dropped {
		if r.lo <= key && key < r.hi {
			return true
		}
	}
	return false
}

// hides reports whether Pebble's value for a key is out of date.
func (o *overlay) hides(key string) bool { return o.rows[key] != nil || o.isDropped(key) }

// first returns the lowest live key in r, which lies within one table.
func (o *overlay) first(r span) (key string, c cell, ok bool) {
	o.ascend(r.lo[tableOffset], r.lo, func(k string, found *pending) bool {
		key, c, ok = k, found.cell, k < r.hi
		return false
	})
	return key, c, ok
}
