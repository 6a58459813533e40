package interpreter

import (
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/interpreter/english"
	"github.com/moot/moot/contracts"
)

// readQualifiers joins nouns that name one thing: "customer city", "name of the team", "goals scored".
func (p *parser) readQualifiers() {
	for i := 0; i+1 < len(p.items); i++ {
		a, b := p.items[i], p.items[i+1]
		within := func(owner, it *item) []term {
			if !owner.likely(func(t term) bool { return t.identity != nil }) || it.kind != isTerm {
				return nil
			}
			return keep(it.terms, func(t term) bool { return t.table == owner.terms[0].table })
		}
		shared := keep(a.terms, func(t term) bool { return slices.ContainsFunc(b.terms, t.is) })
		if a.kind == isRows && b.kind == isRows && b.says("lines items") && len(b.lead) == 0 {
			p.cost += 0.5 // another table is likelier to have the lines of an order
		}
		switch {
		case len(within(a, b)) > 0 && b.close("") && !a.plural() && (!b.verbal() || b.terms[0].fit >= named):
			b.terms = within(a, b)
			p.items.skip(i)
		case len(within(b, a)) > 0 && b.after("of") && b.close("of"):
			a.terms = within(b, a)
			continue
		case a.kind == isRows && b.kind == isRows && b.close("of"), a.kind == isRows && !a.plural() && len(b.lead) == 0 && b.kind == isTerm && !b.verbal(),
			a.kind == isTerm && a.says("name names") && b.kind == isTerm && b.after("of") && b.close("of") && b.terms[0].fit > 0.8 && !b.likely(term.ordered):
			p.items.skip(i)
		case a.says(english.Payments) && a.likely(func(t term) bool { return t.quantity() && t.fit < named }) && b.follows("on in") && b.likely(term.quantity):
			p.items.skip(i) // what is spent on shipping is the cost of shipping
		case a.kind == isTerm && b.kind == isTerm && b.close("") && len(shared) > 0 && !b.verbal():
			a.terms = shared
			p.items.remove(b)
		case a.kind == isTerm && !a.verbal() && !a.flag() && len(b.lead) == 0 && b.kind == isTerm && b.terms[0].fit < named && (a.likely(term.quantity) || !b.verbal()) && english.StemAmong(b.tokens[0].Stem, english.Units):
			p.items.remove(b)
		case a.likely(term.quantity) && !a.verbal() && !a.plural() && len(b.lead) == 0 && !b.verbal() && b.likely(func(t term) bool { return t.quantity() && t.fit < named }):
			p.refuse(&item{text: a.text + " " + b.text}) // a conversion rate is neither the conversions nor the bounce rate
		case a.kind == isTerm && a.says("name") && b.is(english.Edge) && b.after("of") && p.items.at(i+2).likely(func(t term) bool { return t.fit >= named && !t.ordered() && t.called(english.Sides) }):
			p.items.skip(i)
		case a.likely(term.quantity) && !a.plural() && b.is(english.Count) && b.says("count counts") && len(b.lead) == 0:
			p.items.remove(b)
		case a.is(english.Count) && a.follows("by") && b.likely(term.quantity) && p.items.find(english.Top, english.Extreme, english.Sort, english.Direction) < 0 && p.items[:i].hasQuantity():
			p.items.skip(i)
		case b.says("per") && p.isMeanOfRows(i):
			p.items.remove(b, p.items[i+2])
			p.prefix(i, english.Keyword{Role: english.Aggregate, Op: contracts.OpMean}, "average")
		case a.says("per") && len(b.tokens) == 1 && p.isUnitOfRate(i):
			p.items.remove(a, b)
		case a.is(english.Extreme) && len(b.lead) == 0 && len(b.terms) > 1 && b.terms[0].fit < named:
			// The highest temperature is among the daily highs.
			b.terms = narrowed(b.terms, func(t term) bool {
				return !t.called(map[bool]string{true: "minimum low", false: "maximum high"}[a.word.High])
			})
			continue
		case a.says("year") && a.is(english.Part) && b.year() && len(b.lead) == 0:
			p.items.skip(i)
		case b.says("year") && b.is(english.Part) && a.year() && len(b.lead) == 0:
			p.items.remove(b)
		case a.is(english.Arithmetic) && a.says("+") && p.items.at(i-1).kind == isNumber && !a.tokens[0].Spaced:
			a.word = english.Keyword{Role: english.OrMore, Op: contracts.OpAtLeast}
			continue
		default:
			continue
		}
		i--
	}
}

