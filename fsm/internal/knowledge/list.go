package knowledge

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// selected yields, by key, the items that pass a list's filters. It merges the
// index of each wanted tier, and so reads no other item, but those that their
// labels hide. No cursor could name those, so it passes over all of them.
func selected(tx *store.Tx, c *ops.Call, in *contracts.ListKnowledge) iter.Seq[*item] {
	return func(yield func(*item) bool) {
		heads := map[string]contracts.Tier{} // the next key of each tier
		advance := func(tier contracts.Tier, after string) {
			if key := following(tx, tier, in.Prefix, after); key != "" {
				heads[key] = tier
			}
		}
		for _, tier := range tiers[lowestRank(tx, in.MinTier):] {
			if in.Tier == "" || in.Tier == tier {
				advance(tier, in.After)
			}
		}
		for len(heads) > 0 {
			key := slices.Sorted(maps.Keys(heads))[0]
			if it := items.Get(tx, keyOf(key)); c.Caller.Sees(it.label) && !yield(it) {
				return
			}
			advance(heads[key], key)
			delete(heads, key)
		}
	}
}

// Usable yields the usable items under a prefix that the caller may know of.
func Usable(tx *store.Tx, c *ops.Call, prefix string) iter.Seq[contracts.KnowledgeItem] {
	return func(yield func(contracts.KnowledgeItem) bool) {
		for it := range selected(tx, c, &contracts.ListKnowledge{Prefix: prefix, MinTier: contracts.TierUsable}) {
			if !yield(it.show(tx)) {
				return
			}
		}
	}
}

// following gives a tier's first key after another that has a prefix, or none.
func following(tx *store.Tx, tier contracts.Tier, prefix, after string) string {
	rest, within := strings.CutPrefix(after, prefix)
	if !within {
		if rest = ""; after > prefix {
			return ""
		}
	}
	for tail := range byTier.After(tx, tierKey(tier, prefix), store.Parts(rest)) {
		if key := prefix + tail.Tail(); key != after {
			return key
		}
	}
	return ""
}

func list(tx *store.Tx, c *ops.Call, in *contracts.ListKnowledge) (*contracts.Page[contracts.KnowledgeItem], error) {
	pager := ops.NewPager[contracts.KnowledgeItem](in.Limit)
	for it := range selected(tx, c, in) {
		if !pager.Add(it.show(tx), it.key, it.size()) {
			break
		}
	}
	return pager.Page(), nil
}

func listTiers(tx *store.Tx, c *ops.Call, in *contracts.ListKnowledge) (*contracts.Page[contracts.KnowledgeTier], error) {
	pager := ops.NewPager[contracts.KnowledgeTier](in.Limit)
	for it := range selected(tx, c, in) {
		out := contracts.KnowledgeTier{Key: it.key, Version: it.version, Tier: it.current().tier, Usable: it.usable(tx), Disputed: it.disputed}
		if !pager.Add(out, it.key, frameSize+ops.TextSize(it.key)) {
			break
		}
	}
	return pager.Page(), nil
}
