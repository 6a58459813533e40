package interpreter

import (
	"slices"
	"time"

	"github.com/moot/moot/agents/internal/interpreter/english"
	"github.com/moot/moot/contracts"
)

// timeColumn finds the column that a date is about: one that the question names, or else the table's main one.
// A column of years will do unless the day matters.
func (p *parser) timeColumn(it *item, years bool) term {
	wanted := func(t term) bool { return t.dated() || years && t.yearly() }
	at := slices.Index(p.items, it)
	var nearest *item
	for i, other := range p.items {
		if other != it && other.can(wanted) && (other.verbal() || other.likely(wanted)) && (nearest == nil || i < at) &&
			(other.verbal() || i < at && i >= at-2 && !other.after("which what by") && !p.items.at(i-1).is(english.Each)) {
			nearest = other
		}
	}
	// In "closed the most tickets in May", closed is a status and also says which date is meant.
	state := p.items.at(slices.IndexFunc(p.items, func(other *item) bool {
		return (other.kind == isValue || other.kind == isCondition) && len(other.tokens) == 1 && english.VerbForm(other.tokens[0].Word) &&
			slices.ContainsFunc(other.terms, term.dated) && !p.items.at(slices.Index(p.items, other)+1).plural()
	}))
	switch {
	case nearest == nil && state.kind != nothing && p.items.find(english.Not) < 0:
		p.clock = new(p.use(keep(state.terms, term.dated)[0]))
		p.note("I took %q to be about the column %s.", it.text, p.clock.name)
	case nearest == nil && p.items.at(at-1).states() && len(p.own(wanted)) > 1 && it.close("in on during") && it.kind != isKeyword:
		p.clock = new(p.use(p.chooseTerm(p.items[at-1].text, p.own(wanted))))
	case nearest != nil:
		p.clock = new(p.pick(nearest, wanted))
		nearest.word.Role = english.Verb
	case p.clock == nil || !wanted(*p.clock):
		p.clock = new(p.mainTimeColumn(it, wanted))
	}
	return *p.clock
}

// states reports whether the item is a verb that names a yes or a value, and may have a date of its own: "churned in 2024".
func (it *item) states() bool {
	return it.kind == isCondition && len(it.tokens) == 1 && english.VerbForm(it.tokens[0].Word) && it.condition.clock == nil
}

func (p *parser) mainTimeColumn(it *item, wanted func(term) bool) term {
	terms := p.own(wanted)
	if len(terms) == 0 {
		terms = keep(p.columns, wanted)
	}
	if len(terms) == 0 {
		p.refuse(it)
	}
	t := terms[0]
	for _, main := range []func(term) bool{
		func(t term) bool {
			return t.yearly() && len(english.NameTokens(t.name)) == 1 && t.called("year") && !it.is(english.When, english.Edge)
		},
		func(t term) bool {
			return t.dated() && (len(english.NameTokens(t.name)) == 1 && t.called("date") || namesTable(t.name, p.base))
		},
		func(t term) bool { return t.dated() && !t.called("birth") },
	} {
		if i := slices.IndexFunc(terms, main); i >= 0 {
			t = terms[i]
			break
		}
	}
	if len(terms) > 1 {
		p.note("I took %q to be about the column %s.", it.text, t.name)
	}
	return p.use(t)
}

