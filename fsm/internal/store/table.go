package store

import (
	"encoding/binary"
	"fmt"
	"iter"
)

// Domain is the number under which a domain's keys are kept.
type Domain uint32

// Swarm is the place of what belongs to no domain.
const Swarm Domain = 0

// A stored key is the domain in four bytes, the table's id, and the row's Key.
const tableOffset = 4

// Table is a sorted set of records of one type. An area keeps its tables
// unexported, so that others reach them only through its functions.
type Table[R any, P Ptr[R]] struct {
	id    TableID
	scope scope
}

type scope byte

const (
	perDomain scope = iota
	swarmWide
	wherever
)

// DomainTable declares a table of which each domain has its own.
func DomainTable[R any, P Ptr[R]](id TableID) Table[R, P] { return Table[R, P]{id, perDomain} }

// SwarmTable declares a table that the whole swarm shares.
func SwarmTable[R any, P Ptr[R]](id TableID) Table[R, P] { return Table[R, P]{id, swarmWide} }

// LocalTable declares a table of which each domain has its own, and the swarm
// one more for transactions that are bound to no domain.
func LocalTable[R any, P Ptr[R]](id TableID) Table[R, P] { return Table[R, P]{id, wherever} }

// key gives the stored key, which lasts until the next call.
func (t Table[R, P]) key(tx *Tx, k Key) []byte {
	domain := tx.domain
	if t.scope == swarmWide {
		domain = Swarm
	} else if t.scope == perDomain && domain == Swarm {
		panic("store: a domain's table was used outside any domain")
	}
	tx.key = append(append(binary.BigEndian.AppendUint32(tx.key[:0], uint32(domain)), byte(t.id)), k...)
	return tx.key
}

// span returns the keys that begin with prefix.
func (t Table[R, P]) span(tx *Tx, prefix Key) span {
	lo := string(t.key(tx, prefix))
	return span{lo, prefixEnd(lo)}
}

func prefixEnd(prefix string) string {
	n := len(prefix) - 1
	for prefix[n] == 0xff { // no table has this id, so it stops there at the latest
		n--
	}
	return prefix[:n] + string([]byte{prefix[n] + 1})
}

func (t Table[R, P]) decode(tx *Tx, value string) *R {
	r := new(R)
	if err := tx.codec.decode(value, P(r)); err != nil {
		h := tx.store.health
		panic(fault{h.damaged(h.dir, fmt.Errorf("%w in table %d", err, t.id))})
	}
	return r
}

// Get returns a copy of the record under a key, or nil.
func (t Table[R, P]) Get(tx *Tx, k Key) *R {
	value, ok := tx.get(t.key(tx, k))
	if !ok {
		return nil
	}
	return t.decode(tx, value)
}

// Size gives the bytes of the record under a key, if there is one, and decodes nothing.
func (t Table[R, P]) Size(tx *Tx, k Key) (size int, ok bool) {
	value, ok := tx.get(t.key(tx, k))
	return len(value), ok
}

// GetRising is Get for keys that are mostly absent, and that come in rising
// runs. One miss shows how far the run can go before Pebble is asked again.
func (t Table[R, P]) GetRising(tx *Tx, k Key) *R {
	key := string(t.key(tx, k))
	if tx.store.overlay.hides(key) {
		return t.Get(tx, k)
	}
	if tx.store.disk.inGap(key) {
		return nil
	}
	rest := span{key, prefixEnd(key[:tableOffset+1])}
	if found, value, ok := tx.seekDisk(rest, successor(key), true); ok && found == key {
		return t.decode(tx, value)
	}
	return nil
}

// GetOrZero is Get for a row whose absence means the zero record.
func (t Table[R, P]) GetOrZero(tx *Tx, k Key) *R {
	if r := t.Get(tx, k); r != nil {
		return r
	}
	return new(R)
}

// Put stores a record, in place of any that the key had.
func (t Table[R, P]) Put(tx *Tx, k Key, r *R) { tx.put(t.key(tx, k), P(r), false) }

// Insert is Put for a key that surely has no record. If the row is deleted
// soon, Pebble never hears of it. Inserting over a record makes nodes differ;
// tests catch that with Config.CheckInserts.
func (t Table[R, P]) Insert(tx *Tx, k Key, r *R) { tx.put(t.key(tx, k), P(r), true) }

// Delete removes the record under a key, if there is one.
func (t Table[R, P]) Delete(tx *Tx, k Key) { tx.delete(t.key(tx, k)) }

// Drop removes all rows whose keys begin with prefix, however many they are.
func (t Table[R, P]) Drop(tx *Tx, prefix Key) { tx.drop(t.span(tx, prefix)) }

// DropTables removes all that the transaction's domain has in some tables.
func (tx *Tx) DropTables(ids ...TableID) {
	for _, id := range ids {
		DomainTable[Empty](id).Drop(tx, nil)
	}
}

// First returns the lowest row whose key begins with prefix, or nil, and the
// rest of its key.
func (t Table[R, P]) First(tx *Tx, prefix Key) (Parts, *R) {
	r := t.span(tx, prefix)
	key, value, ok := tx.seek(r, true)
	if !ok {
		return "", nil
	}
	return Parts(key[len(r.lo):]), t.decode(tx, value)
}

// Len counts the rows by reading them all.
func (t Table[R, P]) Len(tx *Tx) (n int) {
	for range t.Scan(tx, nil) {
		n++
	}
	return n
}

// Scan yields, in order, the rows whose keys begin with prefix, each with the
// rest of its key. The loop may write, and sees its writes to later rows.
func (t Table[R, P]) Scan(tx *Tx, prefix Key) iter.Seq2[Parts, *R] { return t.After(tx, prefix, "") }

// After is Scan from just behind the row whose key has this rest, unless it is empty.
func (t Table[R, P]) After(tx *Tx, prefix Key, rest Parts) iter.Seq2[Parts, *R] {
	whole := t.span(tx, prefix)
	return func(yield func(Parts, *R) bool) {
		r := whole
		if rest != "" {
			r.lo = successor(r.lo + string(rest))
		}
		for learn := rest == ""; ; learn = false {
			key, value, ok := tx.seek(r, learn)
			if !ok || !yield(Parts(key[len(whole.lo):]), t.decode(tx, value)) {
				return
			}
			r.lo = successor(key)
		}
	}
}
