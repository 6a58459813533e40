package knowledge

import (
	"cmp"
	"fmt"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/reputation"
	"github.com/moot/moot/fsm/internal/store"
)

func (it *item) isAt(version uint64) error {
	if version != it.version {
		return contracts.ErrConflict.Errorf("%q is at version %d, not %d: read it again, and judge what it says now", it.key, it.version, version)
	}
	return nil
}

func (a *area) transition(tx *store.Tx, c *ops.Call, in *contracts.TransitionKnowledge) (*store.Ref, error) {
	if err := mayJudge(&c.Caller, in.Key, in.To); err != nil {
		return nil, err
	}
	it, err := find(tx, c, in.Key)
	if err != nil {
		return nil, err
	}
	if err := it.isAt(named(tx, &c.Caller, in.Version)); err != nil {
		return nil, err
	}
	e, s := a.begin(tx, c, it), it.current()
	if len(in.Side) > 0 {
		if s, err = it.choose("side", in.Side); err != nil {
			return nil, err
		}
	}
	if s.tier == in.To {
		return &store.Ref{ID: in.Key}, nil
	}
	if s.hash != e.shown && e.protected() && rank(in.To) >= rank(contracts.TierCandidate) {
		return nil, contracts.ErrConflict.Errorf("%q shows a value that is approved or was picked: to put this one in its place, an admin resolves conflict %s", e.key, e.dispute.id)
	}
	e.judge(s, in)
	if e.dispute != nil {
		e.dispute.withdraw(tx) // the voters were told other tiers
	}
	e.commit(change{what: contracts.ChangeTransition, about: s.hash, reason: in.Reason})
	return &store.Ref{ID: in.Key}, nil
}

func (e *edit) judge(s *side, in *contracts.TransitionKnowledge) {
	e.setTier(s, in.To, contracts.ChangeTransition, in.Reason)
	if in.To == contracts.TierRejected {
		for _, name := range s.supporters {
			// To take back one's own word is no lapse, and a built-in agent has no reputation.
			if name != e.by && access.HasRole(e.tx, name) {
				reputation.Record(e.tx, reputation.Account(name), reputation.AssertionRejected)
			}
		}
	}
	if s.hash != e.shown {
		return
	}
	e.picked = e.picked && s.stands()
	for i := range e.sides {
		rival := &e.sides[i]
		if !e.picked {
			rival.overruled, rival.challenges = false, false
		}
		// Or a value that had lost to the outdated one would come back as usable.
		if in.To == contracts.TierStale && len(in.Side) == 0 && rival.stands() {
			e.setTier(rival, in.To, contracts.ChangeTransition, in.Reason)
		}
	}
}

func (a *area) revert(tx *store.Tx, c *ops.Call, in *contracts.RevertKnowledge) (*store.Ref, error) {
	if err := mayJudge(&c.Caller, in.Key, ""); err != nil {
		return nil, err
	}
	it, err := find(tx, c, in.Key)
	if err != nil {
		return nil, err
	}
	if in.To != 0 {
		if err := it.isAt(in.Version); err != nil {
			return nil, err
		}
	}
	e, version := a.begin(tx, c, it), cmp.Or(in.To, in.Version)
	old := versions.Get(tx, under(e.key).Uint(version))
	switch {
	case version == e.version:
		return nil, contracts.ErrInvalid.Errorf("%q is at version %d already: give an earlier one from knowledge.history", e.key, version)
	case old == nil:
		return nil, contracts.ErrNotFound.Errorf("%q has no version %d: it is at version %d, and knowledge.history shows the earlier ones", e.key, version, e.version)
	case version < e.firstVersion:
		return nil, contracts.ErrConflict.Errorf("version %d of %q was about other data types: give version %d or a later one", version, e.key, e.firstVersion)
	case e.dispute != nil && (e.disputed || e.picked || e.dispute.voting()) && !c.Caller.May(contracts.MayResolveConflict):
		return nil, contracts.ErrDenied.Errorf("conflict %s about %q is for an admin or a vote to decide: ask an admin to resolve it, or to revert", e.dispute.id, e.key)
	}
	// What was found wrong or outdated has to earn its tier again.
	if !old.stands() || isRejected(tx, e.key, old.hash) {
		old.tier = contracts.TierCandidate
		rejections.Delete(tx, under(e.key).Tail(old.hash))
	}
	if known := e.side(old.hash); known != nil {
		old.supporters = append(old.supporters, known.supporters...)
	}
	reason := because(fmt.Sprintf("reverted to version %d", version), in.Reason)
	if e.disputed {
		e.dispute.decide(e, verdict{old.hash, contracts.ByRevert, reason}, true)
	}
	e.replace(*old)
	if len(old.supporters) < contracts.MaxSupporters {
		e.support(e.current())
	}
	e.commit(change{what: contracts.ChangeReverted, about: old.hash, reason: reason})
	return &store.Ref{ID: in.Key}, nil
}

// because adds a person's reason, if there is one, to moot's.
func because(what, reason string) string {
	if reason == "" {
		return what
	}
	return what + ": " + reason
}
