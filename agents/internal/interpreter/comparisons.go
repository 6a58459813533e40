package interpreter

import (
	"slices"

	"github.com/moot/moot/agents/internal/interpreter/english"
	"github.com/moot/moot/contracts"
)

// readComparisons reads a comparison with a number, a date, a column, an average or a row.
func (p *parser) readComparisons() {
	var last *measure
	for i := 0; i < len(p.items); i++ {
		word := p.items[i]
		if !word.is(english.Compare, english.More) {
			continue
		}
		var subject *item
		at := i + 1
		if word.is(english.More) {
			// "more gold than", "a higher average price than"
			for at < len(p.items) && !p.items[at].after("than") {
				at++
			}
			if at == len(p.items) || p.contrasts(at) {
				continue
			}
			if k := slices.IndexFunc(p.items[i+1:at], func(it *item) bool { return it.kind == isTerm || it.kind == isMeasure || it.kind == isRows }); k >= 0 {
				subject = p.items[i+1+k]
			}
		}
		if p.items.at(at).kind == isRows && p.items.at(at+1).kind == isCondition {
			p.items.skip(at)
		}
		if subject == nil && p.items.at(at).likely(term.quantity) && p.items.at(at+1).kind == isNumber && p.items[at+1].after("of") {
			subject, at = p.items[at], at+1
		}
		operand := p.items.at(at)
		if d, dated := dateOf(operand); dated && operand.after("than") && operand.after("in on") {
			t := p.columnFor(operand, d)
			operand.condition = p.compareDate(operand, t, contracts.OpEqual, d)
			if operand.kind = isCondition; t.profile().Unique() && (d.Day != 0 || !t.dated()) {
				operand.condition.rows = 1
			}
		}
		if operand.kind == nothing && word.says("least most") && word.is(english.Compare) && p.items.find(english.Count) >= 0 {
			p.items.remove(word)
			continue
		}
		if operand.kind == isCondition && word.is(english.Compare) && word.says("after before above below under to of") && !p.items.at(i-1).likely(term.quantity) {
			continue
		}
		c := comparison{word: word, operand: operand, subject: subject, op: word.word.Op}
		if word.is(english.More) {
			c.op = map[bool]contracts.Operator{true: contracts.OpGreater, false: contracts.OpLess}[word.word.High]
		}
		left := p.totalled(&c, p.leftOf(&c, i, at, last))
		test := p.compare(&c, left)
		if word.rangeEnd != nil {
			end := comparison{word: word, operand: word.rangeEnd, op: contracts.OpAtMost}
			test.test = apply(contracts.OpAnd, test.test, p.compare(&end, left).test)
		}
		last = &left
		if k := slices.Index(p.items, c.subject); k >= 0 && k < i && !c.stays {
			p.items.skip(k)
		} else if !c.stays {
			p.items.remove(c.subject)
		}
		test.text = word.text + " " + operand.text
		word.kind, word.condition = isCondition, test
		p.items.remove(append(c.more, operand)...)
		i = slices.Index(p.items, word)
		// "At least 1 gold and 1 silver"
		if next := p.items.at(i + 1); next.kind == isNumber && next.after("and or") && !next.year() && p.items.at(i+2).likely(term.quantity) && len(p.items[i+2].lead) == 0 {
			p.items = slices.Insert(p.items, i+1, &item{kind: isKeyword, word: english.Keyword{Role: english.Compare, Op: c.op}, text: word.text, lead: next.lead})
			next.lead = nil
		}
	}
}

// comparison is one while it is being read.
type comparison struct {
	word, subject, operand *item
	op                     contracts.Operator
	// stays says that the subject is also what the question asks for.
	stays bool
	more  []*item
}

// contrasts reports whether a comparative sets two named things against each other: "does A have more gold than B".
func (p *parser) contrasts(at int) bool {
	b := p.items[at]
	if _, dated := dateOf(b); dated {
		return p.frame.yesNo && len(keep(p.items, func(it *item) bool { _, ok := dateOf(it); return ok })) == 2
	}
	return b.kind == isCondition && slices.ContainsFunc(p.items[:at], func(a *item) bool { return a.kind == isCondition && a.condition.on.is(b.condition.on) })
}

