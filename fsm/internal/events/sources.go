package events

import (
	"iter"
	"slices"
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// maxTypesMerged is how many types a read follows through the index. One that
// matches more goes through the events themselves.
const maxTypesMerged = 128

// way is the direction of a reading.
type way bool

const forwards, backwards way = false, true

// source gives the first of some events that lies beyond a seq, or zero. It may
// leave the record to be loaded if the event's turn comes.
type source func(after uint64) (seq uint64, load func() *record)

func (w way) inTable(tx *store.Tx, table store.Table[record, *record]) source {
	return func(after uint64) (uint64, func() *record) {
		if w == backwards {
			seq := table.Below(tx, nil, after)
			return seq, func() *record { return table.Get(tx, keyOf(seq)) }
		}
		for key, r := range table.After(tx, nil, store.Parts(keyOf(after))) {
			return key.Uint(), func() *record { return r }
		}
		return 0, nil
	}
}

func (w way) ofType(tx *store.Tx, eventType string) source {
	return func(after uint64) (uint64, func() *record) {
		if w == backwards {
			seq := byType.Below(tx, store.K().Str(eventType), after)
			return seq, func() *record { return others.Get(tx, keyOf(seq)) }
		}
		for key := range byType.After(tx, store.K().Str(eventType), store.Parts(keyOf(after))) {
			seq := key.Uint()
			return seq, func() *record { return others.Get(tx, keyOf(seq)) }
		}
		return 0, nil
	}
}

// sources has each event that matches and may be seen once, and task.done only
// then. Of the other types it may have more.
func (w way) sources(tx *store.Tx, p *ops.Principal, patterns []string) (all []source) {
	if contracts.MatchEventType(patterns, taskDone) && Sees(tx, p, taskDone) {
		all = append(all, w.inTable(tx, tasksDone))
	}
	types, few := typesMatching(tx, patterns)
	if !few {
		return append(all, w.inTable(tx, others))
	}
	for _, eventType := range types {
		if Sees(tx, p, eventType) {
			all = append(all, w.ofType(tx, eventType))
		}
	}
	return all
}

func typesMatching(tx *store.Tx, patterns []string) (types []string, few bool) {
	for _, pattern := range patterns {
		prefix, open := strings.CutSuffix(pattern, "*")
		if !open {
			types = append(types, pattern)
			continue
		}
		for rest, ok := typeAfter(tx, prefix, ""); ok; rest, ok = typeAfter(tx, prefix, store.Parts(store.K().Str(rest).Uint(^uint64(0)))) {
			if types = append(types, prefix+rest); prefix == "" || len(types) > maxTypesMerged {
				return nil, false
			}
		}
	}
	slices.Sort(types)
	return slices.Compact(types), len(patterns) > 0
}

// typeAfter gives the rest of the next type in the index that has a prefix.
func typeAfter(tx *store.Tx, prefix string, after store.Parts) (rest string, ok bool) {
	for key := range byType.After(tx, store.K().Tail(prefix), after) {
		return key.Str(), true
	}
	return "", false
}

// merge yields the sources' events beyond a seq, in order.
func (w way) merge(after uint64, all ...source) iter.Seq2[uint64, *record] {
	type head struct {
		from source
		seq  uint64
		load func() *record
	}
	return func(yield func(uint64, *record) bool) {
		heads := make([]head, len(all))
		for i, from := range all {
			heads[i].from = from
			heads[i].seq, heads[i].load = from(after)
		}
		for {
			var first *head
			for i := range heads {
				if h := &heads[i]; h.seq != 0 && (first == nil || (h.seq > first.seq) == bool(w)) {
					first = h
				}
			}
			if first == nil || !yield(first.seq, first.load()) {
				return
			}
			first.seq, first.load = first.from(first.seq)
		}
	}
}
