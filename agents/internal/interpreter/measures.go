package interpreter

import (
	"fmt"
	"slices"

	"github.com/moot/moot/agents/internal/interpreter/english"
	"github.com/moot/moot/contracts"
)

// nounAfter finds the noun that a word is about, past any modifiers: "average [female Adelie] mass".
func (p *parser) nounAfter(i int) int {
	for at := i + 1; at < len(p.items); at++ {
		it := p.items[at]
		if it.verb && (at != i+1 || !it.close("is was are were of")) || !it.close("of and or , those these them our") && !it.verb {
			return -1
		}
		switch {
		case it.kind == isTerm && it.after("by") && p.frame.periodic:
		case it.kind == isTerm, it.kind == isRows, it.kind == isMeasure:
			return at
		case it.kind != isCondition && !it.constant() && !it.is(english.Not, english.Distinct, english.Other):
			return -1
		}
	}
	return -1
}

// readAggregates reads "average mass", "total freight and price", and "mean and median of mass".
func (p *parser) readAggregates() {
	for i := len(p.items) - 1; i >= 0; i-- {
		it, next := p.items.at(i), p.items.at(i+1)
		if !it.is(english.Aggregate) {
			continue
		}
		op := it.word.Op
		if next.is(english.Count) && !next.joined() {
			if at := p.nounAfter(i + 1); p.items.at(at).likely(term.quantity) {
				p.items.skip(i + 1)
			} else if op == contracts.OpSum {
				p.items.skip(i)
				continue
			}
		}
		at := p.nounAfter(i)
		if next.joined() && next.is(english.Extreme) {
			at = p.nounAfter(i + 1)
		}
		if p.items.at(at).kind == isRows && p.items.at(at+1).close("") && p.items.at(at+1).can(term.numeric) {
			at++
		}
		switch noun := p.items.at(at); {
		case noun.kind == isMeasure && next.joined() && noun.measure.of != nil:
			it.kind, it.measure = isMeasure, aggregate(op, *noun.measure.of)
		case noun.can(term.numeric) && (noun.can(term.quantity) || noun.terms[0].fit >= named && (op != contracts.OpSum || !noun.plural())):
			noun.terms = narrowed(noun.terms, func(t term) bool { return t.quantity() || t.fit >= named })
			t := p.pick(noun, term.numeric)
			if op == contracts.OpSum && t.fit < named && t.called("rate ratio percentage average per") {
				p.refuse(it, noun) // the total interest is no sum of interest rates
			}
			it.kind, it.measure, it.text = isMeasure, p.aggregate(op, t), it.text+" "+noun.text
			if !next.joined() || !next.is(english.Extreme) {
				p.distribute(op, at+1)
				p.items.remove(noun)
			}
		case op == contracts.OpSum && (noun.kind == isRows || noun.kind == isTerm) && noun.plural() && !p.items.hasQuantity() && !it.says("sum"):
			it.word = english.Keyword{Role: english.Count}
		}
	}
}

func (list items) hasQuantity() bool {
	return slices.ContainsFunc(list, func(it *item) bool { return it.likely(term.quantity) })
}

// aggregate applies an aggregate to a term, unless that is a concept that has one already.
func (p *parser) aggregate(op contracts.Operator, t term) measure {
	if aggregated(t.value) {
		return measure{value: t.value, name: t.name, of: &t}
	}
	if op == contracts.OpSum && t.profile().Numbered && t.called("time score record result") {
		p.decline("The column %s holds text, which I cannot add up.", t.name)
	}
	return aggregate(op, t)
}

// distribute applies an aggregate to the rest of a list of columns.
func (p *parser) distribute(op contracts.Operator, at int) {
	for ; p.items.at(at).joined() && p.items.at(at).close("and ,") && p.items[at].likely(term.quantity); at++ {
		if next := p.items.at(at + 1); next.is(english.Compare, english.More, english.Between) || next.kind == isNumber && !next.year() {
			return
		}
		it := p.items[at]
		it.measure, it.kind = p.aggregate(op, p.pick(it, term.numeric)), isMeasure
	}
}

