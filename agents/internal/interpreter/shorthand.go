package interpreter

import (
	"slices"
	"strconv"
	"strings"

	"github.com/moot/moot/agents/internal/interpreter/cells"
	"github.com/moot/moot/agents/internal/interpreter/english"
	"github.com/moot/moot/contracts"
)

// readShorthand spells out what a question leaves to the reader who knows the table: "first class", "the top scorer".
func (p *parser) readShorthand() {
	graded := func(it *item) bool {
		return len(it.lead) == 0 && it.likely(func(t term) bool { return t.kind == contracts.ColumnNumber && t.endsIn("class grade floor tier") })
	}
	ordinal := func(it *item) bool { return it.number != nil && it.number.Ordinal }
	scores := p.own(func(t term) bool { return t.quantity() && t.endsIn("goals points") })
	sizes := p.own(func(t term) bool {
		return t.quantity() && t.endsIn("size guests") && t.profile().Whole && t.profile().Max < 50
	})
	const groups, guests = "party parties group groups tables household households family families", "people person persons guests diners"
	for i := 0; i < len(p.items); i++ {
		it, before, next := p.items[i], p.items.at(i-1), p.items.at(i+1)
		switch {
		case ordinal(it) && ordinal(next) && next.after("and or to than ,") && graded(p.items.at(i+2)):
			p.items = slices.Insert(p.items, i+1, new(*p.items[i+2]))
			i--
		case ordinal(it) && graded(next):
			t := p.pick(next, term.numeric)
			c := p.equalsNumber(it, t)
			c.text = ""
			p.items.merge(i, i+1, conditionItem(c))
		case it.kind == isNumber && it.year() && !slices.ContainsFunc(p.columns, term.timed):
			i += p.readShortYear(i)
		case it.is(english.Common) && it.says("popular") && len(p.ownCalled("popularity")) == 1 && p.rowsFrom(i+1) != nil:
			it.word.Role = english.Extreme
			p.items = slices.Insert(p.items, i+1, p.named(p.ownCalled("popularity")[0], it.text))
		case it.says("selling") && before.says("best top") && slices.ContainsFunc(p.items[i:], func(by *item) bool { return by.follows("by") && (by.likely(term.quantity) || by.is(english.Aggregate)) }):
			before.word = english.Keyword{Role: english.Top, High: true}
			if p.items.remove(it); p.items.find(english.Top) < i-1 {
				p.items.remove(before)
			}
		case it.is(english.Not) && next.kind == nothing && len(scores) == 1 && english.Among(strings.Join(p.trailing, ""), "score scored"):
			p.items, p.trailing = append(p.items, p.named(scores[0], "scored")), nil
		case it.says(groups) && next.kind == isNumber && next.follows("of for") && !next.year() && len(sizes) == 1 && !p.items.at(i+2).likely(term.quantity):
			if it.kind = isRows; p.items.at(i + 2).says(guests) {
				p.items.remove(p.items[i+2])
			}
			p.items = slices.Insert(p.items, i+1, p.named(sizes[0], it.text, "with"))
		case it.says(guests) && it.kind == isUnknown && len(sizes) == 1 && before.kind == isNumber && p.said(groups):
			p.items[i] = p.named(sizes[0], it.text)
		case it.kind == isNumber && next.kind == isNumber && next.follows("or") && !it.year() && !before.is(english.Compare, english.More, english.Between) &&
			p.items.at(i+2).likely(term.quantity) && len(p.items[i+2].lead) == 0 && !before.likely(term.numeric):
			p.items = slices.Insert(p.items, i+1, new(*p.items[i+2])) // "6 or 8 cylinders"
		case it.kind == isValue && it.follows("of") && slices.ContainsFunc(it.terms, term.quantity) && p.isUnit(before) && p.items.at(i-2).kind == isNumber:
			it.kind = isTerm // "10 mm of rain" is no kind of weather
		case it.says("fastest quickest slowest") && next.says("acceleration"):
			p.decline("I cannot tell whether a high %s is a fast one. Ask for the highest or the lowest.", next.text)
		case it.kind != isUnknown:
		case it.says("scorer scorers goalscorer goalscorers") && len(scores) == 1 && before.kind != nothing && p.items.find(english.Top) >= 0 && !p.items.hasQuantity():
			it.kind = isRows
			p.items = append(p.items, p.named(scores[0], it.text, "by"))
		case it.says("children kids adults seniors") && next.is(english.Compare, english.More) && len(p.ownCalled("age")) == 1 && p.items.at(i+2).kind == isNumber:
			it.kind = isRows
		case it.says("world global") && next.likely(term.quantity) && len(p.ownCalled("country")) > 0 && len(p.ownCalled("continent")) > 0,
			it.says("party group household family") && next.says("size") && next.likely(term.quantity):
			p.frame.howMuch = p.frame.howMuch || it.says("world global") && next.terms[0].endsIn(english.Levels) && i == 0
			p.items.skip(i)
			i--
		}
	}
}