// readDateParts turns "month" and its kin into terms.
func (p *parser) readDateParts() {
	for i := 0; i < len(p.items); i++ {
		it, next := p.items[i], p.items.at(i+1)
		if !it.is(english.Part) || it.says("days") && (next.is(english.Between) || next.after("from")) && !p.items.at(i-1).is(english.Count) ||
			it.says("days") && p.items.at(i+2).can(term.dated) {
			continue
		}
		if before := p.items.at(i - 1); before.can(term.dated) && len(it.lead) == 0 {
			p.clock = new(p.pick(before, term.dated))
			p.items.skip(i - 1)
			i--
		} else if next.likely(term.dated) && next.after("of") {
			p.clock = new(p.pick(next, term.dated))
			p.items.remove(next)
		}
		if next.is(english.Part) && next.after("and") && it.word.Op == contracts.OpYear {
			next.word.Dimension = "cycle"
		}
		t := p.timeColumn(it, it.word.Op == contracts.OpYear || it.word.Op == english.Decade)
		if it.says("yearly annual annually quarterly monthly daily") {
			it.lead = append(it.lead, "by")
			p.frame.periodic = true
		}
		it.kind, it.terms = isTerm, p.termItem(p.partOf(t, it.word)).terms
	}
}

func (p *parser) partOf(t term, part english.Keyword) term {
	year := t.magnitude()
	if t.dated() {
		year = apply(contracts.OpYear, t.value)
	}
	switch op := part.Op; op {
	case contracts.OpYear:
		if !t.dated() {
			return t
		}
		return t.derive("year", contracts.ColumnNumber, year)
	case english.Decade:
		return t.derive("decade", contracts.ColumnNumber, apply(contracts.OpMultiply, apply(contracts.OpFloor, apply(contracts.OpDivide, year, integer(10))), integer(10)))
	case contracts.OpWeekday:
		return t.derive("weekday", contracts.ColumnText, apply(op, t.value))
	case contracts.OpDateOf:
		if t.profile().Unique() && int64(t.profile().Min)%86400 == 0 && int64(t.profile().Max)%86400 == 0 {
			return t
		}
		return t.derive("day", contracts.ColumnDate, apply(op, t.value))
	default:
		first, last := yearsOf(t)
		if first == last || part.Dimension == "cycle" {
			return t.derive(string(op), contracts.ColumnNumber, apply(op, t.value))
		}
		p.note("Each %s of each year is counted by itself.", op)
		return t.derive(string(op), contracts.ColumnText, apply("year_"+op, t.value))
	}
}

func yearsOf(t term) (first, last int) {
	p := t.profile()
	if t.dated() {
		return time.Unix(int64(p.Min), 0).UTC().Year(), time.Unix(int64(p.Max), 0).UTC().Year()
	}
	return int(p.Min), int(p.Max)
}

// dateOf gives the date that an item is or could be.
func dateOf(it *item) (english.Date, bool) {
	if it.kind == isDate {
		return *it.date, true
	}
	if !it.year() {
		return english.Date{}, false
	}
	year, _ := it.number.Int()
	return english.Date{Year: year}, true
}

// readDates reads the dates that no comparison has taken.
func (p *parser) readDates() {
	for i := 0; i < len(p.items); i++ {
		it, before := p.items[i], p.items.at(i-1)
		d, ok := dateOf(it)
		if !ok || it.year() && (p.ownerOf(i) >= 0 && !p.items[p.ownerOf(i)].can(term.timed) || !slices.ContainsFunc(p.columns, term.timed)) {
			continue
		}
		if it.year() && before.kind == isRows && !before.plural() && it.close("# number no id") && len(p.own(p.identifies)) > 0 {
			continue // "order 1005"
		}
		first := i
		if before.kind == isTerm && it.close("is was = of in on") && !before.after("which what by") && !p.items.at(i-2).is(english.Each) &&
			(before.likely(term.timed) && (i > 1 || !it.after("in of")) || before.terms[0].value.Op == contracts.OpYear) {
			first--
		}
		t := p.columnFor(it, d)
		c := p.compareDate(it, t, contracts.OpEqual, d)
		if from, until := yearsOf(t); t.column != nil && d.Year != 0 && (d.Year > until || d.Year+max(d.Years, 1) <= from) {
			panic(halt{Reading{Reason: "The column " + t.name + " has nothing for " + it.text + ".", Unknown: []string{it.text}, Known: p.known}})
		}
		c.names, c.text = true, it.text
		if t.profile().Unique() && (d.Day != 0 || !t.dated() && d.Years == 0) {
			c.rows = 1
		}
		p.items.merge(first, i, conditionItem(c))
		i = first
	}
}

