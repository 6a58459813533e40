package interpreter

import (
	"math"
	"slices"

	"github.com/moot/moot/agents/internal/interpreter/cells"
	"github.com/moot/moot/agents/internal/interpreter/english"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

const (
	// longestMention is in tokens, and does not hold for a quotation.
	longestMention = 14
	// mentionCost makes one long mention better than several short ones.
	mentionCost = 0.35
	// mostSpellings bounds the cells that a part of a value may stand for.
	mostSpellings = 200
)

// mentions cuts the tokens into the stretches that explain them best. Columns
// with very many values are searched only if deep is set.
func (s *scope) mentions(tokens []english.Token, deep bool) items {
	best := make([]float64, len(tokens)+1)
	chosen := make([]*item, len(tokens)+1)
	for end := 1; end <= len(tokens); end++ {
		best[end] = math.Inf(-1)
		for start := end - 1; start >= 0; start-- {
			quoted := tokens[start].Quote != 0 && tokens[start].Quote == tokens[end-1].Quote
			if cutsQuote(tokens, start) || cutsQuote(tokens, end) || end-start > longestMention && !quoted {
				continue
			}
			if s.orderIsNoun(tokens, start, end) {
				continue
			}
			it, fit := s.senses(tokens[start:end], start == 0, deep)
			if fit == 0 && end-start > 1 && !quoted {
				continue
			}
			if score := best[start] + fit*float64(end-start) - mentionCost; score > best[end] {
				best[end], chosen[end] = score, it
			}
		}
	}
	var list items
	for end := len(tokens); end > 0; end -= len(chosen[end].tokens) {
		list = append(list, chosen[end])
	}
	slices.Reverse(list)
	return list
}

// orderIsNoun reports whether a stretch is the "order by" of "per order by region", which sorts nothing.
func (s *scope) orderIsNoun(tokens []english.Token, start, end int) bool {
	return end-start == 2 && start > 0 && tokens[start].Word == "order" && tokens[end-1].Word == "by" &&
		(english.Among(tokens[start-1].Word, "per each an") || nounOf(s.base).Stem == tokens[start].Stem && start > 1 && tokens[start-2].Word == "per")
}

func cutsQuote(tokens []english.Token, i int) bool {
	return i > 0 && i < len(tokens) && tokens[i].Quote != 0 && tokens[i].Quote == tokens[i-1].Quote
}

// senses gives all that a stretch can mean, and how well the best of it fits.
func (s *scope) senses(tokens []english.Token, opens, deep bool) (*item, float64) {
	it := &item{tokens: tokens, text: english.Text(tokens), terms: s.termsNamed(tokens)}
	fit := 0.0
	if tokens[0].Quote == 0 {
		if it.word = english.KeywordOf(tokens); it.word.Role != 0 {
			fit = 1
		}
	}
	if n, used := english.ReadNumber(tokens); used == len(tokens) {
		it.number, fit = &n, 1
	}
	if d, used := english.ReadDate(tokens); used == len(tokens) && s.hasDatesFor(d) {
		it.date, fit = &d, 1
	}
	fit = max(fit, s.tablesNamed(it))
	if len(it.terms) > 0 {
		fit = max(fit, it.terms[0].fit)
	}
	it.values = s.valuesNamed(tokens, deep)
	if len(it.values) == 0 {
		return it, fit
	}
	// A title can be made of any words, so small words are a title only if they are written as one.
	if first := it.values[0]; len(tokens) > 1 && first.in.profile().Unique() && !it.marked(opens) && s.ordinary(tokens) {
		return it, max(fit, 0.4)
	}
	return it, max(fit, map[cells.Fit]float64{cells.Exact: 1, cells.Inflected: 0.9, cells.Partial: 0.72}[it.values[0].Fit])
}

// marked reports whether the item is in quotation marks, or has a capital that is not just the question's first letter.
func (it *item) marked(opens bool) bool {
	return it.tokens[0].Quote != 0 || it.tokens[0].Capital() && !opens && it.text != "I" || len(it.tokens) > 1 && it.tokens[len(it.tokens)-1].Capital()
}

// ordinary reports whether each token has a sense without being a value.
func (s *scope) ordinary(tokens []english.Token) bool {
	for i := range tokens {
		one := tokens[i : i+1]
		terms := s.termsNamed(one)
		if _, n := english.ReadNumber(one); n == 0 && english.KeywordOf(one).Role == 0 && (len(terms) == 0 || terms[0].fit < named) && one[0].Stem != nounOf(s.base).Stem {
			return false
		}
	}
	return true
}

func (s *scope) hasDatesFor(d english.Date) bool {
	return slices.ContainsFunc(s.columns, term.dated) || d.Month == 0 && d.Weekdays == nil ||
		d.Year == 0 && d.Day == 0 && d.Month != 0 && len(s.own(monthNumbers)) > 0
}

func monthNumbers(t term) bool {
	return t.kind == contracts.ColumnNumber && t.endsIn("month") && t.profile().Min >= 1 && t.profile().Max <= 12
}

// tablesNamed adds the senses in which the item names a table.
func (s *scope) tablesNamed(it *item) float64 {
	last := it.tokens[len(it.tokens)-1]
	for _, table := range s.tables {
		name, noun := english.NameTokens(table.Name), nounOf(table)
		inName := !slices.ContainsFunc(it.tokens, func(t english.Token) bool {
			return !slices.ContainsFunc(name, func(w english.Token) bool {
				return english.Expand(w) == english.Expand(t) || len(it.tokens) > 1 && english.StemAmong(w.Stem, english.Lines) && english.StemAmong(t.Stem, english.Lines)
			})
		})
		// Revenue is what sales bring in, and never the sales themselves.
		alike := len(it.tokens) == 1 && english.Synonyms(last.Stem, noun.Stem) && (len(it.terms) == 0 || it.terms[0].fit < 0.8) && !it.says("revenue revenues turnover")
		switch whole := english.Key(it.tokens) == english.Key(name); {
		case !inName && !alike, it.number != nil, it.word.Role != 0 && len(it.tokens) == 1 && english.Expand(last) != noun.Stem:
		case table == s.base && len(it.tokens) == 1 && !english.VerbForm(last.Word) && last.Stem != noun.Stem && slices.ContainsFunc(s.tables[1:], func(t *sheet.Table) bool { return nounOf(t).Stem == last.Stem }):
			// The orders are not the rows of order_items.
		case table == s.base && len(it.tokens) > 1 && english.StemAmong(last.Stem, english.Lines) && english.StemAmong(noun.Stem, english.Lines):
			it.rows = true
			return 0.98
		case table == s.base:
			it.rows, it.guessed = true, !whole && !alike && english.Expand(last) != noun.Stem
			if amount, ok := s.amount(); ok && english.StemAmong(last.Stem, english.Sums) && !slices.ContainsFunc(it.terms, term.quantity) {
				amount.fit = 0.8
				it.terms = slices.Insert(it.terms, 0, amount)
			}
			return 0.98
		case whole || alike || english.Expand(last) == noun.Stem:
			link := s.links[slices.Index(s.tables, table)-1]
			if len(it.terms) > 0 && it.terms[0].fit >= named && it.terms[0].table == s.base && (link.Table != s.base.Name || link.Column != it.terms[0].name) {
				return 0.98 // the base has a column of its own by that name
			}
			it.terms = slices.Insert(keep(it.terms, func(t term) bool { return t.fit < 0.998 || t.name != link.Column }), 0, s.entity(table))
			return 0.98
		}
	}
	if len(it.tokens) == 1 && s.rowsCanBe(last.Stem) {
		it.rows, it.guessed = true, true
		return 0.7
	}
	return 0
}

// valuesNamed gives the columns in which the tokens name cells, the best fit first.
func (s *scope) valuesNamed(tokens []english.Token, deep bool) []value {
	first, last := tokens[0], tokens[len(tokens)-1]
	if first.Sign && !english.Among(first.Word, "< > <= >= $ #") || last.Sign && !english.Among(last.Word, "+ %") {
		return nil
	}
	edge := func(t english.Token) bool {
		return english.KeywordOf([]english.Token{t}).Role == english.Glue && t.Quote == 0
	}
	partly := !edge(first) && !edge(last) && (len(tokens) > 1 || len(first.Word) > 2 || first.Capital())
	var values []value
	for _, t := range s.columns {
		if p := t.profile(); t.kind != contracts.ColumnText && p.Odd == 0 || p.Distinct > cells.Small && t.kind == contracts.ColumnText && !deep {
			continue
		}
		m := cells.Find(t.column, tokens)
		if m.Fit == cells.None {
			m = calendarCells(t, tokens)
		}
		if m.Fit == cells.None && partly {
			m = cells.FindPart(t.column, tokens)
		}
		// "After 2000 pass" does not name the code 2000PASS.
		if year, _ := english.ReadNumber(tokens); m.Fit != cells.None && year.Year() && len(english.Tokens(m.Texts[0])) == 1 && len(tokens) > 1 {
			continue
		}
		if m.Fit != cells.None && len(m.Texts) <= mostSpellings {
			values = append(values, value{Match: m, in: t})
		}
	}
	slices.SortStableFunc(values, func(a, b value) int { return int(b.Fit) - int(a.Fit) })
	return values
}

// correction finds the one word of the tables, or the one keyword, that a word is a slip for.
func (s *scope) correction(typed string) (meant string) {
	if _, _, noun := english.RowNoun(english.Stem(typed)); noun || english.Aliases(typed) != nil {
		return ""
	}
	names := slices.Clone(english.Correctable)
	for _, h := range s.headers {
		for _, w := range h.words {
			names = append(names, w.Word, w.Word+"s")
		}
	}
	for _, t := range s.tables {
		names = append(names, nounOf(t).Word)
	}
	lists := [][]string{names}
	for _, t := range s.columns {
		lists = append(lists, cells.Words(t.column))
	}
	for _, list := range lists {
		for _, word := range list {
			if !english.Mistyped(typed, word) {
				continue
			}
			if meant != "" && english.Stem(meant) != english.Stem(word) {
				return ""
			} else if meant == "" {
				meant = word
			}
		}
	}
	return meant
}
