package catalog

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// Item is a knowledge item, with its value read.
type Item[T any] struct {
	contracts.KnowledgeItem
	Says T
}

// Stands reports an item that is neither stale nor rejected. One that is not there does not.
func Stands(item contracts.KnowledgeItem) bool {
	return item.Tier == contracts.TierCandidate || Confirmed(item)
}

// Confirmed reports an item that people have confirmed or approved.
func Confirmed(item contracts.KnowledgeItem) bool {
	return item.Tier == contracts.TierConfirmed || item.Tier == contracts.TierApproved
}

// Items is what a domain knows about the structure of its tables, at any tier.
type Items struct {
	// All has the items by key, also those whose value is not what the key calls for.
	All   map[string]contracts.KnowledgeItem
	Joins []Item[contracts.Join]

	columns map[string][]Item[contracts.ColumnStructure]
}

// ReadItems lists the items that the client's task may know of.
func ReadItems(ctx context.Context, c *client.Client) (*Items, error) {
	items := &Items{All: map[string]contracts.KnowledgeItem{}, columns: map[string][]Item[contracts.ColumnStructure]{}}
	for item, err := range client.All(ctx, c, contracts.KnowledgeList, contracts.ListKnowledge{Prefix: contracts.StructurePrefix, Limit: contracts.MaxPageItems}) {
		if err != nil {
			return nil, err
		}
		items.Put(item)
	}
	return items, nil
}

// Put adds an item, in place of any with its key.
func (s *Items) Put(item contracts.KnowledgeItem) {
	_, had := s.All[item.Key]
	s.All[item.Key] = item
	if join, ok := decode(item, "join", contracts.Join.Key); ok {
		s.Joins = put(s.Joins, join, had)
	}
	if column, ok := decode(item, "column", func(c contracts.ColumnStructure) string { return contracts.ColumnKey(c.Table, c.Column.Name) }); ok {
		s.columns[column.Says.Table] = put(s.columns[column.Says.Table], column, had)
	}
}

func put[T any](list []Item[T], item Item[T], had bool) []Item[T] {
	if had {
		list = slices.DeleteFunc(slices.Clone(list), func(old Item[T]) bool { return old.Key == item.Key })
	}
	return append(list, item)
}

// decode reads a value, if it is of a kind and belongs under its key.
func decode[T any](item contracts.KnowledgeItem, kind string, keyOf func(T) string) (Item[T], bool) {
	out, prefix := Item[T]{KnowledgeItem: item}, contracts.StructurePrefix+kind+"/"
	if !strings.HasPrefix(item.Key, prefix) || json.Unmarshal(item.Value, &out.Says) != nil || keyOf(out.Says) != item.Key {
		return Item[T]{}, false
	}
	return out, true
}

// Table gives a table's item, or the zero item.
func (s *Items) Table(name string) Item[contracts.TableStructure] {
	item, _ := decode(s.All[contracts.TableKey(name)], "table", func(t contracts.TableStructure) string { return contracts.TableKey(t.Table) })
	return item
}

// Columns gives the items of a table's columns.
func (s *Items) Columns(table string) []Item[contracts.ColumnStructure] { return s.columns[table] }

// Contradictions gives those of a table's version whose items are still as they were.
func (s *Items) Contradictions(table string, version uint64) []contracts.Contradiction {
	item, _ := decode(s.All[contracts.ContradictionsKey(table)], "contradictions", func(c contracts.Contradictions) string { return contracts.ContradictionsKey(c.Table) })
	if !Stands(item.KnowledgeItem) || item.Says.Version != version {
		return nil
	}
	return slices.DeleteFunc(item.Says.Columns, func(c contracts.Contradiction) bool {
		against := s.All[c.Key]
		return !Confirmed(against) || against.Version != c.ItemVersion
	})
}

// Reading gives the way in which a version of a table is to be read. Of the
// columns' own items it heeds those that pass.
func (s *Items) Reading(table string, version uint64, heed func(contracts.KnowledgeItem) bool) (r Reading) {
	own := map[string]bool{}
	for _, column := range s.Columns(table) {
		if heed(column.KnowledgeItem) {
			r.Columns, own[column.Says.Column.Name] = append(r.Columns, column.Says.Column), true
		}
	}
	item := s.Table(table)
	if Stands(item.KnowledgeItem) {
		r.File = item.Says.File
	}
	if item.Says.LinesOf != version {
		r.File.SkipLines, r.File.KeepLines = nil, nil
	}
	for _, column := range item.Says.Columns {
		if Confirmed(item.KnowledgeItem) && !own[column.Name] {
			r.Columns = append(r.Columns, column)
		}
	}
	for _, c := range s.Contradictions(table, version) {
		r.Warnings = append(r.Warnings, Warning{c.Column, c.Detail})
	}
	return r
}
