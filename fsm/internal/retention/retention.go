// Package retention removes what has ended once its domain's retention is over.
// Each kind of record has one timer in a domain, which follows the oldest.
//
// The package makes no compatibility promise.
package retention

import (
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/timers"
)

const (
	// sweepEvery lets records that ended one by one go in a few entries.
	sweepEvery = timers.Second
	// sweepBytes bounds what one step reads, since a record may be large.
	sweepBytes = 16 << 20
)

var dues = store.DomainTable[store.Count](store.RetentionDues) // by timer kind, while that timer is set

// Period is how long the transaction's domain keeps what has ended.
func Period(tx *store.Tx) int64 { return ops.Micros(access.Settings(tx).Retention) }

// Oldest is the record that ended first.
type Oldest struct {
	EndedAt int64
	Bytes   int // that were read to find it, if they may be many
	Remove  func(*store.Tx)
}

// Sweeper removes one kind of record.
type Sweeper struct {
	Kind timers.Kind
	// Oldest gives nil if no record has ended.
	Oldest func(*store.Tx) *Oldest
}

func key(kind timers.Kind) store.Key { return store.K().Byte(byte(kind)) }

// Keep sees to it that a record which ends now will be removed. An area that
// knows of an earlier record which it still keeps need not call it.
func Keep(tx *store.Tx, kind timers.Kind) {
	if dues.Get(tx, key(kind)) == nil {
		set(tx, kind, tx.Now+Period(tx))
	}
}

// Planned reports whether the timer of a kind is set.
func Planned(tx *store.Tx, kind timers.Kind) bool {
	due := dues.Get(tx, key(kind))
	return due != nil && timers.Timer{Due: due.N, Kind: kind}.IsSet(tx)
}

func set(tx *store.Tx, kind timers.Kind, due int64) {
	timers.Timer{Due: due, Kind: kind}.Set(tx)
	dues.Put(tx, key(kind), &store.Count{N: due})
}

// plan moves the timer to the oldest record, but not before a time.
func (s Sweeper) plan(tx *store.Tx, notBefore int64) {
	if due := dues.Get(tx, key(s.Kind)); due != nil {
		timers.Timer{Due: due.N, Kind: s.Kind}.Cancel(tx)
		dues.Delete(tx, key(s.Kind))
	}
	if oldest := s.Oldest(tx); oldest != nil {
		set(tx, s.Kind, max(oldest.EndedAt+Period(tx), notBefore))
	}
}

// Follow is the reaction that applies a new retention to what has ended already.
func (s Sweeper) Follow(tx *store.Tx, e store.Event) error {
	if e.Type == access.DomainChanged {
		s.plan(tx, tx.Now)
	}
	return nil
}

// Sweep is the callback of the sweeper's timer.
func (s Sweeper) Sweep(tx *store.Tx, _ string) {
	endedBy, next := tx.Now-Period(tx), tx.Now
	for read := 0; read < sweepBytes && !tx.Busy(); {
		oldest := s.Oldest(tx)
		if oldest == nil || oldest.EndedAt > endedBy {
			next += sweepEvery
			break
		}
		read += oldest.Bytes
		oldest.Remove(tx)
	}
	s.plan(tx, next)
}

// Reset cancels the domain's timers, for when all its records are dropped.
func Reset(tx *store.Tx) {
	for kind, due := range dues.Scan(tx, nil) {
		timers.Timer{Due: due.N, Kind: timers.Kind(kind.Byte())}.Cancel(tx)
	}
}