// readCounts reads "how many" and its kin: of rows, of different values, or of what a column counts.
func (p *parser) readCounts() {
	for i := 0; i < len(p.items); i++ {
		it := p.items[i]
		if !it.is(english.Count) {
			continue
		}
		if p.items.at(i + 1).is(english.Count) {
			p.items.skip(i)
			i--
			continue
		}
		if next := p.items.at(i + 1); next.is(english.Aggregate) && next.word.Op == contracts.OpSum {
			p.items.remove(next)
		}
		at := p.nounAfter(i)
		if before := p.items.at(i - 1); at < 0 && len(it.lead) == 0 && it.says("count counts") && (before.kind == isRows || before.kind == isTerm && p.items.at(i-2).is(english.Distinct)) {
			at = i - 1
		}
		if at > i && p.items.at(i+1).joined() {
			at = -1 // "count and total amount"
		}
		noun := p.items.at(at)
		var distinct *item
		if k := p.items.find(english.Distinct); k >= 0 && k < max(at, i) {
			distinct = p.items[k]
		}
		if it.says("headcount") && !p.rowsCanBe(english.Stem("employee")) {
			p.cost++ // another table is likelier to have the people
		} else if it.says("headcount") {
			p.touched = true
		}
		m := countRows()
		pieces, goods := measure{}, false
		if distinct == nil {
			pieces, goods = p.pieces(p.items.at(i+1), noun)
		}
		switch {
		case goods:
			m = pieces
		case noun.kind == isMeasure:
			p.items.skip(i)
			continue
		case noun.kind == isRows && distinct != nil:
			if label, ok := p.label(p.base); ok && noun.word.Role == 0 {
				m = countDistinct(label)
			}
		case noun.kind != isTerm, noun.verbal() && !noun.likely(term.quantity) && distinct == nil:
			if noun.kind == isTerm {
				noun = nil
			}
		case noun.likely(term.quantity) && distinct == nil:
			if noun.terms[0].profile().Numbered && !noun.plural() {
				p.refuse(noun)
			}
			m = p.countOfNumbers(noun)
		case noun.likely(term.dated) && !noun.plural() && p.items.at(at+1).rows && len(p.items[at+1].lead) == 0:
			p.refuse(noun) // open deals are not the days on which they were opened
		default:
			m = p.countOf(noun, distinct != nil)
		}
		p.frame.counted = noun
		it.kind, it.measure = isMeasure, m
		p.items.remove(noun, distinct)
		i = slices.Index(p.items, it)
	}
}

func (p *parser) countOf(noun *item, distinct bool) measure {
	noun.terms = narrowed(noun.terms, func(t term) bool { return t.identity != nil || t.fit >= named || t.endsIn("id") })
	t := p.pick(noun, anyTerm)
	switch label, _ := p.label(p.base); {
	case t.identity != nil || distinct:
	case t.endsIn(english.Occasions), noun.rows && t.fit < 0.81:
		return countRows()
	case t.called("win winner") && !noun.says("winners"), t.endsIn("comment note remark review feedback complaint"), t.profile().Distinct == 1 && t.profile().Filled < p.base.Rows():
		return measure{value: apply(contracts.OpCount, t.value), name: "count"}
	case noun.says("times"), t.profile().Distinct == 1 && noun.rows:
		return countRows()
	case (t.fit < 0.81 && t.called("title") || t.endsIn("issue incident request problem error")) && t.profile().Distinct*2 < t.profile().Filled, t.profile().Distinct*10 >= t.profile().Filled*6 && t.profile().Distinct < t.profile().Filled && !t.endsIn("id") &&
		(t.is(label) && t.profile().Unique() || !t.called(english.People) && nounOf(p.base).Word == ""):
		if p.doubt("how many "+noun.text, fmt.Sprintf("Some values of %s stand in several rows. What do you want counted?", t.name), "different values", "rows") == 1 {
			return measure{value: apply(contracts.OpCount, t.value), name: "count"}
		}
	case t.is(label) && !t.profile().Unique() && !t.timed():
		p.note("Equal values of %s are counted once.", t.name)
	}
	return countDistinct(t)
}

// readExtremes reads "highest" as an aggregate where the value is asked for, and not the row that has it.
func (p *parser) readExtremes() {
	for i := len(p.items) - 1; i >= 0; i-- {
		it, before, next := p.items.at(i), p.items.at(i-1), p.items.at(i+1)
		if it.says("top") && i == 0 && next.likely(term.quantity) && !next.plural() && len(p.items) == 2 && it.is(english.Top) {
			it.word.Role = english.Extreme
		}
		if !it.is(english.Extreme) {
			continue
		}
		at := p.nounAfter(i)
		if next.joined() && next.kind == isMeasure {
			at = i + 1
		}
		noun := p.items.at(at)
		inner := before.is(english.Extreme) && !it.joined() || it.after("by") && it.says("max min maximum minimum")
		if !inner && (p.asksForRow(i, at) || p.items.find(english.Top) >= 0) {
			continue
		}
		var t term
		switch {
		case noun.kind == isMeasure && noun.measure.of != nil && (next.joined() || noun.measure.implied):
			t = *noun.measure.of
		case noun.can(term.ordered) && (noun.likely(term.timed) == english.Among(it.word.Dimension, "time age") || !noun.likely(term.timed) && it.word.Dimension != "time" || it.word.Dimension == ""):
			items{noun}.narrow(it.word.Dimension)
			t = p.pick(noun, term.ordered)
		default:
			continue
		}
		if t.profile().Numbered || aggregated(t.value) || !p.measuresDimension(it, t) {
			continue
		}
		op := map[bool]contracts.Operator{true: contracts.OpMax, false: contracts.OpMin}[it.word.High != inverts(it, t)]
		it.kind, it.measure = isMeasure, aggregate(op, t)
		if !next.joined() || noun.kind == isTerm {
			p.distribute(op, at+1)
			p.items.remove(noun)
		}
	}
}

