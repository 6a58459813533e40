package interpreter

import (
	"reflect"
	"slices"
	"strconv"

	"github.com/moot/moot/contracts"
)

type expression = contracts.Expression

func apply(op contracts.Operator, args ...expression) expression {
	return expression{Op: op, Args: args}
}

func constant(op contracts.Operator, value string) expression {
	return expression{Op: op, Value: value}
}

func integer(n int) expression { return constant(contracts.OpNumber, strconv.Itoa(n)) }

func not(e expression) expression {
	switch e.Op {
	case contracts.OpNot:
		return e.Args[0]
	case contracts.OpEqual:
		return apply(contracts.OpNotEqual, e.Args...)
	default:
		return apply(contracts.OpNot, e)
	}
}

func oneOf(e expression, texts []string) expression {
	args := []expression{e}
	for _, text := range texts {
		args = append(args, constant(contracts.OpText, text))
	}
	if len(texts) == 1 {
		return apply(contracts.OpEqual, args...)
	}
	return apply(contracts.OpIn, args...)
}

// either writes alternatives for one column as a list.
func either(a, b expression) expression {
	listed := func(e expression) bool { return e.Op == contracts.OpEqual || e.Op == contracts.OpIn }
	if listed(a) && listed(b) && same(a.Args[0], b.Args[0]) && a.Args[1].Query == nil && b.Args[1].Query == nil {
		return apply(contracts.OpIn, slices.Concat(a.Args, b.Args[1:])...)
	}
	return apply(contracts.OpOr, a, b)
}

// allOf gives nil for no conditions.
func allOf(conditions ...expression) *expression {
	switch len(conditions) {
	case 0:
		return nil
	case 1:
		return &conditions[0]
	default:
		return new(apply(contracts.OpAnd, conditions...))
	}
}

func same(a, b expression) bool { return reflect.DeepEqual(a, b) }

// rewrite copies an expression, and lets change alter each part. It stays out of sub-queries, which have tables of their own.
func rewrite(e expression, change func(*expression)) expression {
	e.Args = slices.Clone(e.Args)
	for i := range e.Args {
		e.Args[i] = rewrite(e.Args[i], change)
	}
	if e.Where != nil {
		e.Where = new(rewrite(*e.Where, change))
	}
	change(&e)
	return e
}

// rewritePlan does the same to every expression of a plan.
func rewritePlan(plan contracts.QueryPlan, change func(*expression)) contracts.QueryPlan {
	for _, condition := range []**expression{&plan.Where, &plan.Having} {
		if *condition != nil {
			*condition = new(rewrite(**condition, change))
		}
	}
	plan.GroupBy, plan.Select, plan.OrderBy = slices.Clone(plan.GroupBy), slices.Clone(plan.Select), slices.Clone(plan.OrderBy)
	for i, key := range plan.GroupBy {
		plan.GroupBy[i] = rewrite(key, change)
	}
	for i, output := range plan.Select {
		plan.Select[i].Value = rewrite(output.Value, change)
	}
	for i, order := range plan.OrderBy {
		plan.OrderBy[i].Value = rewrite(order.Value, change)
	}
	return plan
}

func uses(e expression, table string) (found bool) {
	rewrite(e, func(e *expression) { found = found || e.Table == table })
	return found
}

func aggregated(e expression) (found bool) {
	rewrite(e, func(e *expression) { found = found || e.Op.Aggregates() })
	return found
}

// only restricts the aggregates in an expression to the rows that meet a condition.
func only(e, condition expression) expression {
	return rewrite(e, func(e *expression) {
		if e.Op.Aggregates() && e.Where != nil {
			e.Where = allOf(*e.Where, condition)
		} else if e.Op.Aggregates() {
			e.Where = &condition
		}
	})
}
