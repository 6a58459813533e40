package events

import (
	"fmt"

	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/timers"
)

const (
	// sweepEvery lets events that came one by one go in a few entries.
	sweepEvery = timers.Second
	// sweepBytes bounds what one step reads, since an event may be large.
	sweepBytes = 16 << 20
)

func retention(tx *store.Tx) int64 { return ops.Micros(access.Settings(tx).Retention) }

// sweepFrom moves the domain's timer, or with zero removes it. The caller saves s.
func (s *span) sweepFrom(tx *store.Tx, due int64) {
	if s.sweepAt != 0 {
		timers.Timer{Due: s.sweepAt, Kind: timers.EventRetention}.Cancel(tx)
	}
	if s.sweepAt = due; due != 0 {
		timers.Timer{Due: due, Kind: timers.EventRetention}.Set(tx)
	}
}

// planSweep sets the timer for the oldest event, but not before a time, and saves s.
func (s *span) planSweep(tx *store.Tx, notBefore int64) {
	var due int64
	if s.gone < s.last {
		due = max(load(tx, s.gone+1).time+retention(tx), notBefore)
	}
	s.sweepFrom(tx, due)
	spans.Put(tx, nil, s)
}

func load(tx *store.Tx, seq uint64) *record {
	if r := tasksDone.Get(tx, keyOf(seq)); r != nil {
		return r
	}
	return others.Get(tx, keyOf(seq))
}

// FollowRetention is the reaction that applies a new retention to the events
// that are there already.
func FollowRetention(tx *store.Tx, e store.Event) error {
	if e.Type == access.DomainChanged {
		spans.GetOrZero(tx, nil).planSweep(tx, tx.Now)
	}
	return nil
}

// Sweep is the callback of timers.EventRetention.
func Sweep(tx *store.Tx, _ string) {
	s, recordedBy, next := spans.Get(tx, nil), tx.Now-retention(tx), tx.Now
	for read := 0; s.gone < s.last && read < sweepBytes && !tx.Busy(); s.gone++ {
		seq := s.gone + 1
		r := load(tx, seq)
		if r.time > recordedBy {
			next += sweepEvery
			break
		}
		if read += len(r.payload); r.kind == "" {
			tasksDone.Delete(tx, keyOf(seq))
		} else {
			others.Delete(tx, keyOf(seq))
			byType.Delete(tx, store.K().Str(r.kind).Uint(seq))
		}
	}
	s.planSweep(tx, next)
}

// Audit checks that the domain's events have no gap, and each its index row,
// and that a timer will remove them.
func Audit(tx *store.Tx) error {
	s := spans.GetOrZero(tx, nil)
	rows := merge(s.gone, inTable(tx, tasksDone), inTable(tx, others))
	seen, indexed := s.gone, 0
	for seq, r := range rows {
		if seen++; seq != seen {
			return fmt.Errorf("event %d is missing", seen)
		}
		if r.kind != "" && byType.Get(tx, store.K().Str(r.kind).Uint(seq)) != nil {
			indexed++
		}
	}
	switch kept := int(s.last - s.gone); {
	case seen != s.last || tasksDone.Len(tx)+indexed != kept || others.Len(tx) != indexed || byType.Len(tx) != indexed:
		return fmt.Errorf("events %d to %d should be kept, and their rows or index rows do not add up to that", s.gone+1, s.last)
	case kept > 0 && !(timers.Timer{Due: s.sweepAt, Kind: timers.EventRetention}).IsSet(tx):
		return fmt.Errorf("no timer will remove event %d", s.gone+1)
	}
	return nil
}
