package structure

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/agents/internal/interpreter/english"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/agents/internal/writes"
	"github.com/moot/moot/contracts"
)

// naming gives the columns that words such as "orders.weight" or "the weight of an
// order" name in a table. It reports words that name the table and no more.
func naming(text, table string, columns []contracts.TableColumn) (found []string, whole bool) {
	bare := func(text string) []string {
		return slices.Sorted(slices.Values(slices.DeleteFunc(sheet.Words(text), func(w string) bool {
			return english.Among(w, "the a an of in all each every s column field table value")
		})))
	}
	words, own := bare(text), bare(table)
	if (len(words) == 0 || slices.Equal(words, own)) && !slices.ContainsFunc(columns, func(c contracts.TableColumn) bool { return strings.EqualFold(text, c.Name) }) {
		return nil, true
	}
	for _, loose := range []bool{false, true} {
		for _, c := range columns {
			name := bare(c.Name)
			if loose { // "weight" is weight_kg
				name = slices.DeleteFunc(name, func(w string) bool { return english.UnitOf(w) != "" })
			}
			if strings.EqualFold(text, c.Name) || len(name) > 0 && (slices.Equal(words, name) || slices.Equal(words, slices.Sorted(slices.Values(slices.Concat(name, own))))) {
				found = append(found, c.Name)
			}
		}
		if len(found) > 0 {
			return found, false
		}
	}
	return nil, false
}

// untitle makes a statement one about all tables if its heading is a mere title, such as "Notes".
func untitle(statements []statement, tables []contracts.TableSummary) {
	named := map[string]bool{}
	for i, s := range statements {
		if _, seen := named[s.Subject]; s.Titled && !seen {
			named[s.Subject] = slices.ContainsFunc(tables, func(t contracts.TableSummary) bool {
				found, whole := naming(s.Subject, t.Name, t.Columns)
				return whole || len(found) > 0
			})
		}
		if s.Titled && !named[s.Subject] {
			statements[i].Subject = ""
		}
	}
}

// columnsOf gives the columns that a statement may be about. Only one on empty cells or dates can be about all.
func (s statement) columnsOf(table string, columns []contracts.TableColumn) []string {
	found, whole := naming(s.Subject, table, columns)
	dates := s.DateOrder != "" && (whole || slices.Equal(sheet.Words(strings.TrimPrefix(strings.ToLower(s.Subject), "all ")), []string{"date"}))
	for _, c := range columns {
		if (whole && s.Empty != nil || dates && c.Type == contracts.ColumnDate) && !slices.Contains(found, c.Name) {
			found = append(found, c.Name)
		}
	}
	return found
}

func columnsIn(s *study) (columns []contracts.TableColumn) {
	for _, p := range s.profile {
		columns = append(columns, contracts.TableColumn{Name: p.Name, Type: p.Type, Unit: p.Unit})
	}
	return columns
}

// over gives a column's reading with what the statement adds to it.
func (s statement) over(r contracts.ColumnReading, c *sheet.Column, read contracts.ColumnReading) contracts.ColumnReading {
	short := func(unit string) string {
		if known := english.UnitOf(strings.ToLower(unit)); known != "" && english.Dimension(known) != "temperature" {
			return known
		}
		return unit
	}
	if s.Unit != "" && short(s.Unit) != short(c.Unit) {
		r.Unit = new(short(s.Unit))
	}
	if s.DateOrder != "" && read.DateOrder != "" && (read.DateOrder != s.DateOrder || c.Unsure != "") {
		r.DateOrder = s.DateOrder
	}
	var empty, more []string
	for code, text := range c.Texts {
		if c.Cells[code] == sheet.Empty && text != "" {
			empty = append(empty, text)
		} else if slices.ContainsFunc(s.Empty, func(marker string) bool { return text != "" && strings.EqualFold(marker, text) }) {
			more = append(more, text)
		}
	}
	if all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.Empty, empty, more)))); len(more) > 0 && len(all) <= contracts.MaxEmptyTexts {
		r.Empty = all
	}
	return r
}

// bearsOut reports whether a column can be read as a document says, without a loss.
func bearsOut(r contracts.ColumnReading, without, with *study) bool {
	old, i := without.place(r.Name), with.place(r.Name)
	if old < 0 || i < 0 {
		return false
	}
	was, now := without.profile[old], with.profile[i]
	return now.Odd <= was.Odd && (now.Type == was.Type || was.Type == contracts.ColumnText) && now.Empty < with.Table.Rows() &&
		(r.Unit == nil || now.Type == contracts.ColumnNumber && with.Table.Columns[i].OtherUnit == "" && (was.Unit == "" || was.Unit == now.Unit)) &&
		(r.DateOrder == "" || now.Type == contracts.ColumnDate)
}

