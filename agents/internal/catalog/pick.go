package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/sheet"
)

const (
	// onTheChance is how many bytes of files are loaded for a question although no
	// name points to them, since it may be about their values.
	onTheChance = 16 << 20
	mostPicked  = 64
)

// Pick gives the tables that a question may be about: those in scope, those whose
// names or columns fit its words best, what these refer to, and as many of the
// others as are cheap to load.
func (v *View) Pick(text string, scope ...string) (names []string) {
	add := func(name string) {
		if v.Table(name) != nil && !slices.Contains(names, name) && len(names) < mostPicked {
			names = append(names, name)
		}
	}
	for _, name := range scope {
		add(name)
	}
	fits, ranked := v.rank(sheet.Words(text))
	for _, name := range ranked {
		if f := fits[name]; f.named || len(names) < mostPicked/4 && f.words == fits[ranked[0]].words && (f.words > 0 || len(ranked) == 1) {
			add(name)
		}
	}
	for i := 0; i < len(names); i++ { //nolint:intrange // names grows meanwhile
		for _, link := range v.Links {
			if link.Table == names[i] {
				add(link.ToTable)
			} else if link.ToTable == names[i] && fits[link.Table].words > 0 {
				add(link.Table)
			}
		}
	}
	var bytes int64
	for _, name := range ranked {
		if size := v.Table(name).Bytes; !slices.Contains(names, name) && (bytes+size <= onTheChance || len(names) == 0) {
			bytes += size
			add(name)
		}
	}
	slices.Sort(names)
	return names
}

// fit is how well a table's names match a question.
type fit struct {
	named bool // every word of the table's name is in it
	words int  // how many of its words are in the table's name, columns or concepts
}

func (v *View) rank(words []string) (fits map[string]fit, ranked []string) {
	fits, words = map[string]fit{}, slices.Compact(slices.Sorted(slices.Values(words)))
	meant := map[string][]string{}
	for _, concept := range v.Concepts {
		meant[concept.Table] = append(meant[concept.Table], sheet.Words(strings.Join(concept.Names, " "))...)
	}
	for _, t := range v.Tables {
		own := sheet.Words(t.Name)
		f := fit{named: len(own) > 0 && !slices.ContainsFunc(own, func(word string) bool { return !slices.Contains(words, word) })}
		own = append(own, meant[t.Name]...)
		for _, c := range t.Columns {
			own = append(own, sheet.Words(c.Name)...)
		}
		for _, word := range words {
			if len(word) > 2 && slices.Contains(own, word) {
				f.words++
			}
		}
		fits[t.Name], ranked = f, append(ranked, t.Name)
	}
	slices.SortStableFunc(ranked, func(a, b string) int {
		return cmp.Or(cmp.Compare(fits[b].words, fits[a].words), cmp.Compare(v.Table(a).Bytes, v.Table(b).Bytes))
	})
	return fits, ranked
}
