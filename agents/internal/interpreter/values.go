package interpreter

import (
	"fmt"
	"slices"

	"github.com/moot/moot/agents/internal/interpreter/cells"
	"github.com/moot/moot/agents/internal/interpreter/english"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

// readValues makes a condition of each cell that is named, with the mention of its column if that stands beside it.
func (p *parser) readValues() {
	for i := 0; i < len(p.items); i++ {
		it := p.items[i]
		if it.kind != isValue {
			continue
		}
		v, owner := p.columnOfValue(i)
		if verb := p.items.at(i - 1); owner == nil && verb.verbal() && v.in.called(verb.tokens[0].Word) {
			owner = verb // "shipped to Brazil" is about the ship country, and not about having a shipping date
		}
		if owner == nil && p.wrongEnd(i, v.in) {
			p.decline("I find %q only in the column %s, which is the other end of the way.", it.text, v.in.name)
		}
		p.use(v.in)
		if owner != nil && owner.likely(v.in.is) {
			p.keys = appendNew(p.keys, owner.terms[0].concept)
		}
		v = p.withLists(it, v)
		if p.cost += 0.05; v.in.profile().Unique() && !it.marked(false) || v.Fit == cells.Inflected {
			p.cost += 0.3
		}
		if v.Fit == cells.Partial {
			p.cost += 0.5
			if len(v.Texts) <= 3 {
				p.note("I took %q to mean %s in the column %s.", it.text, quoteAll(v.Texts, "or"), v.in.name)
			} else {
				p.note("I took %q to mean the %d values of %s that have it in them.", it.text, len(v.Texts), v.in.name)
			}
		}
		it.kind, it.condition = isCondition, condition{test: oneOf(v.in.value, v.Texts), on: v.in, names: true, rows: v.Rows, text: it.text, loose: v.Fit == cells.Partial && len(v.Texts) > 1}
		for _, other := range v.also {
			it.condition.test, it.condition.names, it.condition.rows = apply(contracts.OpOr, it.condition.test, oneOf(other.in.value, other.Texts)), false, 0
		}
		p.readWay(it)
		if before := p.items.at(i - 1); before.is(english.Compare) && before.word.Op == contracts.OpNotEqual {
			before.word = english.Keyword{Role: english.Not}
		} else if before.is(english.Compare) && before.word.Op == contracts.OpEqual {
			p.items.skip(i - 1)
		}
		if at := slices.Index(p.items, owner); at >= 0 && at < slices.Index(p.items, it) {
			p.items.skip(at)
		} else {
			p.items.remove(owner)
		}
		i = slices.Index(p.items, it)
	}
}

// columnOfValue decides in which column a value is meant, and gives the item that says so if it says no more than that.
func (p *parser) columnOfValue(i int) (value, *item) {
	it := p.items[i]
	in := func(values []value, other *item) int {
		if other.kind != isTerm {
			return -1
		}
		for _, t := range other.terms {
			if at := slices.IndexFunc(values, func(v value) bool { return v.in.is(t) }); at >= 0 && (t.fit > other.terms[0].fit-0.15 || other.verbal()) {
				return at
			}
		}
		return -1
	}
	values := keep(it.values, func(v value) bool {
		return v.Fit == it.values[0].Fit || it.values[0].Fit != cells.Partial && v.Fit != cells.Partial
	})
	at := i - 1
	for p.items.at(at).is(english.Not) || p.items.at(at).is(english.Compare) && english.Among(string(p.items[at].word.Op), "eq ne") {
		at--
	}
	before, next := p.items.at(at), p.items.at(i+1)
	if k := in(it.values, before); k >= 0 && (before.verbal() && it.values[k].Fit == it.values[0].Fit || !before.verbal() && it.close("is was are were of as named called titled in either")) && !before.after("which what") &&
		(at > 0 || at == i-1 && !it.after("in of") && !it.verb) && (at == i-1 || p.items[at+1].verb || !p.items[at+1].says("than except besides excluding from") && !before.plural()) && !p.counts(at-1) {
		if ordinary := it.values[k].Fit == it.values[0].Fit || !it.after("in of"); ordinary {
			return it.values[k], before
		}
	}
	if k := in(it.values, next); k >= 0 && next.close("as") && !next.verb && (it.values[k].Fit == it.values[0].Fit || !next.plural()) && (it.values[k].Fit != cells.Partial || !next.plural()) {
		return it.values[k], next
	}
	if ends := it.ends(); ends != "" {
		values = narrowed(values, func(v value) bool { return v.in.called(ends) })
	}
	if before.verbal() {
		values = narrowed(values, func(v value) bool { return v.in.called(before.tokens[0].Word) })
	}
	for _, other := range []*item{p.items.at(i - 1), next} {
		values = narrowed(values, func(v value) bool {
			return other.kind == isCondition && other.condition.on.is(v.in) && it.joined() ||
				other.kind == isValue && other.joined() && slices.ContainsFunc(other.values, func(o value) bool { return o.in.is(v.in) && o.Fit >= v.Fit })
		})
	}
	for _, other := range []*item{next, before} {
		if other.likely(func(t term) bool { return t.identity != nil }) && (other == before && !it.verb || other == next && len(next.lead) == 0 || p.items.at(i-1).after("from in")) {
			values = narrowed(values, func(v value) bool { return v.in.table == other.terms[0].table })
		}
	}
	values = narrowed(values, func(v value) bool { return v.Fit == values[0].Fit })
	if own := narrowed(values, func(v value) bool { return v.in.table == p.base }); len(own) < len(values) {
		values = own
		p.note("I looked for %q in the column %s.", it.text, own[0].in.name)
	}
	values = narrowed(values, func(v value) bool { return !v.in.called("notes comment description url") })
	values = narrowed(values, func(v value) bool {
		return slices.ContainsFunc(p.items, func(o *item) bool { return in([]value{v}, o) == 0 && !o.after("which what") })
	})
	if !slices.ContainsFunc(values, func(v value) bool { return !sameRows(v, values[0]) }) {
		return values[0], nil
	}
	terms := make([]term, len(values))
	for k, v := range values {
		terms[k] = v.in
	}
	options := append(p.optionsFor(terms), "any of them")
	if at = p.choose(it.text, fmt.Sprintf("In which column do you mean %q?", it.text), options); at < len(values) {
		return values[at], nil
	}
	values[0].also = values[1:]
	return values[0], nil
}

// withLists asks whether a value is also meant where it stands among others, as Drama does in "Comedy, Drama".
func (p *parser) withLists(it *item, v value) value {
	if v.Fit == cells.Partial || v.in.profile().Unique() && v.in.profile().Distinct > 100 {
		return v
	}
	more := cells.FindListed(v.in.column, v.Match)
	question := fmt.Sprintf("In the column %s, %q also stands beside other things. Do those rows count?", v.in.name, it.text)
	if len(more.Texts) == 0 {
		return v
	}
	if more.Rows*8 < v.Rows || len(more.Texts) > mostSpellings {
		p.note("Rows in which %q stands beside other things in the column %s are left out.", it.text, v.in.name)
		return v
	}
	if p.doubt(it.text+" in "+v.in.name, question, "yes", "no") == 1 {
		return v
	}
	v.Texts, v.Rows = slices.Concat(v.Texts, more.Texts), v.Rows+more.Rows
	return v
}

// searched finds the column to look for a text in, where the question names none.
func (p *parser) searched(word, text *item) term {
	label, ok := p.label(p.base)
	if ok && word.word.Op != contracts.OpContains {
		return label
	}
	columns := p.own(func(t term) bool { return t.kind == contracts.ColumnText && cells.Mentions(t.column, text.text) })
	if len(columns) == 0 {
		p.refuse(text)
	}
	return p.use(p.chooseTerm(text.text, columns))
}

func (p *parser) counts(i int) bool { return p.items.at(i).is(english.Count, english.Distinct) }

// narrowed keeps those that are wanted, unless that would leave none.
func narrowed[T any](all []T, wanted func(T) bool) []T {
	if some := keep(all, wanted); len(some) > 0 {
		return some
	}
	return all
}

// sameRows reports whether it makes no difference in which of two columns a value is meant.
func sameRows(a, b value) bool {
	if a.in.is(b.in) || a.Rows != b.Rows || a.in.table != b.in.table {
		return a.in.is(b.in)
	}
	x, y := a.in.column, b.in.column
	for row, code := range x.Codes {
		if slices.Contains(a.Texts, x.Texts[code]) && !slices.Contains(b.Texts, y.Texts[y.Codes[row]]) {
			return false
		}
	}
	return true
}

// readSearches reads "title contains love", and "with love in the title".
func (p *parser) readSearches() {
	for i := 0; i < len(p.items); i++ {
		it, text := p.items[i], p.items.at(i+1)
		if !it.is(english.Search) || text.kind != isLiteral {
			continue
		}
		at := i - 1
		if p.items.at(at).is(english.Not) {
			at--
		}
		var t term
		switch owner, later := p.items.at(at), p.items.at(i+2); {
		case later.kind == isTerm && later.after("in"):
			t = p.pick(later, anyTerm)
			p.items.remove(later)
		case owner.kind == isTerm:
			if t = p.pick(owner, anyTerm); at > 0 && !p.counts(at-1) {
				p.items.skip(at)
				i--
			}
		default:
			t = p.searched(it, text)
			p.note("I looked for %q in the column %s.", text.text, t.name)
		}
		p.items.merge(i, i+1, conditionItem(condition{test: apply(it.word.Op, t.value, constant(contracts.OpText, text.text)), on: t}))
	}
}

// readPresence reads conditions that need no value: "missing sex", "has a fax", a column of yes and no, and a concept.
func (p *parser) readPresence() {
	for i := 0; i < len(p.items); i++ {
		it, next := p.items[i], p.items.at(i+1)
		switch {
		case it.likely(func(t term) bool { return t.kind == truth }) && (!it.follows("by") || it.verb || it.plural() && it.terms[0].called(english.People)):
			t := p.pick(it, func(t term) bool { return t.kind == truth })
			it.kind, it.condition = isCondition, condition{test: t.value, on: t, text: it.text}
			if at := slices.IndexFunc(p.columns, func(c term) bool { return c.called(english.Goods) && same(c.value, t.value.Args[0]) }); at >= 0 {
				it.condition.on = p.columns[at]
			}
		case it.is(english.Missing, english.Present):
			at := i - 1
			for p.items.at(at).is(english.Not) || p.items.at(at).is(english.Compare) {
				at--
			}
			owner := p.items.at(at)
			if next.kind == isTerm && next.close("their value values for in") {
				owner = next
			} else if owner.kind != isTerm && it.is(english.Present) {
				p.items.skip(i)
				continue
			}
			if owner.kind != isTerm {
				p.refuse(it)
			}
			t := p.pick(owner, anyTerm)
			c := condition{test: apply(contracts.OpEmpty, t.value), on: t, text: it.text + " " + owner.text}
			if it.is(english.Present) {
				c.test = not(c.test)
			}
			it.kind, it.condition = isCondition, c
			p.items.remove(owner)
			i = slices.Index(p.items, it)
		case it.flag() && p.statesFlag(i):
			t := p.pick(it, term.flag)
			it.kind, it.condition = isCondition, condition{test: oneOf(t.value, t.profile().Yes), on: t, text: it.text}
		}
	}
}

// statesFlag tells "active users" from "users by active" and "active = 0".
func (p *parser) statesFlag(i int) bool {
	it, before, next := p.items[i], p.items.at(i-1), p.items.at(i+1)
	counted := it.terms[0].kind == contracts.ColumnNumber && !next.says("rate rates") && (it.plural() && !it.follows("during with without") || it.terms[0].table.Rows() < 30 && !it.verbal() && !it.terms[0].called("is has flag")) &&
		!english.VerbForm(it.terms[0].name)
	return (!it.after("by") || it.plural() && !it.terms[0].pluralName()) && !before.is(english.Each, english.Sort) && !next.is(english.Compare) && (next.kind != isNumber || next.year()) && !counted &&
		(!before.is(english.Aggregate) || next.kind == isTerm || next.kind == isRows) && (i > 0 || !next.after("of for"))
}

// has is the condition that a row has something in a column: a value, and one above zero if it is a quantity.
func has(t term) condition {
	if t.quantity() && t.profile().Min == 0 {
		return condition{test: apply(contracts.OpGreater, t.magnitude(), integer(0)), on: t}
	}
	return condition{test: not(apply(contracts.OpEmpty, t.value)), on: t}
}

// lacks is the opposite of a condition. Where a column has only yes or a quantity, an empty cell counts as no.
func lacks(c condition) condition {
	none := c.on.flag() && c.on.profile().No == nil || c.test.Op == contracts.OpGreater && same(c.test.Args[1], integer(0)) && c.text == ""
	c.test, c.names, c.rows, c.negates = not(c.test), false, 0, !c.negates
	if none && c.on.column != nil && slices.Contains(c.on.column.Cells, sheet.Empty) {
		c.test = apply(contracts.OpOr, c.test, apply(contracts.OpEmpty, c.on.value))
	}
	return c
}
