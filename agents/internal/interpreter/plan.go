package interpreter

import (
	"slices"

	"github.com/moot/moot/contracts"
)

// plan turns the slots into a plan.
func (p *parser) plan(f frame) contracts.QueryPlan {
	p.checkFilters(f.filters)
	p.fillSubject(&f)
	p.fillMeasures(&f)
	p.refuseTrivialCounts(f)
	p.checkSums(f)
	p.checkShape(f)
	p.lookElsewhere(&f)
	if f.absent || f.never != nil {
		p.exclude(&f)
	}
	var plan contracts.QueryPlan
	switch {
	case f.yesNo:
		plan = p.yesOrNo(f)
	case len(f.measures) > 0 || len(f.having) > 0 || f.rank != nil && f.rank.by != nil && aggregated(f.rank.by.value):
		plan = p.summary(f)
	default:
		plan = p.listing(f)
	}
	return p.link(p.rebase(plan, f))
}

func (f *frame) tests() []expression {
	var tests []expression
	for _, c := range f.filters {
		tests = append(tests, c.test)
	}
	return tests
}

// one reports whether the filters leave no more than one row.
func (f *frame) one() bool {
	return slices.ContainsFunc(f.filters, func(c condition) bool { return c.rows == 1 && c.on.table == f.base })
}

func (p *parser) checkFilters(filters []condition) {
	for i, a := range filters {
		for _, b := range filters[:i] {
			if a.names && b.names && a.on.is(b.on) && !same(a.test, b.test) {
				p.decline("No row can have both %q and %q as its %s.", b.text, a.text, a.on.name)
			}
		}
	}
}

func output(m measure) contracts.PlanOutput {
	return contracts.PlanOutput{Name: m.name, Value: m.value}
}

func (r *ranking) apply(plan *contracts.QueryPlan) {
	plan.OrderBy, plan.Limit, plan.Offset = []contracts.PlanOrdering{{Value: r.by.value, Descending: r.descending}}, r.limit, r.offset
}

// listing is a plan that gives rows.
func (p *parser) listing(f frame) contracts.QueryPlan {
	plan := contracts.QueryPlan{Table: p.base.Name, Where: allOf(f.tests()...)}
	r := f.rank
	if r != nil && r.limit > 0 && len(f.groups) > 0 {
		p.decline("I cannot rank within each %s. Ask for one at a time, or for the highest value by %[1]s.", f.groups[0].name)
	}
	shown := p.withNames(slices.Concat(f.groups, f.shown), f)
	for _, t := range shown {
		plan.Select = append(plan.Select, contracts.PlanOutput{Name: t.name, Value: t.value})
	}
	if year, ok := p.period(); ok && r == nil && len(shown) == 1 && shown[0].quantity() && !slices.ContainsFunc(f.filters, func(c condition) bool { return c.single() && c.on.is(year) }) {
		plan.Select = append(plan.Select, contracts.PlanOutput{Name: year.name, Value: year.value})
	}
	if r == nil {
		plan.Distinct = f.distinct || !f.listsRows && !slices.ContainsFunc(shown, term.quantity)
		return plan
	}
	r.apply(&plan)
	if t := r.by.of; t != nil && !slices.ContainsFunc(shown, t.is) {
		plan.Select = append(plan.Select, contracts.PlanOutput{Name: t.name, Value: t.value})
	} else if t != nil && len(shown) == 1 && r.limit == 1 && t.column != nil {
		plan.Distinct = true
	}
	return plan
}

// withNames shows people by their first and last names, where a code would stand for them.
func (p *parser) withNames(shown []term, f frame) []term {
	names := p.own(func(t term) bool { return t.endsIn("name") && t.called("first last") })
	if label, ok := p.label(p.base); ok && len(names) == 2 && len(shown) > 0 && shown[0].is(label) && (f.listsRows || p.said("who")) && !p.said("id ids email") {
		return slices.Concat(names, keep(shown[1:], func(t term) bool { return !slices.ContainsFunc(names, t.is) }))
	}
	return shown
}

