package interpreter

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/moot/moot/agents/internal/interpreter/english"
	"github.com/moot/moot/contracts"
)

// pieces reads a count of goods as the sum of their quantities: "how many kettles were sold".
// The first item follows the word that counts, and the noun is what that word is about, if anything.
func (p *parser) pieces(first, noun *item) (measure, bool) {
	columns := p.own(func(t term) bool {
		return t.quantity() && t.profile().Whole && (t.called("quantity") || t.endsIn("units sold stock hand pieces"))
	})
	traded := p.said(english.Trades)
	if noun.verbal() || noun.after("in") {
		noun = &item{}
	}
	named := first.kind == isCondition && english.Among(string(first.condition.test.Op), "eq in") && first.condition.on.kind == contracts.ColumnText && noun.kind == nothing
	sure := traded
	switch {
	case len(columns) == 0:
		return measure{}, false
	case named && first.condition.on.called(english.Goods) && !first.condition.on.called("category type status"):
		sure = true
	case named && (traded && (first.plural() || first.condition.on.called("category")) || first.condition.on.called("category name") && first.plural()):
	case traded && noun.says("items pieces things"):
	case traded && noun.says("products goods"), noun.says("items") && len(noun.tokens) == 1 && p.said("order orders") && columns[0].called("quantity"):
		sure = false
	default:
		return measure{}, false
	}
	if traded {
		columns = narrowed(columns, func(t term) bool { return !t.called("stock hand reorder returned") })
	}
	columns = narrowed(columns, func(t term) bool { return slices.ContainsFunc(p.items, func(it *item) bool { return it.can(t.is) }) })
	t := p.chooseTerm(first.text, columns)
	other := "the number of rows"
	if noun.kind == isTerm {
		other = "the number of different " + noun.text
	}
	if !sure && p.doubt("how many "+first.text, fmt.Sprintf("How do you count %q?", first.text), "the total of "+t.name, other) == 1 {
		return measure{}, false
	}
	p.note("I added up the column %s.", t.name)
	m := p.aggregate(contracts.OpSum, p.use(t))
	m.implied = true
	return m, true
}

// countOfNumbers reads "how many" before a column of numbers. Goals are added up, and bonuses and ratings are counted.
func (p *parser) countOfNumbers(noun *item) measure {
	noun.preferTally()
	t := p.pick(noun, term.quantity)
	money := english.Dimension(t.unit()) == "money"
	tally := t.called("count number quantity units") || t.pluralName() && t.profile().Whole && !money
	if t.column != nil && noun.plural() && !p.isUnit(noun) && !tally && (money || t.called(english.Figures)) {
		p.note("I counted the rows with a value of %s, and did not add the values up.", t.name)
		if t.called(english.Rates + " score") {
			return measure{value: apply(contracts.OpCount, t.value), name: "count"}
		}
		return measure{value: only(countRows().value, has(t).test), name: "count"}
	}
	if t.fit < named && (t.called(english.Rates) || t.unit() == "%") {
		p.refuse(noun)
	}
	m := p.aggregate(contracts.OpSum, t)
	m.implied = !aggregated(t.value)
	return m
}

// totalled decides whether "customers who spent more than 100" is about each customer's total, or about single rows.
func (p *parser) totalled(c *comparison, left measure) measure {
	head := p.items.at(slices.IndexFunc(p.items, func(it *item) bool {
		return it.kind != isCondition && !it.is(english.Count, english.Distinct, english.Share)
	}))
	if !left.implied || aggregated(left.value) || !left.of.additive() || left.of.table != p.base || c.operand.kind != isNumber || p.frame.single ||
		head == c.subject || head.kind != isTerm || head.after("by") || head.likely(term.quantity) || head.verbal() ||
		slices.ContainsFunc(p.items, func(it *item) bool {
			return it.kind == isRows || it != head && it != c.subject && (it.likely(p.identifies) || it.likely(p.namesRows))
		}) {
		return left
	}
	subject, t := head.terms[0], *left.of
	if profile := subject.profile(); subject.identity == nil && subject.column != nil && profile.Distinct*3 > profile.Filled*2 || subject.endsIn(english.Occasions) ||
		c.subject != nil && c.subject.after("a an") || t.called(english.Levels) {
		return left
	}
	bound, _ := strconv.ParseFloat(c.operand.number.Value, 64)
	sure := subject.column == nil || p.isBasket(subject) && !t.called("quantity") || t.column != nil && bound > t.profile().Max || p.said("spent spend total altogether overall")
	question := fmt.Sprintf("Is that the total %s for each %s, or that of a single row?", t.name, subject.name)
	if !sure && p.doubt(c.word.text+" "+c.operand.text, question, "the total", "a single row") == 1 {
		return left
	}
	p.note("The values of %s are added up for each %s.", t.name, subject.name)
	return p.aggregate(contracts.OpSum, t)
}

// amount finds the one column that says how much money a row stands for.
func (s *scope) amount() (term, bool) {
	columns := s.own(func(t term) bool {
		return t.quantity() && t.called("amount revenue sales total") && !t.called(english.Rates+" tax discount tip units quantity")
	})
	if spent := s.own(func(t term) bool { return t.quantity() && t.called("actual") && t.budgeted() }); len(spent) > 0 {
		columns = spent
	}
	if len(columns) != 1 {
		return term{}, false
	}
	return columns[0], true
}