func (p *parser) columnFor(it *item, d english.Date) term {
	if months := p.own(monthNumbers); len(months) > 0 && d.Month != 0 && !slices.ContainsFunc(p.columns, term.dated) {
		return months[0]
	}
	return p.timeColumn(it, d.Month == 0 && d.Weekdays == nil)
}

// compareDate compares a column with a stretch of the calendar: "after 2020" is after its last day.
func (p *parser) compareDate(it *item, t term, op contracts.Operator, d english.Date) condition {
	c := p.dateTest(it, t, op, d)
	c.clock, c.date = &t, d
	return c
}

func (p *parser) dateTest(it *item, t term, op contracts.Operator, d english.Date) condition {
	if first, last := yearsOf(t); d.Year == 0 && d.Day != 0 && first == last {
		d.Year = first
	}
	part := func(op contracts.Operator) term {
		if !t.dated() {
			return t
		}
		return t.derive(string(op), contracts.ColumnNumber, apply(op, t.value))
	}
	switch {
	case d.Weekdays != nil && op == contracts.OpEqual:
		return condition{test: oneOf(part(contracts.OpWeekday).value, d.Weekdays), on: part(contracts.OpWeekday)}
	case d.Year != 0 && d.Month == 0:
		return condition{test: span(part(contracts.OpYear).magnitude(), op, integer(d.Year), integer(d.Year+max(d.Years, 1)-1)), on: t}
	case d.Year != 0 && t.dated():
		from, until := d.Bounds()
		day := func(t time.Time) expression { return constant(contracts.OpDate, t.Format(time.DateOnly)) }
		return condition{test: span(apply(contracts.OpDateOf, t.value), op, day(from), day(until.AddDate(0, 0, -1))), on: t}
	case d.Year == 0 && d.Month != 0 && d.Day == 0:
		month := part(contracts.OpMonth)
		return condition{test: span(month.value, op, integer(d.Month), integer(d.Month+max(d.Months, 1)-1)), on: month}
	case d.Day != 0 && op == contracts.OpEqual && t.dated():
		month, day := part(contracts.OpMonth), part(contracts.OpDay)
		return condition{test: apply(contracts.OpAnd, apply(op, month.value, integer(d.Month)), apply(op, day.value, integer(d.Day))), on: month}
	}
	p.refuse(it)
	return condition{}
}

// span compares a value with the stretch from first to last.
func span(e expression, op contracts.Operator, first, last expression) expression {
	switch {
	case same(first, last), op == contracts.OpLess, op == contracts.OpAtLeast:
		return apply(op, e, first)
	case op == contracts.OpGreater, op == contracts.OpAtMost:
		return apply(op, e, last)
	}
	within := apply(contracts.OpAnd, apply(contracts.OpAtLeast, e, first), apply(contracts.OpAtMost, e, last))
	if op == contracts.OpNotEqual {
		return not(within)
	}
	return within
}

// shareYears gives each month of "January and February 2024" the year that only one of them names.
func (p *parser) shareYears() {
	for i, it := range slices.Backward(p.items) {
		at := i - 1
		if p.items.at(at).is(english.Versus) {
			at--
		} else if !it.joined() || it.after("in on") || p.items.at(i-2).is(english.Between) && p.items.find(english.Difference, english.Change, english.Ratio) < 0 {
			continue
		}
		if a := p.items.at(at); a.kind == isDate && it.kind == isDate && a.date.Month != 0 && it.date.Month != 0 && a.date.Year*it.date.Year == 0 {
			year := max(a.date.Year, it.date.Year)
			if year != 0 && a.date.Month > it.date.Month && !p.items[at+1].is(english.Versus) {
				p.decline("Name the year of both %q and %q.", a.text, it.text)
			}
			a.date.Year, it.date.Year = year, year
		}
	}
}