// summary is a plan that gives aggregates.
func (p *parser) summary(f frame) contracts.QueryPlan {
	keys, r := slices.Concat(f.shown, f.groups), f.rank
	tests := f.tests()
	switch {
	case r != nil && !aggregated(r.by.value) && (r.by.of == nil || !slices.ContainsFunc(keys, r.by.of.is)):
		// "The total budget of the ten longest films"
		if len(f.shown) > 0 || r.limit == 0 || r.limit == 1 && f.measures[0].of == nil {
			p.refuse(r.word)
		}
		ranked := contracts.QueryPlan{Table: p.base.Name, Where: allOf(tests...), Select: []contracts.PlanOutput{{Name: "row", Value: p.row()}}}
		r.apply(&ranked)
		tests, r = []expression{apply(contracts.OpIn, p.row(), p.nested(ranked))}, nil
	case r != nil && r.limit > 0 && len(f.shown) > 0 && len(f.groups) > 0:
		p.decline("I cannot rank within each %s. Ask for one at a time.", f.groups[0].name)
	case r != nil && len(keys) == 0:
		p.decline("Say what is to be ranked by %s.", r.by.name)
	case len(f.having) > 0 && len(f.shown) == 0 && len(f.measures) == 1 && f.measures[0].value.Op == contracts.OpCountDistinct:
		// "How many customers have more than ten orders"
		key := f.measures[0].of.key()
		groups := contracts.QueryPlan{
			Table: p.base.Name, Where: allOf(tests...), GroupBy: []expression{key}, Having: allOf(f.having...),
			Select: []contracts.PlanOutput{{Name: "key", Value: key}},
		}
		if flipped, ok := p.withChildless(groups, *f.measures[0].of); ok {
			return contracts.QueryPlan{Table: flipped.Table, Where: new(apply(contracts.OpIn, key, p.nested(flipped))), Select: []contracts.PlanOutput{output(f.measures[0])}}
		}
		tests, f.having = append(tests, apply(contracts.OpIn, key, p.nested(groups))), nil
	case len(f.having) > 0 && len(keys) == 0:
		p.decline("Say what the rows are grouped by.")
	}
	plan := contracts.QueryPlan{Table: p.base.Name, Where: allOf(tests...), Having: allOf(f.having...)}
	for _, t := range keys {
		if t.identity != nil && !same(*t.identity, t.value) {
			plan.GroupBy = append(plan.GroupBy, *t.identity)
		}
		plan.GroupBy, plan.Select = append(plan.GroupBy, t.value), append(plan.Select, contracts.PlanOutput{Name: t.name, Value: t.value})
		// The names of days and months are better left in the file's order than put in the alphabet's.
		if t.column == nil || t.kind != contracts.ColumnText || t.numeric() || !t.endsIn("month day weekday week") {
			plan.OrderBy = append(plan.OrderBy, contracts.PlanOrdering{Value: t.value})
		}
	}
	measures := f.measures
	if r != nil {
		r.apply(&plan)
		if aggregated(r.by.value) && !slices.ContainsFunc(measures, func(m measure) bool { return same(m.value, r.by.value) }) {
			measures = append(slices.Clone(measures), *r.by)
		}
	}
	for _, m := range measures {
		plan.Select = append(plan.Select, output(m))
	}
	if len(keys) == 0 {
		return plan
	}
	if flipped, ok := p.withChildless(plan, keys[0]); ok && len(keys) == 1 {
		return flipped
	}
	// Rows without a key are no answer to "which".
	if t := keys[0]; (r != nil && r.limit > 0 || len(f.having) > 0) && t.column != nil && t.profile().Filled < t.table.Rows() {
		plan.Where = allOf(append(tests, not(apply(contracts.OpEmpty, t.value)))...)
	}
	return plan
}

// yesOrNo asks whether any row meets the conditions. That is what is meant if one of them names a row, or the question says "any" or "there".
func (p *parser) yesOrNo(f frame) contracts.QueryPlan {
	if f.rank != nil || len(f.measures) > 0 || len(f.having) > 0 || len(f.groups) > 0 || len(f.filters) == 0 || f.every || !f.some && (!f.one() || len(f.filters) < 2) {
		p.decline("I cannot answer this with yes or no. Ask for the values instead.")
	}
	return contracts.QueryPlan{
		Table: p.base.Name, Where: allOf(f.tests()...),
		Select: []contracts.PlanOutput{{Name: "answer", Value: apply(contracts.OpGreater, countRows().value, integer(0))}},
	}
}
