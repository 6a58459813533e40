package interpreter

import (
	"fmt"
	"slices"

	"github.com/moot/moot/agents/internal/interpreter/english"
	"github.com/moot/moot/contracts"
)

// readLists makes one condition of "France, Spain or Italy".
func (p *parser) readLists() {
	for i := 0; i < len(p.items); i++ {
		a := p.items[i]
		if p.readBothSides(i) || a.kind != isCondition || !a.condition.names {
			continue
		}
		at := i + 1
		if p.items.at(at).kind == isRows && p.items.at(at+1).joined() {
			at++
		}
		link := p.items.at(at)
		if link.says("nor") || link.is(english.Versus) {
			at++
		}
		b := p.items.at(at)
		if b.kind != isCondition || !b.condition.names || !b.condition.on.is(a.condition.on) || link == b && !b.joined() && len(b.lead) > 0 {
			continue
		}
		if link.is(english.Versus) {
			p.frame.compares = true
		}
		if b.after("or") && !b.after("either") && !a.after("either") {
			p.frame.either = true
		}
		if b.after("and") && a.after("both") {
			p.decline("I cannot tell what has both %q and %q.", a.text, b.text)
		}
		c := a.condition
		c.test, c.text = either(c.test, b.condition.test), c.text+", "+b.condition.text
		if c.rows += b.condition.rows; a.condition.rows == 0 || b.condition.rows == 0 {
			c.rows = 0
		}
		c.several, c.loose = true, c.loose || b.condition.loose
		p.frame.listed = &c
		p.items.merge(i, at, conditionItem(c))
		i--
	}
	if at := p.items.find(english.Between); at >= 0 && p.items.at(at+1).kind == isCondition && p.frame.listed != nil && p.items.find(english.More, english.Extreme, english.Edge, english.Versus) >= 0 {
		p.frame.either = true
		p.items.skip(at)
	}
	for at := p.items.find(english.Versus); at >= 0; at = p.items.find(english.Versus) {
		p.frame.compares = true
		if p.items.at(at+1).kind == isTerm {
			p.items[at+1].lead = append(p.items[at+1].lead, "and")
		}
		p.items.skip(at)
	}
}

// readBothSides reads "smokers and non-smokers" as two groups.
func (p *parser) readBothSides(i int) bool {
	a, at := p.items[i], i+1
	if b := p.items.at(at); a.says("without") && (a.after("with") || p.items.at(i-1).is(english.Versus) && p.items[i-1].after("with")) {
		if b.kind == isTerm {
			b.condition = has(p.pick(b, anyTerm))
		} else if b.kind != isCondition {
			p.refuse(a)
		}
		p.groupBySides(i, at, b)
		return true
	}
	for p.items.at(at).kind == isRows || p.items.at(at).is(english.Versus) {
		at++
	}
	b := p.items.at(at + 1)
	if a.kind != isCondition || !p.items.at(at).is(english.Not) || b.kind != isCondition || !same(a.condition.test, b.condition.test) {
		return false
	}
	p.groupBySides(i, at+1, a)
	return true
}

// groupBySides replaces some items by the groups of rows that do and do not meet a condition.
func (p *parser) groupBySides(first, last int, it *item) {
	t := it.condition.on
	if !t.flag() {
		t = t.derive(it.text, truth, it.condition.test)
	}
	p.items.merge(first, last, p.termItem(t))
	p.items[first].lead, p.items[first].verb = []string{"by"}, false
}

