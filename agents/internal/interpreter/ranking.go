package interpreter

import (
	"slices"

	"github.com/moot/moot/agents/internal/interpreter/english"
	"github.com/moot/moot/contracts"
)

// ranking is the order of a result, and how much of it is wanted.
type ranking struct {
	// by is nil if the question names nothing to rank by.
	by            *measure
	descending    bool
	limit, offset int
	// single says that rows are ranked, even if what is asked for repeats: "which island has the heaviest penguin".
	single bool
	// most says that amounts are ranked, so that those of a group add up.
	most bool
	word *item
}

// isLimit reports whether the number at i says how many results are wanted, or which.
func (p *parser) isLimit(i int) bool {
	it, before, next := p.items[i], p.items.at(i-1), p.items.at(i+1)
	n, whole := it.number.Int()
	if !whole || n < 1 || it.number.Unit != "" || it.year() && !before.is(english.Top) {
		return false
	}
	ranks := p.items.find(english.Extreme, english.Top, english.Edge, english.Common, english.Sort) >= 0
	return before.is(english.Top, english.Edge, english.Extreme) && it.close("") || next.is(english.Extreme, english.Common, english.Top, english.Edge) && len(next.lead) == 0 && !before.likely(term.numeric) ||
		i == 0 && !it.number.Ordinal && (next.kind == isRows || next.plural() && !next.likely(term.quantity) || next.kind == isCondition || next.kind == isValue) && ranks
}

// readPlaces reads "first place", "came second" and "in the top ten", where a column has the ranks.
func (p *parser) readPlaces() {
	columns := p.own(term.ranks)
	for i := 0; i < len(p.items) && len(columns) > 0; i++ {
		it, before, next := p.items[i], p.items.at(i-1), p.items.at(i+1)
		t, first, last := columns[0], i, i
		if next.likely(term.ranks) && len(next.lead) == 0 {
			t, last = p.pick(next, term.ranks), i+1
		}
		if before.likely(term.ranks) && before.verbal() && i > 1 || before.likely(term.ranks) && before.verbal() && last > i {
			first--
		}
		switch {
		case it.number != nil && it.number.Ordinal && (it.kind == isNumber || it.is(english.Edge)) && !next.is(english.Extreme, english.Edge, english.Common) &&
			(first < i || last > i && i > 0 || it.after("came come finished finish placed place ranked took") && next.kind != isRows && next.kind != isTerm):
			c := p.equalsNumber(it, t)
			p.items.merge(first, last, conditionItem(c))
		case it.is(english.Edge) && it.word.High && (first < i || last > i && i > 0):
			p.items.merge(first, last, item{kind: isKeyword, word: it.word, tokens: it.tokens})
		case it.is(english.Top) && it.word.High && next.kind == isNumber && it.after("in of among") && !slices.Contains(p.items[i:].leads(), "by") && i > 0:
			if last = i + 1; p.items.at(i + 2).likely(term.ranks) {
				last++
			}
			p.items.merge(first, last, conditionItem(condition{test: apply(contracts.OpAtMost, t.magnitude(), p.numberFor(next, t)), on: t}))
		default:
			continue
		}
		i = first
	}
}

// readRanking reads a superlative, "top 5", "the last", "which is bigger" or "sorted by".
func (p *parser) readRanking() {
	i := p.items.find(english.Extreme, english.Common)
	for _, role := range []english.Role{english.Top, english.More, english.Edge, english.Sort, english.Direction} {
		if i < 0 {
			i = p.items.find(role)
		}
	}
	if i < 0 {
		if i = slices.IndexFunc(p.items, func(it *item) bool { return it.kind == isNumber && it.number.Ordinal }); i < 0 {
			return
		}
		p.items = slices.Insert(p.items, i+1, &item{kind: isKeyword, word: english.Keyword{Role: english.Edge}, text: p.items[i].text})
		i++
	}
	word := p.items[i]
	if p.frame.rank != nil || word.is(english.More) && p.frame.listed == nil && !p.items.at(0).after("which") {
		p.refuse(word)
	}
	r := &ranking{descending: word.word.High, limit: 1, word: word, most: word.says("most least fewest more less fewer") || word.is(english.Top)}
	p.frame.rank = r
	p.readLimit(r)
	i = slices.Index(p.items, word)
	switch word.word.Role {
	case english.Common:
		r.by = new(countRows())
		if next := p.items.at(i + 1); next.verbal() && p.items.at(i+2).kind == isTerm {
			p.items.remove(next)
		}
	case english.Edge:
		p.rankByOrder(r)
	case english.Sort, english.Direction:
		p.readSort(r, i)
	default:
		p.rankByMeasure(r, i)
	}
	r.single = r.single || p.frame.single || slices.ContainsFunc(p.items, func(it *item) bool { return it.kind == isRows && !it.plural() && !it.follows("to") })
	if at := slices.Index(p.items, word); at >= 0 {
		p.items.skip(at)
	}
}

