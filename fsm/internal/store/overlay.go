package store

import "github.com/tidwall/btree"

// cellOverhead is roughly what a key costs in memory beyond its bytes.
const cellOverhead = 48

// overlay holds the writes that Pebble has not seen. A key that is made and
// deleted between two write-outs never reaches Pebble, and leaves no tombstone.
type overlay struct {
	live    [256]btree.Map[string, cell] // by table, so that small tables stay quick
	dead    map[string]struct{}          // apart from live, so that no scan walks over them
	dropped []span                       // older than all of live
	bytes   int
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

func (o *overlay) tree(key string) *btree.Map[string, cell] { return &o.live[key[tableOffset]] }

func (o *overlay) slot(key string) (s slot) {
	if s.cell, s.live = o.tree(key).Get(key); !s.live {
		_, s.dead = o.dead[key]
	}
	return s
}

// move changes a key's slot from was to now.
func (o *overlay) move(key string, was, now slot) {
	o.bytes += now.size(key) - was.size(key)
	if now.live {
		o.tree(key).Set(key, now.cell)
	} else if was.live {
		o.tree(key).Delete(key)
	}
	if now.dead {
		if o.dead == nil {
			o.dead = map[string]struct{}{}
		}
		o.dead[key] = struct{}{}
	} else if was.dead {
		delete(o.dead, key)
	}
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
func (o *overlay) hides(key string) bool {
	s := o.slot(key)
	return s.live || s.dead || o.isDropped(key)
}

// first returns the lowest live key in r, which lies within one table.
func (o *overlay) first(r span) (key string, c cell, ok bool) {
	o.tree(r.lo).Ascend(r.lo, func(k string, v cell) bool {
		key, c, ok = k, v, k < r.hi
		return false
	})
	return key, c, ok
}
