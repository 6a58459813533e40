package dialogue

import (
	"cmp"
	"slices"

	"github.com/moot/moot/contracts"
)

// walk visits each expression of a plan and of its sub-queries, with the plan that it is in.
func walk(plan *contracts.QueryPlan, visit func(*contracts.QueryPlan, *contracts.Expression)) {
	var enter func(*contracts.Expression)
	enter = func(e *contracts.Expression) {
		if e == nil {
			return
		}
		if visit(plan, e); e.Query != nil {
			walk(e.Query, visit)
		}
		enter(e.Where)
		for i := range e.Args {
			enter(&e.Args[i])
		}
	}
	for _, join := range plan.Joins {
		enter(&contracts.Expression{Op: contracts.OpColumn, Table: join.Table, Column: join.Column})
		enter(&join.On)
	}
	enter(plan.Where)
	enter(plan.Having)
	enter(&contracts.Expression{Args: plan.GroupBy})
	for _, output := range plan.Select {
		enter(&output.Value)
	}
	for _, key := range plan.OrderBy {
		enter(&key.Value)
	}
}

// tablesOf names the tables of a plan, its own first.
func tablesOf(plan *contracts.QueryPlan) []string {
	names := []string{plan.Table}
	walk(plan, func(in *contracts.QueryPlan, e *contracts.Expression) {
		if name := cmp.Or(e.Table, in.Table); !slices.Contains(names, name) {
			names = append(names, name)
		}
	})
	return names
}

func uses(plan *contracts.QueryPlan, table, column string) (found bool) {
	walk(plan, func(in *contracts.QueryPlan, e *contracts.Expression) {
		found = found || e.Op == contracts.OpColumn && e.Column == column && cmp.Or(e.Table, in.Table) == table
	})
	return found
}
