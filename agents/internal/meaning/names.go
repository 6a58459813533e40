package meaning

import (
	"slices"
	"strings"
	"unicode"

	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

const mostNameWords = 8

// grammar has the words that questions are built of. A concept that was named by
// these alone would change how every question is read.
var grammar = strings.Fields(`a an the of in on at to by for per and or not no is are was were be it this that what which who when where how many much
	all each every any with without than from total sum average mean median count number minimum maximum min max most least top bottom
	highest lowest first last more less list show`)

func checkNames(c *contracts.Concept) error {
	if len(c.Synonyms) > contracts.MaxSynonyms {
		return refuse("%q would have %d synonyms, and may have %d: remove some", c.Name, len(c.Synonyms), contracts.MaxSynonyms)
	}
	for _, name := range c.Names() {
		if err := contracts.CheckName("a concept's name", name); err != nil {
			return err
		}
		words := strings.Fields(strings.ToLower(name))
		switch {
		case !strings.ContainsFunc(name, unicode.IsLetter) || len(sheet.Words(name)) > mostNameWords || strings.HasPrefix(name, contracts.MeaningPrefix):
			return refuse("%q cannot name a concept: give 1 to %d words, as a question would have them", name, mostNameWords)
		case !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(grammar, word) }):
			return refuse("%q has a meaning in every question, and cannot name a concept: add a word that says of what", name)
		}
	}
	return nil
}

// columnCalled gives the table's column that has this name, or "".
func columnCalled(table *contracts.TableSummary, name string) string {
	if table == nil {
		return ""
	}
	wanted := spelling(name)
	for _, c := range table.Columns {
		if spelling(c.Name) == wanted {
			return c.Name
		}
	}
	return ""
}

// withNames adds the names that a concept lacks.
func withNames(c contracts.Concept, names []string) contracts.Concept {
	c.Synonyms = slices.Clone(c.Synonyms)
	for _, name := range names {
		if name = tidy(name); !hasName(c.Names(), name) {
			c.Synonyms = append(c.Synonyms, name)
		}
	}
	return c
}

func withoutNames(c contracts.Concept, names []string) contracts.Concept {
	c.Synonyms = slices.DeleteFunc(slices.Clone(c.Synonyms), func(name string) bool { return hasName(names, name) })
	return c
}

func tidy(text string) string { return strings.Join(strings.Fields(text), " ") }

// mentions reports whether a name stands in a text, word for word.
func mentions(text, name string) bool {
	return spelling(name) != "" && strings.Contains(" "+spelling(text)+" ", " "+spelling(name)+" ")
}

// brief keeps what is quoted in an event or in evidence short.
func brief(text string) string {
	const most = 300
	if runes := []rune(tidy(text)); len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return tidy(text)
}
