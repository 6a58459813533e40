package interpreter

import (
	"slices"

	"github.com/moot/moot/agents/internal/interpreter/english"
	"github.com/moot/moot/contracts"
)

func (it *item) constant() bool { return it.kind == isNumber || it.kind == isDate }

// readRanges rewrites "between 5 and 10", "from March to May" and "5 or more" as comparisons.
func (p *parser) readRanges() {
	compare := func(op contracts.Operator, text string, lead ...string) *item {
		return &item{kind: isKeyword, word: english.Keyword{Role: english.Compare, Op: op}, text: text, lead: lead}
	}
	contrasts := p.items.find(english.Change, english.Difference, english.Ratio, english.Versus) >= 0 &&
		len(keep(p.items, func(it *item) bool { return it.kind == isCondition })) < 2
	for i := 0; i < len(p.items); i++ {
		a, b := p.items[i], p.items.at(i+1)
		if !a.constant() {
			continue
		}
		if b.is(english.Arithmetic) && b.says("-") || b.is(english.Compare) && b.says("until till") {
			if b = p.items.at(i + 2); b.constant() {
				b.lead = []string{"to"}
				p.items.remove(p.items[i+1])
			}
		}
		between := p.items.at(i - 1).is(english.Between)
		switch at := p.items[i+1:].find(english.OrMore); {
		case b.constant() && !contrasts && (between && b.after("and") || b.after("to through thru")):
			if between {
				p.items.skip(i - 1)
				i--
			}
			completeRange(a, b)
			p.items = slices.Insert(p.items, i, compare(contracts.OpAtLeast, "from", a.lead...))
			p.items[i].verb, p.items[i].rangeEnd, a.lead = a.verb, b, nil
			p.items.remove(b)
			i++
		case at == 0 || at == 1 && (b.kind == isTerm || b.kind == isRows):
			word := p.items[i+1+at]
			p.items.remove(word)
			p.items = slices.Insert(p.items, i, compare(word.word.Op, word.text, a.lead...))
			p.items[i].verb, a.lead = a.verb, nil
			if word.says("older younger") {
				p.items[i].word.Dimension = "age"
			}
			i++
		}
	}
}

// completeRange gives the start of a range what was said only of its end: "March to May 2020", "3 to 4 kg".
func completeRange(a, b *item) {
	if a.kind == isDate && b.kind == isDate && a.date.Year == 0 {
		a.date.Year = b.date.Year
	}
	if a.kind != isNumber || b.kind != isNumber {
		return
	}
	if a.number.Unit == "" {
		a.number.Unit = b.number.Unit
	}
	low, _ := a.number.Int()
	high, _ := b.number.Int()
	for _, scale := range []int{1e9, 1e6, 1e3} {
		if low > 0 && low < 1000 && high > low*scale && b.scaled() {
			a.number.Value = integer(low * scale).Value
			return
		}
	}
	if high < low && high > 0 {
		a.number, b.number = b.number, a.number
	}
}

func (it *item) scaled() bool {
	return it.number.Suffix != "" || slices.ContainsFunc(it.tokens, func(t english.Token) bool { return english.Among(t.Word, "thousand million billion") })
}
