package wording

import (
	"reflect"
	"strings"

	"github.com/moot/moot/agents/internal/choose"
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
	if isRange(e) {
		first := p.compared(e.Args[0].Args[0], e.Args[0].Args[1])
		return first + choose.Either(negated, " is not from ", " is from ") + p.comparand(e.Args[0], e.Args[0].Args[1]) + " to " + p.comparand(e.Args[1], e.Args[1].Args[1])
	}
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
			if (arg.Op == contracts.OpAnd || arg.Op == contracts.OpOr) && !isRange(arg) && len(e.Args) > 1 {
				clause = "(" + clause + ")"
			}
			clauses = append(clauses, clause)
		}
		return strings.Join(clauses, choose.Either(negated == (e.Op == contracts.OpOr), " and ", " or "))
	case contracts.OpQuery:
		return "the answer to (" + p.phrase(e) + choose.Either(negated, ") is no", ") is yes")
	}
	forms, first := verbs[e.Op], e.Args[0]
	if first.Op == contracts.OpCount && len(first.Args) == 0 && !first.Overall && len(e.Args) == 2 && e.Args[1].Op == contracts.OpNumber {
		if exists, known := map[string]bool{"gt0": true, "ge1": true, "ne0": true, "eq0": false}[string(e.Op)+e.Args[1].Value]; known {
			return "there " + choose.Either(exists == negated, "are no ", "are ") + strings.TrimPrefix(p.aggregate(first), "number of ")
		}
	}
	if len(forms) > 2 && (p.isDate(first) || p.isDate(e.Args[1])) {
		forms = forms[2:]
	}
	var others []string
	for _, other := range e.Args[1:] {
		others = append(others, p.comparand(e, other))
	}
	return strings.TrimSpace(p.compared(first, e.Args[len(e.Args)-1]) + " " + choose.Either(negated, forms[1], forms[0]) + " " + list(others, "or"))
}

// isRange reports whether a condition keeps one value between two constants, and includes both.
func isRange(e contracts.Expression) bool {
	if e.Op != contracts.OpAnd || len(e.Args) != 2 || e.Args[0].Op != contracts.OpAtLeast || e.Args[1].Op != contracts.OpAtMost {
		return false
	}
	from, to := e.Args[0].Args, e.Args[1].Args
	return isConstant(from[1]) && isConstant(to[1]) && reflect.DeepEqual(from[0], to[0])
}

// compared words the subject of a comparison. Beside a date without a time, it goes without saying that only the day counts.
func (p phraser) compared(e, other contracts.Expression) string {
	if e.Op == contracts.OpDateOf && other.Op == contracts.OpDate && !strings.Contains(other.Value, "T") {
		e = e.Args[0]
	}
	return p.operand(e, choose.Either(e.Op == contracts.OpColumn, "", "the "))
}

// comparand words one of the values that a comparison holds its subject against.
func (p phraser) comparand(comparison, other contracts.Expression) string {
	if name := monthName(comparison.Args[0], other.Value); name != "" && other.Op == contracts.OpNumber {
		return name
	}
	text := p.operand(other, choose.Either(other.Op == contracts.OpColumn, "", "the "))
	return choose.Either(comparison.Op == contracts.OpIn && other.Op == contracts.OpQuery, "among ", "") + text
}