// period finds the column of years in a table that has a row for each thing in each year.
func (p *parser) period() (term, bool) {
	years := p.own(func(t term) bool { return t.yearly() && t.called("year") && t.profile().Distinct > 1 })
	if len(years) != 1 {
		return term{}, false
	}
	year := years[0]
	return year, slices.ContainsFunc(p.columns, func(t term) bool {
		things := t.profile().Distinct
		grid := things * year.profile().Distinct
		return t.table == p.base && t.kind == contracts.ColumnText && things > 1 && grid >= p.base.Rows() && grid*2 <= p.base.Rows()*3
	})
}

// checkSums declines a sum of levels over the years, and warns of one over several currencies.
func (p *parser) checkSums(f frame) {
	settled := func(t term) bool {
		return slices.ContainsFunc(f.filters, func(c condition) bool { return c.names && c.on.is(t) }) ||
			slices.ContainsFunc(slices.Concat(f.groups, f.shown), t.is) || f.contrast != nil && f.contrast.a.on.is(t)
	}
	measures := f.measures
	if f.rank != nil {
		measures = append(slices.Clone(measures), *f.rank.by)
	}
	for _, m := range measures {
		if m.of == nil || !aggregated(m.value) || !m.of.quantity() {
			continue
		}
		if year, ok := p.period(); ok && m.value.Op == contracts.OpSum && m.of.endsIn(english.Levels) && !settled(year) {
			p.decline("That would add up the %s of several years. Name one year, or ask by %s.", m.of.name, year.name)
		}
		if currency, ok := p.currency(); ok && m.of.called(english.Figures+" total") && !settled(currency) {
			p.note("The rows are in several currencies, which are not converted. Ask by %s to keep them apart.", currency.name)
		}
	}
}

func (p *parser) currency() (term, bool) {
	columns := p.own(func(t term) bool { return t.endsIn("currency") && !t.numeric() && t.profile().Distinct > 1 })
	if len(columns) == 0 {
		return term{}, false
	}
	return columns[0], true
}

// numberFor gives a number in the unit of the term that it is compared with.
func (p *parser) numberFor(it *item, t term) expression {
	n, unit, profile := *it.number, t.unit(), t.profile()
	if n.Suffix == "m" && n.Unit == "" && (english.Dimension(unit) == "length" || t.called("height length distance depth elevation")) {
		n.Value, n.Unit = n.Unscaled, "m"
	}
	if currency, ok := p.currency(); ok && english.Dimension(n.Unit) == "money" {
		p.decline("The rows are in several currencies. Give %q as a bare number, and name a value of %s.", it.text, currency.name)
	}
	if n.Unit != "" && profile.Numbered && mixesUnits(t) {
		p.decline("The cells of %s are in different units, so I cannot compare them with %q.", t.name, it.text)
	}
	size, _ := strconv.ParseFloat(n.Value, 64)
	fractions := unit != "%" && t.column != nil && profile.Max <= 1 && profile.Min >= -1
	switch converted, ok := english.Convert(n.Value, n.Unit, unit); {
	case fractions && (n.Unit == "%" || n.Unit == "" && !profile.Whole && size > 1 && size <= 100 && t.called("rate share discount ratio")):
		n.Value = english.Scale(n.Value, "1", "100")
		p.note("The column %s holds fractions, so I read %s as %s.", t.name, it.text, n.Value)
	case n.Unit == "" && unit == "%" && size > 0 && size < 1 && profile.Min >= 1:
		n.Value = english.Scale(n.Value, "100", "1")
		p.note("The column %s is in percent, so I read %s as %s%%.", t.name, it.text, n.Value)
	case n.Unit == "%" && unit == "" && (t.column == nil || profile.Max > 200 && !t.called("rate growth change return")):
		p.decline("I cannot tell that %s is in percent. Give %q as a bare number.", t.name, it.text)
	case n.Unit == "" || n.Unit == "times" || unit == "" && english.Among(n.Unit, "% $ € £ ¥ yr degrees"):
	case unit == "" && t.endsIn("age"):
		p.refuse(it)
	case unit == "" && n.Unit == "h" && t.called("delay"):
		n.Value, _ = english.Convert(n.Value, "h", "min")
		p.note("The column %s names no unit, so I took it to be in minutes.", t.name)
	case unit == "" && (english.Among(n.Unit, "wk mo") || english.Among(n.Unit, "h kg km t") && size*25 < profile.Max || size > profile.Max*2):
		p.decline("The column %s names no unit. Give %q as a bare number, in the column's own unit.", t.name, it.text)
	case unit == "":
		p.note("The column %s names no unit, so I took it to be that of %q.", t.name, it.text)
	case !ok:
		p.refuse(it)
	default:
		n.Value = converted
	}
	if n.Unit == "" && t.called("million millions thousand thousands billion billions 1000") && !n.Bare {
		p.refuse(it)
	}
	return constant(contracts.OpNumber, n.Value)
}

// mixesUnits reports whether the cells of a column of text put different units after their first numbers.
func mixesUnits(t term) bool {
	var units []string
	for _, text := range t.column.Texts[:min(len(t.column.Texts), trialRows)] {
		if words := english.Tokens(text); len(words) > 1 {
			units = appendNew(units, english.UnitOf(words[1].Word))
		}
	}
	return len(units) > 1
}

// isPanelOf reports whether each value of a term has one row for each year.
func (p *parser) isPanelOf(t term) bool {
	year, ok := p.period()
	return ok && t.profile().Distinct*year.profile().Distinct >= p.base.Rows()
}
