package knowledge

import (
	"cmp"
	"encoding/json"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/proposals"
	"github.com/moot/moot/fsm/internal/store"
)

// frameSize bounds an item, side, change or conflict as JSON, but for its texts.
const frameSize = 512

type area struct{ causeOf proposals.Cause }

// Register adds the area's operations.
func Register(r *ops.Registry, causeOf proposals.Cause) {
	a := &area{causeOf}
	ops.Write(r, contracts.KnowledgeAssert, a.assert, showWritten[contracts.AssertKnowledge])
	ops.Write(r, contracts.KnowledgeTransition, a.transition, showWritten[contracts.TransitionKnowledge])
	ops.Write(r, contracts.KnowledgeRevert, a.revert, showWritten[contracts.RevertKnowledge])
	ops.Read(r, contracts.KnowledgeGet, get)
	ops.Read(r, contracts.KnowledgeList, list)
	ops.Read(r, contracts.KnowledgeTiers, listTiers)
	ops.Read(r, contracts.KnowledgeSearch, search)
	ops.Read(r, contracts.KnowledgeHistory, listChanges)

	ops.Read(r, contracts.ConflictList, listConflicts)
	ops.Read(r, contracts.ConflictGet, func(tx *store.Tx, call *ops.Call, in *contracts.GetConflict) (*contracts.OneConflict, error) {
		if c := lookUpConflict(tx, in.ID); c != nil && call.Caller.Sees(c.label) && (c.status == contracts.ConflictOpen || c.voting()) {
			call.WaitOn = []store.WaitKey{c.waitKey(tx)}
		}
		return showConflict(tx, call, in.ID)
	})
	ops.Write(r, contracts.ConflictResolve, a.resolve, func(tx *store.Tx, call *ops.Call, _ *contracts.ResolveConflict, c *store.Ref) (*contracts.OneConflict, error) {
		return showConflict(tx, call, c.ID)
	})
	ops.Linger(r, contracts.ConflictResolve, func(tx *store.Tx, receipt *store.Ref) []store.WaitKey {
		if c := lookUpConflict(tx, receipt.ID); c != nil && c.voting() {
			return []store.WaitKey{c.waitKey(tx)}
		}
		return nil
	})
}

// lowestRank gives the rank that a min_tier asks for. None lets every tier pass.
func lowestRank(tx *store.Tx, minTier contracts.Tier) int {
	if minTier == contracts.TierUsable {
		minTier = access.Settings(tx).UsableTier
	}
	return max(rank(minTier), 0)
}

func textsOf(tx *store.Tx, key string, hashes []string) (out []json.RawMessage) {
	for _, hash := range hashes {
		out = append(out, ops.JSON(textOf(tx, key, hash)))
	}
	return out
}

func (s *side) size() int {
	return frameSize + s.bytes + len(s.evidence) + ops.TextSize(s.supporters...)
}

func (s *side) show(tx *store.Tx, key string) contracts.Side {
	return contracts.Side{
		Value: ops.JSON(textOf(tx, key, s.hash)), ValueHash: s.hash, Tier: s.tier,
		Supporters: ops.List(s.supporters), Evidence: ops.List(textsOf(tx, key, s.evidence)), Overruled: s.overruled,
	}
}

func (it *item) size() int { return it.current().size() + ops.TextSize(it.key) }

func (it *item) usable(tx *store.Tx) bool {
	return rank(it.current().tier) >= lowestRank(tx, contracts.TierUsable)
}

func (it *item) show(tx *store.Tx) contracts.KnowledgeItem {
	s := it.current().show(tx, it.key)
	out := contracts.KnowledgeItem{
		Key: it.key, Value: s.Value, Version: it.version, Tier: s.Tier, Usable: it.usable(tx), Disputed: it.disputed,
		ValueHash: s.ValueHash, Supporters: s.Supporters, Evidence: s.Evidence, UpdatedAt: ops.Time(it.updatedAt),
	}
	if it.conflict != 0 {
		out.ConflictID = conflicts.Get(tx, seqKey(it.conflict)).id
	}
	return out
}

