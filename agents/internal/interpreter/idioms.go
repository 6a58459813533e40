package interpreter

import (
	"slices"

	"github.com/moot/moot/agents/internal/interpreter/cells"
	"github.com/moot/moot/agents/internal/interpreter/english"
	"github.com/moot/moot/contracts"
)

// readIdioms rewrites turns of speech as the plain words that the other clauses know.
func (p *parser) readIdioms() {
	for i := 0; i < len(p.items); i++ {
		it, before, next := p.items[i], p.items.at(i-1), p.items.at(i+1)
		_, dated := dateOf(it)
		switch {
		case it.after("out") && it.after("of") && it.kind == isTerm && !it.plural() && !before.constant():
			p.prefix(i, english.Keyword{Role: english.Not}, "out of")
		case dated && it.follows("by through thru") && !before.constant() && !before.is(english.Change):
			p.prefix(i, english.Keyword{Role: english.Compare, Op: contracts.OpAtMost, Dimension: "time"}, it.lead[len(it.lead)-1])
		case it.kind == isNumber && !dated && it.follows("within"):
			p.prefix(i, english.Keyword{Role: english.Compare, Op: contracts.OpAtMost}, "within")
		case it.follows("their") && it.kind != isTerm && english.Decennium(it.text) > 0:
			p.readAgeGroup(it)
		case it.follows("a an") && p.isUnit(it) && !it.likely(term.quantity) && (it.after("than") || before.is(english.Compare)):
			one := &item{kind: isNumber, number: &english.Number{Value: "1"}, text: "1", lead: it.lead[:len(it.lead)-1]}
			p.items, it.lead = slices.Insert(p.items, i, one), nil
		case it.is(english.OrMore) && len(it.tokens) == 2 && next.constant() && next.close("than"):
			// In "under 10 or more than 50", the words start a comparison and do not end one.
			it.word, it.lead = english.KeywordOf(it.tokens[1:]), append(it.lead, it.tokens[0].Word)
		case it.is(english.Compare) && it.word.Op == contracts.OpAtLeast && english.Among(next.text, "one 1") && i > 0 && p.items.at(i+2).kind == isValue && p.rowsFrom(i+2) != nil:
			// "At least one cancelled order" is any.
			p.items.skip(i)
			p.items.skip(i)
			i--
		case before.is(english.Count) && it.likely(term.quantity) && next.says("more fewer less") && len(next.lead) == 0 && !p.items.at(i+2).constant():
			p.items[i], p.items[i+1] = next, it // "how many hours more"
		case it.says("under") && it.is(english.Compare) && next.flag() && len(next.lead) == 0:
			p.items.skip(i) // "under warranty"
			i--
		case it.kind != isUnknown:
		case it.says("inclusive") && before.constant() && p.said("between to through"):
			p.items.skip(i)
			i--
		case it.says("single individual") && (next.rows || next.kind == isRows || next.likely(p.identifies)) && len(next.lead) == 0:
			if next.kind != isRows && (i > 1 || next.likely(p.identifies)) {
				next.kind, next.guessed = isRows, false
			}
			p.frame.single = true
			p.items.skip(i)
			i--
		case it.says("single") && it.follows("a") && next.likely(term.quantity) && next.terms[0].pluralName() && len(next.lead) == 0:
			it.kind, it.number = isNumber, &english.Number{Value: "1"}
		case it.says("star stars") && before.kind == isNumber && len(p.ownCalled("rating")) == 1 && !next.can(term.numeric):
			it.kind, it.terms = isTerm, p.termItem(p.ownCalled("rating")[0]).terms
		case it.says("value values worth"), it.says("size") && before.rows && len(it.lead) == 0 && len(p.ownCalled("quantity units items")) == 0:
			p.readWorth(i)
		case it.says("current currently active employed former left quit") && len(p.exits()) == 1:
			p.readExit(i)
		case it.says("late early time"):
			p.readLateness(i)
		case len(it.tokens) == 1:
			p.readRelative(i)
		}
	}
	if n := len(p.trailing); n > 1 && english.Among(p.trailing[n-1], "out up") && !english.Among(p.trailing[n-2], "find figure work show come came make made") {
		p.refuse(&item{text: p.trailing[n-2] + " " + p.trailing[n-1]})
	}
}

// follows reports whether a word of the list stands right before the item.
func (it *item) follows(list string) bool {
	return len(it.lead) > 0 && english.Among(it.lead[len(it.lead)-1], list)
}

// prefix puts a keyword between an item and its lead.
func (p *parser) prefix(i int, word english.Keyword, text string) {
	it := p.items[i]
	lead := keep(it.lead, func(w string) bool { return !english.Among(w, text) })
	p.items = slices.Insert(p.items, i, &item{kind: isKeyword, word: word, text: text, lead: lead, verb: it.verb})
	it.lead, it.verb = nil, false
}

// readAgeGroup reads "in their 30s".
func (p *parser) readAgeGroup(it *item) {
	ages := p.own(func(t term) bool { return t.quantity() && t.endsIn("age") })
	if len(ages) != 1 {
		p.refuse(it)
	}
	age, from := p.use(ages[0]), english.Decennium(it.text)
	test := apply(contracts.OpAnd, apply(contracts.OpAtLeast, age.magnitude(), integer(from)), apply(contracts.OpLess, age.magnitude(), integer(from+10)))
	it.kind, it.condition = isCondition, condition{test: test, on: age, text: it.text}
}

