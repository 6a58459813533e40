package interpreter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/interpreter/english"
)

// parser reads the turns of one question with one table as the base. A clause
// that cannot go on panics with a [halt], which [parser.attempt] catches.
type parser struct {
	*scope
	chosen map[string]string

	items    items
	opening  string   // the first keyword, if the question starts with one
	trailing []string // the small words after the last item
	words    []string // all of the turn
	frame    frame
	// clock is the column that dates were last compared with.
	clock *term

	notes, keys, known []string
	// cost is how much had to be assumed. Of two tables, the one with less is meant.
	cost float64
	// touched says that the question names something of the base table.
	touched bool
	// doubted says that the choice which ended the reading may make no difference.
	doubted bool
}

type halt struct{ Reading }

// clauses are applied in this order. Each takes the items that it understands.
var clauses = []func(*parser){
	(*parser).readTimeTaken,
	(*parser).readShorthand,
	(*parser).readIdioms,
	(*parser).refuseUnknown,
	(*parser).refuseStates,
	(*parser).refuseRelativeDates,
	(*parser).readAmountOfRows,
	(*parser).readQualifiers,
	(*parser).readUnits,
	(*parser).readDateParts,
	(*parser).shareYears,
	(*parser).readFormulas,
	(*parser).readQuestionWords,
	(*parser).readRowFormulas,
	(*parser).readValues,
	(*parser).readSearches,
	(*parser).readPresence,
	(*parser).readRanges,
	(*parser).readAggregates,
	(*parser).readComparisons,
	(*parser).readPlaces,
	(*parser).readDates,
	(*parser).readNumbers,
	(*parser).readCounts,
	(*parser).readNeighbours,
	(*parser).readSameness,
	(*parser).readContrast,
	(*parser).readPairs,
	(*parser).readLists,
	(*parser).readNegations,
	(*parser).readAlternatives,
	(*parser).readOnly,
	(*parser).readShare,
	(*parser).readExtremes,
	(*parser).readRanking,
	(*parser).readGroups,
	(*parser).readRest,
}

// read gives the slots of one turn.
func (p *parser) read(text string) frame {
	p.frame, p.known = frame{}, nil
	p.scan(text)
	p.frame.yesNo = english.Among(p.opening, "is are was were do does did has have") && p.items.find(english.Count, english.Who, english.HowMuch) < 0 &&
		!slices.ContainsFunc(p.items, func(it *item) bool { return it.after("which what") })
	said := func(list string) bool {
		return slices.ContainsFunc(slices.Concat(p.items.leads(), p.trailing), func(w string) bool { return english.Among(w, list) })
	}
	p.frame.some, p.frame.every = said("any there ever"), said("all only both")
	p.frame.refers = english.Among(p.opening, "and but whatabout howabout only just now also ok okay then") || said("those them these instead")
	for _, it := range p.items {
		if p.frame.refers = p.frame.refers || it.after("their they"); it.kind != isKeyword {
			break
		}
	}
	p.frame.adds, p.frame.narrows = said("also well"), said("those them these") || english.Among(p.opening, "only just but")
	p.frame.swaps = said("instead") || english.Among(p.opening, "whatabout howabout") || p.opening == "and" && !said("their its his her those them these")
	for _, clause := range clauses {
		clause(p)
	}
	return p.frame
}

// said reports whether the turn has a word of the list.
func (p *parser) said(list string) bool {
	return slices.ContainsFunc(p.words, func(w string) bool { return english.Among(w, list) })
}

func (list items) leads() (words []string) {
	for _, it := range list {
		words = append(words, it.lead...)
	}
	return words
}

func (p *parser) note(format string, args ...any) {
	p.notes = appendNew(p.notes, fmt.Sprintf(format, args...))
}

func appendNew(list []string, text string) []string {
	if text == "" || slices.Contains(list, text) {
		return list
	}
	return append(list, text)
}

func (p *parser) decline(format string, args ...any) {
	panic(halt{Reading{Reason: fmt.Sprintf(format, args...), Known: p.known}})
}

// refuse declines the question for the sake of some items.
func (p *parser) refuse(list ...*item) {
	var words []string
	for _, it := range list {
		words = appendNew(words, it.text)
	}
	known := keep(p.known, func(w string) bool { return !slices.Contains(words, w) })
	panic(halt{Reading{Reason: fmt.Sprintf("I could not use %s.", quoteAll(words, "and")), Unknown: words, Known: known}})
}

func quoteAll(words []string, conjunction string) string {
	quoted := make([]string, len(words))
	for i, w := range words {
		quoted[i] = fmt.Sprintf("%q", w)
	}
	if last := len(quoted) - 1; last > 0 {
		return strings.Join(quoted[:last], ", ") + " " + conjunction + " " + quoted[last]
	}
	return strings.Join(quoted, "")
}