func (it *item) output(tx *store.Tx, withConflict bool) *contracts.OneKnowledgeItem {
	out := &contracts.OneKnowledgeItem{Item: it.show(tx)}
	if withConflict {
		c, _ := conflicts.Get(tx, seqKey(it.conflict)).show(tx)
		out.Conflict = &c
	}
	return out
}

func showWritten[In any](tx *store.Tx, c *ops.Call, _ *In, key *store.Ref) (*contracts.OneKnowledgeItem, error) {
	it, err := find(tx, c, key.ID)
	if err != nil {
		return nil, err
	}
	return it.output(tx, it.conflict != 0), nil
}

// StandingOf gives an item as an answer would name it now, if the caller may know of it.
func StandingOf(tx *store.Tx, c *ops.Call, key string) (contracts.KnowledgeUsed, bool) {
	it, err := find(tx, c, key)
	if err != nil {
		return contracts.KnowledgeUsed{}, false
	}
	return contracts.KnowledgeUsed{Key: key, Version: it.version, Tier: it.current().tier, Disputed: it.disputed}, true
}

func get(tx *store.Tx, c *ops.Call, in *contracts.GetKnowledge) (*contracts.OneKnowledgeItem, error) {
	it, err := find(tx, c, in.Key)
	if err != nil {
		return nil, err
	}
	if tier, lowest := it.current().tier, lowestRank(tx, in.MinTier); rank(tier) < lowest {
		return nil, contracts.ErrNotFound.Errorf("%q has the tier %s, which is below %s: have a person raise it with knowledge.transition, or leave min_tier out", in.Key, tier, tiers[lowest])
	}
	return it.output(tx, it.disputed), nil
}

func (c *conflict) show(tx *store.Tx) (out contracts.Conflict, size int) {
	out = contracts.Conflict{
		ID: c.id, Key: c.key, Status: c.status, Rule: c.rule, Reason: c.reason, Winner: c.winner, Superseded: c.superseded(),
		OpenedAt: ops.Time(c.openedAt), ResolvedAt: ops.Time(c.resolvedAt), ResolvedBy: c.resolvedBy,
	}
	if c.proposal != "" {
		out.Vote = &contracts.ConflictVote{ProposalID: c.proposal, ValueHash: c.motion, Outcome: c.outcome, Reason: c.closure}
	}
	sides, shown := c.sides, c.shown
	if !c.superseded() {
		it := items.Get(tx, keyOf(c.key))
		sides, shown = it.sides, it.shown
	}
	for _, s := range ranked(sides, shown) {
		out.Sides, size = append(out.Sides, s.show(tx, c.key)), size+s.size()
	}
	return out, size + frameSize + ops.TextSize(c.key, c.reason, c.resolvedBy)
}

func showConflict(tx *store.Tx, call *ops.Call, id string) (*contracts.OneConflict, error) {
	c, err := findConflict(tx, call, id)
	if err != nil {
		return nil, err
	}
	it, err := find(tx, call, c.key)
	if err != nil {
		return nil, err
	}
	out, _ := c.show(tx)
	return &contracts.OneConflict{Conflict: out, Item: it.show(tx)}, nil
}

func listConflicts(tx *store.Tx, call *ops.Call, in *contracts.ListConflicts) (*contracts.Page[contracts.Conflict], error) {
	after, err := ops.NumberIn(cmp.Or(in.After, "0"))
	if err != nil {
		return nil, contracts.ErrInvalid.Errorf("after is %.200q: give a conflict's id, or the next of the page before", in.After)
	}
	pager := ops.NewPager[contracts.Conflict](in.Limit)
	for rest := range conflictIndex.Beyond(tx, indexKey(in.Key, in.Status), after, in.NewestFirst) {
		if c := conflicts.Get(tx, store.Key(rest)); !call.Caller.Sees(c.label) {
			if !pager.Skip(c.id) {
				break
			}
		} else if out, size := c.show(tx); !pager.Add(out, out.ID, size) {
			break
		}
	}
	return pager.Page(), nil
}
