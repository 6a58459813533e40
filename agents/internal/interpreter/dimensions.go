package interpreter

import (
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/interpreter/english"
)

// narrow keeps, of the first item that could measure a dimension, the terms that do: "how long is the bill".
func (list items) narrow(dimension string) bool {
	for _, it := range list {
		for _, m := range english.Measures[dimension] {
			if fits := func(t term) bool { return t.ordered() && t.called(m.Words) }; it.can(fits) {
				it.terms = keep(it.terms, fits)
				return true
			}
		}
	}
	return false
}

// dimension finds the column that an adjective is about. If it is inverse, more of the adjective is a lower value.
func (p *parser) dimension(it *item, dimension string) (t term, inverse bool) {
	if dimension == "time" {
		return p.timeColumn(it, true), false
	}
	for _, m := range english.Measures[dimension] {
		fits := func(t term) bool { return t.ordered() && t.called(m.Words) && !t.called(english.Absences) }
		terms := p.own(fits)
		if len(terms) == 0 {
			terms = p.ofNeighbour(it, fits)
		} else if dimension == "age" && it.is(english.Extreme) && p.datesRows(it, terms[0]) {
			return p.timeColumn(it, true), true
		}
		if bare := keep(terms, func(t term) bool { return len(english.NameTokens(t.name)) == 1 }); len(bare) == 1 {
			terms = bare
		}
		if kind := map[string]string{"money": "total", "price": "unit"}[dimension]; kind == "total" && p.said(english.Payments) || kind == "unit" && p.rowsFrom(slices.Index(p.items, it)) == nil {
			terms = narrowed(terms, func(t term) bool { return t.called(kind) })
		}
		if dimension == "temperature" && it.is(english.Extreme) {
			terms = narrowed(terms, func(t term) bool {
				return t.called(map[bool]string{true: "maximum high", false: "minimum low"}[it.word.High])
			})
		}
		if len(terms) > 0 {
			t = p.use(p.chooseTerm(it.text, terms))
			p.note("I took %q to be about the column %s.", it.text, t.name)
			return t, m.Inverse
		}
	}
	if _, signs, _ := english.RowNoun(nounOf(p.base).Stem); dimension == "age" && it.is(english.Extreme) &&
		(it.says("newest") || !strings.Contains(signs, "gender") && len(p.ownCalled("sex gender")) == 0) {
		return p.timeColumn(it, true), true
	}
	p.refuse(it)
	return term{}, false
}

// ofNeighbour gives the wanted columns of the linked table that is named beside an adjective: "customers older than 50".
func (p *parser) ofNeighbour(word *item, wanted func(term) bool) []term {
	at := slices.Index(p.items, word)
	for _, it := range []*item{p.items.at(at + 1), p.items.at(at - 1)} {
		if it.likely(func(t term) bool { return t.identity != nil }) && (it != p.items.at(at+1) || len(it.lead) == 0) {
			return keep(p.columns, func(t term) bool { return t.table == it.terms[0].table && wanted(t) })
		}
	}
	return nil
}

// datesRows reports whether "oldest" is said of rows whose column of ages is someone else's, as a claim has its claimant's.
func (p *parser) datesRows(word *item, age term) bool {
	noun, name := p.rowsFrom(slices.Index(p.items, word)), english.NameTokens(age.name)
	if noun == nil || noun.guessed || !age.quantity() || len(p.own(term.dated)) == 0 {
		return false
	}
	return english.StemAmong(english.Stem(noun.text), english.Events) || len(name) > 1 && age.endsIn("age") && !namesTable(age.name, p.base)
}