// isUnitOfRate reports whether the "per" at i only repeats the name of a column that the question is about: "cost over 100 per night".
func (p *parser) isUnitOfRate(i int) bool {
	rate := func(t term) bool { return t.called("per") && t.endsIn(p.items[i+1].tokens[0].Word) }
	return slices.ContainsFunc(p.items[:i], func(it *item) bool { return it.likely(rate) })
}

// isMeanOfRows reports whether the item at i starts such words as "revenue per order", said of some groups.
func (p *parser) isMeanOfRows(i int) bool {
	noun := p.items.at(i + 2)
	return p.items[i].likely(func(t term) bool { return t.quantity() && t.table == p.base }) && noun.rows && !noun.guessed &&
		!p.items.at(i-1).is(english.Aggregate, english.Count) && slices.ContainsFunc(p.items, func(it *item) bool {
		return it != noun && (it.kind == isTerm && !it.likely(term.quantity) && !it.verbal() || it.is(english.Part))
	})
}

func (p *parser) isUnit(it *item) bool {
	return len(it.tokens) == 1 && english.UnitOf(it.tokens[0].Word) != ""
}

// readUnits gives a number the unit after it, and reads "in kg" after a column.
func (p *parser) readUnits() {
	for i := 1; i < len(p.items); i++ {
		before, it := p.items[i-1], p.items[i]
		if !p.isUnit(it) {
			continue
		}
		unit := english.UnitOf(it.tokens[0].Word)
		column := it.likely(func(t term) bool { return t.quantity() && t.fit >= named })
		switch {
		case before.kind == isNumber && !before.number.Ordinal && len(it.lead) == 0 && !column && !p.isLimit(i-1) && !before.year():
			before.number.Unit, before.number.Bare = unit, false
			before.text += " " + it.text
			if next := p.items.at(i + 1); next.kind == isTerm && next.after("of") && next.says("age") {
				next.lead = nil
			}
		case it.after("in") && it.kind == isUnknown:
			p.convertLast(i, unit)
		default:
			continue
		}
		p.items.remove(it)
		i--
	}
}

func (p *parser) convertLast(i int, unit string) {
	for _, it := range slices.Backward(p.items[:i]) {
		if !it.can(term.numeric) {
			continue
		}
		t := p.pick(it, term.numeric)
		if factor, ok := english.Convert("1", t.unit(), unit); ok && factor != "1" {
			t = t.derive(t.name+" in "+unit, t.kind, apply(contracts.OpMultiply, t.magnitude(), constant(contracts.OpNumber, factor)))
		} else if !ok && t.unit() != "" || !ok && english.Dimension(unit) != "money" {
			break
		}
		it.terms = p.termItem(t).terms
		return
	}
	p.refuse(p.items[i])
}

// readFormulas reads arithmetic on columns.
func (p *parser) readFormulas() {
	for _, ops := range [][]contracts.Operator{{contracts.OpMultiply, contracts.OpDivide}, {contracts.OpAdd, contracts.OpSubtract}} {
		for i := 0; i < len(p.items); i++ {
			if op, last := p.operatorAfter(i); slices.Contains(ops, op) {
				a, b := p.pick(p.items[i], term.numeric), p.operand(p.items[last])
				sign := map[contracts.Operator]string{contracts.OpAdd: " + ", contracts.OpSubtract: " - ", contracts.OpMultiply: " * ", contracts.OpDivide: " / "}[op]
				p.items.merge(i, last, p.termItem(a.derive(a.name+sign+b.name, contracts.ColumnNumber, apply(op, a.magnitude(), b.magnitude()))))
				i--
			}
		}
	}
	for i := 0; i < len(p.items); i++ { //nolint:intrange // the loop changes the items
		p.readColumnContrast(i)
	}
}

