package knowledge

import (
	"fmt"
	"slices"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/store"
)

// Reset removes the domain's items, history and conflicts, in a few writes
// however many they are. The caller puts that on record. No conflict's id is used
// again, nor any version up to the highest, and a vote that is still open ends
// without effect.
func Reset(tx *store.Tx, highest uint64) {
	if highest > 0 {
		floors.Put(tx, nil, &store.Count{N: int64(highest/floorStep+1) * floorStep})
	}
	items.Drop(tx, nil)
	byTier.Drop(tx, nil)
	texts.Drop(tx, nil)
	versions.Drop(tx, nil)
	rejections.Drop(tx, nil)
	history.Drop(tx, nil)
	conflicts.Drop(tx, nil)
	conflictIndex.Drop(tx, nil)
	countOpen(tx, -CountOpenConflicts(tx))
}

// Audit checks that each of the domain's items is what the rules make of its
// sides, counts no account twice, and agrees with its conflict and its indexes.
func Audit(tx *store.Tx) error {
	var count int
	for _, it := range items.Scan(tx, nil) {
		if err := it.audit(tx); err != nil {
			return fmt.Errorf("knowledge item %q: %w", it.key, err)
		}
		count++
	}
	open := CountOpenConflicts(tx)
	for range conflictIndex.Scan(tx, indexKey(anything, contracts.ConflictOpen)) {
		open--
	}
	if open != 0 {
		return fmt.Errorf("the count of open conflicts is off by %d", open)
	}
	const rowsOfConflict = 4
	if byTier.Len(tx) != count || conflictIndex.Len(tx) != rowsOfConflict*conflicts.Len(tx) {
		return fmt.Errorf("the index rows do not add up to %d knowledge items and their conflicts", count)
	}
	return nil
}

func (it *item) audit(tx *store.Tx) error {
	if it.current() == nil || byTier.Get(tx, tierKey(it.current().tier, it.key)) == nil {
		return fmt.Errorf("it shows %s, which has no side or no index row", it.shown)
	}
	var supporters []string
	for _, s := range it.sides {
		if supporters = append(supporters, s.supporters...); isRejected(tx, it.key, s.hash) != (s.tier == contracts.TierRejected) {
			return fmt.Errorf("%s is %s, and its rejection says otherwise", s.hash, s.tier)
		}
	}
	if slices.Sort(supporters); len(slices.Compact(slices.Clone(supporters))) != len(supporters) {
		return fmt.Errorf("an account is twice among %v", supporters)
	}
	c := conflicts.Get(tx, seqKey(it.conflict))
	if c == nil {
		if len(it.sides) > 1 || it.disputed {
			return fmt.Errorf("it has %d sides and no conflict", len(it.sides))
		}
		return nil
	}
	v := it.weigh(c.ruling())
	if v.shown != it.shown || v.rule != c.rule || it.disputed != (c.status == contracts.ConflictOpen) || c.superseded() ||
		conflictIndex.Get(tx, indexKey(it.key, c.status).Uint(c.seq)) == nil {
		return fmt.Errorf("conflict %s is %s, and the rules say %v", c.id, c.status, v)
	}
	return nil
}
