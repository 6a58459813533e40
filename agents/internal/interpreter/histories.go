package interpreter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/interpreter/english"
	"github.com/moot/moot/contracts"
)

// elsewhere is a demand on the other rows of a question's subject, such as a customer's other orders.
type elsewhere struct {
	key, test expression
	// denied says that none of them may meet the test. Otherwise one must.
	denied bool
}

// subjectKey gives what tells the question's subjects apart, if they are only counted or listed and a condition varies among their rows.
func (p *parser) subjectKey(c condition) (expression, bool) {
	subject := p.items.at(slices.IndexFunc(p.items, func(it *item) bool { return it.kind != isCondition }))
	if !p.varies(c) || slices.ContainsFunc(p.items, func(it *item) bool {
		return it != subject && (it.kind == isMeasure || it.is(english.Extreme, english.Share) || it.kind == isCondition && aggregated(it.condition.test))
	}) {
		return expression{}, false
	}
	if subject.kind == isMeasure {
		return subject.measure.of.key(), true
	}
	return subject.terms[0].key(), true
}

// readPairs reads "bought both lamps and desks" and "ordered in 2023 but not in 2024", which no single row can meet.
func (p *parser) readPairs() {
	for i := 0; i < len(p.items); i++ { //nolint:intrange // the loop changes the items
		a, at := p.items[i], i+1
		link := p.items.at(at)
		denied := link.is(english.Not) && (link.after("and but") || english.Tokens(link.text + " _")[0].Word == "but")
		if denied {
			at++
			if verb := p.items.at(at); verb.kind == isRows || verb.verbal() {
				at++
			}
		}
		b := p.items.at(at)
		if a.kind != isCondition || b.kind != isCondition || !a.condition.names || !b.condition.names || !a.condition.on.is(b.condition.on) ||
			a.condition.on.flag() || p.items.at(at+1).joined() || !denied && !b.after("and") {
			continue
		}
		key, ok := p.subjectKey(a.condition)
		if !ok || a.joined() || i == 0 {
			continue
		}
		if !denied && !a.after("both") && !b.after("also") && (a.after("are were") || !a.verb && p.items[i-1].kind != isRows && !p.items[i-1].verbal() ||
			p.doubt(a.text+" and "+b.text, fmt.Sprintf("Must each have both %q and %q, or either?", a.text, b.text), "both", "either") == 1) {
			continue
		}
		c := a.condition
		c.names, c.rows, c.elsewhere = false, 0, &elsewhere{key: key, test: b.condition.test, denied: denied}
		p.items.merge(i, at, conditionItem(c))
	}
}

// readOnly reads "bought only lamps", "only ordered online" and "ordered online only".
func (p *parser) readOnly() {
	only := false
	for i, it := range p.items {
		only = only || i > 0 && it.after("only") && !strings.Contains(strings.Join(it.lead, " "), "the only") && (it.verb || it.kind != isCondition)
		last := i == len(p.items)-1 && slices.Contains(p.trailing, "only") && (it.verb || p.items.at(i-1).kind == isRows)
		if it.kind != isCondition || !only && !last {
			continue
		}
		if key, ok := p.subjectKey(it.condition); ok {
			it.condition.elsewhere = &elsewhere{key: key, test: lacks(it.condition).test, denied: true}
		} else if p.varies(it.condition) || p.items.at(0).is(english.Share) && p.repeats(p.items.at(1)) {
			p.refuse(&item{text: "only"})
		}
		only = false
	}
}

// lookElsewhere adds the tests of the subjects' other rows, to which the question's other conditions apply too.
func (p *parser) lookElsewhere(f *frame) {
	others := frame{filters: keep(f.filters, func(c condition) bool { return c.elsewhere == nil })}
	for _, c := range slices.Clone(f.filters) {
		e := c.elsewhere
		if e == nil {
			continue
		}
		test := apply(contracts.OpIn, e.key, p.keysWhere(e.key, append(others.tests(), e.test)))
		if e.denied {
			test = not(test)
		}
		f.filters = append(slices.Clone(f.filters), condition{test: test})
	}
}

// shareOfLinked reads "what percentage of customers bought a lamp" as a share of all customers, with or without orders.
func (p *parser) shareOfLinked(op contracts.Operator, whole measure, part items) (expression, bool) {
	if whole.of == nil || whole.of.identity == nil || p.frame.absent && p.items.has(isCondition) || p.frame.never != nil ||
		len(part) > 0 && !slices.ContainsFunc(part, func(it *item) bool { return uses(it.condition.test, p.base.Name) }) ||
		slices.ContainsFunc(part, func(it *item) bool { return aggregated(it.condition.test) }) ||
		slices.ContainsFunc(p.items, func(it *item) bool { return it.after("by") || it.is(english.Each, english.Extreme) }) {
		return expression{}, false
	}
	all := contracts.QueryPlan{Table: whole.of.table.Name, Select: []contracts.PlanOutput{output(countRows())}}
	var own, tests []expression
	for _, it := range p.items {
		switch {
		case it.kind != isCondition:
		case slices.Contains(part, it):
			tests = append(tests, it.condition.test)
		case it.condition.on.table == whole.of.table:
			own = append(own, it.condition.test)
		case !it.condition.on.timed():
			return expression{}, false
		}
	}
	all.Where = allOf(own...)
	some := whole.value
	if len(tests) > 0 {
		some = only(some, *allOf(tests...))
	}
	if p.frame.absent {
		some = apply(contracts.OpSubtract, p.nested(all), some)
	}
	p.note("The share is of the rows of %s, whether or not they have any in %s.", all.Table, p.base.Name)
	return apply(op, some, p.nested(all)), true
}
