package definitions

import (
	"cmp"
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/calculator"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

type expression = contracts.Expression

// scope is a table with those that its rows refer to, and the concepts on them.
type scope struct {
	sheet.Catalog
	base *sheet.Table
	// names has the columns and concepts by the keys of their names, the nearest first.
	names map[string][]name
}

type name struct {
	spelling, table string
	value           expression
}

// keyOf is the same for unit_price, unitPrice and "Unit prices".
func keyOf(name string) string { return strings.Join(sheet.Words(name), "") }

func newScope(catalog *sheet.Catalog, base *sheet.Table) *scope {
	s := &scope{base: base, names: map[string][]name{}}
	s.Tables = []*sheet.Table{base}
	for i := 0; i < len(s.Tables); i++ {
		for _, link := range catalog.Links {
			if to := catalog.Table(link.ToTable); link.Table == s.Tables[i].Name && to != nil && to != base {
				if s.Links = append(s.Links, link); !slices.Contains(s.Tables, to) {
					s.Tables = append(s.Tables, to)
				}
			}
		}
	}
	for _, t := range s.Tables {
		for _, c := range t.Columns {
			s.addName(c.Name, t.Name, s.qualify(expression{Op: contracts.OpColumn, Column: c.Name}, t.Name))
		}
		for _, concept := range catalog.Concepts {
			if concept.Table != t.Name || len(concept.Names) == 0 {
				continue
			}
			concept.Key = cmp.Or(concept.Key, contracts.ConceptKey(t.Name, concept.Names[0]))
			s.Concepts = append(s.Concepts, concept)
			for _, spelling := range concept.Names {
				if !slices.ContainsFunc(s.names[keyOf(spelling)], func(n name) bool { return n.table == t.Name }) {
					s.addName(spelling, t.Name, reference(concept))
				}
			}
		}
	}
	return s
}

func (s *scope) addName(spelling, table string, value expression) {
	for _, spelling := range []string{spelling, table + "." + spelling} {
		s.names[keyOf(spelling)] = append(s.names[keyOf(spelling)], name{spelling, table, value})
	}
}

func reference(c sheet.Concept) expression {
	return expression{Op: contracts.OpConcept, Value: c.Key}
}

// qualify moves an expression from the table in which it was written to the base.
func (s *scope) qualify(e expression, from string) expression { return moved(e, from, s.base.Name) }

func moved(e expression, from, to string) expression {
	return rewrite(e, func(e *expression) {
		if e.Op != contracts.OpColumn && e.Op != contracts.OpRow {
			return
		}
		if e.Table = cmp.Or(e.Table, from); e.Table == to {
			e.Table = ""
		}
	})
}

// expand writes out the concepts in an expression.
func (s *scope) expand(e expression) expression {
	return rewrite(e, func(e *expression) {
		if i := slices.IndexFunc(s.Concepts, func(c sheet.Concept) bool { return e.Op == contracts.OpConcept && c.Key == e.Value }); i >= 0 {
			*e = s.qualify(s.Concepts[i].Value, s.Concepts[i].Table)
		}
	})
}

// column gives the column that an expression stands for, or nil.
func (s *scope) column(e expression) *sheet.Column {
	e = s.expand(e)
	if t := s.Table(cmp.Or(e.Table, s.base.Name)); e.Op == contracts.OpColumn && t != nil {
		return t.Column(e.Column)
	}
	return nil
}

// linked gives the other tables whose columns a written-out expression has.
func linked(e expression) (tables []string) {
	rewrite(e, func(e *expression) {
		if e.Table != "" && !slices.Contains(tables, e.Table) {
			tables = append(tables, e.Table)
		}
	})
	return tables
}

// check has the calculator check a plan that selects a written-out expression.
func (s *scope) check(e expression) *Problem {
	plan := contracts.QueryPlan{Table: s.base.Name, Select: []contracts.PlanOutput{{Name: "value", Value: e}}}
	needed := linked(e)
	for _, t := range slices.Backward(s.Tables[1:]) {
		if !slices.Contains(needed, t.Name) {
			continue
		}
		l := s.Links[slices.IndexFunc(s.Links, func(l sheet.Link) bool { return l.ToTable == t.Name })]
		if i := slices.IndexFunc(s.Links, func(o sheet.Link) bool { return o.Table == l.Table && o.ToTable == l.ToTable && o.Column != l.Column }); i >= 0 {
			return problemf("Both %s and %s refer to %s, and I cannot tell which is meant.", l.Column, s.Links[i].Column, l.ToTable)
		}
		on := s.qualify(expression{Op: contracts.OpColumn, Column: l.Column}, l.Table)
		plan.Joins, needed = slices.Insert(plan.Joins, 0, contracts.PlanJoin{Table: l.ToTable, Column: l.ToColumn, On: on}), append(needed, l.Table)
	}
	if err := calculator.Check(&s.Catalog, &plan); err != nil {
		return problemf("That cannot be calculated: %s.", strings.TrimPrefix(err.Error(), string(contracts.ErrInvalid)+": "))
	}
	return nil
}

// mostNameTokens bounds the search for a name.
const mostNameTokens = 12

// joinNames makes one token of each whole name, so that no sign or word in it is taken for an operator.
func (s *scope) joinNames(text string, tokens []token) (joined span) {
	for i := 0; i < len(tokens); i++ {
		t := tokens[i]
		for last := min(len(tokens), i+mostNameTokens) - 1; last >= i; last-- {
			if named := s.named(text, tokens[i:last+1]); len(named) > 0 {
				t, i = token{from: t.from, to: tokens[last].to, named: named}, last
				break
			}
		}
		joined = append(joined, t)
	}
	return joined
}

// named gives what has exactly this name: in the base, or else in the linked tables.
func (s *scope) named(text string, tokens span) (found []operand) {
	words := text[tokens[0].from:tokens[len(tokens)-1].to]
	names := s.names[keyOf(words)]
	// A column called A, X or 1 must not take the place of an article, an operator or a number.
	if len(tokens) == 1 && (strings.Trim(words, "0123456789.,") == "" || words == "a" || words == "x" && !slices.ContainsFunc(names, func(n name) bool { return n.spelling == "x" })) {
		return nil
	}
	if i := slices.IndexFunc(names, func(n name) bool { return n.spelling == words && n.table == s.base.Name }); i >= 0 {
		names = names[i : i+1]
	}
	own := false
	for _, n := range names {
		if spells(tokens, n.spelling) && (!own || n.table == s.base.Name) {
			o := s.operand(n.value)
			o.name, own = n.table+"."+strings.TrimPrefix(n.spelling, n.table+"."), n.table == s.base.Name
			found = append(found, o)
		}
	}
	return found
}

// spells reports whether the tokens have no sign that the name lacks, but for a hyphen between words.
func spells(tokens span, name string) bool {
	name = plainSigns.Replace(name)
	for i, t := range tokens {
		hyphen := t.word == "-" && i > 0 && i < len(tokens)-1 && tokens[i-1].to == t.from && tokens[i+1].from == t.to
		if keyOf(t.word) == "" && !hyphen && (!strings.Contains(name, t.word) || i == 0 && !strings.HasPrefix(name, t.word) || i == len(tokens)-1 && !strings.HasSuffix(name, t.word)) {
			return false
		}
	}
	return tokens.balanced()
}