// measuresDimension reports whether an adjective can be said of a term: a budget can be big, but a year is not hot.
func (p *parser) measuresDimension(word *item, t term) bool {
	dimension := word.word.Dimension
	return dimension == "" || english.Among(dimension, "time age") && t.timed() || t.quantity() && dimension != "time" ||
		slices.ContainsFunc(english.Measures[dimension], func(m english.Measure) bool { return t.called(m.Words) })
}

func (p *parser) asksForRow(i, noun int) bool {
	if next := p.items.at(noun + 1); p.items[i].after("which") || p.items.at(noun).verbal() && next.kind == isCondition && next.condition.names && len(next.lead) == 0 {
		return true
	}
	for at, it := range p.items {
		grouped := it.after("by") || p.items.at(at-1).is(english.Each)
		switch {
		case it.kind == isNumber:
			return true
		case at == noun || grouped || it.kind != isTerm && it.kind != isRows && it.kind != isMeasure:
		case at < i && !it.verbal() && (it.kind != isMeasure || !p.items[i].joined()) && (it.kind != isRows || !it.after("among of for in") || it.after("which")):
			return true
		case at > i && it.kind != isMeasure && (it.after("which what") || at == noun+1 && len(it.lead) == 0 && !it.verbal()):
			return true
		}
	}
	return false
}

// readGroups reads "by species", "per year and island" and "for each month".
func (p *parser) readGroups() {
	f := &p.frame
	for i := 0; i < len(p.items); i++ {
		it, next := p.items[i], p.items.at(i+1)
		if it.is(english.Each) {
			switch before := p.items.at(i - 1); {
			case it.says("per") && next.likely(term.quantity) && p.readRate(before, next):
			case it.says("per") && next.likely(term.quantity) && next.terms[0].table != p.base,
				it.says("per") && next.kind == isRows && before.likely(func(t term) bool { return t.quantity() && t.table != p.base }):
				p.decline("I cannot divide a value of one table by one of another.")
			case it.says("per") && next.likely(p.identifies) && next.terms[0].table == p.base && before.kind == isMeasure && before.measure.value.Op == contracts.OpMean:
				p.items.remove(next)
			case next.kind == isTerm:
				next.lead, f.per = []string{"by"}, it.says("per") || f.per
			case next.kind == isCondition && p.items.at(i+2).kind == isTerm:
				p.items[i+2].lead = []string{"by"}
			case before.kind == isTerm && next.kind != isRows:
				before.lead = []string{"by"}
				i--
			case next.kind == isRows:
				f.listsRows = !p.items.has(isMeasure)
			default:
				f.compares = true
			}
			p.items.remove(it)
			i--
			continue
		}
		if it.kind == isTerm && it.after("by") && it.after("a an") {
			it.lead = nil
		}
		if it.kind != isTerm || !it.after("by") || it.verb && it.likely(func(t term) bool { return t.identity != nil }) && it.plural() ||
			it.plural() && it.likely(func(t term) bool { return t.identity != nil }) && next.kind == isCondition {
			continue
		}
		f.groups = append(f.groups, p.pick(it, func(t term) bool { return !it.likely(term.numeric) || t.numeric() }))
		if next.kind == isTerm && next.joined() {
			next.lead = []string{"by"}
		}
		p.items.remove(it)
		i--
	}
}

// readRate reads one quantity per another, as in "revenue per unit".
func (p *parser) readRate(before, next *item) bool {
	var t term
	switch {
	case before.likely(term.quantity):
		t = p.pick(before, term.quantity)
	case before.kind == isMeasure && before.measure.of != nil && before.measure.of.quantity() && (next.terms[0].additive() || p.isUnit(next) || !next.terms[0].profile().Whole):
		t = *before.measure.of
	default:
		return false
	}
	per := p.pick(next, term.quantity)
	if !per.additive() && per.profile().Distinct <= 12 {
		return false
	}
	p.note("%s per %s is the total of the one divided by the total of the other.", t.name, per.name)
	before.kind, before.measure = isMeasure, measure{value: quotient(contracts.OpDivide, t.magnitude(), per.magnitude()), name: t.name + " per " + per.name}
	p.items.remove(next)
	return true
}

// quotient divides two totals, over the rows that have both values.
func quotient(op contracts.Operator, a, b expression) expression {
	known := func(e expression) expression { return not(apply(contracts.OpEmpty, e)) }
	return apply(op, only(apply(contracts.OpSum, a), known(b)), only(apply(contracts.OpSum, b), known(a)))
}
