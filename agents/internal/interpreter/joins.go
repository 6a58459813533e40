package interpreter

import (
	"fmt"
	"slices"

	"github.com/moot/moot/agents/internal/interpreter/english"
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
			l = p.way(l)
			on := rewrite(expression{Op: contracts.OpColumn, Table: l.Table, Column: l.Column}, own)
			joins = append(joins, contracts.PlanJoin{Table: l.ToTable, Column: l.ToColumn, On: on})
			p.keys = appendNew(p.keys, l.Key)
			p.cost += 0.2
		}
	}
	slices.Reverse(joins)
	plan.Joins = append(plan.Joins, joins...)
	return plan
}

// ways gives a link with the others that join the same two tables, as origin and destination join flights to airports.
func (p *parser) ways(l sheet.Link) []sheet.Link {
	return keep(p.catalog.Links, func(other sheet.Link) bool { return other.Table == l.Table && other.ToTable == l.ToTable })
}

// way asks along which column a join goes, if there are several.
func (p *parser) way(l sheet.Link) sheet.Link {
	ways := p.ways(l)
	var options []string
	for _, way := range ways {
		options = append(options, way.Column)
	}
	return ways[p.choose(l.ToTable+" of "+l.Table, fmt.Sprintf("Several columns of %s refer to %s. Which do you mean?", l.Table, l.ToTable), options)]
}

// ends gives the header words for the end of a journey that an item's lead points to.
func (it *item) ends() string {
	switch {
	case it.after("from out departed departing depart leaving"):
		return "origin from source departure pickup start sender"
	case it.after("to into arrived arriving arrive landed"):
		return "destination to target arrival dropoff end receiver recipient"
	}
	return ""
}

// wrongEnd reports whether the place at i is said to be one end of a journey, and stands in the column for the other.
func (p *parser) wrongEnd(i int, in term) bool {
	it := p.items[i]
	return p.items.find(english.Ratio, english.Change) < 0 && p.items.at(i-1).kind == isRows &&
		(it.after("to into") && in.called("origin departure pickup") || it.after("from") && in.called("destination arrival dropoff"))
}

// readWay ties a condition on a linked table to the one of several links that its lead points to: "flights to Germany".
func (p *parser) readWay(it *item) {
	c, at := &it.condition, slices.Index(p.tables, it.condition.on.table)
	if at < 1 || len(p.ways(p.links[at-1])) < 2 || p.links[at-1].Table != p.base.Name {
		return
	}
	ways := keep(p.ways(p.links[at-1]), func(l sheet.Link) bool { return term{name: l.Column}.called(it.ends()) })
	if len(ways) != 1 {
		return
	}
	key := columnTerm(c.on.table, c.on.table.Column(ways[0].ToColumn)).value
	keys := p.nested(contracts.QueryPlan{Table: key.Table, Where: new(c.test), Select: []contracts.PlanOutput{{Name: "key", Value: key}}})
	p.keys = appendNew(p.keys, ways[0].Key)
	c.on, c.rows = p.use(columnTerm(p.base, p.base.Column(ways[0].Column))), 0
	c.test = apply(contracts.OpIn, c.on.value, keys)
}

// linkTo gives the two columns that join the base to a table.
func (p *parser) linkTo(table string) (from, to expression, ok bool) {
	for _, l := range p.links {
		if l.Table == p.base.Name && l.ToTable == table {
			l = p.way(l)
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
	inner, outer := p.split(plan.Where, parent)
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

// split parts the conditions that need the base from those on a linked table alone.
func (p *parser) split(where *expression, parent string) (inner, outer []expression) {
	if where == nil {
		return nil, nil
	}
	tests := []expression{*where}
	if where.Op == contracts.OpAnd {
		tests = where.Args
	}
	reached := newScope(p.catalog, p.catalog.Table(parent)).tables
	for _, test := range tests {
		if slices.ContainsFunc(p.tables, func(t *sheet.Table) bool { return uses(test, t.Name) && (t == p.base || !slices.Contains(reached, t)) }) {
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
	if len(f.never) > 1 {
		p.decline("I can leave out only one thing at a time in such a question.")
	}
	// The conditions before the negation say who is asked about, and those after it what they never did.
	outer := func(c condition) bool {
		return slices.ContainsFunc(f.outerTests, func(e expression) bool { return same(e, c.test) })
	}
	inner := frame{filters: append(keep(f.filters, func(c condition) bool { return !outer(c) }), f.never...)}
	f.filters = append(keep(f.filters, outer), condition{test: not(apply(contracts.OpIn, subject.value, p.keysWhere(subject.value, inner.tests())))})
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
	inner, outer := p.split(plan.Where, key.table.Name)
	if !ok || slices.ContainsFunc(p.tables[1:], func(t *sheet.Table) bool {
		return t != key.table && plan.Where != nil && uses(*plan.Where, t.Name)
	}) {
		return plan, false
	}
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