func (p *parser) operand(it *item) term {
	if it.kind == isNumber {
		return term{value: constant(contracts.OpNumber, it.number.Value), name: it.number.Value}
	}
	return p.pick(it, term.numeric)
}

func (p *parser) operatorAfter(i int) (op contracts.Operator, last int) {
	sign, b := p.items.at(i+1), p.items.at(i+2)
	switch {
	case !p.items[i].likely(term.numeric):
	case sign.likely(term.quantity) && sign.after("/"):
		return contracts.OpDivide, i + 1
	case sign.is(english.Arithmetic) && (b.can(term.numeric) || b.kind == isNumber):
		return sign.word.Op, i + 2
	case sign.says("times") && b.can(term.numeric):
		return contracts.OpMultiply, i + 2
	}
	return "", 0
}

// readColumnContrast reads a difference or a ratio of two columns, and the days between two.
func (p *parser) readColumnContrast(i int) {
	word, at := p.items[i], i+1
	if p.items.at(at).is(english.Between) {
		at++
	}
	first, last := i, at+1
	a, b := p.items.at(at), p.items.at(at+1)
	if word.is(english.Ratio) && p.items.at(i-1).after("to") && p.items.at(i-1).likely(term.quantity) {
		first, last, a, b = i-2, i, p.items.at(i-2), p.items.at(i-1)
	}
	if !b.after("and to") {
		return
	}
	for _, it := range []*item{a, b} {
		if it.kind == isRows && word.says("days") {
			it.kind, it.terms = isTerm, p.ownCalled(it.tokens[0].Word)
		}
	}
	switch {
	case (word.says("days time") || word.is(english.Difference)) && a.can(term.dated) && b.can(term.dated):
		x, y := p.pick(a, term.dated), p.pick(b, term.dated)
		p.items.merge(first, last, p.termItem(daysBetween(x, y)))
	case word.is(english.Difference, english.Ratio, english.Change) && a.likely(term.quantity) && b.likely(term.quantity):
		x, y := p.pick(a, term.numeric), p.pick(b, term.numeric)
		op, sign := contracts.OpSubtract, " - "
		if word.is(english.Ratio) {
			op, sign = contracts.OpDivide, " / "
		} else if word.is(english.Change) && word.word.High {
			x, y = y, x
		}
		p.items.merge(first, last, p.termItem(x.derive(x.name+sign+y.name, contracts.ColumnNumber, apply(op, x.magnitude(), y.magnitude()))))
	}
}