// readNegations turns round the condition, the column or the link that follows a "not".
func (p *parser) readNegations() {
	for i := 0; i < len(p.items); i++ {
		word := p.items[i]
		if !word.is(english.Not) {
			continue
		}
		at := i + 1
		if next := p.items.at(at); (next.verbal() || next.likely(term.dated) && word.after("did do does")) && p.items.at(at+1).kind != nothing && !p.items[at+1].joined() && (p.items[at+1].kind == isCondition || p.items[at+1].kind == isRows && (word.verb || len(p.items[at+1].lead) > 0)) {
			at++
		}
		if next := p.items.at(at); word.says("except excluding exclude ignoring counting including") && p.items.at(at+1).kind == isCondition &&
			(next.kind == isRows || next.likely(func(t term) bool { return t.identity != nil })) {
			at++
		}
		// In "did not order a lamp", the table's noun is a verb.
		if p.items.at(at).kind == isRows && word.after("did do does") && p.items.at(at+1).kind == isCondition && p.items[at+1].close("") {
			at++
		}
		switch it := p.items.at(at); {
		case it.kind == isRows && it.word.Role == 0 && len(p.tables) > 1:
			p.frame.absent = true
			p.items.remove(p.items[i : at+1].clone()...)
			i--
		case it.kind == isCondition:
			if next := p.items.at(at + 1); next.kind == isCondition && next.after("or") {
				next.condition, next.lead = lacks(next.condition), []string{"and"}
			}
			if p.deniesAll(word, it) {
				p.touched = true
				p.frame.never, p.frame.outer = append(p.frame.never, it.condition), p.items[:i].clone()
				p.items.remove(p.items[i : at+1].clone()...)
				i--
				continue
			}
			p.items.merge(i, at, conditionItem(lacks(it.condition)))
		case it.verbal() && it.likely(func(t term) bool { return t.column != nil && !t.quantity() && !t.sparse() }):
			p.refuse(word, it) // every row has a value there, so that is not what is lacking
		case it.kind == isTerm:
			p.items.merge(i, at, conditionItem(lacks(has(p.pick(it, anyTerm)))))
			if next := p.items.at(i + 1); next.kind == isTerm && next.after("or") {
				next.kind, next.condition, next.lead = isCondition, lacks(has(p.pick(next, anyTerm))), []string{"and"}
			}
		default:
			p.refuse(word)
		}
		if p.frame.absent {
			p.frame.outer = slices.Clone(p.items[:i+1])
		}
	}
	// "Which islands have no Gentoo" is about all the rows of an island.
	for _, it := range p.items.clone() {
		if subject := p.items[0]; it.kind == isCondition && it.after("have has had with") && english.Tokens(it.text + " _")[0].Word == "no" &&
			it.condition.on.kind == contracts.ColumnText && it.condition.test.Op == contracts.OpNotEqual && p.repeats(subject) {
			it.condition.test = apply(contracts.OpEqual, it.condition.test.Args...)
			p.frame.never, p.frame.outer = append(p.frame.never, it.condition), p.items[:slices.Index(p.items, it)].clone()
			p.items.remove(it)
		}
	}
}

// deniesAll reports whether a negation is about all the rows of the question's subject: "which customers did not buy a lamp".
func (p *parser) deniesAll(word, it *item) bool {
	switch {
	case !p.varies(it.condition) || p.items.at(slices.Index(p.items, it)+1).after("or"):
		return false
	case word.says("never"):
		return true
	case !word.after("did do does have has had") || it.condition.negates:
		return false
	case it.condition.on.flag() || !it.condition.names:
		return p.doubt("not "+it.text, fmt.Sprintf("Does \"not %s\" hold for all the rows of each, or for at least one?", it.text), "all", "at least one") == 0
	default:
		return true
	}
}

// varies reports whether a condition can hold for some rows of the question's subject, and not for others.
func (p *parser) varies(c condition) bool {
	subject := p.items.at(slices.IndexFunc(p.items, func(it *item) bool { return it.kind != isCondition }))
	if !p.repeats(subject) || aggregated(c.test) || subject.can(c.on.is) || subject.after("by") {
		return false
	}
	t := subject.measure.of
	if subject.kind == isTerm {
		t = &subject.terms[0]
	}
	return !t.is(c.on) && (c.on.table == p.base || c.on.table != t.table)
}

func (list items) clone() items { return slices.Clone(list) }

// repeats reports whether the question is about things that have many rows each.
func (p *parser) repeats(subject *item) bool {
	if subject.kind == isMeasure {
		return subject.measure.value.Op == contracts.OpCountDistinct && (subject.measure.of.identity != nil || !subject.measure.of.profile().Unique())
	}
	return subject.likely(func(t term) bool { return t.identity != nil || !t.quantity() && !t.profile().Unique() })
}

// readAlternatives joins the conditions that have an "or" between them.
func (p *parser) readAlternatives() {
	for i := 1; i < len(p.items); i++ {
		at := i - 1
		if p.items[at].kind == isRows && at > 0 {
			at--
		}
		a, b := p.items[at], p.items[i]
		if b.kind != isCondition || !b.after("or") {
			continue
		}
		mixed := func(it *item) bool { return it.kind == isCondition && it.after("and") }
		if a.kind != isCondition || aggregated(a.condition.test) != aggregated(b.condition.test) || mixed(p.items.at(i+1)) || mixed(a) && !a.after("either") && !a.condition.on.is(b.condition.on) {
			p.decline(`I cannot tell what "or" joins. Say "either ... or ...", or ask in two questions.`)
		}
		if a.condition.elsewhere != nil || b.condition.elsewhere != nil {
			p.refuse(&item{text: "or"})
		}
		p.items.merge(at, i, conditionItem(condition{test: either(a.condition.test, b.condition.test), on: a.condition.on}))
		i = at
	}
}

