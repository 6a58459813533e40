package proof

import (
	"fmt"
	"maps"
	"slices"

	"github.com/moot/moot/contracts"
)

// Rule is how a vote is counted. The swarm and a certificate's reader count by
// the same one.
type Rule struct {
	// ByReputation gives each voter its reputation as its weight, in place of 1.
	ByReputation bool
	// Needed gives the weight of yes votes that accepts, from that of the roster.
	Needed func(total int64) int64
}

// A new rule is one more row. None may change, or old certificates would fail.
var rules = map[contracts.Rule]Rule{
	contracts.RuleMajority:      {Needed: overHalf},
	contracts.RuleSupermajority: {Needed: func(total int64) int64 { return 2*total/3 + 1 }},
	contracts.RuleUnanimous:     {Needed: func(total int64) int64 { return total }},
	contracts.RuleWeighted:      {Needed: overHalf, ByReputation: true},
}

func overHalf(total int64) int64 { return total/2 + 1 }

// LookupRule finds a rule by its name.
func LookupRule(name contracts.Rule) (Rule, error) {
	rule, ok := rules[name]
	if !ok {
		return rule, fmt.Errorf("there is no rule %.200q: use one of %q", name, slices.Sorted(maps.Keys(rules)))
	}
	return rule, nil
}

// Tally is the weights of a roster, by what its voters have said.
type Tally struct{ Yes, No, Silent int64 }

// Add counts one seat. Its vote is empty if it has cast none.
func (t *Tally) Add(vote contracts.Vote, weight int64) {
	switch vote {
	case contracts.VoteYes:
		t.Yes += weight
	case contracts.VoteNo:
		t.No += weight
	default:
		t.Silent += weight
	}
}

// Total is the weight of the whole roster.
func (t *Tally) Total() int64 { return t.Yes + t.No + t.Silent }

// Decide gives accepted or rejected as soon as the silent can no longer change
// that, and open until then.
func (r Rule) Decide(t Tally) contracts.Outcome {
	switch needed := max(r.Needed(t.Total()), 1); {
	case t.Yes >= needed:
		return contracts.OutcomeAccepted
	case t.Yes+t.Silent < needed:
		return contracts.OutcomeRejected
	}
	return contracts.OutcomeOpen
}
