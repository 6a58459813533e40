// Package wording puts plans and results into words, and checks such words
// against a result. A sentence restates the measure and every condition, so that
// a person sees when a question was misread.
package wording

import (
	"fmt"

	"github.com/moot/moot/agents/internal/choose"
	"github.com/moot/moot/contracts"
)

// Steps gives a checked plan as short sentences, by which a person can tell what was calculated.
func Steps(plan *contracts.QueryPlan) (steps []string) {
	p := phraser{plan: plan}
	say := func(format string, args ...any) { steps = append(steps, fmt.Sprintf(format, args...)) }
	say("Take the rows of %s.", clean(plan.Table))
	for _, join := range plan.Joins {
		say("Match each with the rows of %s whose %s equals its %s.", clean(join.Table), readable(join.Column), p.phrase(join.On))
	}
	if plan.Where != nil {
		say("Keep the rows where %s.", p.condition(*plan.Where, false))
	}
	if len(plan.GroupBy) > 0 {
		say("Group them by %s.", list(p.phrases(plan.GroupBy), "and"))
	}
	if plan.Having != nil {
		say("Keep the groups where %s.", p.condition(*plan.Having, false))
	}
	var outputs, keys []string
	for _, output := range plan.Select {
		outputs = append(outputs, p.definite(output.Value))
	}
	if len(plan.GroupBy) > 0 {
		say("For each group, give %s.", list(outputs, "and"))
	} else {
		say("Give %s.", list(outputs, "and"))
	}
	for _, key := range plan.OrderBy {
		keys = append(keys, p.sortKey(key))
	}
	if len(keys) > 0 {
		say("Sort by %s.", list(keys, "and then by"))
	}
	if plan.Distinct {
		say("Drop repeats.")
	}
	if plan.Offset > 0 {
		say("Skip the first%s.", amount(plan.Offset))
	}
	if plan.Limit > 0 {
		which, ties := "first", ""
		if plan.Offset > 0 {
			which = "next"
		}
		if len(keys) > 0 {
			ties = ", with any ties"
		}
		say("Keep the %s%s%s.", which, amount(plan.Limit), ties)
	}
	return steps
}

// amount follows "the first", and is empty for one.
func amount(n int) string {
	if n == 1 {
		return ""
	}
	return fmt.Sprint(" ", n)
}

func (p phraser) sortKey(key contracts.PlanOrdering) string {
	return fmt.Sprintf("%s (%s first)", p.phrase(key.Value), p.extreme(key.Value, key.Descending))
}

func (p phraser) extreme(e contracts.Expression, highest bool) string {
	if p.isDate(e) {
		return choose.Either(highest, "latest", "earliest")
	}
	return choose.Either(highest, "highest", "lowest")
}

// selection says which rows order_by, offset and limit keep, as in "with the highest price".
func (p phraser) selection() string {
	plan := p.plan
	if plan.Limit == 0 && plan.Offset == 0 {
		return ""
	}
	var text string
	switch keys := plan.OrderBy; {
	case plan.Limit == 1 && len(keys) > 0 && keys[0].Value.Op != contracts.OpRow:
		text = " with the " + place(plan.Offset) + p.extreme(keys[0].Value, keys[0].Descending) + " " + p.operand(keys[0].Value, "")
	case len(keys) > 0 && keys[0].Value.Op != contracts.OpRow:
		text = " with the " + p.extreme(keys[0].Value, keys[0].Descending) + " " + p.operand(keys[0].Value, "")
		if plan.Offset > 0 {
			text += " after the first" + amount(plan.Offset)
		}
	default:
		end := choose.Either(len(keys) > 0 && keys[0].Descending, "last", "first")
		if text = " listed " + end; plan.Offset > 0 {
			text = " listed " + choose.Either(end == "last", "before", "after") + " the " + end + amount(plan.Offset)
		}
	}
	for i := 1; i < len(plan.OrderBy); i++ {
		text += " and then by " + p.sortKey(plan.OrderBy[i])
	}
	return text
}

// place gives such as "2nd " for an offset of 1, and nothing for none.
func place(offset int) string {
	n, suffix := uint(offset)+1, "th"
	if offset == 0 {
		return ""
	} else if n%10 >= 1 && n%10 <= 3 && n%100/10 != 1 {
		suffix = []string{"st", "nd", "rd"}[n%10-1]
	}
	return fmt.Sprint(n, suffix, " ")
}

// query words a sub-query as a noun.
func (p phraser) query(plan *contracts.QueryPlan) string {
	inner := phraser{plan: plan, result: p.result}
	text := inner.phrase(plan.Select[0].Value)
	if plan.Where != nil {
		text += choose.Either(plan.Table == p.plan.Table, "", " in "+clean(plan.Table)) + " where " + inner.condition(*plan.Where, false)
	} else {
		text += " in all of " + clean(plan.Table)
	}
	if len(plan.GroupBy) > 0 {
		text += ", by " + list(inner.phrases(plan.GroupBy), "and")
	}
	if plan.Having != nil {
		text += ", for groups where " + inner.condition(*plan.Having, false)
	}
	if selection := inner.selection(); selection != "" {
		text += ", for the " + choose.Either(plan.Limit > 1, fmt.Sprint(plan.Limit), choose.Either(plan.Limit == 1, "one", "ones")) + selection
	}
	return text
}
