package drawing

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/moot/moot/cmd/moot/internal/screen"
	"github.com/moot/moot/contracts"
)

// numbered gives the names in the order in which they come, and each one's place.
// Diagrams refer to that, so a name stands only in a label.
func numbered(relations []contracts.Relation) (names []string, place map[string]int) {
	place = map[string]int{}
	for _, r := range relations {
		for _, name := range [...]string{r.From, r.To} {
			if _, known := place[name]; !known {
				place[name], names = len(names), append(names, name)
			}
		}
	}
	return names, place
}

// Mermaid gives a flowchart. A relation that is not certain is dotted.
func Mermaid(relations []contracts.Relation) string {
	var text strings.Builder
	text.WriteString("flowchart LR\n")
	names, place := numbered(relations)
	for i, name := range names {
		fmt.Fprintf(&text, "  n%d[\"%s\"]\n", i, mermaidText(name))
	}
	for _, r := range relations {
		arrow := "-->"
		if r.Confidence < 1 {
			arrow = "-.->"
		}
		fmt.Fprintf(&text, "  n%d %s|\"%s\"| n%d\n", place[r.From], arrow, label(r), place[r.To])
	}
	return text.String()
}

// mermaidText writes all but letters and digits as entities, since even a quoted
// label is read as HTML and Markdown. Joints inside a word mean nothing to those.
func mermaidText(name string) string {
	runes := []rune(screen.Escape(name))
	plain := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	var text strings.Builder
	for i, r := range runes {
		// Mermaid keeps its own entities under the ligature fl while it parses.
		if plain(i) && r != '\ufb02' || strings.ContainsRune("_-.", r) && plain(i-1) && plain(i+1) {
			text.WriteRune(r)
		} else {
			fmt.Fprintf(&text, "#%d;", r)
		}
	}
	return text.String()
}

// Graphviz reads entities and backslashes in a quoted label too.
var dotText = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

// DOT gives a graph for Graphviz. A relation that is not certain is dashed.
func DOT(relations []contracts.Relation) string {
	var text strings.Builder
	text.WriteString("digraph moot {\n  rankdir=LR;\n  node [shape=box];\n")
	names, place := numbered(relations)
	for i, name := range names {
		fmt.Fprintf(&text, "  n%d [label=\"%s\"];\n", i, dotText.Replace(screen.Escape(name)))
	}
	for _, r := range relations {
		style := ""
		if r.Confidence < 1 {
			style = ", style=dashed"
		}
		fmt.Fprintf(&text, "  n%d -> n%d [label=\"%s\"%s];\n", place[r.From], place[r.To], label(r), style)
	}
	return text.String() + "}\n"
}
