package wording

import (
	"strings"

	"github.com/moot/moot/contracts"
)

// verbs have each comparison, its negation, and the same two for dates.
var verbs = map[contracts.Operator][]string{
	contracts.OpEqual:      {"is", "is not"},
	contracts.OpNotEqual:   {"is not", "is"},
	contracts.OpIn:         {"is", "is not"},
	contracts.OpLess:       {"is less than", "is not less than", "is before", "is not before"},
	contracts.OpAtMost:     {"is at most", "is more than", "is on or before", "is after"},
	contracts.OpGreater:    {"is more than", "is not more than", "is after", "is not after"},
	contracts.OpAtLeast:    {"is at least", "is less than", "is on or after", "is before"},
	contracts.OpContains:   {"contains", "does not contain"},
	contracts.OpStartsWith: {"starts with", "does not start with"},
	contracts.OpEndsWith:   {"ends with", "does not end with"},
	contracts.OpEmpty:      {"is empty", "is not empty"},
}

func isCondition(e contracts.Expression) bool {
	return verbs[e.Op] != nil || e.Op == contracts.OpAnd || e.Op == contracts.OpOr || e.Op == contracts.OpNot
}

// condition words a condition as a clause. A negation moves inwards, to the verbs.
func (p phraser) condition(e contracts.Expression, negated bool) string {
	switch e.Op {
	case contracts.OpNot:
		return p.condition(e.Args[0], !negated)
	case contracts.OpAnd, contracts.OpOr:
		var clauses []string
		for _, arg := range e.Args {
			clause := p.condition(arg, negated)
			for arg.Op == contracts.OpNot {
				arg = arg.Args[0]
			}
			if (arg.Op == contracts.OpAnd || arg.Op == contracts.OpOr) && len(e.Args) > 1 {
				clause = "(" + clause + ")"
			}
			clauses = append(clauses, clause)
		}
		return strings.Join(clauses, either(negated == (e.Op == contracts.OpOr), " and ", " or "))
	case contracts.OpQuery:
		return "the answer to (" + p.phrase(e) + either(negated, ") is no", ") is yes")
	}
	forms, first := verbs[e.Op], e.Args[0]
	if first.Op == contracts.OpCount && len(first.Args) == 0 && !first.Overall && len(e.Args) == 2 && e.Args[1].Op == contracts.OpNumber {
		if exists, known := map[string]bool{"gt0": true, "ge1": true, "ne0": true, "eq0": false}[string(e.Op)+e.Args[1].Value]; known {
			return "there " + either(exists == negated, "are no ", "are ") + strings.TrimPrefix(p.aggregate(first), "number of ")
		}
	}
	if len(forms) > 2 && (p.isDate(first) || p.isDate(e.Args[1])) {
		forms = forms[2:]
	}
	clause := p.operand(first, either(first.Op == contracts.OpColumn, "", "the ")) + " " + either(negated, forms[1], forms[0])
	var others []string
	for _, other := range e.Args[1:] {
		text := p.operand(other, either(other.Op == contracts.OpColumn, "", "the "))
		if name := monthName(first, other.Value); name != "" && other.Op == contracts.OpNumber {
			text = name
		} else if e.Op == contracts.OpIn && other.Op == contracts.OpQuery {
			text = "among " + text
		}
		others = append(others, text)
	}
	return strings.TrimSpace(clause + " " + list(others, "or"))
}
