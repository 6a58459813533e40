package knowledge

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/reputation"
	"github.com/moot/moot/fsm/internal/store"
)

func (a *area) assert(tx *store.Tx, c *ops.Call, in *contracts.AssertKnowledge) (*store.Ref, error) {
	if err := cmp.Or(mayWrite(&c.Caller, in.Key), reputation.Admit(tx, actor(&c.Caller))); err != nil {
		return nil, err
	}
	hash, err := hashOf("value", in.Value)
	if err != nil {
		return nil, err
	}
	in = new(*in)
	in.BaseVersion = named(tx, &c.Caller, in.BaseVersion)
	it := items.GetOrZero(tx, keyOf(in.Key))
	it.key = in.Key
	moved, err := it.relabel(c, in.DataTypes)
	if err != nil {
		return nil, err
	}
	e := a.begin(tx, c, it)
	ch := change{what: contracts.ChangeUpdated, about: hash}
	if moved || e.overrides(&c.Caller, in) && (hash != e.shown || !e.current().stands()) {
		e.startAfresh(hash, in, e.by != c.Caller.Account)
	} else {
		ch.what = e.enter(hash, in)
	}
	s := e.side(hash)
	if ch.evidence, err = e.addEvidence(s, in.Evidence); err != nil {
		return nil, err
	}
	if moved := e.support(s); !moved && len(ch.evidence) == 0 && ch.what == contracts.ChangeSupported {
		return &store.Ref{ID: in.Key}, nil
	}
	if err := e.fit(hash); err != nil {
		return nil, err
	}
	if ch.what == contracts.ChangeChallenged && e.dispute == nil {
		e.openConflict(c.Seed)
	}
	e.commit(ch)
	return &store.Ref{ID: in.Key}, nil
}

// enter sees to it that the item has a side for the value, and says what that took.
func (e *edit) enter(hash string, in *contracts.AssertKnowledge) contracts.Change {
	s, known := side{hash: hash, tier: contracts.TierCandidate}, e.side(hash)
	if known != nil {
		s = *known
	} else if s.bytes = keepText(e.tx, e.key, hash, in.Value); isRejected(e.tx, e.key, hash) {
		s.tier = contracts.TierRejected
	}
	switch {
	case e.version == 0:
		e.replace(s)
		return contracts.ChangeCreated
	case in.BaseVersion == e.version && hash != e.shown && s.contends() && e.updatable():
		e.replace(s)
		return contracts.ChangeUpdated
	case known != nil:
		return contracts.ChangeSupported
	}
	e.sides = append(e.sides, s)
	return contracts.ChangeChallenged
}

// updatable keeps an update from ending what is for an admin or a vote to end.
func (e *edit) updatable() bool {
	return e.current().tier == contracts.TierCandidate && !e.disputed && (e.dispute == nil || !e.dispute.voting())
}

func (e *edit) addEvidence(s *side, pieces []json.RawMessage) (added []string, err error) {
	for _, piece := range pieces {
		hash, err := hashOf("a piece of evidence", piece)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(s.evidence, hash) {
			s.bytes += keepText(e.tx, e.key, hash, piece)
			s.evidence, added = append(s.evidence, hash), append(added, hash)
		}
	}
	if len(s.evidence) > contracts.MaxEvidence {
		return nil, contracts.ErrTooLarge.Errorf("this value of %q would have %d pieces of evidence, and may have %d: assert it with fewer, or with none",
			e.key, len(s.evidence), contracts.MaxEvidence)
	}
	return added, nil
}

// support moves the editor's support to a side, unless it is there.
func (e *edit) support(s *side) (moved bool) {
	at, there := slices.BinarySearch(s.supporters, e.by)
	if there {
		return false
	}
	for i := range e.sides {
		e.sides[i].supporters = slices.DeleteFunc(e.sides[i].supporters, func(name string) bool { return name == e.by })
	}
	s.supporters = slices.Insert(s.supporters, at, e.by)
	s.challenges = s.hash != e.shown && e.protected()
	return true
}

// fit keeps the item within its bounds. It makes room by dropping the oldest
// sides that nobody holds any longer, which the history still has.
func (e *edit) fit(asserted string) error {
	for {
		var supporters, bytes int
		for _, s := range e.sides {
			supporters, bytes = supporters+len(s.supporters), bytes+s.bytes
		}
		if supporters > contracts.MaxSupporters {
			return contracts.ErrTooLarge.Errorf("%q has %d supporters, the most that an item may have: read it instead, or have a person confirm it", e.key, contracts.MaxSupporters)
		}
		if len(e.sides) <= contracts.MaxSides && bytes <= contracts.MaxKnowledgeBytes {
			return nil
		}
		i := slices.IndexFunc(e.sides, func(s side) bool { return s.hash != asserted && e.abandoned(&s) })
		if i < 0 || len(e.sides) == 2 { // a conflict keeps two
			return contracts.ErrTooLarge.Errorf("%q would have %d rival values of %d bytes with their evidence, and may have %d of %d: support one that it has, or have a person reject some",
				e.key, len(e.sides), bytes, contracts.MaxSides, contracts.MaxKnowledgeBytes)
		}
		e.sides = slices.Delete(e.sides, i, i+1)
	}
}

func (e *edit) abandoned(s *side) bool {
	if s.hash == e.shown || e.dispute != nil && e.dispute.voting() && s.hash == e.dispute.motion {
		return false
	}
	return !s.stands() || s.tier == contracts.TierCandidate && len(s.supporters) == 0
}