// meansWorth tells the "value" of "order value" from that of "the highest value of price".
func (p *parser) meansWorth(list items, i int) bool {
	it, before, next := list[i], list.at(i-1), list.neighbour(i, 1)
	if len(it.tokens) != 1 || !it.says("value values") || len(it.terms) > 0 && it.terms[0].fit > 0.81 {
		return false
	}
	if len(before.terms) > 0 && !before.rows {
		return p.isBasket(before.terms[0]) || before.terms[0].endsIn("id number") && p.identifies(before.terms[0]) || before.terms[0].called("stock inventory")
	}
	return before.rows || english.Among(before.text, "total average") && (len(next.terms) == 0 || !next.terms[0].numeric() || next.terms[0].called("stock inventory") || p.identifies(next.terms[0]))
}

// readWorth takes the value of a row to be its amount of money, if a column has that.
func (p *parser) readWorth(i int) {
	it, before := p.items[i], p.items.at(i-1)
	t, ok := p.amount()
	if !ok || before.likely(term.quantity) && len(it.lead) == 0 {
		return
	}
	p.note("I took %q to mean the column %s.", it.text, t.name)
	if before.likely(p.isBasket) && len(it.lead) == 0 {
		p.readBasketValue(i, t)
		return
	}
	it.kind, it.terms, it.word = isTerm, p.termItem(t).terms, english.Keyword{}
	if len(it.lead) == 0 && !it.says("worth") && (before.kind == isRows || before.likely(p.identifies)) {
		p.items.skip(i - 1)
	}
}

// readLateness compares the day on which something was done with the day on which it was due.
func (p *parser) readLateness(i int) {
	it, before := p.items[i], p.items.at(i-1)
	due := p.own(func(t term) bool { return t.dated() && t.called(english.Deadlines) })
	done := p.own(func(t term) bool { return t.dated() && t.called(english.Completions) && !t.called(english.Deadlines) })
	verb := before.says(english.Completions) && len(it.lead) == 0
	if verb {
		done = keep(done, func(t term) bool { return t.called(before.tokens[0].Word) })
	}
	if len(due) != 1 || len(done) != 1 || it.says("time") && !it.follows("on") || p.items.at(i+1).constant() && len(p.items[i+1].lead) == 0 {
		return
	}
	op := map[string]contracts.Operator{"late": contracts.OpGreater, "early": contracts.OpLess, "time": contracts.OpAtMost}[it.tokens[0].Word]
	p.note("I judged what is late by the columns %s and %s. A row that lacks either is neither late nor on time.", done[0].name, due[0].name)
	test := apply(op, apply(contracts.OpDateOf, p.use(done[0]).value), apply(contracts.OpDateOf, due[0].value))
	it.kind, it.condition = isCondition, condition{test: test, on: term{value: test}, text: it.text}
	if verb {
		p.items.skip(i - 1)
	}
}

// exits gives the columns with the day on which a row ended, where the rows that go on have none and no column has their state.
func (p *parser) exits() []term {
	if len(p.ownCalled("status active")) > 0 {
		return nil
	}
	return p.own(func(t term) bool { return t.dated() && t.sparse() && t.called(english.Exits) })
}

// readExit reads "current staff" and "left in 2024" by the day on which a row ended.
func (p *parser) readExit(i int) {
	it, before, next, t := p.items[i], p.items.at(i-1), p.items.at(i+1), p.use(p.exits()[0])
	if it.says("current") && next.kind == isTerm || it.says("employed") && !it.after("still") && !before.says("currently") {
		return
	}
	p.note("I judged %q by the column %s.", it.text, t.name)
	if it.says("left quit") {
		it.kind, it.terms, it.word = isTerm, p.termItem(t).terms, english.Keyword{Role: english.Verb}
		if _, dated := dateOf(next); dated || next.is(english.Compare, english.Between) {
			return
		}
	}
	c := has(t)
	if !it.says("former left quit") {
		c = lacks(c)
	}
	it.kind, it.condition = isCondition, c
	it.condition.text = it.text
	if it.says("left quit") {
		p.clock = &t
	}
}

// readRelative finds a state that the tables have under another form of a word, or under its opposite: "cancellations", "unpaid".
func (p *parser) readRelative(i int) {
	it := p.items[i]
	for _, relative := range english.Relatives(it.tokens[0]) {
		other, _ := p.senses(english.Tokens(relative.Word), false, false)
		switch {
		case len(other.values) > 0 && other.values[0].Fit != cells.Partial && other.values[0].in.profile().Distinct <= 12:
			other.kind = isValue
		case len(other.terms) > 0 && other.terms[0].fit > 0.55 && (other.terms[0].flag() || other.terms[0].kind == truth || other.terms[0].dated() && other.terms[0].sparse()):
			other.kind = isTerm
		default:
			continue
		}
		other.lead, other.verb, other.word, p.items[i] = it.lead, it.verb, english.Keyword{}, other
		if relative.Opposite {
			p.prefix(i, english.Keyword{Role: english.Not}, "not")
			relative.Word = "not " + relative.Word
		}
		p.note("I read %q as %q.", it.text, relative.Word)
		return
	}
}
