package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

// Meaning is a concept, written out, with its item under meaning/.
type Meaning struct {
	sheet.Concept
	Item contracts.KnowledgeItem
	// Uses has the keys of the concepts that it is built on, also through others.
	Uses []string
	// WhyNot is a clause that says why answers may not use it, or "".
	WhyNot string
	// Source is empty unless it is a formula of the swarm's.
	Source string
}

// With gives a view of the same tables that has these concepts and no others.
func (v *View) With(meant []Meaning) *View {
	with := *v
	with.meant, with.Concepts = meant, nil
	for _, m := range meant {
		if m.WhyNot == "" {
			with.Concepts = append(with.Concepts, m.Concept)
		}
	}
	return &with
}

// Unused gives a sentence for each of the first few concepts that a text names,
// and that answers may not use.
func (v *View) Unused(text string) (sentences []string) {
	const most = 3
	spelled := func(words string) string { return " " + strings.Join(sheet.Words(words), " ") + " " }
	text = spelled(text)
	missed := func(name string) bool {
		name = spelled(name)
		return strings.Contains(text, name) && !slices.ContainsFunc(v.Concepts, func(c sheet.Concept) bool { return spelled(c.Names[0]) == name })
	}
	for _, m := range v.meant {
		if m.WhyNot != "" && len(sentences) < most && slices.ContainsFunc(m.Names, missed) {
			sentences = append(sentences, fmt.Sprintf("The concept %q is not used, as %s.", m.Names[0], m.WhyNot))
		}
	}
	return sentences
}

func (v *View) meaning(key string) (Meaning, bool) {
	if i := slices.IndexFunc(v.meant, func(m Meaning) bool { return m.Key == key }); i >= 0 {
		return v.meant[i], true
	}
	return Meaning{}, false
}

// withUses adds the keys of the concepts that those among keys are built on.
func (v *View) withUses(keys []string) []string {
	all := slices.Clone(keys)
	for _, key := range keys {
		m, _ := v.meaning(key)
		all = append(all, m.Uses...)
	}
	return all
}

func (v *View) item(key string) contracts.KnowledgeItem {
	if m, ok := v.meaning(key); ok {
		return m.Item
	}
	return v.items.All[key]
}