func (p *parser) readLimit(r *ranking) {
	for i, it := range p.items {
		if it.kind != isNumber || !p.isLimit(i) {
			continue
		}
		if n, _ := it.number.Int(); it.number.Ordinal {
			r.offset = n - 1
		} else {
			r.limit = n
		}
		p.items.skip(i)
		break
	}
	if at := p.items.find(english.Next); at >= 0 && p.items.at(at+1) == r.word && r.word.after("to") {
		r.offset = 1
		p.items.skip(at)
	}
	if at := p.items.find(english.Top); at >= 0 && p.items[at] != r.word {
		p.items.skip(at)
	}
}

func (p *parser) readSort(r *ranking, i int) {
	r.limit = 0
	by := p.items.at(i + 1)
	if r.word.is(english.Direction) {
		by = p.items.at(i - 1)
	}
	if r.word.word.Dimension == "" && (by.kind == isMeasure || by.kind == isTerm) && (r.word.is(english.Sort) || by.after("by") && by.likely(term.quantity)) {
		r.by = new(p.measureOf(by, anyTerm))
		r.descending = r.descending || r.word.says("ranked") || english.Tokens(r.word.text)[0].Stem == "rank"
		p.items.remove(by)
	}
	if at := p.items.find(english.Direction); at >= 0 && p.items[at] != r.word {
		r.descending = p.items[at].word.High
		p.items.skip(at)
	}
}

func (p *parser) measureOf(it *item, wanted func(term) bool) measure {
	switch {
	case it.kind == isRows:
		return countRows()
	case it.kind == isTerm:
		return plain(p.pick(it, wanted))
	case it.measure.implied:
		return plain(*it.measure.of)
	default:
		return it.measure
	}
}

// rankByOrder reads first and last: by time if the rows have one, and else by their order.
func (p *parser) rankByOrder(r *ranking) {
	r.single, r.by = true, &measure{value: p.row()}
	if at := p.items.find(english.Direction); at >= 0 && p.items[at].word.Dimension == "name" {
		r.by = nil
		p.items.skip(at)
		return
	}
	listed := slices.ContainsFunc(slices.Concat(p.items.leads(), p.trailing), func(w string) bool { return english.Among(w, "listed list table chart file") }) ||
		slices.ContainsFunc(p.items, func(it *item) bool { return it.says("row rows record records entry entries") })
	times := p.own(func(t term) bool { return t.timed() && t.profile().Odd == 0 })
	if len(times) == 0 || listed || len(p.own(term.ranks)) > 0 && p.frame.listed == nil && times[0].profile().Falling*4 > times[0].profile().Rising && p.clock == nil {
		p.note("%q goes by the order of the rows.", r.word.text)
		return
	}
	t := p.timeColumn(r.word, true)
	if t.profile().Falling > 0 {
		r.by = &measure{value: t.magnitude()}
	}
	p.note("%q goes by the column %s.", r.word.text, t.name)
}

