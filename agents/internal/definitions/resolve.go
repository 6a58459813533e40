package definitions

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/moot/moot/agents/internal/choose"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

// The bounds of defining words.
const (
	maxBytes  = 1000
	maxTokens = 80
)

// Resolve reads defining words in a table, or with no name in the one table in
// which they need the fewest others. The catalog's concepts may be among the words.
func Resolve(catalog *sheet.Catalog, table, words string) (Meaning, error) {
	m, problem := resolve(catalog, table, words)
	if problem != nil {
		return Meaning{}, problem
	}
	return m, nil
}

func resolve(catalog *sheet.Catalog, table, words string) (Meaning, *Problem) {
	words = strings.TrimRight(strings.Join(strings.Fields(plainSigns.Replace(words)), " "), ".;! ")
	tokens := tokensOf(words[:min(len(words), maxBytes)])
	switch {
	case len(words) > maxBytes || len(tokens) > maxTokens:
		return Meaning{}, problemf("The definition is too long: give it in at most %d words, or define its parts first.", maxTokens)
	case keyOf(words) == "":
		return Meaning{}, problemf(`The definition has no words: give some, such as "price times quantity".`)
	case !span(tokens).balanced():
		return Meaning{}, problemf("The brackets in %q do not match.", words)
	case catalog == nil || len(catalog.Tables) == 0:
		return Meaning{}, problemf("There are no tables to define it in. Upload one first.")
	case table != "" && catalog.Table(table) == nil:
		return Meaning{}, problemf("There is no table %q.", table)
	}
	var meanings []Meaning
	var problems []*Problem
	for _, t := range catalog.Tables {
		if table != "" && t.Name != table {
			continue
		}
		if m, problem := resolveIn(newScope(catalog, t), words, tokens); problem != nil {
			problems = append(problems, problem)
		} else {
			meanings = append(meanings, m)
		}
	}
	if len(meanings) == 0 {
		return Meaning{}, slices.MinFunc(problems, func(a, b *Problem) int { return a.distance() - b.distance() })
	}
	return best(meanings, words)
}

// distance is less for the table in which the words came nearer to a meaning.
func (p *Problem) distance() int {
	if len(p.Options) > 0 {
		return -1
	}
	return len(strings.Fields(strings.Join(p.Unknown, " ")))
}

func best(meanings []Meaning, words string) (Meaning, *Problem) {
	order := func(a, b Meaning) int {
		return cmp.Or(len(a.Notes)-len(b.Notes), len(linked(a.Value))-len(linked(b.Value)))
	}
	least := slices.MinFunc(meanings, order)
	var tables []string
	for _, m := range meanings {
		if order(m, least) == 0 {
			tables = append(tables, m.Table)
		}
	}
	if len(tables) > 1 {
		return Meaning{}, &Problem{Reason: fmt.Sprintf("%q has a meaning in the tables %s: say which is meant.", words, quoteAll(tables, "and")), Tables: tables}
	}
	return least, nil
}

func resolveIn(s *scope, words string, tokens []token) (Meaning, *Problem) {
	r := &reader{scope: s, text: words, seen: map[[2]int]outcome{}, scales: slices.ContainsFunc(tokens, func(t token) bool { return t.word == "100" })}
	all := s.joinNames(words, tokens)
	o, problem := r.formula(all)
	if problem == nil && o.constant() {
		return Meaning{}, problemf("%q names no column.", words)
	}
	if problem != nil {
		var other *Problem
		if o, other = r.condition(all); other != nil {
			if len(problem.Options) == 0 && (len(r.operators(all)) == 0 && len(problem.Unknown) == 0 && other.distance() != 0 || all.picksRows()) {
				problem = other
			}
			return Meaning{}, problem
		}
	}
	m := Meaning{Kind: Formula, Table: s.base.Name, Value: s.expand(o.value), Written: o.value, Notes: choose.Distinct(o.notes)}
	rewrite(o.value, func(e *expression) {
		if e.Op == contracts.OpConcept {
			m.Uses = append(m.Uses, e.Value)
		}
	})
	m.Uses = choose.Distinct(m.Uses)
	switch m.Value.Op { //nolint:exhaustive // all others are formulas
	case contracts.OpColumn:
		m.Kind = Synonym
	case contracts.OpEqual, contracts.OpNotEqual, contracts.OpLess, contracts.OpAtMost, contracts.OpGreater, contracts.OpAtLeast, contracts.OpIn,
		contracts.OpContains, contracts.OpStartsWith, contracts.OpEndsWith, contracts.OpEmpty, contracts.OpAnd, contracts.OpOr, contracts.OpNot:
		m.Kind = Filter
	}
	return m, s.check(m.Value)
}

// picksRows reports words that read as a condition.
func (s span) picksRows() bool { return len(s.cuts("where|whose|that|which|than|is|<|>|=|<=|>=")) > 0 }

func problemf(format string, args ...any) *Problem {
	return &Problem{Reason: fmt.Sprintf(format, args...)}
}

func unknown(words ...string) *Problem {
	words = choose.Distinct(words)
	return &Problem{Reason: fmt.Sprintf("I could not use %s.", quoteAll(words, "and")), Unknown: words}
}

func senseless(words string) *Problem {
	return problemf("I could not read %q as a column, a condition or a formula.", words)
}

func ambiguity(words string, options []string) *Problem {
	return &Problem{Reason: fmt.Sprintf("%q can be %s: say which is meant.", words, quoteAll(options, "or")), Ambiguous: words, Options: options}
}

func quoteAll(words []string, conjunction string) string {
	quoted := make([]string, len(words))
	for i, w := range words {
		quoted[i] = strconv.Quote(w)
	}
	if last := len(quoted) - 1; last > 0 {
		return strings.Join(quoted[:last], ", ") + " " + conjunction + " " + quoted[last]
	}
	return strings.Join(quoted, "")
}
