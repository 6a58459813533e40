package knowledge

import (
	"crypto/sha256"
	"encoding/hex"
	"iter"
	"slices"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// Export yields the items that p may see by key, from behind one or from the start,
// each as its values and then itself. The caller has to bound the loop.
func Export(tx *store.Tx, p *ops.Principal, after string) iter.Seq2[string, []contracts.BundleRecord] {
	return func(yield func(string, []contracts.BundleRecord) bool) {
		for _, it := range items.After(tx, nil, store.Parts(after)) {
			if p.Sees(it.label) && !yield(it.key, it.export(tx)) {
				return
			}
		}
	}
}

func (it *item) export(tx *store.Tx) (records []contracts.BundleRecord) {
	out := &contracts.BundleItem{Key: it.key, Version: it.version, DataTypes: it.label, Shown: it.shown, UpdatedAt: ops.Time(it.updatedAt)}
	if c := conflicts.Get(tx, seqKey(it.conflict)); c != nil && it.picked {
		out.PickedBy = c.pickedRule
	}
	written := map[string]bool{}
	for _, s := range it.sides {
		out.Sides = append(out.Sides, contracts.BundleSide{
			ValueHash: s.hash, Tier: s.tier, Supporters: s.supporters, Evidence: s.evidence, Overruled: s.overruled, Challenges: s.challenges,
		})
		for _, hash := range append([]string{s.hash}, s.evidence...) {
			if !written[hash] {
				written[hash] = true
				records = append(records, contracts.BundleRecord{Value: &contracts.BundleValue{Key: it.key, Value: ops.JSON(textOf(tx, it.key, hash))}})
			}
		}
	}
	return append(records, contracts.BundleRecord{Item: out})
}

// ImportValue keeps a value for an item that is to follow.
func ImportValue(tx *store.Tx, in *contracts.BundleValue) error {
	hash, err := hashOf("value", in.Value)
	if err == nil {
		keepText(tx, in.Key, hash, in.Value)
	}
	return err
}

// ImportItem adds an item to a domain that no call reaches yet, and so publishes
// nothing. It refuses one that the rules would not have left as it is.
func ImportItem(tx *store.Tx, c *ops.Call, in *contracts.BundleItem) error {
	if items.Get(tx, keyOf(in.Key)) != nil {
		return contracts.ErrInvalid.Errorf("the item %q comes twice: export the domain again", in.Key)
	}
	it := &item{key: in.Key, version: in.Version, shown: in.Shown, label: in.DataTypes, changes: 1, updatedAt: ops.Past(tx, in.UpdatedAt)}
	if len(it.label) == 0 && contracts.KeeperOf(it.key).Agent != "" {
		it.label = contracts.Reach(nil)
	}
	if len(it.label) > 0 {
		seed := sha256.Sum256(append(c.Seed[:], it.key...))
		it.seed = hex.EncodeToString(seed[:len(c.Seed)])
	}
	if err := it.importSides(tx, in.Sides); err != nil {
		return err
	}
	e := begin(tx, it, c.Caller.Account, "", "")
	if len(it.sides) > 1 {
		e.importConflict(c.Seed, in.PickedBy)
	}
	items.Put(tx, keyOf(it.key), it)
	byTier.Put(tx, tierKey(it.current().tier, it.key), &store.Empty{})
	e.remember(change{what: contracts.ChangeImported, about: it.shown})
	if it.audit(tx) != nil {
		return contracts.ErrInvalid.Errorf("the item %q shows another side than the rules of conflicts do: export the domain again", in.Key)
	}
	return nil
}

func (it *item) importSides(tx *store.Tx, sides []contracts.BundleSide) error {
	total := 0
	for _, in := range sides {
		s := side{hash: in.ValueHash, tier: in.Tier, supporters: slices.Sorted(slices.Values(in.Supporters)), evidence: in.Evidence, overruled: in.Overruled, challenges: in.Challenges}
		for i, hash := range append([]string{s.hash}, s.evidence...) {
			text := texts.Get(tx, under(it.key).Tail(hash))
			if text == nil {
				return contracts.ErrInvalid.Errorf("the item %q names a value that has not come before it: export the domain again", it.key)
			}
			if s.bytes, total = s.bytes+len(text.ID), total+len(text.ID); total > contracts.MaxKnowledgeBytes || i > 0 && len(text.ID) > contracts.MaxEvidenceBytes {
				return contracts.ErrTooLarge.Errorf("the item %q, or a piece of its evidence, is larger than one may be: export the domain again", it.key)
			}
		}
		if it.sides = append(it.sides, s); s.tier == contracts.TierRejected {
			rejections.Put(tx, under(it.key).Tail(s.hash), &store.Empty{})
		}
	}
	return nil
}

func (e *edit) importConflict(seed [16]byte, pickedBy contracts.ConflictRule) {
	e.openConflict(seed)
	c, status := e.dispute, contracts.ConflictOpen
	if e.picked = pickedBy != ""; e.picked {
		c.pickedHash, c.pickedRule, c.pickedReason = e.shown, pickedBy, "it was picked before the domain was exported"
	}
	v := e.weigh(c.ruling())
	if c.rule, c.reason, e.disputed = v.rule, v.reason, v.rule == ""; !e.disputed {
		status, c.winner, c.resolvedAt, c.resolvedBy = contracts.ConflictResolved, v.shown, e.tx.Now, contracts.SystemAccount
	}
	c.setStatus(e.tx, status)
	c.save(e.tx)
}