func (p *parser) rankByMeasure(r *ranking, i int) {
	word, at := r.word, p.nounAfter(i)
	noun, dimension := p.items.at(at), r.word.word.Dimension
	if next := p.items.at(at + 1); noun.verbal() && !noun.likely(term.quantity) && at >= 0 && next.kind == isTerm {
		noun = next
	}
	by := slices.IndexFunc(p.items, func(it *item) bool {
		return it.after("by terms based") && (it.kind == isMeasure || it.kind == isRows || it.likely(term.quantity))
	})
	items{noun}.narrow(dimension)
	if r.most {
		noun.preferTally()
	}
	fits := func(t term) bool {
		return t.ordered() && (!t.dated() || dimension != "" || t.fit >= named) && p.measuresDimension(word, t) && (t.quantity() || !r.most || t.ranks())
	}
	var source *item
	pieces, goods := measure{}, false
	if r.most && !word.is(english.Top) && !p.items.at(at-1).is(english.Distinct) {
		pieces, goods = p.pieces(p.items.at(i+1), noun)
	}
	switch {
	case goods:
		r.by = &pieces
		p.items.remove(noun)
		p.items = keep(p.items, func(it *item) bool { return !it.verbal() || !it.can(pieces.of.is) })
		return
	case word.says("most fewest") && noun.says("bills ratings") && noun.likely(func(t term) bool { return t.quantity() && !t.pluralName() && !t.called("count number") }):
		r.by = new(p.countOfNumbers(noun))
		p.items.remove(noun)
		return
	case noun.kind == isMeasure && !noun.joined() && (by < 0 || !word.is(english.Top)):
		source, r.most = noun, r.most || noun.measure.implied
	case by >= 0 && (word.is(english.Top) || !noun.can(fits)):
		source, r.most = p.items[by], true
	case noun.can(fits):
		source = noun
		next := p.items.at(at + 1)
		r.single = next.kind == isRows && len(next.lead) == 0 || next.kind == isRows && next.after("single")
	case r.most && !word.is(english.Top) && (noun.plural() || p.items.at(at-1).is(english.Distinct) || noun.kind == isRows) && (noun.kind == isRows || noun.kind == isTerm && at > 1):
		if noun.guessed && !noun.plural() {
			p.refuse(word, noun) // the most energy is not the most rows
		}
		r.by = new(countRows())
		if noun.kind == isTerm {
			r.by = new(p.countOf(noun, false))
		}
		p.items.remove(noun)
		p.items = keep(p.items, func(it *item) bool { return !it.is(english.Distinct) })
		return
	case dimension == "merit" && p.sells():
		amount, _ := p.amount()
		p.note("%q goes by the column %s.", word.text, amount.name)
		r.by, r.most = new(plain(p.use(amount))), true
		p.items = keep(p.items, func(it *item) bool { return !it.likely(amount.is) })
		return
	case dimension != "" && !p.items.narrow(dimension):
		if dimension == "time" && len(p.own(term.timed)) == 0 {
			p.rankByOrder(r)
			return
		}
		t, inverse := p.dimension(word, dimension)
		r.by, r.descending, r.single = new(plain(t)), r.descending != inverse, noun.kind == isRows || t.timed()
		return
	default:
		source = p.rankedElsewhere(r, fits)
		if source == nil {
			return
		}
		r.single = noun.kind == isRows
	}
	r.by = new(p.measureOf(source, fits))
	if r.by.of != nil && inverts(word, *r.by.of) {
		r.descending = !r.descending
	}
	if slices.Index(p.items, source) > 0 || source.kind != isTerm {
		p.items.remove(source)
	}
}

// rankedElsewhere finds a measure that does not follow its superlative: "whose budget is highest". Without one, it counts rows or goes by rank.
func (p *parser) rankedElsewhere(r *ranking, fits func(term) bool) *item {
	for _, it := range slices.Backward(p.items) {
		// The top client need not be the one with the most orders.
		if it.kind == isMeasure && !it.measure.implied && it == p.items[0] && p.said("many") && !p.said("by") && (r.word.is(english.Top) || r.word.word.Dimension == "merit") {
			p.decline("Say what %q goes by, as in \"top 5 by\" and a column.", r.word.text)
		}
		if it.kind == isMeasure && (it != p.items[0] || r.limit == 1) || it.likely(fits) && it.likely(term.quantity) && (it != p.items[0] || r.word.word.Dimension != "") {
			return it
		}
	}
	switch ranks := p.own(term.ranks); {
	case r.most && !r.word.is(english.Top) && !slices.ContainsFunc(p.items.leads(), func(w string) bool { return english.Stem(w) == "rank" }):
		if next := p.items.at(slices.Index(p.items, r.word) + 1); next.kind == isTerm && !next.verbal() && next.close("amount of") && p.items[0] != r.word {
			p.refuse(r.word, next)
		}
		if next := p.items.at(slices.Index(p.items, r.word) + 1); p.said(english.Payments) && (next.kind != isCondition || len(next.lead) > 0) {
			amount, ok := p.amount()
			if !ok {
				p.decline("I find no column for what was spent or earned.")
			}
			p.note("%q goes by the column %s.", r.word.text, amount.name)
			r.by = new(plain(p.use(amount)))
			return nil
		}
		if amount, ok := p.amount(); ok && r.word.after("gave made sold contributed generated produced raised received") && r.word == p.items[len(p.items)-1] &&
			p.doubt(r.word.text, "What is the ranking by?", amount.name, "the number of rows") == 0 {
			r.by = new(plain(p.use(amount)))
			return nil
		}
		if next := p.items.at(slices.Index(p.items, r.word) + 1); next.kind == isCondition && next.condition.names && len(next.lead) == 0 && !next.plural() &&
			r.word.after("produced produce produces generated generates sold sells used uses bought harvested grew grows") {
			r.by = new(plain(p.bulk(r.word, next)))
			return nil
		}
		p.cost += 0.5
		r.by = new(countRows())
	case len(ranks) > 0:
		r.by, r.descending, r.single = new(plain(p.use(ranks[0]))), !r.descending, true
		p.note("%q goes by the column %s.", r.word.text, ranks[0].name)
	}
	return nil
}
