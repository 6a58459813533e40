package interpreter

import (
	"cmp"
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/interpreter/english"
)

// header is a name of a term, cut into words.
type header struct {
	term  term
	key   string
	words []headerWord
}

type headerWord struct {
	english.Token
	long     string // the stem of what it abbreviates
	optional bool   // a unit, a small word, or a remark in brackets
}

// How well words name a term. From named up, they do so beyond doubt.
const (
	named   = 0.9
	implied = 0.6
)

// headersOf gives a name, and its alternatives if it is such as "Town/Village".
func headersOf(name string, t term) []header {
	all := []header{newHeader(name, t)}
	if a, b, ok := strings.Cut(strings.ReplaceAll(name, " or ", "/"), "/"); ok && len(a) > 2 && len(b) > 2 && !strings.Contains(a, "(") {
		all = append(all, newHeader(a, t), newHeader(b, t))
	}
	return all
}

func newHeader(name string, t term) header {
	h := header{term: t, key: english.Key(english.Tokens(name))}
	if t.column != nil && len(t.column.Unit) > 1 && english.UnitOf(strings.ToLower(t.column.Unit)) == "" && !strings.Contains(name, t.column.Unit) {
		name += " (" + t.column.Unit + ")"
	}
	main, _, _ := strings.Cut(strings.ReplaceAll(name, "[", "("), "(")
	needed := len(english.NameTokens(main))
	for i, w := range english.NameTokens(name) {
		unit := i > 0 && english.UnitOf(w.Word) != "" && !english.Among(w.Word, "year years month day week") && (w.Word != "min" || inMinutes(name))
		initial := i == 0 && len(w.Word) == 1 && needed == 2 && len(english.Tokens(name)) == 1 && term{name: name}.endsIn("class type code")
		if w.Sign && !english.Among(w.Word, "% #") {
			continue
		}
		h.words = append(h.words, headerWord{w, english.Expand(w), i >= needed && needed > 0 || unit || small(w.Word) && len(name) > 4 || initial})
	}
	return h
}

// inMinutes reports whether the "min" in a name is the unit, and no minimum.
func inMinutes(name string) bool {
	return strings.Contains(name, "(min") || term{name: name}.called("time duration delay length runtime wait")
}

func small(word string) bool { return english.Among(word, "of the in s is has and for to a") }

// fit says how well the tokens name the header, from 0 to 1.
func (h header) fit(tokens []english.Token, key string) float64 {
	first, last := tokens[0], tokens[len(tokens)-1]
	if key == h.key && key != "" && (!first.Sign || h.words[0].Word == first.Word) && (!last.Sign || strings.HasSuffix(strings.TrimRight(h.term.name, ")"), last.Word)) {
		return 1
	}
	if len(h.words) == 0 || small(first.Word) || small(last.Word) || len(tokens) > 2*len(h.words)+2 {
		return 0
	}
	// "Number of orders" is a count, and not the column "order number".
	if len(tokens) > 1 && tokens[1].Word == "of" && english.KeywordOf(tokens[:2]).Role == english.Count && h.words[0].long != "number" && !h.term.called("count") {
		return 0
	}
	if h.shortens(tokens) {
		return 0.92
	}
	taken := make([]bool, len(h.words))
	fit, telling := 0.99, false
	for i := 0; i < len(tokens); i++ {
		best, at, n := 0.0, 0, 1
		for j, w := range h.words {
			if f, used := w.fit(tokens[i:]); !taken[j] && f > best {
				best, at, n = f, j, used
			}
		}
		if best == 0 && (english.Among(tokens[i].Word, "of the s") || english.Among(tokens[i].Word, "in for") && (last.Word[0] <= '9' || english.UnitOf(last.Word) != "" || strings.Contains(h.term.name, "(")) || tokens[i].Word == "/" && i > 0 && i < len(tokens)-1) {
			continue
		} else if best == 0 {
			return 0
		}
		role := english.KeywordOf(tokens[i : i+1]).Role
		_, digits := english.ReadNumber(tokens[i : i+1])
		telling = telling || (role == 0 || role == english.Verb || role == english.Part || role == english.Share) && digits == 0 && len(tokens[i].Word) > 1
		taken[at], fit, i = true, min(fit, best), i+n-1
	}
	coverage := h.coverage(taken, telling, last)
	if _, _, noun := english.RowNoun(last.Stem); coverage < 1 && fit < named {
		if noun && fit < 0.81 {
			return 0
		}
		coverage = min(coverage, 0.78)
	}
	return fit * coverage
}

