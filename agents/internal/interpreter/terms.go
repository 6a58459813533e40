package interpreter

import (
	"slices"

	"github.com/moot/moot/agents/internal/interpreter/cells"
	"github.com/moot/moot/agents/internal/interpreter/english"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

// term is something that each row has a value of: a column, or a formula of columns.
type term struct {
	value expression
	name  string
	kind  contracts.ColumnType
	table *sheet.Table
	// column is nil for a formula.
	column *sheet.Column
	// identity is the key of a linked table, for a term that stands for that table's rows.
	identity *expression
	// concept is the key of the knowledge item that defines it.
	concept string
	// fit says how well the question's words name it, up to 1.
	fit float64
}

// truth is the kind of a concept that is a condition.
const truth contracts.ColumnType = "condition"

func columnTerm(t *sheet.Table, c *sheet.Column) term {
	return term{value: expression{Op: contracts.OpColumn, Table: t.Name, Column: c.Name}, name: c.Name, kind: c.Type, table: t, column: c, fit: 1}
}

func (t term) derive(name string, kind contracts.ColumnType, value expression) term {
	return term{value: value, name: name, kind: kind, table: t.table, fit: 1}
}

func (t term) is(other term) bool { return same(t.value, other.value) }

func (t term) profile() *cells.Profile {
	if t.column == nil {
		return &cells.Profile{}
	}
	return cells.Of(t.column)
}

// called reports whether the term's name has a word of the list.
func (t term) called(list string) bool {
	return slices.ContainsFunc(english.NameTokens(t.name), func(w english.Token) bool { return english.Listed(w, list) })
}

// endsIn reports whether the last word of the term's name, which says what it is, is in the list.
func (t term) endsIn(list string) bool {
	words := english.NameTokens(t.name)
	return len(words) > 0 && english.Listed(words[len(words)-1], list)
}

func (t term) numeric() bool { return t.kind == contracts.ColumnNumber || t.profile().Numbered }

func (t term) dated() bool { return t.kind == contracts.ColumnDate }

func (t term) ordered() bool { return t.numeric() || t.dated() }

func (t term) timed() bool { return t.dated() || t.yearly() }

func (t term) flag() bool { return t.profile().Yes != nil }

func (t term) ranks() bool { return t.numeric() && t.called(english.Ranks) }

func (t term) yearly() bool {
	p := t.profile()
	return t.numeric() && p.Whole && p.Min >= 1000 && p.Max <= 2200 &&
		(t.called("year season founded built established opened date") || p.Min >= 1800 && p.Max <= 2100 && p.Distinct > 2 && !t.called(english.Amounts))
}

// quantity reports whether the term says how much there is of something, and is not a number that names something.
func (t term) quantity() bool {
	p := t.profile()
	serial := p.Whole && p.Falling == 0 && p.Distinct > 2 && t.endsIn("game week round episode match stage race pick day month quarter") && !english.Plural(t.name)
	serial = serial || t.value.Op == contracts.OpMonth || t.value.Op == contracts.OpQuarter
	return t.numeric() && !serial && !t.yearly() && !t.ranks() && (!t.endsIn(english.Codes) || english.Plural(t.name) && !t.endsIn("id"))
}

// additive reports whether the sum of the term is what people mean by a group's value.
func (t term) additive() bool {
	if t.value.Op == contracts.OpMultiply && t.value.Args[1].Op == contracts.OpColumn {
		return true // hours times a rate are money
	}
	if t.quantity() && (t.called("budget actual") && !t.called(english.Rates+" per") && t.budgeted() || t.endsIn("paid") && t.called("price") && !t.called("unit average")) {
		return true
	}
	return t.quantity() && t.value.Op != contracts.OpDaysBetween && (!t.called(english.Rates+" per") || t.called("total") && t.endsIn("price")) && (t.pluralName() || t.called(english.Amounts) || t.value.Op == contracts.OpMultiply)
}

// budgeted reports whether the term's table holds a budget against what was spent.
func (t term) budgeted() bool {
	has := func(word string) bool {
		return slices.ContainsFunc(t.table.Columns, func(c *sheet.Column) bool { return term{name: c.Name}.called(word) })
	}
	return has("budget") && has("actual")
}

func (t term) pluralName() bool {
	return slices.ContainsFunc(english.NameTokens(t.name), func(w english.Token) bool { return english.Plural(w.Word) })
}

// sparse reports whether some rows have no value.
func (t term) sparse() bool { return t.profile().Filled < t.table.Rows() }

// optional reports whether some rows have no value, or a quantity of nothing.
func (t term) optional() bool {
	return t.column != nil && (t.sparse() || t.quantity() && t.profile().Min == 0)
}

// magnitude is the term as it is compared and added up.
func (t term) magnitude() expression {
	if t.profile().Numbered {
		return apply(contracts.OpNumberIn, t.value)
	}
	return t.value
}

func (t term) unit() string {
	if t.column == nil {
		if t.value.Op == contracts.OpDaysBetween {
			return "d"
		}
		return ""
	}
	words := english.NameTokens(t.name)
	for i := len(words) - 1; i >= 0; i-- {
		// At the start, "min" is a minimum and "m" anything.
		if unit := english.UnitOf(words[i].Word); unit != "" && (i > 0 || len(words[i].Word) > 3) && words[i].Text != "'s" && (words[i].Word != "min" || inMinutes(t.name)) {
			return unit
		}
	}
	if words = english.Tokens(t.column.Unit); len(words) == 0 && t.profile().Numbered {
		words = english.Tokens(t.column.Texts[t.column.Codes[0]])
	}
	for _, w := range words {
		if unit := english.UnitOf(w.Word); unit != "" {
			return unit
		}
	}
	return ""
}

// key is what tells the term's values apart.
func (t term) key() expression {
	if t.identity != nil {
		return *t.identity
	}
	return t.value
}

func daysBetween(from, to term) term {
	return from.derive("days from "+from.name+" to "+to.name, contracts.ColumnNumber, apply(contracts.OpDaysBetween, from.value, to.value))
}

func anyTerm(term) bool { return true }

func keep[T any](all []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(t T) bool { return !wanted(t) })
}

// measure is what is calculated from the rows of a group, or without an aggregate, from one row.
type measure struct {
	value expression
	name  string
	// of is the term that it is about, and nil for a count of rows.
	of *term
	// implied says that the question named no aggregate, as in "how many goals".
	implied bool
}

var aggregateNames = map[contracts.Operator]string{
	contracts.OpSum: "total ", contracts.OpMean: "average ", contracts.OpMedian: "median ", contracts.OpMin: "lowest ", contracts.OpMax: "highest ",
}

func aggregate(op contracts.Operator, t term) measure {
	return measure{value: apply(op, t.magnitude()), name: aggregateNames[op] + t.name, of: &t}
}

func countRows() measure { return measure{value: apply(contracts.OpCount), name: "count"} }

func countDistinct(t term) measure {
	return measure{value: apply(contracts.OpCountDistinct, t.key()), name: "count of " + t.name, of: &t}
}

func plain(t term) measure { return measure{value: t.magnitude(), name: t.name, of: &t, implied: true} }

// condition is a filter on rows, or on groups if it has an aggregate.
type condition struct {
	test expression
	on   term
	// names says that it picks values of a column by name, so that two of them are alternatives.
	names bool
	// rows is how many rows meet it, or 0 if that is not known.
	rows int
	text string
	// clock is the column that a date is compared with, and date the first that was named.
	clock *term
	date  english.Date
	// several says that it lists values, loose that a value is a part of its cells, and negates that it leaves rows out.
	several, loose, negates bool
	elsewhere               *elsewhere
}
