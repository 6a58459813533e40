package interpreter

import (
	"slices"

	"github.com/moot/moot/agents/internal/interpreter/english"
	"github.com/moot/moot/contracts"
)

// contrast sets one measure of two sets of rows against each other.
type contrast struct {
	a, b     condition
	word     english.Keyword
	relative bool // in percent
}

// readContrast reads a difference, a ratio or a change between two values, and "does A have more than B".
func (p *parser) readContrast() {
	i := p.items.find(english.Difference, english.Ratio, english.Change)
	if i < 0 && p.frame.yesNo && slices.Contains(p.items.leads(), "than") {
		i = p.items.find(english.More)
	}
	if i < 0 {
		return
	}
	word := p.items[i]
	a, b := p.sides()
	if a == nil {
		p.readOtherContrast(word)
		return
	}
	c := &contrast{a: a.condition, b: b.condition, word: word.word}
	if at := p.items.find(english.Share); at >= 0 && (word.is(english.Change) || word.word.Op == contracts.OpSubtract) {
		c.relative = true
		p.items.remove(p.items[at])
	}
	if word.is(english.Change) && b.after("from") {
		c.a, c.b = c.b, c.a
	}
	if dimension := word.word.Dimension; dimension != "" && !p.items.has(isMeasure) {
		if !p.items.narrow(dimension) && !p.items.hasQuantity() {
			t, _ := p.dimension(word, dimension)
			p.items = append(p.items, new(p.termItem(t)))
		}
	}
	if at := slices.IndexFunc(p.items, func(it *item) bool { return it.likely(term.ordered) }); at >= 0 && inverts(word, p.items[at].terms[0]) {
		c.word.High = !c.word.High
	}
	p.frame.contrast, p.frame.yesNo = c, false
	p.items.remove(word, a, b)
	p.items = keep(p.items, func(it *item) bool { return !it.is(english.Between, english.Versus) })
}

// sides finds the two conditions that name values of one column.
func (p *parser) sides() (a, b *item) {
	named := keep(p.items, func(it *item) bool { return it.kind == isCondition && it.condition.names })
	for _, it := range named {
		switch fellows := keep(named, func(other *item) bool { return other.condition.on.is(it.condition.on) }); {
		case len(fellows) == 1 || fellows[0] == a:
		case len(fellows) == 2 && a == nil:
			a, b = fellows[0], fellows[1]
		default:
			p.decline("I can set only two things against each other.")
		}
	}
	if a != nil || p.items.find(english.Not) < 0 {
		return a, b
	}
	// "Smokers and non-smokers"
	for i, it := range p.items {
		if b = p.items.at(i + 1); it.is(english.Not) && b.kind == isCondition {
			if at := slices.IndexFunc(p.items[:i], func(a *item) bool { return a.kind == isCondition && same(a.condition.test, b.condition.test) }); at >= 0 {
				b.condition = lacks(b.condition)
				b.condition.text = "not " + b.condition.text
				p.items.remove(it)
				return p.items[at], b
			}
		}
	}
	return nil, nil
}

