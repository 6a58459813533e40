package meaning

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// mostItems bounds what one task reads. People can assert more than A7 would.
const mostItems = 2 * contracts.MaxConcepts

// entry is an item under meaning/. People can assert anything there, so it says
// nothing unless its value is a concept.
type entry = catalog.Item[contracts.Concept]

// book has the items that a task may know of, by key.
type book map[string]entry

func readBook(ctx context.Context, c *client.Client) (book, error) {
	b := book{}
	for item, err := range client.All(ctx, c, contracts.KnowledgeList, contracts.ListKnowledge{Prefix: contracts.MeaningPrefix, Limit: contracts.MaxPageItems}) {
		if err != nil {
			return nil, err
		}
		if b[item.Key] = (entry{KnowledgeItem: item, Says: conceptIn(item.Value)}); len(b) == mostItems {
			break
		}
	}
	return b, nil
}

// conceptIn gives the zero concept for a value that is none.
func conceptIn(value json.RawMessage) (c contracts.Concept) {
	const mostBytes = 64 << 10
	if len(value) > mostBytes || json.Unmarshal(value, &c) != nil || c.Table == "" || c.Value.Op == "" || checkNames(&c) != nil {
		return contracts.Concept{}
	}
	return c
}

// concepts gives the entries that are concepts, by key.
func (b book) concepts() (all []entry) {
	for _, key := range slices.Sorted(maps.Keys(b)) {
		if b[key].Says.Name != "" {
			all = append(all, b[key])
		}
	}
	return all
}

func stands(e entry) bool { return catalog.Stands(e.KnowledgeItem) }

// spelling is the same for names that a question would not tell apart.
func spelling(name string) string { return strings.Join(sheet.Words(name), " ") }

func hasName(names []string, name string) bool {
	wanted := spelling(name)
	return slices.ContainsFunc(names, func(n string) bool { return spelling(n) == wanted })
}

// called gives the concepts of a table, or of all, whose first name is this one.
func (b book) called(name, table string) []entry {
	wanted := spelling(name)
	return slices.DeleteFunc(b.concepts(), func(e entry) bool { return table != "" && e.Says.Table != table || spelling(e.Says.Name) != wanted })
}

// find takes a key, a conflict's id, a first name, or else a synonym.
func (b book) find(name, table string) (entry, error) {
	found := b.called(name, table)
	var known []string
	for _, e := range b.concepts() {
		if e.Key == name || e.ConflictID == name {
			return e, nil
		}
		known = append(known, e.Says.Names()...)
	}
	if len(found) == 0 {
		found = slices.DeleteFunc(b.concepts(), func(e entry) bool { return table != "" && e.Says.Table != table || !hasName(e.Says.Synonyms, name) })
	}
	if slices.ContainsFunc(found, stands) {
		found = slices.DeleteFunc(found, func(e entry) bool { return !stands(e) })
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return entry{}, refuse("%q is the name of %d concepts: give its table, or one of the keys %s", name, len(found), strings.Join(keysOf(found), ", "))
	case len(known) > 0 && table == "":
		return entry{}, contracts.ErrNotFound.Errorf(`there is no concept %q: the nearest is %q, and "moot concept list" shows them all`, name, contracts.Nearest(name, known))
	}
	return entry{}, contracts.ErrNotFound.Errorf(`there is no concept %q%s: "moot concept list" shows those that there are`, name, inTable(table))
}

func inTable(table string) string {
	if table == "" {
		return ""
	}
	return fmt.Sprintf(" in table %q", table)
}

func keysOf(entries []entry) []string {
	keys := []string{}
	for _, e := range entries {
		keys = append(keys, e.Key)
	}
	return keys
}

// freeKey gives a key for a new concept. One that was renamed keeps its old key.
func (b book) freeKey(table, name string) string {
	key := contracts.ConceptKey(table, name)
	for n := 2; b[key].Says.Name != ""; n++ {
		key = contracts.ConceptKey(table, fmt.Sprint(name, " ", n))
	}
	return key
}

// usedBy gives the concepts that are built on one, also through others.
func (b book) usedBy(key string) []string {
	users := map[string][]string{}
	for _, e := range b.concepts() {
		walk(&e.Says.Value, e.Says.Table, func(part *contracts.Expression, _ string) {
			if part.Op == contracts.OpConcept && e.Tier != contracts.TierRejected {
				users[part.Value] = append(users[part.Value], e.Key)
			}
		})
	}
	found, seen := []string{key}, map[string]bool{key: true}
	for i := 0; i < len(found); i++ {
		for _, user := range users[found[i]] {
			if !seen[user] {
				found, seen[user] = append(found, user), true
			}
		}
	}
	return found[1:]
}
