package ledger

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

const none = math.MaxUint64

// list reads only the entries that match, whatever the filter.
func list(tx *store.Tx, c *ops.Call, in *contracts.ListLedger) (*contracts.Page[contracts.LedgerEntry], error) {
	after, err := strconv.ParseUint(string(cmp.Or(in.After, "0")), 10, 62)
	if err != nil {
		return nil, contracts.ErrInvalid.Errorf("after is %.200q: give an entry's seq, or the next of the page before", in.After)
	}
	kinds := in.Kinds
	if len(kinds) == 0 {
		kinds = []string{anything}
	}
	step, first, end := following, slices.Min[[]uint64], uint64(none)
	if in.NewestFirst {
		step, first, end, after = preceding, slices.Max[[]uint64], 0, min(cmp.Or(after, none), size(tx)+1)
	}
	heads := make([]uint64, len(kinds))
	for i, kind := range kinds {
		heads[i] = step(tx, in.Subject, kind, after)
	}
	pager := ops.NewPager[contracts.LedgerEntry](in.Limit)
	for seq := first(heads); seq != end; seq = first(heads) {
		e, open := show(tx, &c.Caller, seq)
		// A match would tell the subject of a sealed entry.
		if cursor := strconv.FormatUint(seq, 10); !open && in.Subject != anything {
			if !pager.Skip(cursor) {
				break
			}
		} else if !pager.Add(e, cursor, len(e.Detail)+ops.TextSize(e.Principal, e.Subject, e.Salt)+330) {
			break
		}
		i := slices.Index(heads, seq)
		heads[i] = step(tx, in.Subject, kinds[i], seq)
	}
	return pager.Page(), nil
}

// preceding gives the last entry before a seq that has a subject and a kind, or zero.
func preceding(tx *store.Tx, subject, kind string, before uint64) uint64 {
	if subject == anything && kind == anything {
		return before - 1
	}
	return index.Below(tx, indexKey(subject, kind), before)
}

// following gives the first entry after a seq that has a subject and a kind.
func following(tx *store.Tx, subject, kind string, after uint64) uint64 {
	if subject == anything && kind == anything && after < size(tx) {
		return after + 1
	}
	for key := range index.After(tx, indexKey(subject, kind), store.Parts(store.K().Uint(after))) {
		return key.Uint()
	}
	return none
}