// readOtherContrast reads the range of a column, and a contrast of two measures.
func (p *parser) readOtherContrast(word *item) {
	extremes := keep(p.items, func(it *item) bool { return it.is(english.Extreme) })
	operands := keep(p.items, func(it *item) bool { return it.kind == isMeasure || it.likely(term.quantity) })
	measureOf := func(it *item) measure {
		if it.kind == isMeasure {
			return it.measure
		}
		return p.aggregate(contracts.OpSum, p.pick(it, term.quantity))
	}
	var m measure
	switch opposed := len(extremes) == 2 && extremes[0].word.High != extremes[1].word.High; {
	case word.is(english.Difference) && len(operands) > 0 && (opposed || word.says("range spread") && len(operands) == 1):
		t := measureOf(operands[0]).of
		if t == nil || slices.ContainsFunc(operands, func(it *item) bool {
			o := measureOf(it)
			return o.of == nil || !o.of.is(*t) || it.kind == isMeasure && !o.implied
		}) {
			p.refuse(word)
		}
		m = measure{value: apply(contracts.OpSubtract, aggregate(contracts.OpMax, *t).value, aggregate(contracts.OpMin, *t).value), name: "range of " + t.name}
		p.items.remove(extremes...)
	case len(operands) == 2 && len(extremes) == 0 && word.is(english.Difference, english.Ratio):
		a, b := measureOf(operands[0]), measureOf(operands[1])
		if a.of != nil && b.of != nil && operands[1].kind == isTerm && a.value.Op == contracts.OpMean {
			b = aggregate(contracts.OpMean, *b.of)
		}
		if word.word.Op == contracts.OpSubtract && !word.word.High {
			a, b = b, a
		}
		if same(a.value, b.value) {
			p.refuse(word)
		}
		m = measure{value: apply(contracts.OpSubtract, a.value, b.value), name: a.name + " - " + b.name}
		if word.is(english.Ratio) {
			m = measure{value: apply(contracts.OpDivide, a.value, b.value), name: a.name + " / " + b.name}
		}
	default:
		p.refuse(word)
	}
	word.kind, word.measure = isMeasure, m
	p.items.remove(operands...)
	p.items = keep(p.items, func(it *item) bool { return !it.is(english.Between) })
}

// of gives the contrast of a measure.
func (c *contrast) of(m measure) measure {
	a, b := only(m.value, c.a.test), only(m.value, c.b.test)
	name := m.name + ", " + c.a.text + " against " + c.b.text
	switch c.word.Role {
	case english.Ratio:
		return measure{value: apply(contracts.OpDivide, a, b), name: "ratio of " + name}
	case english.More:
		return measure{value: apply(map[bool]contracts.Operator{true: contracts.OpGreater, false: contracts.OpLess}[c.word.High], a, b), name: "answer"}
	}
	base, value := b, apply(contracts.OpSubtract, a, b)
	if c.word.Role == english.Change {
		base = a
	}
	switch {
	case c.word.Role == english.Difference && c.word.Op == "":
		value = apply(contracts.OpAbs, value)
	case c.word.High == (c.word.Role == english.Change):
		value = apply(contracts.OpSubtract, b, a)
	}
	if c.relative {
		value = apply(contracts.OpPercent, value, base)
	}
	return measure{value: value, name: "difference in " + name}
}

// readShare reads "what percentage of A are B". The conditions before the verb are those of the whole.
func (p *parser) readShare() {
	i := p.items.find(english.Share)
	if i < 0 {
		return
	}
	word := p.items[i]
	whole := p.wholeOf(i)
	// In "what share of rides had a tip", the column is a condition.
	if last := p.items[len(p.items)-1]; whole.of == nil && (last.verb || last.after("with")) && last.likely(term.optional) {
		last.condition = has(p.pick(last, anyTerm))
		last.kind, last.condition.text = isCondition, last.text
	}
	part := p.partOfWhole(slices.Index(p.items, word))
	m := measure{name: map[contracts.Operator]string{contracts.OpPercent: "percentage", contracts.OpDivide: "fraction"}[word.word.Op]}
	linked, ok := p.shareOfLinked(word.word.Op, whole, part)
	switch quantities := keep(p.items, func(it *item) bool { return it.likely(term.quantity) }); {
	case ok && !slices.ContainsFunc(quantities, func(it *item) bool { return !it.verbal() }):
		p.frame.absent = false
		p.items.remove(quantities...)
		m.value = linked
		for _, it := range part {
			p.frame.parts = append(p.frame.parts, it.condition)
		}
	case len(quantities) == 1 && whole.of != nil && whole.value.Op == contracts.OpSum:
		t := p.pick(quantities[0], term.quantity)
		m.value, part = quotient(word.word.Op, t.magnitude(), whole.of.magnitude()), quantities
		if !word.after("what") && t.profile().Max > whole.of.profile().Max {
			m.value = quotient(word.word.Op, whole.of.magnitude(), t.magnitude())
		}
	case len(part) > 0 && !aggregated(part[0].condition.test):
		var tests []expression
		for _, it := range part {
			tests = append(tests, it.condition.test)
			p.frame.parts = append(p.frame.parts, it.condition)
			m.name += " " + it.condition.text
		}
		m.value = apply(word.word.Op, only(whole.value, *allOf(tests...)), whole.value)
	case !word.says("rate") && (slices.Contains(p.items.leads(), "by") || p.items.find(english.Each) >= 0):
		all := whole.value
		all.Overall = true
		m.value = apply(word.word.Op, whole.value, all)
	default:
		p.refuse(word)
	}
	word.kind, word.measure = isMeasure, m
	p.items.remove(part...)
}