// leftOf finds what is compared.
func (p *parser) leftOf(c *comparison, i, at int, last *measure) measure {
	k := i - 1
	for p.items.at(k).is(english.Not) {
		k--
	}
	before, next := p.items.at(k), p.items.at(at+1)
	d, dated := dateOf(c.operand)
	temporal := c.word.word.Dimension == "time" || c.operand.kind == isDate
	measurable := func(it *item) bool {
		code := it.likely(func(t term) bool { return t.identity != nil || t.fit < named && t.endsIn("id number code") })
		code = code || it.verbal() && !it.can(term.numeric) && c.operand.kind == isNumber && !dated
		return it.kind == isMeasure || !code && it.can(term.ordered) && (!temporal || it.can(term.timed) || c.operand.kind == isNumber && !dated)
	}
	follows := next.close("of in on") && c.operand.kind != isCondition && !temporal
	switch {
	case c.subject != nil:
	case follows && measurable(next) && (len(next.lead) == 0 && !next.verbal() || !measurable(before)):
		c.subject = next
	case before.kind == isTerm && p.counts(k-1) && before.says("bills fares") && measurable(before) && c.operand.kind == isNumber && !dated:
		c.subject, c.stays = before, true
	case measurable(before) && (!dated || !p.items[k+1].after("from") || before.can(term.timed)) &&
		(!dated || before.can(term.timed) || c.word.rangeEnd == nil || p.inRange(c.operand, before)) && (!p.items[k+1].joined() || last == nil):
		c.subject, c.stays = before, before.kind == isTerm && (before.after("by") && before.likely(term.timed) || p.items.at(k-1).is(english.Each)) || k == 0 && before.kind == isTerm && !before.verbal() || p.counts(k-1) && before.kind == isTerm && !before.likely(term.quantity)
		if before.kind == isMeasure && dated && !p.inRange(c.operand, before) {
			c.subject = nil
		}
	case follows && len(next.lead) == 0 && (next.kind == isRows || next.kind == isTerm) && i > 0 && !dated:
		c.subject = next
	case follows && next.is(english.Distinct) && p.items.at(at+2).kind == isTerm:
		c.subject, c.more = p.items[at+2], []*item{next}
	case c.operand.kind == isNumber && c.operand.number.Unit == "times":
		return countRows()
	}
	if c.subject != nil {
		return p.subjectOf(c)
	}
	return p.impliedLeft(c, d, dated, last)
}

func (p *parser) inRange(number, subject *item) bool {
	year, _ := dateOf(number)
	return subject.kind == isTerm && subject.terms[0].profile().Max >= float64(year.Year) && subject.terms[0].profile().Min <= float64(year.Year) && slices.Index(p.items, subject) > 0
}

func (p *parser) subjectOf(c *comparison) measure {
	switch s := c.subject; {
	case s.kind == isMeasure:
		return s.measure
	case s.kind == isRows:
		return countRows()
	case !s.can(term.ordered) || s.plural() && !s.can(term.quantity) && slices.Index(p.items, s) > slices.Index(p.items, c.operand):
		return countDistinct(p.pick(s, anyTerm))
	}
	c.subject.preferTally()
	items{c.subject}.narrow(c.word.word.Dimension)
	if c.operand.kind == isNumber {
		items{c.subject}.narrow(english.Dimension(c.operand.number.Unit))
	}
	wanted := term.ordered
	if _, dated := dateOf(c.operand); c.subject.can(term.timed) && (dated || c.word.word.Dimension == "time") {
		wanted = term.timed
	} else if c.operand.kind == isNumber && c.subject.can(term.numeric) {
		wanted = term.numeric
	}
	t := p.pick(c.subject, wanted)
	if c.word.is(english.More) && inverts(c.word, t) && (c.operand.kind != isNumber || c.word.says("better worse")) {
		c.op = mirrored(c.op)
	}
	return plain(t)
}

