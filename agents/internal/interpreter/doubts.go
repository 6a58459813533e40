package interpreter

import (
	"context"
	"slices"

	"github.com/moot/moot/agents/internal/calculator"
	"github.com/moot/moot/agents/internal/interpreter/english"
	"github.com/moot/moot/contracts"
)

const (
	// trialRows is the size of table up to which a plan that rests on assumptions is tried out.
	trialRows = 5000
	// doubtRows is the size up to which the readings of a doubt are, and maxDoubts how many doubts of one question.
	doubtRows = 100_000
	maxDoubts = 3
)

// refuseStates declines a verb that is taken for a mere link but may be a condition, as in "how many invoices were paid".
func (p *parser) refuseStates() {
	state := func(word string) bool { return english.Among(word, english.States) }
	refuse := func(word string) { p.refuse(&item{text: word}) }
	for _, it := range p.items {
		if n := len(it.lead); it.kind == isRows && n > 0 && state(it.lead[n-1]) && (n == 1 || !english.Among(it.lead[n-2], "have has had who that")) && it == p.firstNoun() {
			refuse(it.lead[n-1])
		}
	}
	if p.items.hasQuantity() {
		return
	}
	if n := len(p.trailing); n > 0 && english.Among(p.trailing[n-1], english.Deeds) && !p.items.has(isValue, isTerm, isDate) {
		refuse(p.trailing[n-1])
	}
	if n := len(p.trailing); n > 1 && state(p.trailing[n-1]) && english.Among(p.trailing[n-2], "is are was were been got") && !p.items.at(len(p.items)-1).says("years months") {
		refuse(p.trailing[n-1])
	}
	named := keep(p.items, func(it *item) bool { return it.kind != isValue || !it.after("assigned handled") || !it.after("to by") })
	for _, word := range slices.Concat(items(named).leads(), p.trailing) {
		if state(word) && len(p.ownCalled("status")) > 0 && !english.Among(word, "sold submitted received") {
			refuse(word)
		}
	}
}

// refuseRelativeDates declines "this year" and "last month", since a plan must mean the same on any day.
func (p *parser) refuseRelativeDates() {
	for i, it := range p.items {
		if !it.says("year quarter month week years quarters months weeks days") {
			continue
		}
		before := p.items.at(i - 1)
		if before.kind == isNumber {
			before = p.items.at(i - 2)
		}
		if it.after("this") || before.says("last next previous") && len(it.lead) == 0 && (!before.after("the") || before.after("in over for during")) {
			p.decline("I do not go by today's date. Name the %s, as in \"in March 2024\".", it.text)
		}
	}
}

func (p *parser) firstNoun() *item {
	return p.items.at(slices.IndexFunc(p.items, func(it *item) bool { return it.kind == isRows || it.kind == isTerm }))
}

// refuseTrivialCounts declines a count that could only be 1, which shows that the noun does not mean what it was taken for.
func (p *parser) refuseTrivialCounts(f frame) {
	counts := func(m measure) bool {
		return m.value.Op == contracts.OpCount || m.value.Op == contracts.OpCountDistinct
	}
	if r := f.rank; r != nil && r.word != nil && counts(*r.by) && len(f.shown) > 0 && f.shown[0].table == p.base && f.shown[0].column != nil {
		if profile := f.shown[0].profile(); profile.Distinct == profile.Filled {
			p.decline("Each %s stands in one row, so I cannot tell what %q counts. Name a column of numbers.", f.shown[0].name, r.word.text)
		}
	}
	if r := f.rank; r != nil && r.word != nil && r.by.value.Op == contracts.OpCountDistinct && len(f.shown) > 0 && r.by.of.is(f.shown[0]) {
		p.decline("I cannot tell what %q counts. Ask for the %s with the most rows.", r.word.text, f.shown[0].name)
	}
	for _, m := range f.measures {
		if m.value.Op == contracts.OpCountDistinct && slices.ContainsFunc(f.filters, func(c condition) bool {
			return c.rows > 1 && !c.several && !c.loose && c.on.is(*m.of) && c.test.Op == contracts.OpEqual
		}) {
			p.decline("There is only one such value of %s. Ask how many rows have it.", m.of.name)
		}
	}
	label, _ := p.label(p.base)
	named := slices.ContainsFunc(f.filters, func(c condition) bool { return c.rows == 1 && c.on.is(label) && label.profile().Unique() })
	if noun := f.counted; named && noun != nil && len(f.measures) == 1 && counts(f.measures[0]) && (noun.guessed || noun.kind == isTerm && !noun.terms[0].is(label)) {
		p.refuse(noun)
	}
}

// refuseEmpty declines a plan that finds nothing after something was assumed, since the assumption is then the likelier cause.
func (p *parser) refuseEmpty(plan *contracts.QueryPlan) {
	if plan.Where == nil || p.base.Rows() > trialRows {
		return
	}
	distinct := plan.Select[0].Value.Op == contracts.OpCountDistinct
	if len(p.notes) == 0 && !distinct {
		return
	}
	switch result, err := calculator.Run(context.Background(), p.catalog, plan); {
	case err != nil:
	case len(p.notes) > 0 && (len(result.Rows) == 0 || result.Matched == 0 && p.cost >= 0.5):
		p.decline("No row fits the question as I read it. %s", p.notes[0])
	case distinct && result.Matched > 0 && len(result.Rows) == 1 && result.Rows[0][0].Text == "0":
		p.decline("The rows that fit the question have no value in the column that it counts.")
	}
}

// checkShape declines a plan whose result is not of the kind that the question asks for.
func (p *parser) checkShape(f frame) {
	if p.said("cumulative") && slices.ContainsFunc(f.groups, func(t term) bool { return t.timed() || t.column == nil }) {
		p.decline("I cannot give a running total. Ask for the total up to a date.")
	}
	// A day without sales is not one on which some row has none.
	if len(f.measures) == 1 && f.measures[0].value.Op == contracts.OpCountDistinct && f.measures[0].of.dated() && len(f.filters) == 1 {
		day, c := f.measures[0].of, f.filters[0]
		if c.on.additive() && (c.negates || c.test.Op == contracts.OpEqual) && day.profile().Distinct*2 <= p.base.Rows() {
			p.decline("Each %s has several rows. Ask for the total %s by %[1]s, or how many rows there are.", day.name, c.on.name)
		}
	}
}