// wholeOf finds what a share is a share of: the rows, or the total of a column.
func (p *parser) wholeOf(i int) measure {
	at := p.nounAfter(i)
	if at < 0 && p.items.at(i-1).likely(term.quantity) {
		if !p.items[i].says("share shares") && (len(p.items[i].lead) == 0 || p.items[i].says("rate rates")) {
			p.decline("Say what %q is a part of.", p.items[i-1].text+" "+p.items[i].text)
		}
		at = i - 1
	}
	if total := p.items.at(i + 1); at < 0 && total.is(english.Aggregate) && total.word.Op == contracts.OpSum {
		p.items.remove(total)
		at = p.nounAfter(i)
	}
	noun, m := p.items.at(at), countRows()
	switch {
	case noun.kind == isMeasure && english.Among(string(noun.measure.value.Op), "sum count count_distinct"):
		m = noun.measure
	case noun.says("bills ratings") && noun.likely(term.quantity) && len(noun.tokens) == 1:
		m = p.countOfNumbers(noun)
	case noun.likely(term.quantity):
		m = p.aggregate(contracts.OpSum, p.pick(noun, term.quantity))
	case noun.kind == isTerm && (p.items.has(isCondition) || p.items.at(at+1).verb || p.frame.absent) && !noun.verbal():
		m = p.countOf(noun, false)
	case noun.kind == isTerm && !noun.after("by"):
		noun.lead = []string{"by"}
		return m
	default:
		return m
	}
	p.items.remove(noun)
	return m
}

func (p *parser) partOfWhole(i int) items {
	conditions := func(list items) items { return keep(list, func(it *item) bool { return it.kind == isCondition }) }
	if before := p.items.at(i - 1); before.kind == isCondition && len(p.items[i].lead) == 0 {
		return items{before}
	}
	after := p.items[min(i+1, len(p.items)):]
	for at, it := range slices.Backward(after) {
		if part := conditions(after[at:]); (it.verb || it.after("with") || it.kind == isRows && english.VerbForm(it.text) ||
			it.kind == isCondition && len(it.lead) == 0 && (after.at(at-1).plural() && (it.states() || it.condition.on.flag()) || at > 0 && at == len(after)-1 && it.states()) || it.verbal() && at > 0 && p.items[i].after("what")) && len(part) > 0 && !it.after("and") {
			if part[0].condition.on.timed() && len(conditions(after[:at])) > 0 && len(part) == 1 && !p.items[i].after("what") {
				continue
			}
			// A time at the end sets the scene for the whole question.
			if last := part[len(part)-1]; len(part) > 1 && !last.joined() && (last.condition.on.timed() || last.after("among for within")) {
				p.note("The share is among the rows with %s.", last.condition.text)
				return part[:len(part)-1]
			}
			return part
		}
	}
	all := conditions(after)
	if len(all) == 0 {
		all = conditions(p.items)
	}
	if len(all) > 1 {
		p.note("The share is that of %s, among the rows that meet the other conditions.", all[0].condition.text)
	}
	return all[:min(1, len(all))]
}
