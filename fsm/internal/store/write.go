package store

import "fmt"

// dropCost is what a dropped range counts towards the overlay's size. It is
// high because every read of Pebble looks through them.
const dropCost = 64 << 10

func (tx *Tx) get(key []byte) (string, bool) {
	o := &tx.store.overlay
	if r := rowAt(o, key); r != nil {
		return r.value, r.live
	}
	if len(o.dropped) > 0 && o.isDropped(string(key)) {
		return "", false
	}
	return tx.store.disk.get(key)
}

func (tx *Tx) mustWrite() {
	if tx.readOnly {
		panic("store: a read may not write")
	}
}

// find gives what the overlay has under a key, and the key as a string, which
// for a row that is there costs no allocation.
func (tx *Tx) find(raw []byte) (key string, r *pending, was slot) {
	if r = rowAt(&tx.store.overlay, raw); r != nil {
		return r.key, r, r.slot
	}
	return string(raw), nil, slot{}
}

func (tx *Tx) record(r *pending, c change) {
	tx.store.overlay.set(c.key, r, c.now)
	tx.journal = append(tx.journal, c)
}

func (tx *Tx) put(raw []byte, r Record, isNew bool) {
	tx.mustWrite()
	tx.writes++
	if isNew && tx.store.cfg.CheckInserts {
		if _, exists := tx.get(raw); exists {
			tx.Halt(fmt.Errorf("insert of %q, which exists", string(raw)))
		}
	}
	key, old, was := tx.find(raw)
	value, fresh := tx.codec.encode(r), was.fresh
	if !was.live && !was.dead {
		fresh = isNew || tx.store.disk.gaps.skip(key) != key
	}
	tx.record(old, change{changePut, key, value[:len(value)-tx.codec.remark], was, slot{cell: cell{value, fresh}, live: true}})
}

func (tx *Tx) delete(raw []byte) {
	tx.mustWrite()
	tx.writes++
	key, old, was := tx.find(raw)
	tx.record(old, change{changeDelete, key, "", was, slot{dead: !was.fresh}})
}

func (tx *Tx) drop(r span) {
	tx.mustWrite()
	tx.writes++
	o := &tx.store.overlay
	for {
		key, c, ok := o.first(r)
		if !ok {
			break
		}
		tx.record(rowAt(o, key), change{kind: changeEvict, key: key, was: slot{cell: c, live: true}})
	}
	o.dropped = append(o.dropped, r)
	o.bytes += dropCost
	o.tables[r.lo[tableOffset]].changes++
	tx.store.disk.gaps.add(r)
	tx.journal = append(tx.journal, change{kind: changeDrop, key: r.lo, value: r.hi})
}
