package interpreter

import (
	"fmt"
	"slices"

	"github.com/moot/moot/agents/internal/interpreter/english"
	"github.com/moot/moot/contracts"
)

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
		case list.loose && (chooses || f.compares):
			p.decline("Each of %q is a part of several values of %s, so I cannot set them side by side. Ask about one at a time.", list.text, list.on.name)
		case chooses && (len(f.shown) == 0 || !f.shown[0].timed()):
			f.shown, f.listsRows, f.yesNo = []term{p.listedTerm(list)}, false, false
		case f.compares && !slices.ContainsFunc(f.groups, list.on.is):
			f.groups = append(f.groups, p.listedTerm(list))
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
	if label, ok := p.label(p.base); ok && (!f.one() || len(f.shown) != 0 || !f.filters[0].on.is(label)) && !f.wholeRows {
		f.shown = append([]term{label}, keep(f.shown, func(t term) bool { return !t.is(label) })...)
	} else if len(f.shown) == 0 {
		f.shown = p.own(anyTerm)
	}
}

// listedTerm is what the values of a list are values of: the year, if they are years of a date.
func (p *parser) listedTerm(list *condition) term {
	if d := list.date; list.on.dated() && d.Month != 0 && d.Day == 0 {
		if d.Months > 3 {
			p.decline("I cannot set %q side by side. Ask about one at a time.", list.text)
		}
		return p.partOf(list.on, english.Keyword{Op: map[bool]contracts.Operator{true: contracts.OpQuarter, false: contracts.OpMonth}[d.Months == 3]})
	}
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
		total := f.rank == nil && !f.listsRows && !f.one() && len(f.shown) == 1 && !f.distinct && !f.single && !p.said("amounts") && (f.howMuch && !t.called(english.Rates+" price weight mass") || t.additive() || t.endsIn("population") && slices.ContainsFunc(f.filters, func(c condition) bool { return c.on.endsIn("continent") }))
		if f.contrast != nil && t.endsIn("id code") && !t.is(f.contrast.a.on) {
			f.measures = append(f.measures, countDistinct(t))
			f.shown = keep(f.shown, func(other term) bool { return !other.is(t) })
		} else if t.ordered() && f.contrast != nil && !t.is(f.contrast.a.on) || t.quantity() && (whole || total || formula) {
			f.measures = append(f.measures, p.usualAggregate(t, f.contrast != nil && f.contrast.a.rows == 1 && f.contrast.b.rows == 1 || f.howMuch && !t.called("weight mass")))
			f.shown = keep(f.shown, func(other term) bool { return !other.is(t) })
		}
	}
	if len(f.measures) == 0 && whole && (len(f.shown) == 0 || f.contrast != nil) && (f.rank == nil || f.rank.by == nil) {
		if f.contrast != nil && (f.howMuch || f.contrast.a.rows == 1 && f.contrast.b.rows == 1) {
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
	if !t.called(english.Rates+" "+english.Traits) && t.unit() != "%" && !aggregated(t.value) &&
		p.doubt("aggregate of "+t.name, fmt.Sprintf("Do you want the total or the average of %s?", t.name), "the average", "the total") == 1 {
		return p.aggregate(contracts.OpSum, t)
	}
	p.note("The question names no aggregate for %s, so I took the average.", t.name)
	return p.aggregate(contracts.OpMean, t)
}

// fillAverageOfGroups reads "the average number of orders per customer" and "average monthly sales" as one number.
func (p *parser) fillAverageOfGroups(f *frame) {
	calendar := f.per && len(f.groups) == 1 && f.rank == nil && (f.groups[0].dated() || len(f.groups[0].value.Args) == 1 && f.groups[0].name != "weekday")
	people := f.per && len(f.groups) == 1 && f.rank == nil && (f.groups[0].identity != nil || f.groups[0].called(english.People)) && p.said("spend spending spent revenue sales")
	if f.pending == nil && len(f.measures) == 1 && f.measures[0].value.Op == contracts.OpMean && f.measures[0].of.additive() && (f.periodic || f.per && len(f.groups) == 1 && p.isBasket(f.groups[0]) || (calendar || people) &&
		p.doubt("average per "+f.groups[0].name, "Do you want one number, or one for each "+f.groups[0].name+"?", "one number", "one for each") == 0) {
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
	amount, known := p.amount()
	switch {
	case r.by == nil && f.counted != nil && p.said("many") && r.word.is(english.Top):
		p.decline("Say what %q goes by, as in \"top 5 by\" and a column.", r.word.text)
	case r.by == nil && len(f.measures) > 0 && len(f.groups)+len(f.shown) > 0 && r.word.word.Dimension != "name":
		r.by = &f.measures[0]
	case r.by == nil && len(f.shown)+len(f.groups) > 0 && (r.word.is(english.Sort, english.Direction, english.Edge) || f.shown[0].quantity()):
		r.by, r.single = new(plain(slices.Concat(f.shown, f.groups)[0])), true
	case r.by == nil && known && r.word.is(english.Top) && len(f.shown) == 1 && len(f.groups) == 0:
		if r.by = new(plain(p.use(amount))); !f.listsRows && p.doubt(r.word.text+" "+f.shown[0].name, "What is the ranking by?", amount.name, "the number of rows") == 1 {
			r.by = new(countRows())
		}
	case r.by == nil:
		p.decline("Say what %q goes by, as in \"top 5 by\" and a column.", r.word.text)
	}
	subjects := slices.Concat(f.shown, f.groups)
	// In "average price by city, sorted by price", the price is that average.
	if at := slices.IndexFunc(f.measures, func(m measure) bool { return r.by.implied && m.of != nil && m.of.is(*r.by.of) }); at >= 0 && len(f.groups) > 0 {
		r.by = &f.measures[at]
	}
	if aggregated(r.by.value) || r.by.of == nil || len(subjects) == 0 || slices.ContainsFunc(f.groups, r.by.of.is) {
		return
	}
	t, subject := *r.by.of, subjects[0]
	repeats := subject.identity != nil || subject.table != p.base || !subject.profile().Unique()
	label, _ := p.label(p.base)
	year, yearly := p.period()
	how := fmt.Sprintf("What decides the %s of each %s?", t.name, subject.name)
	switch {
	case yearly && !t.additive() && slices.ContainsFunc(f.filters, func(c condition) bool { return c.single() && c.on.is(year) }) && subject.profile().Distinct*year.profile().Distinct >= p.base.Rows():
	case r.single, !repeats, subject.quantity() && (!subject.profile().Whole || subject.profile().Distinct*5 > p.base.Rows() || subject.additive()), !t.quantity(), f.listsRows, r.limit == 0 && len(f.groups) == 0:
	case subject.is(label) && !t.additive(), t.profile().Numbered:
	case t.endsIn("population") && subject.called("continent region") && !r.word.is(english.Top):
		p.note("The values of %s are added up for each %s.", t.name, subject.name)
		r.by = new(p.aggregate(contracts.OpSum, t))
	case r.word.word.Dimension == "age" && subject.called(english.People) && !subject.is(label):
		p.decline("The column %s is about each row, and not about its %s.", t.name, subject.name)
	case r.word.word.Dimension == "price" && t.additive():
		if p.doubt(r.word.text+" "+t.name, how, "the average", "a single row") == 0 {
			r.by = new(p.aggregate(contracts.OpMean, t))
		}
	case english.Among(r.word.word.Dimension, "length speed distance") && (t.additive() || r.word.word.Dimension == "distance") && p.base.Rows() > 40:
		p.rankByDoubt(&r, t, how, "a single row", "the average", "the total")
	case t.called("salary wage pay") && r.most && !subject.is(label) && p.doubt(r.word.text+" "+t.name, how, "the total", "the average") == 1:
		r.by = new(p.aggregate(contracts.OpMean, t))
	case t.additive() && (r.most || t.called(english.Amounts) || p.base.Rows() > 100), r.most && !r.word.is(english.Top) && !t.called(english.Rates+" price per") && (!yearly || !t.endsIn(english.Levels)):
		p.note("The values of %s are added up for each %s.", t.name, subject.name)
		r.by = new(p.aggregate(contracts.OpSum, t))
	case p.base.Rows() > 100 && subject.profile().Distinct*10 < p.base.Rows() && subject.kind == contracts.ColumnText && subject.column != nil && !t.called("price"), r.word.is(english.Top),
		t.called("average") && subject.profile().Distinct*3 < p.base.Rows() && subject.kind == contracts.ColumnText:
		if r.word.is(english.Top) || t.called("rate average percentage") || p.doubt(r.word.text+" "+t.name, how, "the average", "a single row") == 0 {
			r.by = new(p.usualAggregate(t, false))
		}
	case p.base.Rows() > 40 && (subject.column == nil || subject.profile().Distinct*8 < p.base.Rows()) && !t.called("price "+english.Levels) && !subject.dated():
		options := []string{"a single row", "the average", "the total"}
		if t.called(english.Rates + " " + english.Traits) {
			options = options[:2]
		}
		p.rankByDoubt(&r, t, how, options...)
	default:
		p.note("This goes by the %s of single rows, and not by a total or an average for each %s.", t.name, subject.name)
	}
}

// rankByDoubt ranks by single rows, averages or totals, which are the options in that order.
func (p *parser) rankByDoubt(r *ranking, t term, question string, options ...string) {
	if at := p.doubt(r.word.text+" "+t.name, question, options...); at > 0 {
		r.by = new(p.aggregate([]contracts.Operator{contracts.OpMean, contracts.OpSum}[at-1], t))
	}
}