func (p *parser) impliedLeft(c *comparison, d english.Date, dated bool, last *measure) measure {
	dimension, noun := c.word.word.Dimension, p.items.at(slices.Index(p.items, c.word)-1)
	switch {
	case last != nil && c.word.joined() && (dimension != "time" || last.of != nil && last.of.timed()), last != nil && c.word.after("but"):
		return *last
	case c.operand.likely(term.quantity) && len(p.actuals(c.operand.terms[0])) == 1:
		t := p.use(p.actuals(c.operand.terms[0])[0])
		p.note("I compared the column %s with %q.", t.name, c.operand.text)
		return plain(t)
	case dated && !c.word.says("above below over under") && (dimension != "" || !c.word.is(english.More) && p.nearYears(d)) && english.Among("."+dimension, ". .time .age"):
		if dimension == "age" {
			c.op = mirrored(c.op)
		}
		return plain(p.columnFor(c.operand, d))
	case c.operand.likely(term.dated):
		p.decline("Say which date is %s %q.", c.word.text, c.operand.text)
	case c.operand.kind == isMeasure && c.operand.measure.of != nil:
		return plain(*c.operand.measure.of)
	case dimension == "" && c.operand.kind == isNumber && noun.kind == isRows && len(noun.terms) > 0 && noun.terms[0].fit >= named && noun.terms[0].quantity():
		return plain(p.use(noun.terms[0])) // "tips over 5"
	case c.operand.kind == isNumber && c.operand.number.Unit != "":
		unit := c.operand.number.Unit
		if terms := p.own(func(t term) bool {
			return t.quantity() && t.unit() != "" && english.Dimension(t.unit()) == english.Dimension(unit)
		}); len(terms) > 0 {
			if dimension == "length" && p.said("last lasted lasting") {
				terms = narrowed(terms, func(t term) bool { return t.called("duration length") })
			}
			return plain(p.use(p.chooseTerm(c.operand.text, terms)))
		}
		if dimension == "" {
			dimension = english.Dimension(unit)
		}
	case dimension == "" && c.operand.kind == isNumber && c.word.says("over under") && len(c.word.lead) == 0 && len(c.operand.text) < 3 &&
		len(p.ofNeighbour(c.word, func(t term) bool { return t.endsIn("age") })) == 1:
		dimension = "age"
	case dimension == "" && c.operand.kind == isNumber && len(p.ownCalled("age")) == 1 && c.word.says("over under") && p.items.at(slices.Index(p.items, c.word)-1).kind != isTerm:
		dimension = "age"
	case dimension == "" && c.operand.kind == isNumber && (c.word.is(english.Compare) && p.items.at(slices.Index(p.items, c.word)-1).kind == isRows || c.word.after("gave")):
		if amount, ok := p.amount(); ok {
			p.note("I took %q to be about the column %s.", c.word.text, amount.name)
			return plain(p.use(amount))
		}
	}
	t, inverse := p.dimension(c.word, dimension)
	if inverse && (c.operand.kind != isNumber || !t.timed()) && c.word.is(english.More) {
		c.op = mirrored(c.op)
	}
	return plain(t)
}

// actuals gives the columns that are held against a limit or a target: "over budget".
func (p *parser) actuals(limit term) []term {
	return p.own(func(t term) bool {
		return t.quantity() && !t.is(limit) && (limit.called("budget") && t.called("actual spend") || limit.called("reorder") && t.called("stock hand") ||
			limit.called("target quota") && t.called("actual sales revenue"))
	})
}

// nearYears tells the years of "between 1990 and 2000" from the amounts of "between 1000 and 2000".
func (p *parser) nearYears(d english.Date) bool {
	return d.Month != 0 || d.Years != 0 || d.Weekdays != nil || slices.ContainsFunc(p.columns, func(t term) bool {
		first, last := yearsOf(t)
		return t.timed() && d.Year > first-60 && d.Year < last+60
	})
}

