package interpreter

import (
	"slices"

	"github.com/moot/moot/agents/internal/interpreter/english"
	"github.com/moot/moot/contracts"
)

// plan turns the slots into a plan.
func (p *parser) plan(f frame) contracts.QueryPlan {
	p.checkFilters(f.filters)
	p.fillSubject(&f)
	p.fillMeasures(&f)
	p.refuseTrivialCounts(f)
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

// fillSubject decides what is shown where the question leaves that to be understood.
func (p *parser) fillSubject(f *frame) {
	f.base = p.base
	// A column of people that says the same in every row, such as "Winner", only describes the rows.
	if len(f.shown) == 1 && f.shown[0].profile().Distinct == 1 && f.shown[0].called(english.People) && !f.shown[0].called("name") && p.base.Rows() > 3 {
		f.shown, f.listsRows = nil, true
	}
	// In "per month by order date", the date only says whose month is meant.
	f.groups = keep(f.groups, func(t term) bool {
		return !t.dated() || !slices.ContainsFunc(f.groups, func(part term) bool { return len(part.value.Args) == 1 && same(part.value.Args[0], t.value) })
	})
	if list := f.listed; list != nil {
		chooses := f.rank != nil && f.rank.limit == 1 && (f.either || len(f.shown) == 0 && !f.listsRows) || f.either && f.yesNo
		switch {
		case chooses && (len(f.shown) == 0 || !f.shown[0].timed()):
			f.shown, f.listsRows, f.yesNo = []term{listedTerm(list)}, false, false
		case f.compares && !slices.ContainsFunc(f.groups, list.on.is):
			f.groups = append(f.groups, listedTerm(list))
		}
	} else if f.compares && len(f.groups) == 0 && len(f.shown)+len(f.measures) < 2 {
		p.decline("I cannot tell what is to be compared.")
	}
	if !f.asks() && len(f.groups) == 0 && f.pending == nil {
		if f.rank == nil && len(f.filters) == 0 || f.rank == nil && f.filters[0].rows != 1 && len(f.filters) == 1 && f.filters[0].names {
			p.decline("I cannot tell what is asked for. Name a column, or ask how many there are.")
		}
		f.listsRows = true
	}
	if len(f.groups) > 0 && f.rank == nil && len(f.having) == 0 {
		f.listsRows = false
	}
	if !f.listsRows || f.contrast != nil {
		return
	}
	if label, ok := p.label(p.base); ok && !(f.one() && len(f.shown) == 0 && f.filters[0].on.is(label)) && !f.wholeRows {
		f.shown = append([]term{label}, keep(f.shown, func(t term) bool { return !t.is(label) })...)
	} else if len(f.shown) == 0 {
		f.shown = p.own(anyTerm)
	}
}

// listedTerm is what the values of a list are values of: the year, if they are years of a date.
func listedTerm(list *condition) term {
	if list.test.Op == contracts.OpIn && list.on.dated() && list.test.Args[0].Op == contracts.OpYear {
		return list.on.derive("year", contracts.ColumnNumber, list.test.Args[0])
	}
	return list.on
}

// fillMeasures supplies the aggregates that the question leaves to be understood.
func (p *parser) fillMeasures(f *frame) {
	whole := len(f.groups) > 0 || f.contrast != nil
	for _, t := range slices.Clone(f.shown) {
		formula := t.value.Op == contracts.OpDivide && f.rank == nil && !f.listsRows && !f.one() && len(f.shown) == 1
		total := f.rank == nil && !f.listsRows && !f.one() && len(f.shown) == 1 && !f.distinct && (f.howMuch && !t.called(english.Rates+" price weight mass") || t.additive())
		if f.contrast != nil && t.endsIn("id code") && !t.is(f.contrast.a.on) {
			f.measures = append(f.measures, countDistinct(t))
			f.shown = keep(f.shown, func(other term) bool { return !other.is(t) })
		} else if t.ordered() && f.contrast != nil && !t.is(f.contrast.a.on) || t.quantity() && (whole || total || formula) {
			f.measures = append(f.measures, p.usualAggregate(t, f.contrast != nil && f.contrast.a.rows == 1 && f.contrast.b.rows == 1 || f.howMuch && !t.called("weight mass")))
			f.shown = keep(f.shown, func(other term) bool { return !other.is(t) })
		}
	}
	if len(f.measures) == 0 && whole && (len(f.shown) == 0 || f.contrast != nil) && (f.rank == nil || f.rank.by == nil) {
		if f.contrast != nil && f.contrast.a.rows == 1 && f.contrast.b.rows == 1 {
			p.decline("Name the column in which to compare them.")
		}
		f.measures, f.shown, f.listsRows = []measure{countRows()}, nil, false
	}
	p.fillAverageOfGroups(f)
	if f.contrast != nil {
		for i, m := range f.measures {
			f.measures[i] = f.contrast.of(m)
		}
		f.shown = keep(f.shown, func(t term) bool { return !t.is(f.contrast.a.on) })
	}
	// The one value that "how many goals" asks for is looked up, so that it may also be a text.
	if len(f.measures) == 1 && f.measures[0].implied && !whole && (f.one() || f.rank != nil && f.rank.limit == 1 && len(f.shown) == 0) {
		f.shown, f.measures = append([]term{*f.measures[0].of}, f.shown...), nil
		if f.rank != nil {
			f.rank.single = true
		}
	}
	if f.rank != nil {
		p.fillRanking(f)
	}
}

// usualAggregate is the sum of an amount, and the average of anything else.
func (p *parser) usualAggregate(t term, sums bool) measure {
	switch {
	case t.dated():
		p.decline("I cannot take a difference of dates in the column %s.", t.name)
	case t.value.Op == contracts.OpDivide && t.value.Args[1].Op != contracts.OpNumber:
		p.note("%s is the total of the one divided by the total of the other.", t.name)
		return measure{value: quotient(contracts.OpDivide, t.value.Args[0], t.value.Args[1]), name: t.name}
	case sums || t.additive():
		return p.aggregate(contracts.OpSum, t)
	}
	p.note("The question names no aggregate for %s, so I took the average.", t.name)
	return p.aggregate(contracts.OpMean, t)
}

// fillAverageOfGroups reads "the average number of orders per customer" and "average monthly sales" as one number.
func (p *parser) fillAverageOfGroups(f *frame) {
	if f.pending == nil && f.periodic && len(f.measures) == 1 && f.measures[0].value.Op == contracts.OpMean && f.measures[0].of.additive() {
		f.pending, f.measures[0] = &item{word: english.Keyword{Op: contracts.OpMean}}, aggregate(contracts.OpSum, *f.measures[0].of)
	}
	if f.pending == nil {
		return
	}
	if f.pending.word.Op == contracts.OpSum && len(f.measures) == 1 {
		return
	}
	if f.pending.word.Op != contracts.OpMean || len(f.groups) == 0 || len(f.measures) != 1 || !english.Among(string(f.measures[0].value.Op), "count sum") {
		p.refuse(f.pending)
	}
	per, m := f.groups[0], f.measures[0]
	p.note("The average is over the values of %s that have rows.", per.name)
	f.measures[0] = measure{value: apply(contracts.OpDivide, m.value, countDistinct(per).value), name: "average " + m.name + " per " + per.name}
	f.groups = f.groups[1:]
}

// fillRanking decides whether rows or groups are ranked, and by what.
func (p *parser) fillRanking(f *frame) {
	r := *f.rank
	f.rank = &r
	switch {
	case r.by == nil && len(f.measures) > 0 && len(f.groups)+len(f.shown) > 0 && r.word.word.Dimension != "name":
		r.by = &f.measures[0]
	case r.by == nil && len(f.shown)+len(f.groups) > 0 && (r.word.is(english.Sort, english.Direction, english.Edge) || f.shown[0].quantity()):
		r.by, r.single = new(plain(slices.Concat(f.shown, f.groups)[0])), true
	case r.by == nil:
		p.decline("Say what %q goes by, as in \"top 5 by\" and a column.", r.word.text)
	}
	subjects := slices.Concat(f.shown, f.groups)
	if aggregated(r.by.value) || r.by.of == nil || len(subjects) == 0 || slices.ContainsFunc(f.groups, r.by.of.is) {
		return
	}
	t, subject := *r.by.of, subjects[0]
	repeats := subject.identity != nil || subject.table != p.base || !subject.profile().Unique()
	label, _ := p.label(p.base)
	switch {
	case r.single, !repeats, subject.quantity(), !t.quantity(), f.listsRows, r.limit == 0 && len(f.groups) == 0:
	case subject.is(label) && !t.additive(), t.profile().Numbered:
	case t.additive() && (r.most || t.called(english.Amounts) || p.base.Rows() > 100), r.most && !r.word.is(english.Top) && !t.called(english.Rates+" price"):
		p.note("The values of %s are added up for each %s.", t.name, subject.name)
		r.by = new(p.aggregate(contracts.OpSum, t))
	case p.base.Rows() > 100 && subject.profile().Distinct*10 < p.base.Rows() && subject.kind == contracts.ColumnText && subject.column != nil && !t.called("price"), r.word.is(english.Top):
		r.by = new(p.usualAggregate(t, false))
	default:
		p.note("This goes by the %s of single rows, and not by a total or an average for each %s.", t.name, subject.name)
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
	shown := slices.Concat(f.groups, f.shown)
	for _, t := range shown {
		plan.Select = append(plan.Select, contracts.PlanOutput{Name: t.name, Value: t.value})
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

// summary is a plan that gives aggregates.
func (p *parser) summary(f frame) contracts.QueryPlan {
	keys, r := slices.Concat(f.shown, f.groups), f.rank
	tests := f.tests()
	switch {
	case r != nil && !aggregated(r.by.value) && (r.by.of == nil || !slices.ContainsFunc(keys, r.by.of.is)):
		// "The total budget of the ten longest films"
		if len(f.shown) > 0 || r.limit <= 1 && f.measures[0].of == nil {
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
		plan.OrderBy = append(plan.OrderBy, contracts.PlanOrdering{Value: t.value})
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
