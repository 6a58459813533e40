// Package timers keeps the swarm's one table of due times. A timer names its
// owner by kind and id, and holds nothing else.
//
// A timer fires once, at or after its time. It may fire when its reason is
// gone, so every callback checks the state again.
//
// The package makes no compatibility promise.
package timers

import (
	"fmt"

	"github.com/moot/moot/fsm/internal/store"
)

// Kind says which callback a timer runs.
type Kind byte

// The kinds are part of the stored format: add at the end, and never use one again.
const (
	LeaseExpiry Kind = iota + 1
	LeasePullIn
	TokenExpiry
	InviteRemoval
	KeyGeneration
	KeyExpiry
	TaskReady
	TaskDeadline
	TaskCascade
	TaskRetention
	EventRetention
	ApprovalExpiry
	ApprovalRetention
	TraceExpiry
	TraceEdges
	ProposalTimeout
	ProposalRetention
	TopicExpiry
	CadenceCheck
	CadencePullIn
	FindingResolution
	FindingRemoval
	SlotRemoval
	TaskAuction
	EarmarkLapse
	UploadCheck
	ChunkRemoval
	DomainReset
	ImportCheck
)

// Second is one second in the unit of all stored times.
const Second int64 = 1e6

// retryAfter keeps a callback that fails from filling the log.
const retryAfter = 60 * Second

// Callback is run for a timer that is due, bound to the domain that set it.
type Callback func(tx *store.Tx, id string)

var table = store.SwarmTable[store.Empty](store.Timers)

// Timer is a due time and its owner. The domain is the transaction's.
type Timer struct {
	Due  int64
	Kind Kind
	ID   string
}

// A retry has a key of its own, so that it never meets a timer that is added.
const (
	setByOwner byte = iota
	setAsRetry
)

func (t Timer) key(domain store.Domain, origin byte) store.Key {
	return store.K().Int(t.Due).Uint(uint64(domain)).Byte(byte(t.Kind)).Byte(origin).Tail(t.ID)
}

// Set sets the timer. Setting it twice is the same as once.
func (t Timer) Set(tx *store.Tx) { table.Put(tx, t.key(tx.Domain(), setByOwner), &store.Empty{}) }

// Add is Set for a timer that surely is not set. It is cheaper to cancel.
func (t Timer) Add(tx *store.Tx) { table.Insert(tx, t.key(tx.Domain(), setByOwner), &store.Empty{}) }

// Cancel removes the timer, if it is set.
func (t Timer) Cancel(tx *store.Tx) { table.Delete(tx, t.key(tx.Domain(), setByOwner)) }

// IsSet reports whether the timer is set.
func (t Timer) IsSet(tx *store.Tx) bool { return table.Get(tx, t.key(tx.Domain(), setByOwner)) != nil }

// Next returns the earliest due time.
func Next(tx *store.Tx) (due int64, ok bool) {
	key, row := table.First(tx, nil)
	if row == nil {
		return 0, false
	}
	return key.Int(), true
}

// Fire runs the timers that are due, in order, until the command is busy. Each
// runs inside atomically; one that fails is undone, and is tried again later.
func Fire(tx *store.Tx, callbacks map[Kind]Callback, atomically func(*store.Tx, func() error) error) {
	defer tx.Bind(tx.Domain())
	for !tx.Busy() {
		key, row := table.First(tx, nil)
		if row == nil {
			return
		}
		rest := key
		t := Timer{Due: rest.Int()}
		if t.Due > tx.Now {
			return
		}
		domain := store.Domain(rest.Uint())
		t.Kind = Kind(rest.Byte())
		rest.Byte()
		t.ID = rest.Tail()
		callback, known := callbacks[t.Kind]
		if !known {
			tx.Halt(fmt.Errorf("the state has a timer of kind %d, which this release does not know: run a newer one", t.Kind))
		}
		table.Delete(tx, store.Key(key))
		tx.Bind(domain)
		if atomically(tx, func() error { callback(tx, t.ID); return nil }) != nil {
			t.Due = tx.Now + retryAfter
			table.Put(tx, t.key(domain, setAsRetry), &store.Empty{})
		}
	}
}
