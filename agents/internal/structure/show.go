package structure

import (
	"context"
	"errors"

	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// Show serves structure.get with what a client may read. It writes nothing.
func (a Agent) Show(ctx context.Context, c *client.Client, table string) (*contracts.Structure, error) {
	w := &work{catalog: a.Catalog, client: c}
	if err := w.open(ctx, contracts.GetTable{Name: table}); err != nil {
		return nil, err
	}
	item := w.items.All[contracts.TableKey(table)]
	// Of a table that answers may not use yet, a person sees what confirming would bring in.
	heed := func(column contracts.KnowledgeItem) bool {
		return column.Usable || !item.Usable && catalog.Stands(column)
	}
	s, err := w.study(ctx, w.items.Reading(table, w.table.Version, heed))
	if unreadable, ok := errors.AsType[*catalog.Unreadable](err); ok {
		return nil, contracts.ErrConflict.Errorf("the file cannot be read as the knowledge about it says (%s): edit or revert %q", unreadable.Reason, item.Key)
	} else if err != nil {
		return nil, err
	}
	out := &contracts.Structure{
		Table: table, Version: w.table.Version, Rows: s.Table.Rows(), Item: tierOf(item), File: s.ReadAs,
		Joins: []contracts.KnownJoin{}, Notes: append([]string{}, s.Notes...), Doubts: append([]string{}, w.doubts(s)...),
	}
	for i, p := range s.profile {
		column := contracts.KnownColumn{
			ColumnProfile: p, DecimalMark: s.Columns[i].DecimalMark, DateOrder: s.Columns[i].DateOrder, EmptyTexts: s.how.Column(p.Name).Empty, Item: out.Item,
		}
		if own := w.items.All[contracts.ColumnKey(table, p.Name)]; catalog.Stands(own) {
			column.Item = tierOf(own)
		}
		out.Columns = append(out.Columns, column)
	}
	for _, join := range w.joins() {
		out.Joins = append(out.Joins, contracts.KnownJoin{Join: join.Says, Item: tierOf(join.KnowledgeItem)})
	}
	return out, nil
}