// named gives an item for a column that some words only hint at.
func (p *parser) named(t term, words string, lead ...string) *item {
	p.note("I took %q to be about the column %s.", words, t.name)
	it := p.termItem(p.use(t))
	it.text, it.lead = words, lead
	return &it
}

// readShortYear reads 1975 as 75, where the years have two digits. It says how many items it added.
func (p *parser) readShortYear(i int) int {
	it, columns := p.items[i], p.own(func(t term) bool {
		return t.numeric() && t.endsIn("year") && !t.pluralName() && t.profile().Min >= 50 && t.profile().Max < 100
	})
	year, _ := it.number.Int()
	if p.items.at(i-1).is(english.Compare, english.Between) {
		i--
	}
	before := p.items.at(i - 1)
	if len(columns) != 1 || year < 1950 || year > 1999 || before.likely(term.quantity) || p.items.at(slices.Index(p.items, it)+1).likely(term.quantity) ||
		p.items[i].says("over under above below") || p.items[i].after("than") {
		return 0
	}
	it.number = &english.Number{Value: strconv.Itoa(year - 1900), Bare: true}
	if before.can(columns[0].is) || before.kind == isNumber {
		return 0
	}
	column := p.named(columns[0], it.text, p.items[i].lead...)
	column.verb, p.items[i].lead, p.items[i].verb = p.items[i].verb, nil, false
	p.items = slices.Insert(p.items, i, column)
	return 1
}

// readRowFormulas reads "goals per game" and "goals and assists combined", where single rows are ranked by them.
func (p *parser) readRowFormulas() {
	p.readPercentOfColumn()
	label, ok := p.label(p.base)
	i := p.items.find(english.Extreme)
	if head := p.firstNoun(); !ok || i < 1 || !label.profile().Unique() || head.kind != isRows && !head.likely(label.is) {
		return
	}
	a, b, c := p.items.at(i+1), p.items.at(i+2), p.items.at(i+3)
	op, sign := contracts.OpDivide, " per "
	switch {
	case !a.likely(term.quantity):
		return
	case b.says("per") && c.likely(term.quantity):
		b = c
	case b.follows("and") && b.likely(term.quantity) && c.says("combined"):
		op, sign = contracts.OpAdd, " + "
	default:
		return
	}
	x, y := p.pick(a, term.quantity), p.pick(b, term.quantity)
	p.items.merge(i+1, i+3, p.termItem(x.derive(x.name+sign+y.name, contracts.ColumnNumber, apply(op, x.magnitude(), y.magnitude()))))
}

// preferTally takes "ratings" to be the column that counts them, if there is one beside the rating itself.
func (it *item) preferTally() {
	if it.kind == isTerm && it.plural() && it.terms[0].called(english.Rates+" score") {
		it.terms = narrowed(it.terms, func(t term) bool { return t.quantity() && t.called("count number") })
	}
}

// calendarCells finds a weekday, a weekend or a month in a column that has nothing but such names, perhaps cut short.
func calendarCells(t term, tokens []english.Token) (m cells.Match) {
	d, used := english.ReadDate(tokens)
	if used != len(tokens) || d.Year != 0 || d.Day != 0 || d.Months > 1 || t.profile().Distinct < 2 || t.profile().Distinct > 12 {
		return m
	}
	names, wanted := "monday tuesday wednesday thursday friday saturday sunday", strings.ToLower(strings.Join(d.Weekdays, " "))
	if d.Month != 0 {
		names = "january february march april may june july august september october november december"
		wanted = strings.Fields(names)[d.Month-1]
	}
	for _, text := range t.column.Texts {
		short := " " + strings.ToLower(strings.TrimSuffix(text, "."))
		switch {
		case text == "":
		case len(text) < 3 || !strings.Contains(" "+names, short):
			return cells.Match{}
		case strings.Contains(" "+wanted, short):
			m.Fit, m.Texts = cells.Exact, append(m.Texts, text)
			m.Rows += cells.Find(t.column, english.Tokens(text)).Rows
		}
	}
	return m
}

// readPercentOfColumn reads "average tip as a percentage of the bill" as a value of each row.
func (p *parser) readPercentOfColumn() {
	i := p.items.find(english.Share)
	part, whole := p.items.at(i-1), p.items.at(i+1)
	if i < 2 || !p.items[i].after("as") || p.items[i-2].word.Op != contracts.OpMean || !part.likely(term.quantity) || !whole.likely(term.quantity) || !whole.after("of") {
		return
	}
	x, y := p.pick(part, term.quantity), p.pick(whole, term.quantity)
	p.items.merge(i-1, i+1, p.termItem(x.derive(x.name+" as a share of "+y.name, contracts.ColumnNumber, apply(p.items[i].word.Op, x.magnitude(), y.magnitude()))))
}
