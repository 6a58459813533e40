package interpreter

import (
	"slices"

	"github.com/moot/moot/agents/internal/interpreter/cells"
	"github.com/moot/moot/contracts"
)

// ownerOf finds the column that the number at i is a value of: "employee 5", "3 gold".
func (p *parser) ownerOf(i int) int {
	it, before, next := p.items[i], p.items.at(i-1), p.items.at(i+1)
	owns := func(o *item) bool {
		return o.can(term.numeric) || o.kind == isTerm && slices.ContainsFunc(it.values, func(v value) bool { return v.in.is(o.terms[0]) })
	}
	switch {
	case owns(before) && it.close("# number") && (!before.verbal() || !owns(next) || len(next.lead) != 0):
		return i - 1
	case next.can(term.numeric) && len(next.lead) == 0 && (!next.verbal() || next.likely(term.numeric)) && (!it.year() || !it.after("in of for during")) && (!it.year() || next.can(term.timed) || it.verb):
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
		case at >= 0 && (!it.number.Ordinal || !p.items[at].likely(term.quantity) || p.items[at].terms[0].called("grade floor class")):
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
