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
// except that a list of one state or status and all types goes type by type. From the
// newest it always goes by number.
func list(tx *store.Tx, c *ops.Call, in *contracts.ListTasks) (*contracts.Page[contracts.Task], error) {
	after, afterKind, err := parseCursor(in.After)
	if err != nil {
		return nil, err
	}
	shelves := shelvesOf(in)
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
		found = newest(tx, shelves, in.RequestType, before)
	case in.RequestType != "":
		found = ofType(tx, shelves, in.RequestType, after)
	case in.State != "" || in.ResultStatus != "":
		found, byType = typeByType(tx, shelves, afterKind, after), true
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
		matches := slices.Contains(shelves, t.shelf()) && t.kind == cmp.Or(in.RequestType, t.kind) &&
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

// shelvesOf gives the shelves that can have tasks of a list.
func shelvesOf(in *contracts.ListTasks) []state {
	shelves := []state{queued, bidding, claimed, waiting, done, failedShelf, canceled}
	switch in.ResultStatus {
	case contracts.ResultOK, contracts.ResultPartial:
		shelves = []state{done}
	case contracts.ResultFailed:
		shelves = []state{failedShelf}
	case contracts.ResultNeedsUser:
		shelves = []state{waiting}
	}
	return slices.DeleteFunc(shelves, func(s state) bool {
		if s == failedShelf {
			s = done
		}
		return in.State != "" && stateNames[s] != in.State
	})
}

// typeAfter gives the next type that has a task on any of the shelves, or "".
func typeAfter(tx *store.Tx, shelves []state, kind string) (next string) {
	for _, s := range shelves {
		for key := range byState.After(tx, store.K().Byte(byte(s)), store.Parts(store.K().Str(kind).Uint(^uint64(0)))) {
			if found := key.Str(); next == "" || found < next {
				next = found
			}
			break
		}
	}
	return next
}

// typeByType yields the tasks on some shelves, from behind a type's task.
func typeByType(tx *store.Tx, shelves []state, kind string, after uint64) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for kind = cmp.Or(kind, typeAfter(tx, shelves, "")); kind != ""; kind, after = typeAfter(tx, shelves, kind), 0 {
			for seq := range ofType(tx, shelves, kind, after) {
				if !yield(seq) {
					return
				}
			}
		}
	}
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

// ofType merges the tasks of one type from several shelves.
func ofType(tx *store.Tx, shelves []state, kind string, after uint64) iter.Seq[uint64] {
	const none = ^uint64(0)
	next := func(s state, after uint64) uint64 {
		for seq := range numbers(byState.After(tx, store.K().Byte(byte(s)).Str(kind), store.Parts(keyOf(after)))) {
			return seq
		}
		return none
	}
	return func(yield func(uint64) bool) {
		if len(shelves) == 0 {
			return
		}
		heads := make([]uint64, len(shelves))
		for i, s := range shelves {
			heads[i] = next(s, after)
		}
		for seq := slices.Min(heads); seq != none && yield(seq); seq = slices.Min(heads) {
			i := slices.Index(heads, seq)
			heads[i] = next(shelves[i], seq)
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
