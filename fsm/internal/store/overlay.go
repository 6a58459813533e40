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
	dropped []span // older than all rows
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

// ordered has the rows of one table, so that small tables stay quick.
type ordered struct {
	rows    map[string]*pending // the live and the dead
	top     string              // no key is above it, which answers for most new keys
	hasDead bool
	changes uint64
	// Only the live are in order, so that no scan walks over dead ones.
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

// reset empties the overlay. A table that was in use keeps its map's room.
func (o *overlay) reset() {
	o.dropped, o.bytes = nil, 0
	for i := range o.tables {
		t := &o.tables[i]
		if len(t.rows) == 0 {
			t.rows = nil
		}
		clear(t.rows)
		*t = ordered{rows: t.rows}
	}
}

// rowAt gives the row under a key, or nil.
func rowAt[K string | []byte](o *overlay, key K) *pending {
	if t := &o.tables[key[tableOffset]]; string(key) <= t.top {
		return t.rows[string(key)]
	}
	return nil
}

// set changes the slot of key, whose row is r if it has one.
func (o *overlay) set(key string, r *pending, now slot) {
	table := &o.tables[key[tableOffset]]
	o.bytes += now.size(key)
	table.changes++
	table.hasDead = table.hasDead || now.dead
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
		delete(table.rows, key)
		return
	}
	if table.rows == nil {
		table.rows = map[string]*pending{}
	}
	r = &pending{key: key, slot: now}
	if table.rows[key], table.top = r, max(table.top, key); now.live {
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

// deadKeys lists, in order, the keys that Pebble has to delete.
func (o *overlay) deadKeys() (keys []string) {
	for i := range o.tables {
		if t := &o.tables[i]; t.hasDead {
			for key, r := range t.rows {
				if r.dead {
					keys = append(keys, key)
				}
			}
		}
	}
	slices.Sort(keys)
	return keys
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
func (o *overlay) hides(key string) bool { return rowAt(o, key) != nil || o.isDropped(key) }

// first returns the lowest live key in r, which lies within one table.
func (o *overlay) first(r span) (key string, c cell, ok bool) {
	o.ascend(r.lo[tableOffset], r.lo, func(k string, found *pending) bool {
		key, c, ok = k, found.cell, k < r.hi
		return false
	})
	return key, c, ok
}
