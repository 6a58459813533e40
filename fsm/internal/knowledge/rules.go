package knowledge

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/moot/moot/contracts"
)

// verdict is where a conflict stands. One without a rule is open.
type verdict struct {
	shown  string // a side's hash
	rule   contracts.ConflictRule
	reason string
}

// stronger sorts by the fixed rules. The hash only says which of tied sides is shown.
func stronger(a, b side) int {
	return cmp.Or(
		cmp.Compare(rank(b.tier), rank(a.tier)),
		cmp.Compare(len(b.supporters), len(a.supporters)),
		cmp.Compare(len(b.evidence), len(a.evidence)),
		cmp.Compare(a.hash, b.hash),
	)
}

// ranked gives the side with a hash, and then the others, strongest first.
func ranked(sides []side, first string) []side {
	sides = slices.SortedFunc(slices.Values(sides), stronger)
	if i := slices.IndexFunc(sides, func(s side) bool { return s.hash == first }); i > 0 {
		s := sides[i]
		sides = slices.Insert(slices.Delete(sides, i, i+1), 0, s)
	}
	return sides
}

// weigh runs the fixed rules on an item with rival sides. ruling is what an admin
// or a vote last decided. The reasons go in the ledger, so their wording is part
// of the entry format.
func (it *item) weigh(ruling verdict) verdict {
	if it.protected() && slices.ContainsFunc(it.sides, func(s side) bool { return s.challenges && s.contends() && len(s.supporters) > 0 }) {
		if it.current().tier == contracts.TierApproved {
			return verdict{it.shown, "", "an approved value is challenged"}
		}
		return verdict{it.shown, "", "a value that an admin or a vote picked is challenged"}
	}
	if it.picked {
		return ruling
	}
	sides := ranked(it.sides, "")
	first, second := sides[0], sides[1]
	switch {
	case !first.stands():
		return verdict{it.shown, contracts.ByTier, "every value is stale or rejected"}
	case first.tier != second.tier:
		return verdict{first.hash, contracts.ByTier, fmt.Sprintf("higher tier: %s against %s", first.tier, second.tier)}
	case len(first.supporters) != len(second.supporters):
		return verdict{first.hash, contracts.BySupporters, fmt.Sprintf("more supporters: %d against %d", len(first.supporters), len(second.supporters))}
	case len(first.evidence) != len(second.evidence):
		return verdict{first.hash, contracts.ByEvidence, fmt.Sprintf("more evidence: %d against %d", len(first.evidence), len(second.evidence))}
	}
	return verdict{first.hash, "", "a tie in tier, supporters and evidence"}
}
