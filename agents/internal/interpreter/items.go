package interpreter

import (
	"slices"

	"github.com/moot/moot/agents/internal/interpreter/cells"
	"github.com/moot/moot/agents/internal/interpreter/english"
)

// kind is what an item has been taken for.
type kind uint8

const (
	nothing kind = iota // beyond either end of the question
	isUnknown
	isKeyword
	isTerm
	isRows // a noun for the rows of the base table
	isValue
	isNumber
	isDate
	isLiteral // a text to look for
	isCondition
	isMeasure
)

// item is a stretch of the question. At first it has every sense that its words
// can have; its kind says which one holds. The clauses merge items and take them away.
type item struct {
	kind   kind
	text   string
	tokens []english.Token
	// lead has the small words before it, and verb says that a verb is among them.
	lead []string
	verb bool

	word      english.Keyword
	terms     []term
	rows      bool
	guessed   bool // that the noun stands for the rows
	values    []value
	number    *english.Number
	date      *english.Date
	condition condition
	measure   measure
	// rangeEnd is the upper end of a comparison that was a range.
	rangeEnd *item
}

// value is some cells of a column.
type value struct {
	cells.Match
	in term
	// also has the same words in further columns, any of which will do.
	also []value
}

func (it *item) is(roles ...english.Role) bool {
	return it.kind == isKeyword && slices.Contains(roles, it.word.Role)
}

// after reports whether a word of the list is in the lead.
func (it *item) after(list string) bool {
	return slices.ContainsFunc(it.lead, func(w string) bool { return english.Among(w, list) })
}

// close reports whether nothing but articles and the words of the list stand before the item.
func (it *item) close(list string) bool {
	return it.kind != nothing && !slices.ContainsFunc(it.lead, func(w string) bool { return !english.Among(w, "the a an all any s "+list) })
}

// joined reports whether the item continues a list.
func (it *item) joined() bool { return it.after("and or , /") }

func (it *item) says(list string) bool {
	return len(it.tokens) > 0 && english.Among(it.tokens[len(it.tokens)-1].Word, list)
}

func (it *item) plural() bool {
	return len(it.tokens) > 0 && english.Plural(it.tokens[len(it.tokens)-1].Word)
}

// verbal reports whether the item names a column by a verb, which may be there only to link other words.
func (it *item) verbal() bool {
	return it.kind == isTerm && (len(it.tokens) == 1 || len(it.tokens) == 2 && it.says("up out")) && (it.word.Role == english.Verb || english.VerbForm(it.tokens[0].Word))
}

// can reports whether the item is a term that could be as wanted.
func (it *item) can(wanted func(term) bool) bool {
	return it.kind == isTerm && slices.ContainsFunc(it.terms, wanted)
}

// likely reports whether the item's likeliest term is as wanted.
func (it *item) likely(wanted func(term) bool) bool {
	return it.kind == isTerm && wanted(it.terms[0])
}

func (it *item) year() bool { return it.kind == isNumber && it.number.Year() }

// items is what is left of a question.
type items []*item

func (list items) at(i int) *item {
	if i < 0 || i >= len(list) {
		return &item{}
	}
	return list[i]
}

func (list items) find(roles ...english.Role) int {
	return slices.IndexFunc(list, func(it *item) bool { return it.is(roles...) })
}

func (list items) has(kinds ...kind) bool {
	return slices.ContainsFunc(list, func(it *item) bool { return slices.Contains(kinds, it.kind) })
}

// merge makes one item of those from first to last.
func (list *items) merge(first, last int, merged item) {
	merged.lead, merged.verb, merged.text = (*list)[first].lead, (*list)[first].verb, (*list)[first].text
	for _, it := range (*list)[first+1 : last+1] {
		for _, w := range it.lead {
			merged.text += " " + w
		}
		merged.text += " " + it.text
	}
	if merged.kind == isCondition && merged.condition.text == "" {
		merged.condition.text = merged.text
	}
	*list = slices.Replace(*list, first, last+1, &merged)
}

// skip takes an item away, and hands its lead to the next.
func (list *items) skip(i int) {
	next, it := list.at(i+1), (*list)[i]
	next.lead, next.verb = slices.Concat(it.lead, next.lead), next.verb || it.verb || it.verbal()
	*list = slices.Delete(*list, i, i+1)
}

// remove takes items away with their leads.
func (list *items) remove(gone ...*item) {
	*list = slices.DeleteFunc(*list, func(it *item) bool { return slices.Contains(gone, it) })
}
