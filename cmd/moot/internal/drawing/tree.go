// Package drawing turns the graph's relations into text: a tree for a terminal,
// Mermaid or DOT. In each, a name is shown as it is, and is never read as syntax.
//
// The package makes no compatibility promise.
package drawing

import (
	"fmt"
	"strings"

	"github.com/moot/moot/cmd/moot/internal/screen"
	"github.com/moot/moot/contracts"
)

// maxIndent is the depth at which a branch goes on as a tree of its own.
const maxIndent = 16

// label is what all three say about a relation.
func label(r contracts.Relation) string {
	text := string(r.Kind)
	if r.Mode != contracts.ModeUnknown {
		text += ", " + string(r.Mode)
	}
	if text += fmt.Sprintf(", %dx", r.Count); r.Confidence < 1 {
		text += fmt.Sprintf(", confidence %g", r.Confidence)
	}
	return text
}

type tree struct {
	strings.Builder
	from     map[string][]contracts.Relation
	shown    map[string]bool // names whose relations are drawn, or are being drawn
	open     map[string]bool // names on the way down to the current line
	deferred []string
}

// Tree has a line for each relation. It starts at root if that is not empty, and
// else at the names that nothing leads to.
func Tree(relations []contracts.Relation, root string) string {
	t := &tree{from: map[string][]contracts.Relation{}, shown: map[string]bool{}, open: map[string]bool{}}
	reached := map[string]bool{}
	for _, r := range relations {
		t.from[r.From] = append(t.from[r.From], r)
		reached[r.To] = reached[r.To] || r.To != r.From
	}
	t.start(root)
	for _, r := range relations {
		if !reached[r.From] {
			t.start(r.From)
		}
	}
	for _, r := range relations { // what is left hangs from cycles
		t.start(r.From)
	}
	return t.String()
}

func (t *tree) start(name string) {
	if t.shown[name] || t.from[name] == nil {
		return
	}
	for t.deferred = append(t.deferred, name); len(t.deferred) > 0; t.deferred = t.deferred[1:] {
		if name := t.deferred[0]; !t.shown[name] {
			t.WriteString(screen.Escape(name) + "\n")
			t.branch(name, "", 1)
		}
	}
}

func (t *tree) branch(name, indent string, depth int) {
	t.shown[name], t.open[name] = true, true
	defer delete(t.open, name)
	for i, r := range t.from[name] {
		twig, stem := "├── ", "│   "
		if i == len(t.from[name])-1 {
			twig, stem = "└── ", "    "
		}
		fmt.Fprintf(t, "%s%s%s  (%s)", indent, twig, screen.Escape(r.To), label(r))
		switch {
		case t.open[r.To]:
			t.WriteString("  [cycle]\n")
		case t.shown[r.To]:
			t.WriteString("  [see above]\n")
		case depth == maxIndent && t.from[r.To] != nil:
			t.WriteString("  [see below]\n")
			t.deferred = append(t.deferred, r.To)
		default:
			if t.WriteString("\n"); t.from[r.To] != nil {
				t.branch(r.To, indent+stem, depth+1)
			}
		}
	}
}
