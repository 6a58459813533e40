package interpreter

import (
	"slices"

	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

// subquery gives a value of the base's rows that meet some conditions.
func (p *parser) subquery(value expression, tests ...expression) expression {
	plan := contracts.QueryPlan{Table: p.base.Name, Where: allOf(tests...), Select: []contracts.PlanOutput{{Name: "value", Value: value}}}
	return p.nested(p.rebase(plan, frame{}))
}

func (p *parser) nested(plan contracts.QueryPlan) expression {
	return expression{Op: contracts.OpQuery, Query: new(p.link(plan))}
}

// link adds the joins that a plan's columns need, and leaves out the name of its own table.
func (p *parser) link(plan contracts.QueryPlan) contracts.QueryPlan {
	needed := map[string]bool{}
	own := func(e *expression) {
		if needed[e.Table] = true; e.Table == plan.Table {
			e.Table = ""
		}
	}
	plan = rewritePlan(plan, own)
	var joins []contracts.PlanJoin
	for _, l := range slices.Backward(p.links) {
		if needed[l.ToTable] && l.ToTable != plan.Table {
			on := rewrite(expression{Op: contracts.OpColumn, Table: l.Table, Column: l.Column}, own)
			joins = append(joins, contracts.PlanJoin{Table: l.ToTable, Column: l.ToColumn, On: on})
			p.keys = appendNew(p.keys, l.Key)
			p.cost += 0.2
			p.refuseTwoWays(l)
		}
	}
	slices.Reverse(joins)
	plan.Joins = append(plan.Joins, joins...)
	return plan
}

// refuseTwoWays declines a join that could go along either of two columns, as from flights to airports.
func (p *parser) refuseTwoWays(l sheet.Link) {
	for _, other := range p.catalog.Links {
		if other.Table == l.Table && other.ToTable == l.ToTable && other.Column != l.Column {
			p.decline("Both %s and %s refer to %s, and I cannot tell which is meant.", l.Column, other.Column, l.ToTable)
		}
	}
}

// linkTo gives the two columns that join the base to a table.
func (p *parser) linkTo(table string) (from, to expression, ok bool) {
	for _, l := range p.links {
		if l.Table == p.base.Name && l.ToTable == table {
			p.keys = appendNew(p.keys, l.Key)
			return expression{Op: contracts.OpColumn, Table: l.Table, Column: l.Column}, expression{Op: contracts.OpColumn, Table: l.ToTable, Column: l.ToColumn}, true
		}
	}
	return from, to, false
}

// rebase keeps a linked table's rows from being added up once for each row that refers to them.
// It makes that table the plan's own, and the base a condition on it.
func (p *parser) rebase(plan contracts.QueryPlan, f frame) contracts.QueryPlan {
	parent := ""
	rewritePlan(plan, func(e *expression) {
		if (e.Op == contracts.OpSum || e.Op == contracts.OpMean || e.Op == contracts.OpMedian) && !uses(e.Args[0], p.base.Name) {
			rewrite(e.Args[0], func(e *expression) {
				if e.Table != "" {
					parent = e.Table
				}
			})
		}
	})
	if f.absent {
		parent = p.subject(f).table.Name
	}
	if parent == "" || plan.Table != p.base.Name {
		return plan
	}
	rest, entangled := plan, false
	rest.Where = nil
	rewritePlan(rest, func(e *expression) {
		entangled = entangled || e.Table == p.base.Name || e.Op == contracts.OpCount && len(e.Args) == 0
	})
	from, to, ok := p.linkTo(parent)
	if entangled || !ok {
		p.decline("That would count a row of %s once for each of its rows in %s. Ask about one of the two at a time.", parent, p.base.Name)
	}
	inner, outer := p.split(plan.Where)
	if f.absent && slices.ContainsFunc(f.outerTests, func(e expression) bool { return uses(e, p.base.Name) }) {
		p.decline("I cannot tell whether the conditions are on %s or on %s.", parent, p.base.Name)
	}
	refers := apply(contracts.OpIn, to, p.keysWhere(from, inner))
	if f.absent {
		refers = not(refers)
	}
	plan.Table, plan.Where = parent, allOf(append(outer, refers)...)
	return plan
}

// keysWhere gives the known values of a column in the rows that meet the conditions.
func (p *parser) keysWhere(key expression, tests []expression) expression {
	return p.nested(contracts.QueryPlan{
		Table: p.base.Name, Where: allOf(append(tests, not(apply(contracts.OpEmpty, key)))...),
		Select: []contracts.PlanOutput{{Name: "key", Value: key}}, Distinct: true,
	})
}

// split parts the conditions on the base from those on linked tables alone.
func (p *parser) split(where *expression) (inner, outer []expression) {
	if where == nil {
		return nil, nil
	}
	tests := []expression{*where}
	if where.Op == contracts.OpAnd {
		tests = where.Args
	}
	for _, test := range tests {
		if uses(test, p.base.Name) {
			inner = append(inner, test)
		} else {
			outer = append(outer, test)
		}
	}
	return inner, outer
}

// subject is what a question with "never" or "no orders" is about.
func (p *parser) subject(f frame) term {
	for _, m := range f.measures {
		if m.of != nil {
			return *m.of
		}
	}
	if len(f.shown) == 0 {
		p.decline("I cannot tell what is asked for.")
	}
	return f.shown[0]
}

// exclude reads "never" as a condition on all the rows of the subject.
func (p *parser) exclude(f *frame) {
	subject := p.subject(*f)
	if f.never == nil {
		if subject.table == p.base {
			p.decline("I cannot tell what has no rows in %s.", p.base.Name)
		}
		return
	}
	if subject.table != p.base {
		f.absent, f.filters = true, slices.Concat(f.filters, f.never)
		return
	}
	tests := f.tests()
	for _, c := range f.never {
		tests = append(tests, c.test)
	}
	f.filters = []condition{{test: not(apply(contracts.OpIn, subject.value, p.keysWhere(subject.value, tests)))}}
}

// withChildless turns a count for each row of a linked table round, where the rows that count none would belong in the result.
func (p *parser) withChildless(plan contracts.QueryPlan, key term) (contracts.QueryPlan, bool) {
	counts := func(e expression) bool { return same(e, countRows().value) }
	few := plan.Limit > 0 && counts(plan.OrderBy[0].Value) && !plan.OrderBy[0].Descending
	if h := plan.Having; h != nil {
		rewrite(*h, func(e *expression) {
			few = few || len(e.Args) == 2 && counts(e.Args[0]) && (e.Op == contracts.OpLess || e.Op == contracts.OpAtMost || same(e.Args[1], integer(0)))
		})
	}
	if !few || key.identity == nil {
		return plan, false
	}
	from, to, ok := p.linkTo(key.table.Name)
	if !ok {
		return plan, false
	}
	inner, outer := p.split(plan.Where)
	plan.Where = allOf(outer...)
	plan = rewritePlan(plan, func(e *expression) {
		if counts(*e) {
			e.Args = []expression{from}
		}
		if e.Op.Aggregates() && len(inner) > 0 {
			*e = only(*e, *allOf(inner...))
		}
	})
	to.Table = ""
	plan.Table, plan.Joins = key.table.Name, []contracts.PlanJoin{{Table: from.Table, Column: from.Column, On: to}}
	p.note("Rows of %s that have none in %s count as 0.", key.table.Name, p.base.Name)
	return plan, true
}