// heedColumns asserts the statements that the cells bear out, and gives the study that follows. With
// news it also takes those on columns that have an item, and tells people of those that it cannot take.
func (w *work) heedColumns(ctx context.Context, was *study, statements []statement, news bool) (_ *study, changed []string, _ error) {
	wanted, by := map[string]contracts.ColumnReading{}, map[string]statement{}
	var names []string
	columns := columnsIn(was)
	for _, s := range statements {
		if !s.concerns(w.table.DataType) || s.Refers != "" {
			continue
		}
		for _, name := range s.columnsOf(w.table.Name, columns) {
			i := was.place(name)
			before, had := wanted[name]
			if !had {
				before = was.how.Column(name)
			}
			if r := s.over(before, was.Table.Columns[i], was.Columns[i]); !reflect.DeepEqual(r, before) {
				if wanted[name], by[name] = r, s; !had {
					names = append(names, name)
				}
			}
		}
	}
	refuse := func(key, name, why string) {
		if news {
			w.report(key, aboutColumn(name, "a document says that it is read in another way, but "+why), w.label())
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		own, table := w.items.All[contracts.ColumnKey(w.table.Name, name)], w.items.All[contracts.TableKey(w.table.Name)]
		for _, item := range []contracts.KnowledgeItem{own, table} {
			if catalog.Confirmed(item) {
				refuse(item.Key, name, `what people confirmed stays ("moot structure edit" changes it)`)
				return true
			}
		}
		return own.Tier == contracts.TierRejected || own.Disputed || !news && (catalog.Stands(own) || w.againstHints(wanted[name]))
	})
	if len(names) == 0 {
		return was, nil, nil
	}
	found, err := w.study(ctx, w.items.Reading(w.table.Name, w.table.Version, catalog.Confirmed))
	if err != nil {
		return nil, nil, err
	}
	how := was.how
	how.Columns = slices.DeleteFunc(slices.Clone(how.Columns), func(r contracts.ColumnReading) bool { return slices.Contains(names, r.Name) })
	for _, name := range names {
		how.Columns = append(how.Columns, wanted[name])
	}
	tried, err := w.study(ctx, how)
	if err != nil && !gone(err) {
		return nil, nil, err
	}
	for _, name := range names {
		key := contracts.ColumnKey(w.table.Name, name)
		if tried == nil || !bearsOut(wanted[name], found, tried) {
			refuse(contracts.TableKey(w.table.Name), name, "its cells or its name speak against that, so nothing was changed")
			continue
		}
		if w.items.All[key].Version == 0 {
			w.assertColumn(found.sure(found.place(name))) // for a revert to bring back
		}
		w.cite(key, writes.Encode(contracts.ColumnStructure{Table: w.table.Name, Column: wanted[name]}), w.label(), by[name])
		changed = append(changed, name)
	}
	now, err := w.study(ctx, w.decided())
	return now, changed, err
}

// joinsIn gives the joins that a statement names from one table to another.
func (s statement) joinsIn(from, to contracts.TableSummary) (joins []contracts.Join) {
	keys, whole := naming(s.Refers, to.Name, to.Columns)
	// Every table may have an id, so the words have to name the table too.
	if !s.concerns(from.DataType) || !s.concerns(to.DataType) || slices.ContainsFunc(sheet.Words(to.Name), func(w string) bool { return !slices.Contains(sheet.Words(s.Refers), w) }) {
		return nil
	}
	for _, column := range s.columnsOf(from.Name, from.Columns) {
		for _, c := range to.Columns {
			if slices.Contains(keys, c.Name) || whole && (c.Name == column || columnName(c.Name).isID()) {
				joins = append(joins, contracts.Join{Table: from.Name, Column: column, ToTable: to.Name, ToColumn: c.Name})
			}
		}
	}
	return joins
}

// heedJoins asserts the stated joins from and to the table that the values bear out.
func (w *work) heedJoins(ctx context.Context, s *study, statements []statement) (added []contracts.Join, _ error) {
	statements = slices.DeleteFunc(slices.Clone(statements), func(s statement) bool { return s.Refers == "" })
	if len(statements) == 0 {
		return nil, nil
	}
	if err := w.listOthers(ctx); err != nil {
		return nil, err
	}
	own := contracts.TableSummary{Name: w.table.Name, DataType: w.table.DataType, Columns: columnsIn(s)}
	others := slices.SortedFunc(maps.Values(w.others), func(a, b contracts.TableSummary) int { return cmp.Compare(a.Name, b.Name) })
	for _, stated := range statements {
		for _, other := range others {
			for _, j := range slices.Concat(stated.joinsIn(own, other), stated.joinsIn(other, own)) {
				if holds, err := w.newJoinHolds(ctx, s, j); err != nil {
					return nil, err
				} else if holds {
					w.cite(j.Key(), writes.Encode(j), w.labelOf(j), stated)
					added = append(added, j)
				}
			}
		}
	}
	return added, nil
}

// newJoinHolds leaves alone a join that people have rejected, and a column that has one to that table, or a confirmed one.
func (w *work) newJoinHolds(ctx context.Context, s *study, j contracts.Join) (bool, error) {
	if slices.ContainsFunc(w.items.Joins, func(known catalog.Item[contracts.Join]) bool {
		k := known.Says
		return (k == j || k == reversed(j)) && known.Tier != contracts.TierStale ||
			k.Table == j.Table && k.Column == j.Column && (catalog.Confirmed(known.KnowledgeItem) || k.ToTable == j.ToTable && catalog.Stands(known.KnowledgeItem))
	}) {
		return false, nil
	}
	sides := []*outline{{name: w.table.Name, table: s.Table}, {name: w.otherIn(j)}}
	if err := w.load(ctx, sides[1]); gone(err) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	if j.Table != w.table.Name {
		slices.Reverse(sides)
	}
	from, _ := sides[0].endInRows(j.Column) // fit takes a column that is gone for a flaw
	key, _ := sides[1].endInRows(j.ToColumn)
	share, flaw := fit(from, key)
	return flaw == "" && share >= leastShare, nil
}
