package dialogue

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/moot/moot/agents/internal/calculator"
	"github.com/moot/moot/contracts"
)

// tiers are those that a plan can have, lowest first.
var tiers = []contracts.Tier{contracts.TierCandidate, contracts.TierConfirmed, contracts.TierApproved}

// weighRival settles it when A1 and the model have plans with different results.
func (t *turn) weighRival(ctx context.Context) {
	if t.rival.Plan == nil || len(t.moved) > 0 || reflect.DeepEqual(t.rival.Plan, t.reading.Plan) {
		return
	}
	ctx, stop := within(ctx, toDoWithout)
	defer stop()
	other, err := t.run(ctx, t.loaded.Catalog, t.rival.Plan)
	if err != nil || sameValues(t.result, other) {
		return
	}
	rule, reason := decide(t.answer.Knowledge, len(t.reading.Keys))
	t.decision = &contracts.Evidence{Kind: contracts.EvidenceDecision, Winner: contracts.ByInterpreter, Rule: rule, Reason: reason, Rival: t.rival.Plan}
	t.note("The language model read the question differently. By the conflict rules the built-in reading stands: check that the steps are what you meant.")
}

// decide applies the conflict rules: tier, then supporters, then evidence. A
// plan has the lowest tier of what it rests on, and a model's draft, which nobody
// has confirmed, is a candidate. Each plan has one supporter. A1's evidence is its
// account of every word, and each link or concept that it used; a draft comes with
// none. So no model outvotes A1, and what is recorded is the rule that says why.
func decide(used []contracts.KnowledgeUsed, keys int) (contracts.ConflictRule, string) {
	lowest := 0
	for i, item := range used {
		if rank := max(slices.Index(tiers, item.Tier), 0); i == 0 || rank < lowest {
			lowest = rank
		}
	}
	if lowest > 0 {
		return contracts.ByTier, fmt.Sprintf("higher tier: the interpreter's plan rests on %s knowledge, and the model's draft is a candidate", tiers[lowest])
	}
	return contracts.ByEvidence, fmt.Sprintf(
		"more evidence, with tier and supporters equal: %d against 0, as only the interpreter's plan accounts for every word of the question", 1+keys)
}

// sameValues ignores the names of the columns.
func sameValues(a, b *calculator.Result) bool {
	return a.Total == b.Total && slices.EqualFunc(a.Rows, b.Rows, func(x, y []calculator.Value) bool {
		return slices.EqualFunc(x, y, func(v, w calculator.Value) bool { return v.Kind == w.Kind && v.Text == w.Text })
	})
}
