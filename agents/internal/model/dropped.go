package model

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

// dropped finds what the question has and the plan lacks. A follow-up may replace
// a number of an earlier turn by another, and a cell by one of the same column.
func (a *audit) dropped() error {
	for i, w := range a.words {
		replaced := slices.ContainsFunc(a.words[i:], func(later *word) bool { return later.turn > w.turn && later.needed && sortOf(later) == sortOf(w) })
		if w.needed && !w.used && !replaced {
			return leftOut([]*word{w})
		}
	}
	for _, text := range a.quoted {
		if words := a.find(text); !a.covers(words) {
			return leftOut(words)
		}
	}
	for _, concept := range a.catalog.Concepts {
		for _, name := range concept.Names {
			if words := a.find(name); slices.Contains(a.tables, concept.Table) && !a.covers(words) {
				return leftOut(words)
			}
		}
	}
	for _, t := range a.catalog.Tables {
		if slices.ContainsFunc(a.tables, func(name string) bool { return name == t.Name || linked(a.catalog, name, t.Name) }) {
			if words := a.droppedCell(t); words != nil {
				return leftOut(words)
			}
		}
	}
	if words := a.droppedName(); words != nil {
		return leftOut(words)
	}
	switch asked := a.negations(); {
	case a.negating < asked:
		return errors.New("its plan leaves out a negation of the question")
	case a.excluding > 0 && asked == 0:
		return errors.New("its plan has a negation that is not in the question")
	}
	return nil
}

// droppedName finds a name such as Narnia, which no cell has. Each cell that the
// plan implies may stand for one, as France does for French.
func (a *audit) droppedName() (last []*word) {
	names := 0
	for i, w := range a.words {
		if w.turn == a.last && w.name && !a.covers([]*word{w}) && !slices.Contains(fillers, strings.ToLower(w.text)) {
			if len(last) == 0 || last[len(last)-1] != a.words[i-1] {
				names, last = names+1, nil
			}
			last = append(last, w)
		}
	}
	if names <= a.implied {
		return nil
	}
	return last
}

func sortOf(w *word) string {
	switch {
	case w.month != 0:
		return "month"
	case len(w.text) == 4 && (strings.HasPrefix(w.text, "19") || strings.HasPrefix(w.text, "20")):
		return "year"
	}
	return "number"
}

func (a *audit) droppedCell(t *sheet.Table) []*word {
	for _, column := range t.Columns {
		if column.Type != contracts.ColumnText {
			continue
		}
		for _, text := range column.Texts {
			if len(text) > contracts.MaxNameBytes {
				continue
			}
			words := slices.DeleteFunc(slices.Clone(a.phrases[strings.ToLower(text)]), func(w *word) bool {
				return w.turn < a.last && slices.Contains(a.compared, column) || a.filler(w)
			})
			if !a.covers(words) {
				return words
			}
		}
	}
	return nil
}

func (a *audit) filler(w *word) bool {
	capitals := w.text == strings.ToUpper(w.text) && w != a.words[0] && w.text != "I"
	return !capitals && slices.Contains(fillers, strings.ToLower(w.text))
}

// covers reports whether each word is in a constant of the plan, or in a name that it uses.
func (a *audit) covers(words []*word) bool {
	return !slices.ContainsFunc(words, func(w *word) bool { return !w.used && !slices.Contains(a.names, w.stem) })
}

func leftOut(words []*word) error {
	var texts []string
	for _, w := range words {
		if !slices.Contains(texts, w.text) {
			texts = append(texts, w.text)
		}
	}
	return fmt.Errorf("its plan leaves out %q", strings.Join(texts, " "))
}
