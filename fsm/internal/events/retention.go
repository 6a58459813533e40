package events

import (
	"fmt"

	"github.com/moot/moot/fsm/internal/retention"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/timers"
)

func load(tx *store.Tx, seq uint64) *record {
	if r := tasksDone.Get(tx, keyOf(seq)); r != nil {
		return r
	}
	return others.Get(tx, keyOf(seq))
}

// Sweeper removes the events, oldest first.
var Sweeper = retention.Sweeper{Kind: timers.EventRetention, Oldest: func(tx *store.Tx) *retention.Oldest {
	s := spans.GetOrZero(tx, nil)
	if s.gone == s.last {
		return nil
	}
	r := load(tx, s.gone+1)
	return &retention.Oldest{EndedAt: r.time, Bytes: len(r.payload), Remove: func(tx *store.Tx) {
		if s.gone++; r.kind == "" {
			tasksDone.Delete(tx, keyOf(s.gone))
		} else {
			others.Delete(tx, keyOf(s.gone))
			byType.Delete(tx, store.K().Str(r.kind).Uint(s.gone))
		}
		spans.Put(tx, nil, s)
	}}
}}

// Reset counts all the domain's events as gone, for when their rows are dropped.
// The next one follows on in number.
func Reset(tx *store.Tx) {
	s := spans.GetOrZero(tx, nil)
	s.gone = s.last
	spans.Put(tx, nil, s)
}

// Audit checks that the domain's events have no gap, and each its index row,
// and that a timer will remove them.
func Audit(tx *store.Tx) error {
	s := spans.GetOrZero(tx, nil)
	rows := forwards.merge(s.gone, forwards.inTable(tx, tasksDone), forwards.inTable(tx, others))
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
	case kept > 0 && !retention.Planned(tx, timers.EventRetention):
		return fmt.Errorf("no timer will remove event %d", s.gone+1)
	}
	return nil
}
