package interpreter

import (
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
		p.use(v.in)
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
		it.kind, it.condition = isCondition, condition{test: oneOf(v.in.value, v.Texts), on: v.in, names: true, rows: v.Rows, text: it.text}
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
	return values[slices.IndexFunc(terms, p.chooseTerm(it.text, terms).is)], nil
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
			label, ok := p.label(p.base)
			if !ok {
				p.refuse(it)
			}
			t = label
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
		case it.likely(func(t term) bool { return t.kind == truth }):
			t := p.pick(it, func(t term) bool { return t.kind == truth })
			it.kind, it.condition = isCondition, condition{test: t.value, on: t, text: it.text}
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
	counted := it.terms[0].kind == contracts.ColumnNumber && (it.plural() || it.terms[0].table.Rows() < 30 && !it.verbal() && !it.terms[0].called("is has flag"))
	return !it.after("by") && !before.is(english.Each, english.Sort) && !next.is(english.Compare) && (next.kind != isNumber || next.year()) && !counted &&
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
	c.test, c.names, c.rows = not(c.test), false, 0
	if none && c.on.column != nil && slices.Contains(c.on.column.Cells, sheet.Empty) {
		c.test = apply(contracts.OpOr, c.test, apply(contracts.OpEmpty, c.on.value))
	}
	return c
}

// ownerOf finds the column that the number at i is a value of: "employee 5", "3 gold".
func (p *parser) ownerOf(i int) int {
	it, before, next := p.items[i], p.items.at(i-1), p.items.at(i+1)
	owns := func(o *item) bool {
		return o.can(term.numeric) || o.kind == isTerm && slices.ContainsFunc(it.values, func(v value) bool { return v.in.is(o.terms[0]) })
	}
	switch {
	case owns(before) && it.close("# number") && !(before.verbal() && owns(next) && len(next.lead) == 0):
		return i - 1
	case next.can(term.numeric) && len(next.lead) == 0 && (!next.verbal() || next.likely(term.numeric)) && !(it.year() && it.after("in of for during")) && (!it.year() || next.can(term.timed) || it.verb):
		return i + 1
	case owns(before) && it.close("is was are were of at only exactly just #") && (!it.year() || i > 1 || it.verb):
		return i - 1
	}
	return -1
}

// readNumbers reads the numbers that no comparison has taken.
func (p *parser) readNumbers() {
	for i := 0; i < len(p.items); i++ {
		it, before, next := p.items[i], p.items.at(i-1), p.items.at(i+1)
		if it.kind != isNumber || p.isLimit(i) {
			continue
		}
		first, last := i, i
		var t term
		switch at := p.ownerOf(i); {
		case at >= 0 && (!it.number.Ordinal || !p.items[at].likely(term.quantity)):
			first, last = min(at, i), max(at, i)
			t = p.pick(p.items[at], func(t term) bool { return t.numeric() || !p.items[at].can(term.numeric) })
		case it.number.Ordinal:
			continue
		case before.kind == isCondition && it.joined() && before.condition.names && before.condition.on.numeric():
			t = before.condition.on
		case before.kind == isRows && it.close("# number no id") && len(p.own(p.identifies)) > 0:
			first, t = i-1, p.own(p.identifies)[0]
		case (next.kind == isRows && len(next.lead) == 0 && it.verb || it.number.Unit == "times") && i > 0:
			last = map[bool]int{true: i + 1, false: i}[next.kind == isRows]
			p.items.merge(i, last, conditionItem(condition{test: apply(contracts.OpEqual, countRows().value, constant(contracts.OpNumber, it.number.Value))}))
			continue
		case len(it.values) == 1 || len(it.values) > 1 && it.values[0].Fit > it.values[1].Fit:
			t = it.values[0].in
		default:
			continue
		}
		p.items.merge(first, last, conditionItem(p.equalsNumber(it, p.use(t))))
		i = first
	}
}

func (p *parser) identifies(t term) bool {
	return t.numeric() && t.profile().Unique() && t.endsIn("id number code key")
}

func (p *parser) equalsNumber(it *item, t term) condition {
	if at := slices.IndexFunc(it.values, func(v value) bool { return v.in.is(t) }); at >= 0 && t.kind == contracts.ColumnText && (!t.numeric() || it.values[at].Fit == cells.Exact) {
		return condition{test: oneOf(t.value, it.values[at].Texts), on: t, names: true, rows: it.values[at].Rows, text: it.text}
	}
	if !t.numeric() {
		p.refuse(it)
	}
	number := p.numberFor(it, t)
	c := condition{test: apply(contracts.OpEqual, t.magnitude(), number), on: t, names: true, text: it.text}
	if t.column != nil {
		if c.rows = cells.Count(t.column, number.Value); c.rows == 0 && !t.quantity() {
			panic(halt{Reading{Reason: "The column " + t.name + " has no value " + it.text + ".", Unknown: []string{it.text}, Known: p.known}})
		}
	}
	return c
}

// numberFor gives a number in the unit of the term that it is compared with.
func (p *parser) numberFor(it *item, t term) expression {
	n, unit := *it.number, t.unit()
	if n.Suffix == "m" && n.Unit == "" && (english.Dimension(unit) == "length" || t.called("height length distance depth elevation")) {
		n.Value, n.Unit = n.Unscaled, "m"
	}
	switch converted, ok := english.Convert(n.Value, n.Unit, unit); {
	case n.Unit == "%" && unit != "%" && t.column != nil && t.profile().Max <= 1 && t.profile().Min >= -1:
		n.Value = english.Scale(n.Value, "1", "100")
		p.note("The column %s holds fractions, so I read %s as %s.", t.name, it.text, n.Value)
	case n.Unit == "" || n.Unit == "times" || unit == "" && english.Among(n.Unit, "% $ € £ ¥ yr degrees"):
	case unit == "":
		p.note("The column %s names no unit, so I took it to be that of %q.", t.name, it.text)
	case !ok:
		p.refuse(it)
	default:
		n.Value = converted
	}
	if n.Unit == "" && t.called("million millions thousand thousands billion billions 1000") && !n.Bare {
		p.refuse(it)
	}
	return constant(contracts.OpNumber, n.Value)
}
