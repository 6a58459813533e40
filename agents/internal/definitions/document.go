package definitions

import (
	"strings"

	"github.com/moot/moot/agents/internal/sheet"
)

// Resolve is the package's [Resolve] for a definition in a document. Of a mere "is" it
// asks more, since "the office is in France" and "the problem is the price" define nothing.
func (d Definition) Resolve(catalog *sheet.Catalog, table string) (Meaning, error) {
	m, err := Resolve(catalog, table, d.Words)
	if err == nil && !d.Explicit && !d.shows(m) {
		return Meaning{}, problemf(`"%s is %s" may be a mere statement: say "%[1]s means %[2]s" if it is a definition.`, d.Term, d.Words)
	}
	return m, err
}

// shows reports words that read as a definition: a calculation, or rows with a condition.
func (d Definition) shows(m Meaning) bool {
	words := span(tokensOf(d.Words))
	switch m.Kind {
	case Filter:
		return len(words.cuts("with|without|where|whose|that|which|who|from|in|is|than|over|under|above|below|<|>|=|<=|>=")) > 0 ||
			len(words) > 2 && strings.HasSuffix(keyOf(m.Table), keyOf(words[len(words)-1].word))
	case Synonym:
		return len(m.Notes) == 0 && words.starts("a|an") == 0 && !among(d.Term, "problem|issue|question|answer|point|reason|key|focus|goal|catch|trouble|difference|exception")
	case Formula:
	}
	return true
}
