package knowledge

import (
	"encoding/hex"
	"slices"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
)

// actor is the name under which a call goes on record. A built-in agent that
// carries out a person's decision does so in that person's name.
func actor(p *ops.Principal) string {
	if p.Borrows(contracts.MayJudgeKnowledge) {
		return p.Under.Person
	}
	return p.Account
}

// mayWrite keeps each agent's prefix for that agent, and for the people whom the
// matrix lets edit what is there.
func mayWrite(p *ops.Principal, key string) error {
	keeper := contracts.KeeperOf(key)
	switch {
	case p.Builtin && !p.Learns():
		return contracts.ErrDenied.Errorf("the task's requester had the role %s, under which nothing is learned: leave knowledge as it is", p.Role)
	case keeper.Agent == "":
		return nil
	case p.Builtin && p.Account != string(keeper.Agent):
		return contracts.ErrDenied.Errorf("keys under %s are %s's: send it a request", keeper.Keeps, keeper.Code)
	case !p.May(keeper.Edits):
		return contracts.ErrDenied.Errorf("keys under %s are for learners and admins to change, and %q has the role %s: use another prefix", keeper.Keeps, p.Account, p.Role)
	}
	return nil
}

// mayJudge lets a built-in agent judge for a person, or mark its own items stale.
func mayJudge(p *ops.Principal, key string, to contracts.Tier) error {
	own := string(contracts.KeeperOf(key).Agent) == p.Account
	if p.Builtin && (!own || to != contracts.TierStale && !p.Borrows(contracts.MayJudgeKnowledge)) {
		return contracts.ErrDenied.Errorf("%q judges only its own items, and only marks them stale unless a person has asked for more", p.Account)
	}
	return mayWrite(p, key)
}

// relabel gives the item the label of an assertion. It reports an item that is
// now about other data types, as when a table's name is used again.
func (it *item) relabel(c *ops.Call, given contracts.DataTypes) (moved bool, err error) {
	p, keeper := &c.Caller, contracts.KeeperOf(it.key)
	label, err := p.Label(given)
	switch {
	case err != nil:
		return false, err
	case p.Account == string(keeper.Agent) && it.version > 0 && len(given) > 0 && !slices.Equal(given, it.label):
		it.label, moved = label, true
		it.labelledAt, it.firstVersion = it.changes, it.version+1
	// One refusal for a key that is hidden and one that is free, so that it tells nothing.
	case !p.Sees(it.label), it.version == 0 && keeper.Agent != "" && !p.Builtin && len(p.AllowedTypes) > 0:
		return false, contracts.ErrDenied.Errorf("%q is no item of the allowed_types %q: assert one that knowledge.list shows, or use another prefix", it.key, p.AllowedTypes)
	case it.version > 0:
		if len(given) > 0 && !slices.Equal(given, it.label) {
			return false, contracts.ErrInvalid.Errorf("%q has the data types %q already: leave data_types out", it.key, it.label)
		}
	case p.Builtin || keeper.Agent != "":
		if it.label = label; len(label) == 0 {
			it.label = contracts.Reach(nil)
		}
	case len(given) > 0:
		return false, contracts.ErrInvalid.Errorf("data_types is for keys under %s and %s: leave it out", contracts.StructurePrefix, contracts.MeaningPrefix)
	}
	if len(it.label) > 0 && it.seed == "" {
		it.seed = hex.EncodeToString(c.Seed[:])
	}
	return moved, nil
}

// seesPast reports whether a principal may know of what the item was under its
// earlier labels.
func seesPast(p *ops.Principal) bool { return len(p.AllowedTypes) == 0 }

// overrides reports an assertion by the item's keeper that takes the place of what
// it has read, although that is no candidate: a person's edit, or news about what
// had turned stale. What only an admin or a vote may end, it leaves to those.
func (e *edit) overrides(p *ops.Principal, in *contracts.AssertKnowledge) bool {
	if e.version == 0 || in.BaseVersion != e.version || p.Account != string(contracts.KeeperOf(e.key).Agent) {
		return false
	}
	settled := !e.protected() && !e.disputed && (e.dispute == nil || !e.dispute.voting())
	if p.Borrows(contracts.MayJudgeKnowledge) {
		return settled || p.May(contracts.MayResolveConflict)
	}
	return settled && e.current().tier == contracts.TierStale
}

// startAfresh makes a value the item's only one, as a candidate. It stays
// rejected unless a person gives it.
func (e *edit) startAfresh(hash string, in *contracts.AssertKnowledge, byPerson bool) {
	s := side{hash: hash, tier: contracts.TierCandidate, bytes: keepText(e.tx, e.key, hash, in.Value)}
	if byPerson {
		rejections.Delete(e.tx, under(e.key).Tail(hash))
	} else if isRejected(e.tx, e.key, hash) {
		s.tier = contracts.TierRejected
	}
	if e.disputed {
		e.dispute.decide(e, verdict{hash, contracts.ByRevert, "a new value took the place of all sides"}, true)
	}
	e.replace(s)
}
