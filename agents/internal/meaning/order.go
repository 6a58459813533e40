package meaning

import (
	"context"
	"slices"
	"strings"

	"github.com/moot/moot/contracts"
)

// sorting puts definitions after those whose names their words have. None of them
// may be a concept yet, so only the words can show a circle among them.
type sorting struct {
	sayings []saying
	needs   [][]int
	order   []int
	circles map[int]circle
}

func (w *work) sort(sayings []saying) *sorting {
	s := &sorting{sayings: sayings, needs: make([][]int, len(sayings)), circles: map[int]circle{}}
	texts := make([]string, len(sayings))
	for i, said := range sayings {
		if texts[i] = said.words; said.value != nil {
			texts[i] = wordsFor(*said.value)
		}
		texts[i] = " " + spelling(texts[i]) + " "
	}
	for j, other := range sayings {
		for _, name := range append([]string{other.name}, other.synonyms...) {
			if spelled := " " + spelling(name) + " "; w.tableWithColumn(name) == "" {
				for i := range sayings {
					// "net revenue" in a formula is no use of "revenue".
					if strings.Contains(texts[i], spelled) && !hasName([]string{sayings[i].name}, other.name) && !s.within(texts[i], spelled) {
						s.needs[i] = append(s.needs[i], j)
					}
				}
			}
		}
	}
	seen := make([]bool, len(sayings))
	for i := range sayings {
		s.visit(i, nil, seen)
	}
	return s
}

// within reports a name that stands in a text only as a part of longer ones.
func (s *sorting) within(text, name string) bool {
	for _, other := range s.sayings {
		if longer := " " + spelling(other.name) + " "; longer != name && strings.Contains(longer, name) {
			text = strings.ReplaceAll(text, longer, " ")
		}
	}
	return !strings.Contains(text, name)
}

func (s *sorting) visit(i int, path []int, seen []bool) {
	if at := slices.Index(path, i); at >= 0 {
		var names circle
		for _, member := range slices.Concat(path[at:], []int{i}) {
			names = append(names, s.sayings[member].name)
		}
		for _, member := range path[at:] {
			s.circles[member] = names
		}
	}
	if seen[i] {
		return
	}
	seen[i] = true
	for _, needed := range s.needs[i] {
		s.visit(needed, append(slices.Clip(path), i), seen)
	}
	s.order = append(s.order, i)
}

// defineAmong refuses a member of a circle. A filter that holds by itself is none:
// the words in it were values.
func (w *work) defineAmong(ctx context.Context, s *sorting, i int) error {
	if names, circular := s.circles[i]; circular {
		if c, err := w.resolve(ctx, s.sayings[i]); refused(err) || err == nil && kindOf(c.Value) != contracts.ConceptFilter {
			return names
		}
	}
	return w.define(ctx, s.sayings[i])
}

func (w *work) tableWithColumn(name string) string {
	for i := range w.view.Tables {
		if columnCalled(&w.view.Tables[i], name) != "" {
			return w.view.Tables[i].Name
		}
	}
	return ""
}
