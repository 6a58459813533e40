package knowledge

import (
	"encoding/hex"
	"iter"
	"slices"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// floors has one row after a reset: the version above which new items start.
var floors = store.DomainTable[store.Count](store.KnowledgeFloor)

// floorStep is more than the versions that one batch gives a new item.
const floorStep = 1000

func floor(tx *store.Tx) uint64 { return uint64(floors.GetOrZero(tx, nil).N) }

// named gives the version that a caller means. A built-in agent sends a new item
// and its next changes in one batch, and so counts that item's versions from 1.
// It cannot mean one from before a reset, which has ended its leases.
func named(tx *store.Tx, p *ops.Principal, version uint64) uint64 {
	if p.Builtin && version > 0 && version < floorStep {
		return floor(tx) + version
	}
	return version
}

// Standing is what a reset needs to know of an item.
type Standing struct {
	Key     string
	Version uint64
	Tier    contracts.Tier
	Label   contracts.DataTypes
	// Value is empty unless people have confirmed or approved it.
	Value string
}

// Standings yields the domain's items by key, from behind one or from the start.
// The caller has to bound the loop.
func Standings(tx *store.Tx, after string) iter.Seq[Standing] {
	return func(yield func(Standing) bool) {
		for _, it := range items.After(tx, nil, store.Parts(after)) {
			s := Standing{Key: it.key, Version: it.version, Tier: it.current().tier, Label: it.label}
			if rank(s.Tier) >= rank(contracts.TierConfirmed) {
				s.Value = textOf(tx, it.key, it.shown)
			}
			if !yield(s) {
				return
			}
		}
	}
}

// BringBack makes a value from before a reset the item's, as confirmed by an admin.
// It reports false, and changes nothing, if people have judged otherwise since.
func BringBack(tx *store.Tx, c *ops.Call, s Standing, admin, reason string) (bool, error) {
	hash, err := hashOf("value", ops.JSON(s.Value))
	if err != nil {
		return false, err
	}
	it, what := items.GetOrZero(tx, keyOf(s.Key)), contracts.ChangeCreated
	if it.key = s.Key; it.version > 0 {
		switch tier := it.current().tier; {
		case rank(tier) >= rank(contracts.TierConfirmed):
			return it.shown == hash, nil
		case tier == contracts.TierRejected, it.disputed, it.picked, isRejected(tx, it.key, hash), !c.Caller.Sees(it.label):
			return false, nil
		case !slices.Equal(it.label, s.Label):
			it.labelledAt, it.firstVersion = it.changes, it.version+1
		}
		what = contracts.ChangeUpdated
	}
	if it.label = s.Label; len(it.label) > 0 && it.seed == "" {
		it.seed = hex.EncodeToString(c.Seed[:])
	}
	e := begin(tx, it, admin, c.Caller.Under.Task, c.Caller.Under.TraceID)
	e.replace(side{hash: hash, tier: contracts.TierConfirmed, bytes: keepText(tx, it.key, hash, ops.JSON(s.Value))})
	e.support(e.current())
	e.commit(change{what: what, about: hash, reason: reason})
	return true, nil
}
