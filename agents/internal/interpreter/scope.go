package interpreter

import (
	"slices"

	"github.com/moot/moot/agents/internal/interpreter/english"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

// scope is a table with those that its rows refer to. Joining them never repeats a row of the base.
type scope struct {
	catalog *sheet.Catalog
	base    *sheet.Table
	tables  []*sheet.Table
	// links has, in the order of tables after the base, the link that reaches each.
	links   []sheet.Link
	columns []term
	headers []header
}

func newScope(catalog *sheet.Catalog, base *sheet.Table) *scope {
	s := &scope{catalog: catalog, base: base, tables: []*sheet.Table{base}}
	for i := 0; i < len(s.tables); i++ {
		for _, link := range catalog.Links {
			to := catalog.Table(link.ToTable)
			if link.Table == s.tables[i].Name && to != nil && !slices.Contains(s.tables, to) &&
				to.Column(link.ToColumn) != nil && s.tables[i].Column(link.Column) != nil {
				s.tables, s.links = append(s.tables, to), append(s.links, link)
			}
		}
	}
	for _, t := range s.tables {
		for _, c := range t.Columns {
			s.columns = append(s.columns, columnTerm(t, c))
			s.headers = append(s.headers, headersOf(c.Name, columnTerm(t, c))...)
		}
		for _, concept := range catalog.Concepts {
			if concept.Table != t.Name {
				continue
			}
			for _, name := range concept.Names {
				s.headers = append(s.headers, headersOf(name, s.conceptTerm(t, concept, name))...)
			}
		}
	}
	return s
}

func (s *scope) conceptTerm(t *sheet.Table, concept sheet.Concept, name string) term {
	value := rewrite(concept.Value, func(e *expression) {
		if e.Table == "" && (e.Op == contracts.OpColumn || e.Op == contracts.OpRow) {
			e.Table = t.Name
		}
	})
	result := term{value: value, name: name, kind: contracts.ColumnNumber, table: t}
	switch value.Op {
	case contracts.OpColumn:
		if i := slices.IndexFunc(s.columns, result.is); i >= 0 {
			result = s.columns[i]
		}
	case contracts.OpDateOf:
		result.kind = contracts.ColumnDate
	case contracts.OpWeekday, contracts.OpYearMonth, contracts.OpYearQuarter:
		result.kind = contracts.ColumnText
	case contracts.OpEqual, contracts.OpNotEqual, contracts.OpLess, contracts.OpAtMost, contracts.OpGreater, contracts.OpAtLeast, contracts.OpIn,
		contracts.OpContains, contracts.OpStartsWith, contracts.OpEndsWith, contracts.OpEmpty, contracts.OpAnd, contracts.OpOr, contracts.OpNot:
		result.kind = truth
	}
	result.concept = concept.Key
	return result
}

// own gives those of the base's columns that are wanted.
func (s *scope) own(wanted func(term) bool) []term {
	return keep(s.columns, func(t term) bool { return t.table == s.base && wanted(t) })
}

// ownCalled gives the base's columns that have a word of the list in their names.
func (s *scope) ownCalled(list string) []term {
	return s.own(func(t term) bool { return t.called(list) })
}

func (s *scope) row() expression { return expression{Op: contracts.OpRow, Table: s.base.Name} }

// label finds the column by which people know a table's rows.
func (s *scope) label(table *sheet.Table) (term, bool) {
	columns := keep(s.columns, func(t term) bool { return t.table == table && !t.flag() })
	words := func(t term) bool {
		return t.kind == contracts.ColumnText && !t.numeric() && !t.endsIn(english.Codes) && !t.called("url link notes comment description address email phone")
	}
	varied := func(t term) bool { return t.profile().Distinct*2 > table.Rows() }
	unique := func(t term) bool { return t.profile().Unique() && varied(t) }
	for _, wanted := range []func(term) bool{
		func(t term) bool {
			return words(t) && varied(t) && (t.called("name title") || namesTable(t.name, table))
		},
		func(t term) bool { return unique(t) && t.endsIn("id") && namesTable(t.name, table) },
		func(t term) bool { return words(t) && unique(t) },
		func(t term) bool { return unique(t) && t.endsIn("id number code key") },
		func(t term) bool { return unique(t) && t.timed() },
		func(t term) bool { return words(t) && varied(t) },
	} {
		if i := slices.IndexFunc(columns, wanted); i >= 0 {
			return columns[i], true
		}
	}
	return term{}, false
}

// entity is the term that stands for the rows of a linked table.
func (s *scope) entity(table *sheet.Table) term {
	link := s.links[slices.Index(s.tables, table)-1]
	key := columnTerm(table, table.Column(link.ToColumn))
	label, ok := s.label(table)
	if !ok {
		label = key
	}
	label.identity = &key.value
	return label
}

// referent gives the rows that a column of the base refers to, so that they are shown by name. Any other term stands for itself.
func (s *scope) referent(t term) term {
	for i, l := range s.links {
		if t.table == s.base && l.Table == s.base.Name && l.Column == t.name {
			return s.entity(s.tables[i+1])
		}
	}
	return t
}

// namesTable reports whether the first word of a name is the table's noun.
func namesTable(name string, table *sheet.Table) bool {
	words := english.NameTokens(name)
	return len(words) > 0 && english.Expand(words[0]) == nounOf(table).Stem
}

// nounOf gives the word of a table's name that says what its rows are: "orders" in shop_orders_2024.
func nounOf(table *sheet.Table) english.Token {
	words := english.NameTokens(table.Name)
	for _, w := range slices.Backward(words) {
		if len(w.Word) > 1 && w.Word[0] >= 'a' && !english.Among(w.Word, "data dataset table list csv tsv xlsx jsonl sheet export final info log report") {
			w.Stem = english.Expand(w)
			return w
		}
	}
	return english.Token{}
}

// rowsCanBe reports whether a noun that the table does not have may stand for its rows, as "games" does where there are opponents.
func (s *scope) rowsCanBe(stem string) bool {
	fellows, signs, ok := english.RowNoun(stem)
	noun := nounOf(s.base)
	switch {
	case !ok:
		return false
	case noun.Word == "" && english.StemAmong(stem, "team club"):
		return false
	case noun.Word == "" || english.StemAmong(noun.Stem, fellows) && !english.StemAmong(stem, "student patient driver show"):
		return true
	case english.StemAmong(noun.Stem, signs) && english.StemAmong(noun.Stem, english.Figures):
		return true // a table that is named after a figure does not say what its rows are
	case english.Plural(noun.Word):
		return english.StemAmong(stem, "character member hero sample measurement reading") && (signs == "" || len(s.ownCalled(signs)) > 0)
	default:
		return signs == "" || len(s.ownCalled(signs)) > 0
	}
}
