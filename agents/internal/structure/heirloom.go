package structure

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/contracts"
)

// heirloom is an item from before a reset, with what it needs of the new tables.
type heirloom struct {
	contracts.CarriedItem
	structural bool
	tables     []string
	columns    []place
	// reading is what it says about how its table is read, if anything.
	reading *catalog.Reading
	// unknown says why an item under an agent's prefix can fit no table.
	unknown string
}

type place struct{ table, column string }

func heirloomOf(item contracts.CarriedItem) *heirloom {
	h := &heirloom{CarriedItem: item, structural: strings.HasPrefix(item.Key, contracts.StructurePrefix)}
	var (
		table   contracts.TableStructure
		column  contracts.ColumnStructure
		join    contracts.Join
		concept contracts.Concept
	)
	switch {
	case contracts.KeeperOf(item.Key).Agent == "":
	case json.Unmarshal(item.Value, &table) == nil && item.Key == contracts.TableKey(table.Table):
		table.File.SkipLines, table.File.KeepLines = nil, nil // they were about one version
		h.tables, h.reading = []string{table.Table}, &catalog.Reading{File: table.File, Columns: table.Columns}
	case json.Unmarshal(item.Value, &column) == nil && item.Key == contracts.ColumnKey(column.Table, column.Column.Name):
		h.need(column.Table, column.Column.Name)
		h.reading = &catalog.Reading{Columns: []contracts.ColumnReading{column.Column}}
	case json.Unmarshal(item.Value, &join) == nil && item.Key == join.Key():
		h.need(join.Table, join.Column)
		h.need(join.ToTable, join.ToColumn)
	case !h.structural && json.Unmarshal(item.Value, &concept) == nil && concept.Table != "":
		h.tables = []string{concept.Table}
		h.needAll(concept.Table, &concept.Value)
	default:
		h.unknown = "its value is neither a table's structure nor a concept"
	}
	return h
}

func (h *heirloom) need(table, column string) {
	if h.columns = append(h.columns, place{table, column}); !slices.Contains(h.tables, table) {
		h.tables = append(h.tables, table)
	}
}

func (h *heirloom) needAll(table string, e *contracts.Expression) {
	if e.Op == contracts.OpColumn {
		h.need(cmp.Or(e.Table, table), e.Column)
	}
	for i := range e.Args {
		h.needAll(table, &e.Args[i])
	}
	if e.Where != nil {
		h.needAll(table, e.Where)
	}
}

func noSuchTable(name string) string { return fmt.Sprintf("there is no table %q", name) }

// judge says why an item does not fit the tables, or gives their label.
func (w *work) judge(ctx context.Context, h *heirloom) (misfit string, label contracts.DataTypes, err error) {
	for _, name := range h.tables {
		dataType := w.table.DataType
		if other, there := w.others[name]; there {
			dataType = other.DataType
		} else if name != w.table.Name {
			return noSuchTable(name), nil, nil
		}
		if label = label.With(contracts.DataTypes{dataType}); h.structural && !slices.Contains(h.DataTypes, dataType) {
			return fmt.Sprintf("table %q has another data type now", name), nil, nil
		}
	}
	how := w.decided()
	if h.reading != nil && len(h.columns) == 0 {
		how.File = h.reading.File
	}
	s, err := w.study(ctx, how)
	if unreadable, ok := errors.AsType[*catalog.Unreadable](err); ok {
		return "the file cannot be read in that way: " + unreadable.Reason, nil, nil
	} else if err != nil {
		return "", nil, err
	}
	for _, p := range h.columns {
		there := slices.ContainsFunc(w.others[p.table].Columns, func(c contracts.TableColumn) bool { return c.Name == p.column })
		if !there && (p.table != w.table.Name || s.place(p.column) < 0) {
			return fmt.Sprintf("table %q has no column %q", p.table, p.column), nil, nil
		}
	}
	if h.reading != nil {
		misfit, err = w.tryReading(ctx, s, h.reading.Columns)
	}
	return misfit, label, err
}

// tryReading holds the columns' readings to what a new version of a confirmed
// table is held to, but lets no cell speak against them.
func (w *work) tryReading(ctx context.Context, free *study, columns []contracts.ColumnReading) (misfit string, _ error) {
	how, total := free.how, len(columns)
	columns = slices.DeleteFunc(slices.Clone(columns), func(r contracts.ColumnReading) bool { return free.place(r.Name) < 0 })
	if 2*len(columns) < total {
		return fmt.Sprintf("table %q lacks over half of its columns", w.table.Name), nil
	}
	how.Columns = slices.DeleteFunc(slices.Clone(how.Columns), func(old contracts.ColumnReading) bool {
		return slices.ContainsFunc(columns, func(r contracts.ColumnReading) bool { return r.Name == old.Name })
	})
	how.Columns = append(how.Columns, columns...)
	s, err := w.study(ctx, how)
	if unreadable, ok := errors.AsType[*catalog.Unreadable](err); ok {
		return "the file cannot be read in that way: " + unreadable.Reason, nil
	} else if err != nil {
		return "", err
	}
	for _, r := range columns {
		if i := s.place(r.Name); i < 0 || s.profile[i].Odd > free.profile[free.place(r.Name)].Odd || r.Key != nil && *r.Key && !s.profile[i].Key {
			return fmt.Sprintf("column %q was confirmed as %s, and its cells speak against that", r.Name, inWords(r)), nil
		}
	}
	return "", nil
}