func (p *parser) refuseUnknown() {
	for i := 0; i < len(p.items); i++ {
		switch it := p.items[i]; it.kind {
		case isTerm, isValue, isRows:
			if it.word.Role != english.Rows && !it.guessed {
				p.known = appendNew(p.known, it.text)
			}
			p.touched = p.touched || it.kind == isRows && it.word.Role == 0
			if it.kind == isRows && it.word.Role == 0 && !it.guessed {
				p.cost -= 0.1
			}
			if it.kind == isRows && it.guessed {
				p.note("I took %q to mean the rows of %s.", it.text, p.base.Name)
				p.cost++
			}
		case isUnknown:
			if p.addsNothing(i) {
				p.items.skip(i)
				i--
			} else if before := p.items.at(i - 1); before.kind == isUnknown && len(it.lead) == 0 && before.text[0] < 'a' && it.tokens[0].Capital() {
				p.items.merge(i-1, i, item{kind: isUnknown})
				i--
			}
		}
	}
	unknown := keep(p.items, func(it *item) bool { return it.kind == isUnknown && !p.isUnit(it) })
	if len(unknown) > 0 {
		p.refuse(unknown...)
	}
}

// addsNothing reports whether an unknown word only repeats what a column says: "gold medals", "won 3 gold".
func (p *parser) addsNothing(i int) bool {
	it, before := p.items[i], p.items.at(i-1)
	if len(it.tokens) != 1 {
		return false
	}
	if it.says("win won wins winning") {
		prize := slices.ContainsFunc(p.items, func(it *item) bool { return it.says("medal medals gold silver bronze") })
		return !it.says("wins") && (prize || p.items.hasQuantity() || p.items.at(0).is(english.Who) && len(p.ownCalled("result score opponent outcome status rank position place")) == 0)
	}
	if it.says("time times") && len(it.lead) == 0 && before.likely(func(t term) bool { return english.Dimension(t.unit()) == "duration" }) {
		before.word = english.Keyword{}
		return true
	}
	return len(it.lead) == 0 && before.kind == isTerm && (!before.verbal() || it.says("score scores") && before.likely(term.quantity)) && english.StemAmong(it.tokens[0].Stem, english.Units)
}

// choose returns the place of the option that was chosen for a slot, and asks if there is none.
func (p *parser) choose(slot, question string, options []string) int {
	if len(options) == 1 {
		return 0
	}
	slot = strings.ToLower(slot)
	if i := slices.IndexFunc(options, func(o string) bool { return strings.EqualFold(o, p.chosen[slot]) }); i >= 0 {
		return i
	}
	panic(halt{Reading{Choice: &Choice{Slot: slot, Question: question, Options: options}, Known: p.known}})
}

// doubt is choose for readings that often come to the same. It is put to the asker only if they do not.
func (p *parser) doubt(slot, question string, options ...string) int {
	p.doubted = true
	i := p.choose(slot, question, options)
	p.doubted = false
	return i
}

// pick decides which term an item names, among those that are as wanted.
func (p *parser) pick(it *item, wanted func(term) bool) term {
	terms := keep(it.terms, wanted)
	if len(terms) == 0 || terms[0].fit < named && it.terms[0].fit > 0.98 && it.terms[0].identity == nil && !it.verbal() && !it.rows {
		p.refuse(it)
	}
	t := p.chooseTerm(it.text, keep(terms, func(t term) bool { return t.fit > terms[0].fit-0.002 }))
	if t.fit < named {
		p.note("I took %q to mean the column %s.", it.text, t.name)
		if it.says("people") {
			p.cost++ // they are as likely to be the rows of another table
		}
	}
	return p.use(t)
}

func (p *parser) chooseTerm(words string, terms []term) term {
	return terms[p.choose(words, fmt.Sprintf("Which column do you mean by %q?", words), p.optionsFor(terms))]
}

func (p *parser) optionsFor(terms []term) (options []string) {
	for _, t := range terms {
		if t.table == p.base {
			options = append(options, t.name)
		} else {
			options = append(options, t.table.Name+"."+t.name)
		}
	}
	return options
}

// use records that the plan rests on a term.
func (p *parser) use(t term) term {
	p.keys = appendNew(p.keys, t.concept)
	p.cost += max(0, named-t.fit)
	p.touched = p.touched || t.table == p.base
	return t
}

func (p *parser) termItem(t term) item {
	t.fit = 1
	return item{kind: isTerm, terms: []term{t}}
}

func conditionItem(c condition) item { return item{kind: isCondition, condition: c} }