// readQuestionWords finds the column that who, when, where or "how old" asks for.
func (p *parser) readQuestionWords() {
	for i := 0; i < len(p.items); i++ { //nolint:intrange // the loop changes the items
		it, next := p.items[i], p.items.at(i+1)
		var t term
		switch {
		case it.is(english.HowMuch, english.Count) && (next.is(english.More) || next.says("times") && p.items.at(i+2).is(english.More)):
			p.frame.howMuch = it.is(english.HowMuch) && next.word.Dimension == "" && p.said(english.Payments)
			it.word = english.Keyword{Role: english.Difference, High: next.word.High, Dimension: next.word.Dimension, Op: contracts.OpSubtract}
			if next.says("times") {
				next = p.items[i+2]
				it.word = english.Keyword{Role: english.Ratio, Dimension: next.word.Dimension}
				p.items.remove(p.items[i+1])
			}
			p.items.remove(next)
			continue
		case it.is(english.HowMuch) && it.word.Dimension != "":
			if p.items.narrow(it.word.Dimension) {
				p.items.skip(i)
				continue
			}
			t, _ = p.dimension(it, it.word.Dimension)
		case it.is(english.HowMuch):
			if at := slices.IndexFunc(p.items, func(it *item) bool { return it.verbal() && it.says("sell sold") }); at >= 0 && len(p.ownCalled("revenue sales amount")) > 0 {
				p.items.skip(at)
			}
			if slices.ContainsFunc(p.items, func(it *item) bool { return it.likely(term.quantity) }) {
				p.frame.howMuch = true
				if p.items.find(english.Change) >= 0 {
					it.lead = nil // "by how much" names no groups
				}
				p.items.skip(i)
				continue
			}
			switch {
			case next.kind == isValue && slices.ContainsFunc(next.terms, term.quantity):
				t = keep(next.terms, term.quantity)[0] // "how much rain", where Rain is also a kind of weather
				p.items.remove(next)
			case (next.kind == isValue || next.kind == isRows && !next.plural() || next.kind == isTerm && !next.verbal() && !next.flag()) && len(next.lead) == 0:
				if t = p.bulk(it, next); next.kind != isValue {
					p.items.remove(next)
				}
			default:
				t, _ = p.dimension(it, "money")
			}
			p.frame.howMuch = true
		case it.is(english.When):
			t = p.timeColumn(it, true)
		case it.is(english.Where):
			t = p.asked(it, english.Places)
		case it.is(english.Who) && next.kind == isTerm && !next.likely(term.ordered) && !next.flag() && next.close("is was are were"):
			p.items.skip(i)
			next.lead = append(next.lead, "which")
			if next.verbal() && next.terms[0].called(english.People) {
				next.tokens = english.Tokens("one") // "who wrote" asks for the author
			}
			continue
		case it.is(english.Who) && next.is(english.Edge, english.Next) && next.close("is was") && p.items.at(i+2).likely(func(t term) bool { return !t.ordered() }) && len(p.items[i+2].lead) == 0:
			p.items.skip(i)
			continue
		case it.is(english.Who):
			t = p.referent(p.who(it))
		default:
			continue
		}
		it.kind, it.terms, it.word, it.lead = isTerm, p.termItem(p.use(t)).terms, english.Keyword{}, append(it.lead, "which")
	}
}

func (it *item) flag() bool { return it.likely(term.flag) }

func (p *parser) who(it *item) term {
	if i := slices.IndexFunc(p.items, func(it *item) bool {
		return it.likely(func(t term) bool { return t.called(english.People) && !t.ordered() })
	}); i >= 0 {
		if other := p.items[i]; !p.items.at(i+1).close("is was") || p.items.at(i+1).kind != isValue {
			return p.pick(other, func(t term) bool { return !t.ordered() })
		}
	}
	label, ok := p.label(p.base)
	if _, signs, _ := english.RowNoun(nounOf(p.base).Stem); ok && (label.called(english.People) || strings.Contains(signs, "gender")) {
		return label
	}
	if len(p.ownCalled(english.People+" "+english.Sides)) == 0 {
		if len(p.tables) > 1 {
			return p.entity(p.tables[1])
		} else if ok && !label.ordered() {
			return label
		}
	}
	return p.asked(it, english.People, english.Sides)
}

// asked gives the first column of words with a name in the first list that has one. One that the question names a value of is not asked for.
func (p *parser) asked(it *item, lists ...string) term {
	for _, list := range lists {
		terms := p.own(func(t term) bool { return t.called(list) && !t.quantity() && !t.timed() && !t.ranks() })
		open := keep(terms, func(t term) bool {
			return !slices.ContainsFunc(p.items, func(it *item) bool { return it.kind == isValue && it.values[0].in.is(t) })
		})
		if len(open) > 0 && p.items.find(english.Compare, english.Next, english.More, english.Extreme, english.Same, english.Not, english.Edge) < 0 {
			terms = open
		}
		if len(terms) > 1 {
			p.note("I took %q to ask for the column %s.", it.text, terms[0].name)
		}
		if len(terms) > 0 {
			return terms[0]
		}
	}
	if it.is(english.Where) {
		if terms := keep(p.columns, func(t term) bool { return t.called(english.Places) && !t.ordered() }); len(terms) == 1 {
			return terms[0]
		}
	}
	p.refuse(it)
	return term{}
}
