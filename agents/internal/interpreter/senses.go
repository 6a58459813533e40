package interpreter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/interpreter/cells"
	"github.com/moot/moot/agents/internal/interpreter/english"
	"github.com/moot/moot/contracts"
)

// scan turns a question into items, each with one sense.
func (p *parser) scan(text string) {
	tokens := english.Tokens(text)
	quoteSearched(tokens)
	p.words = nil
	for _, t := range tokens {
		p.words = append(p.words, t.Word)
	}
	p.settle(p.mentions(tokens, false))
	if slices.ContainsFunc(p.items, func(it *item) bool {
		return it.kind == isUnknown || it.kind == isValue && it.values[0].Fit != cells.Exact
	}) {
		p.settle(p.mentions(tokens, true))
	}
	corrected := false
	for _, it := range p.items {
		if it.kind != isUnknown || it.word.Role != 0 {
			continue
		}
		// An item's tokens are part of the question's, so this corrects those.
		for i, t := range it.tokens {
			if meant := p.correction(t.Word); meant != "" {
				p.note("I read %q as %q.", t.Text, meant)
				it.tokens[i].Word, it.tokens[i].Stem, corrected = meant, english.Stem(meant), true
				p.cost += 0.5
			}
		}
	}
	if corrected {
		p.settle(p.mentions(tokens, true))
	}
}

// quoteSearched treats what follows "contains" and its kin as if it were quoted.
func quoteSearched(tokens []english.Token) {
	for i := range tokens {
		for n := 1; n <= 3 && i+n < len(tokens); n++ {
			if english.KeywordOf(tokens[i:i+n]).Role != english.Search || tokens[i].Quote != 0 {
				continue
			}
			at := i + n
			if holdsGoods(tokens, i) {
				tokens[i].Word, tokens[i].Stem = "include", english.Stem("include")
				continue
			}
			if english.Among(tokens[at].Word, "more less fewer over under at exactly") && at+1 < len(tokens) {
				continue
			}
			for at+1 < len(tokens) && tokens[at].Quote == 0 && english.Among(tokens[at].Text, "the a an word letter text phrase") {
				tokens[at].Word = "the"
				at++
			}
			for end := at; end < len(tokens) && tokens[end].Quote == 0 && (end == at || tokens[end].Capital()); end++ {
				tokens[end].Quote = -at
			}
		}
	}
}

// settle picks each mention's sense, and folds the small words into the leads of the others.
func (p *parser) settle(list items) {
	p.items, p.opening = nil, ""
	var lead []string
	verb := false
	for i, it := range list {
		it.kind = p.senseOf(list, i)
		if i == 0 && it.kind == isKeyword {
			p.opening = english.Key(it.tokens)
		}
		relative := it.is(english.Who, english.When, english.Where) && len(p.items) > 0 && (i < len(list)-1 && !english.Among(list[i-1].text, ", and") || it.is(english.Where))
		if it.is(english.Glue, english.Verb) || relative {
			for _, t := range it.tokens {
				lead = append(lead, t.Word)
			}
			verb = verb || !it.is(english.Glue) || it.says("that whose")
			continue
		}
		it.lead, it.verb, lead, verb = lead, verb, nil, false
		p.items = append(p.items, it)
	}
	p.trailing = lead
}

