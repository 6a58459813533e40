package interpreter

import (
	"slices"

	"github.com/moot/moot/agents/internal/interpreter/english"
	"github.com/moot/moot/contracts"
)

// isBasket reports whether a term names the order of which each row is a line.
func (s *scope) isBasket(t term) bool {
	return t.called(english.Baskets) && t.endsIn("id number") && (t.identity != nil || t.table == s.base && !t.profile().Unique())
}

// readBasketValue reads the "value" at i, where an order has several rows. Its average is over the orders, and not over the rows.
func (p *parser) readBasketValue(i int, money term) {
	word := p.items.at(i - 2)
	if !word.is(english.Aggregate) || word.word.Op == contracts.OpMedian {
		p.refuse(p.items[i])
	}
	m := p.aggregate(contracts.OpSum, p.use(money))
	if word.word.Op == contracts.OpMean {
		orders := countDistinct(p.pick(p.items[i-1], p.isBasket))
		m = measure{value: apply(contracts.OpDivide, m.value, orders.value), name: "average " + p.items[i-1].text + " value"}
	}
	p.items.merge(i-2, i, item{kind: isMeasure, measure: m})
}

// holdsGoods reports whether the token at i is the "contain" of "orders that contain a kettle", which looks for no text.
func holdsGoods(tokens []english.Token, i int) bool {
	at := i - 1
	for at > 0 && english.Among(tokens[at].Word, "that which do does did not") {
		at--
	}
	return at >= 0 && tokens[i].Stem == "contain" && english.StemAmong(tokens[at].Stem, english.Baskets) &&
		!slices.ContainsFunc(tokens[i:], func(t english.Token) bool { return t.Quote != 0 || english.Among(t.Word, "word text letter phrase") })
}
