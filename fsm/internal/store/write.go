package store

import "fmt"

// dropCost is what a dropped range counts towards the overlay's size. It is
// high because every read of Pebble looks through them.
const dropCost = 64 << 10

func (tx *Tx) get(key string) (string, bool) {
	o := &tx.store.overlay
	if s := o.slot(key); s.live || s.dead || o.isDropped(key) {
		return s.value, s.live
	}
	return tx.store.disk.get(key)
}

func (tx *Tx) mustWrite() {
	if tx.readOnly {
		panic("store: a read may not write")
	}
}

func (tx *Tx) record(c change) {
	tx.store.overlay.move(c.key, c.was, c.now)
	tx.journal = append(tx.journal, c)
}

func (tx *Tx) put(key string, r Record, isNew bool) {
	tx.mustWrite()
	tx.writes++
	if isNew && tx.store.cfg.CheckInserts {
		if _, exists := tx.get(key); exists {
			tx.Halt(fmt.Errorf("insert of %q, which exists", key))
		}
	}
	value, was := tx.codec.encode(r), tx.store.overlay.slot(key)
	fresh := was.fresh
	if !was.live && !was.dead {
		fresh = isNew || tx.store.disk.gaps.skip(key) != key
	}
	tx.record(change{changePut, key, value[:len(value)-tx.codec.remark], was, slot{cell: cell{value, fresh}, live: true}})
}

func (tx *Tx) delete(key string) {
	tx.mustWrite()
	tx.writes++
	was := tx.store.overlay.slot(key)
	tx.record(change{changeDelete, key, "", was, slot{dead: !was.fresh}})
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
		tx.record(change{kind: changeEvict, key: key, was: slot{cell: c, live: true}})
	}
	o.dropped = append(o.dropped, r)
	o.bytes += dropCost
	tx.store.disk.gaps.add(r)
	tx.journal = append(tx.journal, change{kind: changeDrop, key: r.lo, value: r.hi})
}