func (p *parser) senseOf(list items, i int) kind {
	it := list[i]
	switch {
	case it.tokens[0].Quote != 0 && (list.neighbour(i, -1).word.Role == english.Search || it.tokens[0].Quote < 0):
		return isLiteral
	case p.isValue(list, i):
		return isValue
	case it.date != nil:
		return isDate
	case p.meansWorth(list, i), it.says("time") && list.at(i-1).says("on") && (len(it.terms) == 0 || it.terms[0].fit < named):
		return isUnknown
	case len(it.terms) == 0 && (it.says("us") && list.at(i-1).says("the in") || it.word.Role == english.Glue && it.shouted() && !list.at(i-1).shouted() && !list.at(i+1).shouted() && !it.says("and or")):
		return isUnknown
	case it.says("number") && len(it.tokens) == 1 && list.at(i+1).says("and ,") && (i == 0 || list[i-1].says("the")) && (len(it.terms) == 0 || it.terms[0].fit < named):
		it.word = english.Keyword{Role: english.Count}
		return isKeyword
	case it.says("grow grew grows") && len(it.terms) == 0 && len(list.at(i+1).values) > 0 && list[i+1].number == nil && list[i+1].word.Role == 0,
		it.says("left leave") && list.at(i+1).says("a an") && list.at(i+2).says("comment review rating note tip"):
		it.word = english.Keyword{Role: english.Verb}
		return isKeyword
	case it.says("how") && list.at(i+1).says("did has have does") && slices.ContainsFunc(list, func(it *item) bool { return it.word.Role == english.Change }):
		it.word = english.Keyword{Role: english.Glue}
		return isKeyword
	case it.says("number") && len(it.tokens) == 1 && list.at(i+1).number != nil && (len(it.terms) == 0 || it.terms[0].fit < named),
		it.says("share") && i > 1 && !list.at(i+1).says("of by") && list[i-1].plural() && len(it.terms) == 0,
		it.says("old") && list.at(i-1).says("years year") && list.at(i-2).number != nil:
		it.word = english.Keyword{Role: english.Glue}
		return isKeyword
	case it.word.Role == english.Sort && it.tokens[0].Word == "ordered" && (len(list.neighbour(i, 1).values) > 0 && len(list.neighbour(i, 1).terms) == 0 ||
		list.neighbour(i, 1).plural() && len(list.neighbour(i, 1).terms) > 0 && !list.neighbour(i, 1).terms[0].quantity()),
		it.word.Role == english.Search && list.at(i+1).tokens != nil && list[i+1].tokens[0].Quote == 0 && it.says("contain contains containing") && !list[i+1].says("the a an"):
		it.word = english.Keyword{Role: english.Verb}
		return isKeyword
	case it.word.Role != 0 && !p.overridesKeyword(list, i):
		if it.word.Role == english.Rows {
			return isRows
		}
		return isKeyword
	case it.number != nil && (len(it.terms) == 0 || it.terms[0].fit < named):
		return isNumber
	case len(it.terms) > 0 && it.plural() && it.terms[0].fit < named && it.terms[0].table == p.base && p.identifies(it.terms[0]):
		// Where each row has its own order number, orders are rows.
		it.rows, it.guessed = true, false
		return isRows
	case it.rows && len(it.terms) > 0 && it.terms[0].fit < named && it.terms[0].quantity() && it.terms[0].called(english.Figures) && list.neighbour(i, -1).word.Role == english.Count:
		return isRows
	case it.rows && !it.guessed && len(p.tables) > 1 && list.at(i-1).says("no any") && len(it.terms) > 0 && it.terms[0].fit < named:
		return isRows
	case it.rows && !it.guessed && len(it.terms) > 0 && p.hasManyRows(it.terms[0]):
		it.rows = false
		p.cost -= 0.1
		return isTerm
	case it.rows && (len(it.terms) == 0 || it.terms[0].fit < 0.78 || !it.guessed && !p.meansColumn(list, i)):
		return isRows
	case len(it.terms) > 0:
		if t := it.terms[0]; it.word.Role == english.Verb && t.fit >= named && !t.ordered() && !t.flag() && !english.VerbForm(it.tokens[0].Word) {
			it.word = english.Keyword{} // the make of a car
		}
		return isTerm
	default:
		return isUnknown
	}
}

// hasManyRows reports whether the things that a table is named after have several rows each, as countries have one for each year.
func (p *parser) hasManyRows(t term) bool {
	profile := t.profile()
	return t.table == p.base && t.column != nil && t.fit > 0.8 && !t.quantity() && !t.timed() && profile.Distinct > 1 && !profile.Unique() &&
		(t.endsIn("id") || profile.Distinct*2 <= profile.Filled && !t.called(english.Occasions+" "+english.Events))
}

// timeFollows reports whether a date comes right after a mention, as in "closed in 2024".
func (list items) timeFollows(i int) bool {
	next := list.at(i + 2)
	if next.says("the its their") {
		next = list.at(i + 3)
	}
	return list.at(i+1).says("in on before after since between during by than") && (len(next.terms) > 0 && next.terms[0].dated() && !list[i+1].says("by") || next.date != nil || next.number != nil && next.number.Year())
}

// shouted reports whether the item is in capitals, as IT and US are and "it" and "us" are not.
func (it *item) shouted() bool {
	return len(it.text) > 1 && it.text == strings.ToUpper(it.text) && it.text != strings.ToLower(it.text)
}

