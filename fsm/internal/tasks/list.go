package tasks

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// list reads only rows of the state and the type. That decides the order: oldest first,
// except that a list of one state and all types goes type by type. From the
// newest it always goes by number.
func list(tx *store.Tx, c *ops.Call, in *contracts.ListTasks) (*contracts.Page[contracts.Task], error) {
	after, afterKind, err := parseCursor(in.After)
	if err != nil {
		return nil, err
	}
	states := []state{queued, bidding, claimed, waiting, done, canceled}
	if in.State != "" {
		states = slices.DeleteFunc(states, func(s state) bool { return stateNames[s] != in.State })
	}
	var found iter.Seq[uint64]
	before, byType := cmp.Or(after, tallies.GetOrZero(tx, nil).lastSeq+1), false
	var relative *task
	switch {
	case in.Tree != "":
		if relative, err = find(tx, c, "tree", in.Tree); err != nil {
			return nil, err
		}
		found = relative.relatives(tx, before)
	case in.NewestFirst:
		found = newest(tx, states, in.RequestType, before)
	case in.RequestType != "":
		found = ofType(tx, states, in.RequestType, after)
	case in.State != "":
		byType = true
		found = numbers(byState.After(tx, store.K().Byte(byte(states[0])), store.Parts(store.K().Str(afterKind).Uint(after))))
	default:
		found = numbers(tasks.After(tx, nil, store.Parts(keyOf(after))))
	}

	pager := ops.NewPager[contracts.Task](in.Limit)
	for seq := range found {
		t := load(tx, seq)
		next := cursor(seq)
		if byType {
			next += ":" + t.kind
		}
		matches := slices.Contains(states, t.state) && t.kind == cmp.Or(in.RequestType, t.kind) &&
			t.status == cmp.Or(in.ResultStatus, t.status) && (relative == nil || t.related(relative))
		if !matches || t.housekeeping && in.RequestType == "" && relative == nil || !t.seenBy(tx, &c.Caller) {
			if !pager.Skip(next) {
				break
			}
		} else if item, size := t.show(tx, c); !pager.Add(item, next, size) {
			break
		}
	}
	return pager.Page(), nil
}

// numbers yields the task numbers with which the rows' keys end.
func numbers[R any](rows iter.Seq2[store.Parts, *R]) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for key := range rows {
			if !yield(seqOf(key[len(key)-keySize:])) {
				return
			}
		}
	}
}

// ofType merges the tasks of one type from the indexes of several states.
func ofType(tx *store.Tx, states []state, kind string, after uint64) iter.Seq[uint64] {
	const none = ^uint64(0)
	next := func(s state, after uint64) uint64 {
		for seq := range numbers(byState.After(tx, store.K().Byte(byte(s)).Str(kind), store.Parts(keyOf(after)))) {
			return seq
		}
		return none
	}
	return func(yield func(uint64) bool) {
		heads := make([]uint64, len(states))
		for i, s := range states {
			heads[i] = next(s, after)
		}
		for seq := slices.Min(heads); seq != none && yield(seq); seq = slices.Min(heads) {
			i := slices.Index(heads, seq)
			heads[i] = next(states[i], seq)
		}
	}
}

func cursor(seq uint64) string { return strconv.FormatUint(seq, 10) }

func parseCursor(after string) (seq uint64, kind string, err error) {
	if after == "" {
		return 0, "", nil
	}
	digits, kind, _ := strings.Cut(after, ":")
	if seq, err = strconv.ParseUint(digits, 10, 64); err != nil {
		return 0, "", contracts.ErrInvalid.Errorf("after is %.200q, which no page gave as its next: pass that unchanged, or leave after out", after)
	}
	return seq, kind, nil
}
