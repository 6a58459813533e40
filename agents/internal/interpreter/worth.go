package interpreter

import (
	"fmt"
	"slices"

	"github.com/moot/moot/agents/internal/interpreter/english"
)

// rowsFrom finds the noun for the rows that a phrase leads up to: "[pending online] orders".
func (p *parser) rowsFrom(i int) *item {
	for at := i; at < len(p.items); at++ {
		it, next := p.items[at], p.items.at(at+1)
		switch {
		case at > i && !it.close("and or ,"):
			return nil
		case it.kind == isRows || it.rows && !it.guessed:
			if len(next.lead) == 0 && next.likely(term.quantity) && !next.verbal() {
				return nil
			}
			return it
		case it.kind == isTerm && !it.flag() && !it.verbal():
			return nil
		}
	}
	return nil
}

// readAmountOfRows reads "the value of open orders" as their money, where "the amount of rain" is just the rain.
func (p *parser) readAmountOfRows() {
	for i, it := range p.items {
		before, noun := p.items.at(i-1), p.rowsFrom(i)
		if noun == nil || noun.word.Role != 0 || !it.after("of") && (!it.follows("value") || !before.is(english.Extreme)) {
			continue
		}
		if before.says("value") && before.likely(term.quantity) {
			p.frame.howMuch = p.frame.howMuch || noun.plural() && !noun.says("readings measurements samples")
			return
		}
		at := slices.IndexFunc(it.lead, func(w string) bool { return english.Among(w, "amount value") })
		t, ok := p.amount()
		if at < 0 || !ok || noun.likely(t.is) && noun.kind == isTerm || before.likely(term.quantity) && at == 0 {
			continue
		}
		word := it.lead[at]
		if word == "amount" && noun.plural() && !before.is(english.Aggregate) && !before.says("highest lowest largest smallest biggest max min maximum minimum") &&
			p.choose("amount of "+noun.text, fmt.Sprintf("What do you mean by the amount of %s?", noun.text), []string{"the total of " + t.name, "their number"}) == 1 {
			p.items = slices.Insert(p.items, i, &item{kind: isKeyword, word: english.Keyword{Role: english.Count}, text: word, lead: it.lead[:at]})
			it.lead = it.lead[at+1:]
			return
		}
		if !t.called(word) {
			p.note("I took %q to mean the column %s.", word, t.name)
		}
		money := p.termItem(p.use(t))
		money.text, money.lead, money.verb = word, it.lead[:at], it.verb
		it.lead, it.verb, noun.kind = it.lead[at+1:], false, isRows
		p.items = slices.Insert(p.items, i, &money)
		p.frame.howMuch = p.frame.howMuch || noun.plural() && it.after("of")
		return
	}
}

// sells reports whether the rows are sales, and the question and the table have no other measure of what is best.
func (p *parser) sells() bool {
	amount, ok := p.amount()
	return ok && (amount.called("revenue sales") || english.StemAmong(nounOf(p.base).Stem, "order sale")) && len(p.ownCalled("rank rating score points profit")) == 0 &&
		!slices.ContainsFunc(p.items, func(it *item) bool { return it.kind == isMeasure || it.likely(term.quantity) && !it.likely(amount.is) })
}

// bulk finds the column that says how much there is of a stuff: "how much wheat", "the most steel".
func (p *parser) bulk(word, stuff *item) term {
	columns := p.own(func(t term) bool {
		return t.quantity() && t.called("quantity yield output production volume weight units tonnes tons litres liters gallons kwh mwh") && !t.called(english.Rates+" per cost")
	})
	if t, ok := p.amount(); ok && (len(columns) == 0 && (t.called("amount") || p.said("sold sell sells")) || p.said("revenue money "+english.Payments)) {
		columns = []term{t}
	}
	if len(columns) == 0 {
		p.decline("I find no column that says how much %s there is. Name one, or ask for the number of rows.", stuff.text)
	}
	t := p.use(p.chooseTerm(word.text+" "+stuff.text, columns))
	p.note("I took %q to be about the column %s.", word.text, t.name)
	return t
}

// readTimeTaken reads "days to ship" as those from a row's first date, where no column has the duration.
func (p *parser) readTimeTaken() {
	for i, it := range p.items {
		next := p.items.at(i + 1)
		if !it.says("time days") || it.likely(term.quantity) || !next.follows("to") || !next.can(term.dated) {
			continue
		}
		end := p.pick(next, term.dated)
		starts := p.own(func(t term) bool {
			return t.dated() && !t.is(end) && !t.called(english.Deadlines+" birth "+english.Completions)
		})
		if len(starts) != 1 || len(p.own(func(t term) bool { return t.quantity() && english.Dimension(t.unit()) == "duration" })) > 0 {
			return
		}
		start := p.use(starts[0])
		p.note("I counted the days from %s to %s.", start.name, end.name)
		p.items.merge(i, i+1, p.termItem(daysBetween(start, end)))
		return
	}
}

// comparesTotals reports whether "which departments are over budget" is about sums, since each has several rows.
func (p *parser) comparesTotals(c *comparison, left measure, limit term) bool {
	head := p.firstNoun()
	if aggregated(left.value) || left.of == nil || !left.of.additive() || !limit.additive() || head.kind != isTerm || head.after("by") || !p.repeats(head) ||
		p.items.has(isRows) || p.base.Rows() < 2*head.terms[0].profile().Distinct || len(p.actuals(limit)) == 0 {
		return false
	}
	if before := p.items.at(slices.Index(p.items, c.word) - 1); before.is(english.Extreme) {
		p.refuse(before, c.word)
	}
	p.note("The values of %s and %s are added up for each %s.", left.of.name, limit.name, head.terms[0].name)
	return true
}