// neighbour gives the nearest mention in a direction that is not a small word.
func (list items) neighbour(i, step int) *item {
	for i += step; list.at(i).says("the a an of is was are were = equals all"); i += step {
		if it := list[i]; len(it.tokens) > 1 {
			break
		}
	}
	return list.at(i)
}

// meansColumn tells "total sales" from "how many sales", where a table and its column have one name.
func (p *parser) meansColumn(list items, i int) bool {
	t := list[i].terms[0]
	if t.fit >= named && !t.numeric() && !list[i].plural() && !t.profile().Unique() {
		return list.neighbour(i, -1).word.Role != english.Count
	}
	if before := list.at(i - 1); t.fit < named && (before.number != nil && before.number.Unit == "" && !before.number.Year() || before.says("fewest fewer") || list[0].says("list") || before.says("which")) {
		return false
	}
	if t.fit < named && list.neighbour(i, -1).word.Role == english.Share && list.at(i+1).says("are were have had") && !list[i].says("sales") {
		return false
	}
	return t.quantity() && (list.neighbour(i, -1).word.Role != english.Count || t.profile().Whole && t.fit >= named && !t.called(english.Amounts))
}

func (p *parser) isValue(list items, i int) bool {
	it := list[i]
	if len(it.values) == 0 {
		return false
	}
	v := it.values[0]
	beside := slices.ContainsFunc(slices.Concat(list.neighbour(i, -1).terms, list.at(i+1).terms), func(t term) bool {
		return t.fit > 0.7 && slices.ContainsFunc(it.values, func(v value) bool { return v.in.is(t) && v.Fit == cells.Exact })
	})
	marked, title := it.marked(i == 0), v.in.profile().Unique()
	fit := 0.0
	if len(it.terms) > 0 {
		fit = it.terms[0].fit
	}
	switch {
	case it.tokens[0].Quote != 0:
		return fit < named || v.Fit == cells.Exact && beside
	case fit >= named && !it.rows && v.Fit != cells.Partial && !title && !it.terms[0].is(v.in) && it.terms[0].called(english.People) && !it.terms[0].numeric() && it.word.Role == 0:
		return beside || p.meansRole(list, i)
	case it.rows && !it.guessed, fit >= named && (!beside || it.terms[0].is(v.in)):
		return false
	case fit > 0 && it.terms[0].dated() && english.VerbForm(it.tokens[0].Word) && list.timeFollows(i):
		return false
	case it.says("us") && (marked || list.at(i-1).says("the in")):
		return true
	case v.Fit == cells.Partial:
		// In a long list of names, some name has any word in it: "horror movies" are not those with Horror in the title.
		loose := len(it.tokens) == 1 && !marked && v.in.profile().Distinct > 100 && (title || v.in.called("notes comment description"))
		loose = loose || len(it.tokens) == 1 && !marked && title && (it.plural() && v.Rows > 1 || v.Rows > 2 && list.at(i-1).says("the of"))
		// A word of a header seldom means the cells that also have it.
		loose = loose || len(it.tokens) == 1 && !marked && slices.ContainsFunc(p.columns, func(t term) bool { return t.called(it.tokens[0].Word) })
		_, _, noun := english.RowNoun(it.tokens[0].Stem)
		if before := list.at(i - 1); before.says("which what") || before.is(english.Edge, english.Next) && title || before.is(english.Count) && title && it.plural() {
			noun = noun || !marked
		}
		return it.word.Role == 0 && it.number == nil && it.date == nil && fit <= implied && !it.rows && !loose &&
			(len(it.tokens) > 1 || !noun) && (len(it.tokens) == 1 || !p.ordinary(it.tokens))
	case it.number != nil:
		return beside && !it.number.Ordinal && !v.in.numeric()
	case it.date != nil:
		return v.in.kind == contracts.ColumnText && (beside || !title && v.Fit == cells.Exact && it.date.Year == 0)
	case it.word.Role == english.Glue && i > 0 && list.at(i+1).says("rate rates"), it.word.Role == english.Glue && list.at(i+1).says("rate rates") && it.says("return"):
		return len(it.text) > 4 && !title
	case it.word.Role == english.Glue || it.word.Role == english.Not:
		// "grade A" and "status is no", but not "a grade" or "no status".
		written := slices.Contains(v.Texts, it.text) || it.says("us") && marked
		if it.says("us it") && v.Fit != cells.Partial && !title && (beside || list.at(i-1).says("the in from") || list.at(i+1).rows) {
			return true
		}
		return marked && written || beside && len(list.neighbour(i, -1).terms) > 0 && (i == len(list)-1 || it.word.Role == english.Not && v.in.flag())
	case it.word.Role == english.Verb:
		return beside || marked && v.Fit == cells.Exact || !title && v.Fit == cells.Exact && english.VerbForm(it.tokens[0].Word)
	case it.word.Role != 0:
		return beside && (it.word.Role != english.Aggregate && it.word.Role != english.Count || marked) || marked && v.Fit == cells.Exact && (!title || len(it.tokens) > 1) ||
			it.word.Role == english.Missing && v.Fit == cells.Exact
	case title && !marked && v.in.profile().Distinct > 100 && len(it.tokens) == 1:
		return fit == 0 && !it.rows && v.Fit == cells.Exact && !list.at(i+1).rows
	default:
		return v.Fit == cells.Exact || fit < 0.8 || !title
	}
}

