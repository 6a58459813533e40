package interpreter

import (
	"slices"

	"github.com/moot/moot/agents/internal/interpreter/english"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

// frame has the slots of a question.
type frame struct {
	base     *sheet.Table
	filters  []condition
	having   []expression
	shown    []term
	measures []measure
	groups   []term
	rank     *ranking
	contrast *contrast
	// never has the conditions that no row of the subject may meet.
	never []condition
	// listed is the last list of values, as in "Spain or Italy".
	listed *condition
	// counted is the noun after "how many".
	counted *item
	// outer has the items before "no orders", and outerTests their conditions.
	outer      items
	outerTests []expression
	// parts has the conditions whose share is asked for.
	parts []condition
	// pending is an aggregate that found no column.
	pending *item

	listsRows   bool // the rows themselves are asked for
	wholeRows   bool // with all their columns
	some, every bool // a question for yes or no is about any row, or about all
	distinct    bool
	yesNo       bool
	howMuch     bool
	either      bool // the list is a choice
	compares    bool // the list's values are wanted side by side
	absent      bool // rows of a linked table are wanted that no row of the base refers to
	per         bool // the groups were named with "per"
	periodic    bool // or with "monthly" and its kin
	refers      bool // the words point to an earlier question
	adds        bool // to which they add
	narrows     bool // or whose rows they narrow down
	swaps       bool // or in which they replace something
	single      bool // single rows are meant, and no totals
}

// readRest puts the items that are left into slots, and declines if one fits none.
func (p *parser) readRest() {
	f := &p.frame
	p.readLooseAggregate()
	var unused []*item
	for i, it := range p.items {
		switch {
		case it.after("or") && it.kind != isTerm && it.kind != isRows, it.after("than"):
			unused = append(unused, it)
		case it.kind == isCondition && aggregated(it.condition.test):
			f.having = append(f.having, it.condition.test)
		case it.kind == isCondition:
			f.filters = append(f.filters, it.condition)
			if slices.Contains(f.outer, it) {
				f.outerTests = append(f.outerTests, it.condition.test)
			}
		case it.kind == isMeasure:
			f.measures = append(f.measures, it.measure)
		case it.kind == isRows:
			f.wholeRows = it.says("row rows record records everything details")
			f.listsRows = f.listsRows || !p.items[:i].has(isTerm, isMeasure) && (!p.items.has(isMeasure) || f.rank != nil) && !it.after("among of for in") || it.after("which")
		case it.is(english.Distinct):
			f.distinct = true
		case it.kind != isTerm:
			unused = append(unused, it)
		}
	}
	for i, it := range p.items {
		if it.kind == isTerm && !p.readLooseTerm(i) {
			unused = append(unused, it)
		}
	}
	if len(unused) > 0 {
		p.refuse(unused...)
	}
}

// readLooseAggregate binds an aggregate that does not stand before its column: "what do they weigh on average".
func (p *parser) readLooseAggregate() {
	i := p.items.find(english.Aggregate)
	if i < 0 {
		return
	}
	word, next, f := p.items[i], p.items.at(i+1), &p.frame
	amount, known := p.amount()
	known = known && (next.kind != isCondition || len(next.lead) > 0 || english.StemAmong(english.Stem(next.text), english.Sums))
	at := slices.IndexFunc(p.items, func(it *item) bool { return it.kind == isMeasure && it.measure.implied || it.likely(term.quantity) })
	switch it := p.items.at(at); {
	case it.kind == isTerm:
		it.kind, it.measure = isMeasure, p.aggregate(word.word.Op, p.pick(it, term.quantity))
	case it.kind == isMeasure:
		it.measure = p.aggregate(word.word.Op, *it.measure.of)
	case f.rank != nil && f.rank.by != nil && f.rank.by.implied:
		f.rank.by = new(p.aggregate(word.word.Op, *f.rank.by.of))
	case word.word.Op == contracts.OpSum && (p.items.has(isMeasure) || f.rank != nil && !f.rank.single || slices.ContainsFunc(p.items, func(it *item) bool { return aggregated(it.condition.test) })):
	case known && !p.items.has(isMeasure) && !f.refers && (word.word.Op == contracts.OpSum || next.kind == isRows && !next.plural() && len(next.lead) == 0) && (f.rank == nil || f.rank.limit > 1):
		// "The total for March", "the average invoice"
		p.note("I took %q to be about the column %s.", word.text, amount.name)
		word.kind, word.measure = isMeasure, p.aggregate(word.word.Op, p.use(amount))
		return
	default:
		f.pending = word
	}
	p.items.skip(i)
}

// readLooseTerm decides what a column is there for that no clause has taken.
func (p *parser) readLooseTerm(i int) bool {
	f, it := &p.frame, p.items[i]
	leads := len(f.shown) == 0 && !f.listsRows && !p.items[:i].has(isMeasure) && (!f.howMuch || it.likely(term.ordered) || !it.plural())
	used := func(t term) bool {
		return slices.ContainsFunc(f.filters, func(c condition) bool { return c.on.is(t) }) || slices.ContainsFunc(slices.Concat(f.shown, f.groups), t.is) ||
			f.contrast != nil && f.contrast.a.on.is(t) || p.clock != nil && p.clock.is(t) ||
			slices.ContainsFunc(f.measures, func(m measure) bool { return m.of != nil && m.of.is(t) })
	}
	asked := it.after("which what") && !it.verbal() || it.after("and , their its s with") && !it.after("have has had a an no") && len(f.measures) == 0 && (!it.after("with") || len(it.lead) != 1 || it.plural())
	sparse := it.likely(func(t term) bool { return t.profile().Filled < t.table.Rows() || t.quantity() && t.profile().Min == 0 })
	amount := it.likely(term.quantity) && len(f.measures) == 0 && (f.howMuch || f.contrast != nil || len(f.groups) > 0)
	switch {
	case f.yesNo && sparse && !it.can(used):
		f.filters = append(f.filters, has(p.pick(it, anyTerm)))
	case asked, amount, leads && (!it.verbal() || it.terms[0].fit > 0.8 && len(f.measures) == 0 && i == 0):
		if t := p.pick(it, anyTerm); aggregated(t.value) {
			f.measures = append(f.measures, p.aggregate("", t))
		} else if !slices.ContainsFunc(f.shown, t.is) {
			f.shown = append(f.shown, t)
		}
	case it.can(used), it.likely(func(t term) bool { return t.identity != nil }):
	case it.verbal() && it.likely(func(t term) bool { return t.dated() && t.profile().Filled*5 < t.table.Rows()*4 }):
		f.filters = append(f.filters, has(p.pick(it, term.dated)))
	case it.verbal() && it.likely(term.quantity) && it.follows("is are was were") && i == len(p.items)-1 && f.rank == nil && !sparse, it.says("complete completed") && it.likely(term.quantity) && it.terms[0].unit() == "%":
		return false
	case it.follows("to") && it.likely(term.dated) && slices.ContainsFunc(f.filters, func(c condition) bool { return english.Dimension(c.on.unit()) == "duration" }):
	case it.verbal() && (p.items.at(i+1).kind == isCondition || it.word.Role == english.Verb || f.rank != nil) && !it.says("won win lost"):
	case sparse && (it.verb || it.after("with") || it.verbal()):
		f.filters = append(f.filters, has(p.pick(it, anyTerm)))
	case it.plural() && it.kind == isTerm && p.items.at(i-1).kind == isCondition && len(it.lead) == 0 && len(f.measures) == 1 && p.isPanelOf(it.terms[0]):
	case it.likely(p.namesRows), it.verbal() && !it.likely(term.quantity):
	case len(f.measures) == 0 && f.rank != nil && !it.likely(term.quantity), len(f.measures) == 0 && it.verb && len(f.filters) > 0 && !it.likely(term.quantity):
	default:
		return false
	}
	return true
}

// namesRows reports whether a column's name is as good as a noun for the rows.
func (p *parser) namesRows(t term) bool {
	profile := t.profile()
	return !t.quantity() && (profile.Unique() || profile.Distinct == 1 || t.endsIn(english.Occasions)) && profile.Filled*10 >= t.table.Rows()*9
}

// asks reports whether the frame is a question by itself.
func (f *frame) asks() bool {
	return len(f.shown) > 0 || len(f.measures) > 0 || f.listsRows || f.contrast != nil || f.yesNo
}