// readNeighbours reads "after Spain" and its kin, which go by the order of the rows.
func (p *parser) readNeighbours() {
	for i := 0; i < len(p.items); i++ { //nolint:intrange // the loop changes the items
		word := p.items[i]
		if !word.is(english.Next) && (!word.is(english.Compare) || !word.says("after before above below under to of")) {
			continue
		}
		at := i + 1
		for p.items.at(at).kind == isRows || p.items.at(at).kind == isTerm && word.is(english.Compare) {
			at++
		}
		anchor := p.items.at(at)
		if anchor.kind != isCondition || !anchor.condition.names || word.is(english.Next) && p.items.find(english.Compare) >= 0 {
			continue
		}
		if word.says("next") && anchor.after("to") {
			p.decline(`Say "before" or "after" in place of "next to".`)
		}
		if word.says("under") && anchor.condition.rows > 1 {
			p.items.skip(i) // as in "falls under Furniture"
			continue
		}
		later := word.word.High || word.word.Op == contracts.OpGreater
		if word.says("above below under") || word.word.Dimension == "time" && p.runsBackwards() {
			later = !later
		}
		op, edge := contracts.OpLess, contracts.OpMin
		if later {
			op, edge = contracts.OpGreater, contracts.OpMax
		}
		if next := p.items.at(at + 1); next.kind == isCondition && next.after("or") {
			p.refuse(word)
		}
		p.note("%q goes by the order of the rows.", word.text)
		p.items.merge(i, at, conditionItem(condition{test: apply(op, p.row(), p.subquery(apply(edge, p.row()), anchor.condition.test)), on: term{value: p.row()}}))
		first := p.items.at(0)
		if next := p.items.find(english.Next, english.Edge); next >= 0 && !p.items[next].says("last") {
			p.items.skip(next)
		} else if next >= 0 || p.items.has(isMeasure) || first.plural() || p.frame.yesNo || p.items.find(english.Extreme, english.Common) >= 0 {
			return
		}
		if anchor.condition.rows > 1 {
			p.decline("%q stands in %d rows, so I cannot tell which row is %s it.", anchor.text, anchor.condition.rows, word.text)
		}
		p.frame.rank = &ranking{by: &measure{value: p.row()}, descending: !later, limit: 1}
		return
	}
	// "The next game after 3 May": the comparison has been read already.
	if next := p.items.find(english.Next); next >= 0 && slices.ContainsFunc(p.items, func(it *item) bool { return it.kind == isCondition && it.word.Dimension == "time" }) {
		p.items[next].word = english.Keyword{Role: english.Edge, High: !p.items[next].word.High}
	}
}

// runsBackwards reports whether the table has its newest rows first.
func (p *parser) runsBackwards() bool {
	times := p.own(term.timed)
	return len(times) > 0 && times[0].profile().Falling > 4*times[0].profile().Rising
}

// readSameness reads "the same class as the Nor".
func (p *parser) readSameness() {
	if i := p.items.find(english.Same); i >= 0 {
		at := i + 1
		if next := p.items.at(at); next.kind == isMeasure && next.measure.of != nil {
			next.kind, next.terms = isTerm, p.termItem(*next.measure.of).terms
		}
		if p.items.at(at+1).kind == isRows {
			p.items.skip(at + 1)
		}
		column, row := p.items.at(at), p.items.at(at+1)
		if i == 0 && column.kind != isTerm || i == 0 && column.after("by") {
			p.frame.refers = true
			p.items.skip(i)
			return
		}
		if column.kind != isTerm || row.kind != isCondition || !row.after("as") || !row.condition.names || p.frame.yesNo {
			p.refuse(p.items[i])
		}
		t := p.pick(column, anyTerm)
		test := apply(contracts.OpAnd, apply(contracts.OpIn, t.value, p.subquery(t.value, row.condition.test)), not(row.condition.test))
		p.items.merge(i, at+1, conditionItem(condition{test: test, on: t}))
		if other := p.items.find(english.Other); other >= 0 {
			p.items.skip(other)
		}
	}
	if other := p.items.find(english.Other); other >= 0 && (p.items.find(english.Not) >= 0 || slices.ContainsFunc(p.items, func(it *item) bool {
		return it.kind == isCondition && it.condition.test.Args != nil && it.condition.test.Args[len(it.condition.test.Args)-1].Query != nil
	})) {
		p.items.skip(other)
	}
}