// meansRole tells the managers who have that job title from the column that has each row's manager.
func (p *parser) meansRole(list items, i int) bool {
	it, before := list[i], list.neighbour(i, -1)
	if before.word.Role == english.Count {
		v := it.values[0]
		return p.choose(it.text, fmt.Sprintf("What do you mean by %q?", it.text), []string{"rows with the " + v.in.name + " " + v.Texts[0], "the column " + it.terms[0].name}) == 0
	}
	return before.word.Role == english.Extreme && before.word.Dimension != "" || list.at(i-1).says("of for are among a") && (it.plural() || list[i-1].says("a"))
}

// overridesKeyword reports whether a word such as Total, Median or Year names a column here.
func (p *parser) overridesKeyword(list items, i int) bool {
	it, before, next := list[i], list.neighbour(i, -1), list.neighbour(i, 1)
	if it.rows && !it.guessed {
		return true
	}
	if len(it.terms) == 0 {
		return false
	}
	t := it.terms[0]
	whole := t.fit >= named
	operand := before.is(english.Aggregate, english.Extreme, english.Each, english.More, english.Count) || before.says("by")
	switch it.word.Role {
	case english.Glue:
		return t.flag() && list.at(i+1).says("rate rates") || whole && it.says("value") && t.quantity() && next.rows || whole && (it.marked(i == 0) || operand && it.says("value values level levels name for") && next.kind == nothing && len(next.terms) == 0 ||
			it.says("name value level") && i > 0 && (it.says("name") || len(list.at(i-1).terms) == 0))
	case english.Verb:
		return !it.says("is has have was are do did") && t.fit > implied
	case english.Aggregate:
		quantity := len(next.terms) > 0 && next.terms[0].numeric() && !next.terms[0].is(t) && next.word.Role != english.Verb
		return whole && !quantity && !list.at(i-1).likely(term.quantity) && next.word.Role != english.Count && (!next.rows || operand) && (next.text != it.text || operand)
	case english.Count:
		return whole && len(it.tokens) == 1 && (operand || !next.rows && len(next.terms) == 0)
	case english.Part:
		return whole || it.word.Op == contracts.OpDateOf && it.says("date dates") || !slices.ContainsFunc(p.columns, term.timed) ||
			it.word.Op == contracts.OpYear && t.yearly()
	case english.Share:
		// The default rate is a share of the rows, whatever other rates they have.
		if state := list.at(i - 1); !whole && i > 0 && (len(state.terms) > 0 && (state.terms[0].flag() || state.terms[0].kind == truth) ||
			len(state.terms) == 0 && !state.rows && (state.word.Role == 0 || state.says("return")) && (len(state.values) == 0 || state.values[0].Fit != cells.Exact)) {
			return false
		}
		return t.fit > implied && (!list.at(i+1).says("of") || whole && !next.rows)
	case english.Not, english.Who, english.When, english.Where, english.Each, english.Arithmetic, english.Compare:
		return whole && (it.marked(i == 0) || operand && it.word.Role == english.Not && next.number != nil)
	case english.Extreme, english.Edge, english.Top:
		return whole && (operand || len(next.terms) == 0 && !next.rows)
	case english.Rows:
		return whole || t.fit > 0.8 && !it.says("times")
	default:
		return whole
	}
}
