package store

import "github.com/cockroachdb/pebble/v2"

// worthAGap is how many of Pebble's own steps make a stretch worth remembering.
const worthAGap = 16

// cursor is a transaction's iterator over Pebble, which does not change while
// the transaction runs.
type cursor struct {
	iter  *pebble.Iterator
	upper string
	after string // the successor of the key that iter is on, if it is on one
}

// seek returns the lowest key in r, which lies within one table. It keeps no
// place of its own, so a scan may write as it goes. With learn, the stretch
// before that key is remembered even if it was cheap to cross.
func (tx *Tx) seek(r span, learn bool) (key, value string, ok bool) {
	key, c, ok := tx.store.overlay.first(r)
	limit := r.hi
	if ok {
		limit = key
	}
	if k, v, found := tx.seekDisk(r, limit, learn); found && k < limit {
		return k, v, true
	}
	return key, c.value, ok
}

// seekDisk returns Pebble's lowest key in r that the overlay does not hide. It
// may give up once it knows that there is none below limit.
func (tx *Tx) seekDisk(r span, limit string, learn bool) (key, value string, ok bool) {
	d := tx.store.disk
	for from := r.lo; ; {
		d.mu.Lock()
		from = d.gaps.skip(from)
		next, bounded := d.gaps.atOrAfter(from)
		d.mu.Unlock()
		if from >= limit {
			return "", "", false
		}
		unknown := span{from, r.hi}
		if bounded {
			unknown.hi = min(next.lo, r.hi)
		}
		key, value, costly, ok := tx.walk(unknown)
		if ok {
			unknown.hi = key
		}
		if learn || costly {
			d.mu.Lock()
			d.gaps.add(unknown)
			d.mu.Unlock()
		}
		if ok {
			return key, value, true
		}
		from = unknown.hi
	}
}

func (tx *Tx) walk(r span) (key, value string, costly, ok bool) {
	h, c := tx.store.health, &tx.cursor
	defer h.faultOnPanic()
	must := func(err error) {
		if err != nil {
			panic(fault{h.storageError(err)})
		}
	}
	if c.iter == nil {
		var err error
		c.iter, err = tx.store.disk.db.NewIter(nil)
		must(err)
	}
	if c.upper != r.hi {
		c.iter.SetBounds(nil, []byte(r.hi))
		c.upper, c.after = r.hi, ""
	}
	c.iter.ResetStats()
	switch {
	case c.after == r.lo:
		ok = c.iter.Next()
	case c.after != "" && c.after[:len(c.after)-1] == r.lo: // as when a queue's head was taken
		ok = true
	default:
		ok = c.iter.SeekGE([]byte(r.lo))
	}
	c.after = ""
	for ; ok; ok = c.iter.Next() {
		if key = string(c.iter.Key()); !tx.store.overlay.hides(key) {
			v, err := c.iter.ValueAndErr()
			must(err)
			value, c.after = string(v), successor(key)
			break
		}
	}
	must(c.iter.Error())
	return key, value, c.iter.Stats().ForwardStepCount[pebble.InternalIterCall] >= worthAGap, ok
}

// Dump calls fn with every key and value of every table and domain, in order.
// It writes the overlay out first.
func (s *Store) Dump(fn func(key, value []byte)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.usable(); err != nil {
		return err
	}
	if err := s.writeOut(); err != nil {
		return err
	}
	iter, err := s.disk.db.NewIter(&pebble.IterOptions{LowerBound: []byte(successor(progressKey))})
	if err != nil {
		return s.health.storageError(err)
	}
	for ok := iter.First(); ok; ok = iter.Next() {
		fn(iter.Key(), iter.Value())
	}
	if err := iter.Close(); err != nil {
		return s.health.storageError(err)
	}
	return nil
}