// inverts reports whether more of an adjective is a lower value of a term, as a higher rank and a faster time are.
func inverts(word *item, t term) bool {
	dimension := word.word.Dimension
	return t.ranks() && (word.says("higher highest lower lowest") || word.is(english.Top)) || dimension == "age" && t.timed() ||
		dimension == "merit" && t.called("time") ||
		slices.ContainsFunc(english.Measures[dimension], func(m english.Measure) bool { return m.Inverse && t.called(m.Words) })
}

func mirrored(op contracts.Operator) contracts.Operator {
	if op == contracts.OpLess {
		return contracts.OpGreater
	}
	return contracts.OpLess
}

// compare makes the condition.
func (p *parser) compare(c *comparison, left measure) condition {
	var t term
	if left.of != nil && left.value.Op != contracts.OpCountDistinct {
		t = *left.of
	}
	if head := p.firstNoun(); (c.operand.is(english.Aggregate) || c.operand.kind == isMeasure) && !aggregated(left.value) && t.table == p.base && t.additive() &&
		head.likely(func(t term) bool { return t.identity != nil }) {
		p.decline("I cannot compare the total for each of the %s with their %s.", head.text, c.operand.text)
	}
	if c.operand.kind == isNumber && t.yearly() && c.word.word.Dimension == "age" && !c.operand.year() {
		p.decline("I do not go by today's date, so I cannot tell an age from %s. Name a year.", t.name)
	}
	var right expression
	switch d, dated := dateOf(c.operand); {
	case dated && !aggregated(left.value) && (t.timed() || c.operand.kind == isDate):
		return p.compareDate(c.operand, t, c.op, d)
	case c.operand.kind == isNumber && !t.dated():
		right = p.numberFor(c.operand, t)
		if whole := p.items.at(slices.Index(p.items, c.operand) + 1); c.operand.number.Unit == "%" && whole != c.subject && whole.after("of") &&
			(whole.likely(term.quantity) || whole.kind == isMeasure || whole.is(english.Aggregate)) {
			p.decline("I cannot compare with a percentage of another value.")
		}
	case c.operand.kind == isTerm:
		other := p.pick(c.operand, func(o term) bool { return o.ordered() && o.dated() == t.dated() })
		switch {
		case other.is(t):
			right = p.valueAt(c, left, p.items.at(slices.Index(p.items, c.operand)+1))
		case p.comparesTotals(c, left, other):
			return condition{test: apply(c.op, aggregate(contracts.OpSum, t).value, aggregate(contracts.OpSum, other).value), on: t}
		default:
			right = other.magnitude()
		}
	case c.operand.kind == isCondition && !c.word.says("until till since"):
		right = p.valueAt(c, left, c.operand)
	case c.operand.kind == isMeasure && !aggregated(left.value):
		right = p.overall(c, c.operand.measure.value)
	case c.operand.is(english.Aggregate) && c.operand.word.Op != contracts.OpSum && (!aggregated(left.value) || left.value.Op == c.operand.word.Op):
		right = p.overall(c, aggregate(c.operand.word.Op, t).value)
	default:
		p.refuse(c.word)
	}
	return condition{test: apply(c.op, left.value, right), on: t}
}

// valueAt gives a measure of the row that an item names: the Spain of "more gold than Spain".
func (p *parser) valueAt(c *comparison, left measure, row *item) expression {
	if row.kind != isCondition || row.condition.rows != 1 && !aggregated(left.value) {
		p.decline("To compare with %q, it must name one row.", c.operand.text)
	}
	c.more = append(c.more, row)
	return p.subquery(left.value, row.condition.test)
}

// overall gives an aggregate of the whole table, or of the rows that are named right after it.
func (p *parser) overall(c *comparison, value expression) expression {
	at := slices.Index(p.items, c.operand) + 1
	if next := p.items.at(at); next.kind == isCondition && next.close("of for") {
		c.more = append(c.more, next)
		return p.subquery(value, next.condition.test)
	} else if next.after("their its") || p.items[at-1].after("their its") {
		p.refuse(c.operand)
	}
	p.note("The %s is that of all rows.", c.operand.text)
	return p.subquery(value)
}
