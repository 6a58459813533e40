package reputation

import (
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/roster"
	"github.com/moot/moot/fsm/internal/store"
)

// Register adds the area's operations.
func Register(r *ops.Registry) {
	ops.Read(r, contracts.ReputationList, list)
	ops.Write(r, contracts.QuarantineLift, lift, func(tx *store.Tx, _ *ops.Call, in *contracts.LiftQuarantine, who *store.Ref) (*contracts.Reputation, error) {
		return new(show(tx, Who(who.ID), in.Voter)), nil
	})
}

func show(tx *store.Tx, who Who, voter string) contracts.Reputation {
	s := table.GetOrZero(tx, who.key())
	return contracts.Reputation{
		Voter: voter, Score: s.score(tx.Now),
		LeasesLost: s.counts[LeaseLost], VotesMissed: s.counts[VoteMissed], AssertionsRejected: s.counts[AssertionRejected], DoubleVotes: s.counts[doubleVote],
		Quarantined: s.quarantinedFor != "", QuarantinedAt: ops.Time(s.quarantinedAt), QuarantinedFor: s.quarantinedFor,
	}
}

// list gives the accounts and then the members, which is the order of their names.
func list(tx *store.Tx, _ *ops.Call, in *contracts.ListReputations) (*contracts.Page[contracts.Reputation], error) {
	const size = 400 // of an item, but for its name
	pager := ops.NewPager[contracts.Reputation](in.Limit)
	add := func(who Who, voter string) bool {
		return pager.Add(show(tx, who, voter), voter, size+ops.TextSize(voter))
	}
	if after, among := strings.CutPrefix(in.After, contracts.AgentPrefix); among || in.After == "" {
		for name := range access.Voters(tx, after) {
			if !add(Account(name), contracts.AgentPrefix+name) {
				return pager.Page(), nil
			}
		}
	} else if !strings.HasPrefix(in.After, contracts.MemberPrefix) {
		return nil, contracts.ErrInvalid.Errorf("after is %.200q, which is no voter: pass the next of a page unchanged, or leave after out", in.After)
	}
	for _, m := range roster.Present(tx) {
		if voter := contracts.MemberPrefix + m.Name; voter > in.After && !add(Member(m.ID), voter) {
			break
		}
	}
	return pager.Page(), nil
}
