package store

import (
	"fmt"
	"runtime/debug"
)

// Tx is a view of the state that is bound to one domain at a time. Its methods
// and the tables' return no storage errors: those end the transaction at once.
type Tx struct {
	// Now is the entry's time, and Since the time from which its leader could
	// commit without a break, both in Unix microseconds.
	Now, Since int64
	// Version is the entry's format version. New behaviour depends on it.
	Version uint16
	// Looks counts the rows that costly answers have read in this entry. Only some
	// nodes answer, so no write may depend on it.
	Looks int

	store    *Store
	domain   Domain
	readOnly bool
	codec    Codec
	key      []byte
	cursor   cursor
	journal  []change
	wakes    []Wake
	events   []Event
	notes    []Note
	handled  int // events that NextEvent has given out
	writes   int // asked for, whether or not they were undone
	busyAt   int

	wokenOnce int // where in wakes the last WakeAllOnce is
}

// change is one step of a transaction: what the hash covers, and how to undo it.
type change struct {
	kind     changeKind
	key      string
	value    string // as far as it is hashed; or the end of a dropped range
	was, now slot
}

type changeKind byte

// The values are part of the state hash.
const (
	changePut    changeKind = 1
	changeDelete changeKind = 2
	changeDrop   changeKind = 3
	// changeEvict takes a key of a dropped range out of the overlay. It is not
	// hashed, because what the overlay holds differs between nodes.
	changeEvict changeKind = 4
)

type savepoint struct{ changes, wakes, events, handled, notes int }

// Panic is the error of a function that panicked inside Try.
type Panic struct {
	Value string
	Stack []byte
}

func (p *Panic) Error() string { return "panic: " + p.Value }

// Domain returns the domain to which the transaction is bound.
func (tx *Tx) Domain() Domain { return tx.domain }

// Bind moves the transaction to a domain. It is for whoever dispatches to a
// handler, not for the handler.
func (tx *Tx) Bind(d Domain) { tx.domain = d }

// Applied returns the index of the last entry before this transaction.
func (tx *Tx) Applied() uint64 { return tx.store.progress.Load().Applied }

// StartCommand gives the next command its allowance of writes: see Busy. Once
// the entry has written a lot, each command gets just enough to make progress.
func (tx *Tx) StartCommand() {
	const ample, scant, muchWritten = 5000, 200, 50_000
	if tx.busyAt = tx.writes + ample; tx.writes > muchWritten {
		tx.busyAt = tx.writes + scant
	}
}

// Busy reports that the command has used up its allowance. Work without a bound
// stops there, and sets a timer to go on in a later entry.
func (tx *Tx) Busy() bool { return tx.writes >= tx.busyAt }

// Writes counts the transaction's writes, undone ones included.
func (tx *Tx) Writes() int { return tx.writes }

// Try runs fn, and undoes its writes, wakes and events if it fails or panics.
// Calls may nest.
func (tx *Tx) Try(fn func() error) (err error) {
	start := savepoint{len(tx.journal), len(tx.wakes), len(tx.events), tx.handled, len(tx.notes)}
	domain, readOnly := tx.domain, tx.readOnly
	defer func() {
		switch p := recover().(type) {
		case nil:
		case fault:
			panic(p)
		default:
			err = &Panic{Value: fmt.Sprint(p), Stack: debug.Stack()}
		}
		tx.domain, tx.readOnly = domain, readOnly
		if err != nil {
			tx.undo(start)
		}
	}()
	return fn()
}

// Look is Try for a function that runs on some nodes only, and so must not write.
func (tx *Tx) Look(fn func() error) error {
	return tx.Try(func() error {
		tx.readOnly = true
		return fn()
	})
}

// Halt fails the store and ends the transaction. It is for an entry that this
// release cannot apply as the other nodes do.
func (tx *Tx) Halt(err error) { panic(fault{tx.store.health.fail(err)}) }

// Wrote reports whether the transaction has changed a table so far.
func (tx *Tx) Wrote(id TableID) bool {
	for i := range tx.journal {
		if TableID(tx.journal[i].key[tableOffset]) == id {
			return true
		}
	}
	return false
}

// Changes gives a number that moves whenever the transaction changes one of the
// tables, or undoes that. It differs between nodes, and is only for caches.
func (tx *Tx) Changes(ids ...TableID) (sum uint64) {
	for _, id := range ids {
		sum += tx.store.overlay.tables[id].changes
	}
	return sum
}

func (tx *Tx) run(fn func(*Tx) error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			f, ok := p.(fault)
			if !ok {
				panic(p)
			}
			err = f.err
		}
		if tx.cursor.iter != nil {
			_ = tx.cursor.iter.Close() // walk has seen any error
			tx.cursor = cursor{}
		}
	}()
	return tx.Try(func() error { return fn(tx) })
}

func (tx *Tx) undo(to savepoint) {
	o, d := &tx.store.overlay, tx.store.disk
	for i := len(tx.journal) - 1; i >= to.changes; i-- {
		c := &tx.journal[i]
		if c.kind == changeDrop {
			o.dropped = o.dropped[:len(o.dropped)-1]
			o.bytes -= dropCost
			o.tables[c.key[tableOffset]].changes++
			d.gaps = gaps{}
			continue
		}
		o.set(c.key, rowAt(o, c.key), c.was)
		if !c.was.live && !c.was.dead && !c.now.fresh {
			d.gaps.cut(c.key) // Pebble's value, if it has one, shows again
		}
	}
	clear(tx.journal[to.changes:])
	tx.journal, tx.wakes, tx.events = tx.journal[:to.changes], tx.wakes[:to.wakes], tx.events[:to.events]
	tx.handled, tx.notes = to.handled, tx.notes[:to.notes]
}