// shortens reports whether the header is the tokens cut short, as lifeExp is, or their initials, as mpg is.
func (h header) shortens(tokens []english.Token) bool {
	if len(h.words) == 1 {
		initials := ""
		for _, t := range tokens {
			initials += t.Word[:min(1, len(t.Word))]
		}
		return len(tokens) == 3 && tokens[1].Word == "per" && initials == h.key || h.key == "mpg" && english.Among(english.Key(tokens), "fueleconomy fuelefficiency gasmileage")
	}
	tokens = keep(tokens, func(t english.Token) bool { return !english.Among(t.Word, "or and /") })
	cut := false
	return slices.EqualFunc(h.words, tokens, func(w headerWord, t english.Token) bool {
		if w.Stem == t.Stem {
			return true
		}
		cut = true
		return !w.optional && len(w.Word) > 1 && len(w.Word) < 5 && w.Word[0] >= 'a' && len(t.Word) > len(w.Word)+3 && strings.HasPrefix(t.Word, w.Word) &&
			english.KeywordOf([]english.Token{w.Token}).Role == 0 && english.KeywordOf([]english.Token{t}).Role == 0 && english.Expand(t) != w.long
	}) && cut
}

// coverage says how much it matters that some words of the header were not said.
func (h header) coverage(taken []bool, telling bool, last english.Token) float64 {
	var rest []headerWord
	head, said := false, false
	for j, w := range h.words {
		if !w.optional {
			head, said = taken[j], said || taken[j]
			if !taken[j] {
				rest = append(rest, w)
			}
		}
	}
	restAmong := func(list string) bool {
		return !slices.ContainsFunc(rest, func(w headerWord) bool { return !english.StemAmong(w.long, list) })
	}
	switch {
	case len(rest) == 0 && (said || telling):
		return 1
	case !telling || h.term.concept != "" || slices.ContainsFunc(rest, func(w headerWord) bool { return english.Among(w.Word, "non not no") }):
		return 0
	case slices.ContainsFunc(rest, func(w headerWord) bool { return english.Among(w.Word, "capita") }):
		return 0
	case !said:
		return implied
	case restAmong("name"):
		return 0.86
	case restAmong("identifier number count total flag"):
		return 0.82
	case h.term.dated() && !head && english.Plural(last.Word):
		return 0
	case head, rest[0].Word == "per" && h.term.called("price cost rate fee"), slices.ContainsFunc(h.words, func(w headerWord) bool { return w.Word == "of" }):
		return 0.75
	case restAmong("date time at on type size length depth width height mass rate code status amount level score value percentage group speed"),
		english.VerbForm(rest[len(rest)-1].Word), rest[0].Word[0] <= '9', rest[0].Word == "by":
		return 0.72
	default:
		return implied
	}
}

// fit says how well the first tokens are this word, and how many it takes: "domestic gross" is domgross.
func (w headerWord) fit(tokens []english.Token) (float64, int) {
	t := tokens[0]
	if len(tokens) > 1 && english.Among(tokens[1].Word, "up out") && t.Stem+tokens[1].Word == w.Word {
		return 0.95, 2
	}
	if len(tokens) > 1 && len(tokens[1].Word) > 2 {
		if start, ok := strings.CutSuffix(w.Stem, tokens[1].Stem); ok && (len(start) > 2 && strings.HasPrefix(t.Word, start) ||
			start == "int" && english.Synonyms(t.Stem, "international")) {
			return 0.95, 2
		}
	}
	switch long := english.Expand(t); {
	case t.Word == w.Word:
		return 1, 1
	case english.Among(t.Word, "rate rates") && !strings.HasPrefix(w.Word, "rate") && !strings.HasSuffix(w.Word, "rate"):
		return 0, 0
	case t.Stem == w.Stem && (english.VerbForm(t.Word) == english.VerbForm(w.Word) || len(t.Word) < 6):
		return 0.97, 1
	case long == w.long && t.Word != "no" && t.Stem != w.Stem:
		return 0.93, 1
	case len(t.Stem) > 2 && (english.Root(t.Stem) == english.Root(w.Stem) || w.Stem == t.Stem+"ner" || w.Stem == "owner" && t.Stem == "own" || w.Stem == t.Stem+"n"):
		return 0.85, 1
	case english.Synonyms(long, w.long):
		return 0.8, 1
	case len(t.Stem) > 3 && len(w.Stem) >= len(t.Stem)+3 && strings.HasSuffix(w.Stem, t.Stem) && english.KeywordOf(tokens[:1]).Role == 0 && !strings.HasPrefix(w.Stem, "non"):
		return 0.7, 1
	}
	return 0, 0
}

// termsNamed gives the terms that the tokens may name, the likeliest first.
func (s *scope) termsNamed(tokens []english.Token) []term {
	var terms []term
	key := english.Key(tokens)
	for _, h := range s.headers {
		t := h.term
		if t.fit = h.fit(tokens, key); t.fit < 0.54 {
			continue
		}
		if t.concept != "" {
			t.fit += 0.01
		}
		if t.table != s.base {
			t.fit -= 0.005
		}
		terms = append(terms, t)
	}
	slices.SortStableFunc(terms, func(a, b term) int { return cmp.Compare(b.fit, a.fit) })
	var distinct []term
	for _, t := range terms {
		if !slices.ContainsFunc(distinct, t.is) {
			distinct = append(distinct, t)
		}
	}
	return distinct
}
