package structure

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/agents/internal/writes"
	"github.com/moot/moot/contracts"
)

// edit applies a person's word, if the newest version bears it out.
func (w *work) edit(ctx context.Context, in *contracts.EditStructure) error {
	if err := w.open(ctx, contracts.GetTable{Name: in.Table}); err != nil {
		return err
	}
	join := contracts.Join{Table: in.Table, Column: in.Column, ToTable: in.ToTable, ToColumn: in.ToColumn}
	switch {
	case in.Remove:
		return w.removeJoin(ctx, join, in.Reason)
	case in.ToTable != "":
		return w.addJoin(ctx, join, in.Reason)
	case in.Column != "":
		return w.editColumn(ctx, in)
	}
	return w.editFile(ctx, in)
}

func (w *work) study(ctx context.Context, how catalog.Reading) (*study, error) {
	file, err := w.read(ctx, how)
	if err != nil {
		return nil, err
	}
	return studyOf(file, how), nil
}

func noColumn(t *sheet.Table, column string) error {
	var names []string
	for _, c := range t.Columns {
		names = append(names, c.Name)
	}
	return contracts.ErrNotFound.Errorf("table %q has no column %.200q: the nearest is %q", t.Name, column, contracts.Nearest(column, names))
}

// mayReplace keeps for an admin what the rules of knowledge keep for one.
func (w *work) mayReplace(key string, value json.RawMessage) error {
	item := w.items.All[key]
	if (item.Disputed || item.Tier == contracts.TierApproved) && w.job.Authorization.Role != contracts.RoleAdmin && !sameJSON(item.Value, value) {
		return contracts.ErrDenied.Errorf("%q is approved or in an open conflict: ask an admin of the domain to make this change", key)
	}
	return nil
}

// decide makes a value the item's, in the person's name. An approved item stays approved.
func (w *work) decide(key string, value json.RawMessage, label contracts.DataTypes, reason string) error {
	if err := w.mayReplace(key, value); err != nil {
		return err
	}
	tier := contracts.TierConfirmed
	if w.items.All[key].Tier == contracts.TierApproved {
		tier = contracts.TierApproved
	}
	w.assert(key, value, label)
	w.move(key, tier, reason)
	w.judged = append(w.judged, key)
	return nil
}

// decideColumn first gives the column an item as it was read so far, for a revert to bring back.
func (w *work) decideColumn(was, now contracts.ColumnReading, reason string) error {
	key := contracts.ColumnKey(w.table.Name, now.Name)
	if w.items.All[key].Version == 0 {
		w.assertColumn(was)
	}
	w.settleContradictions(now.Name)
	return w.decide(key, writes.Encode(contracts.ColumnStructure{Table: w.table.Name, Column: now}), w.label(), reason)
}

func (w *work) editColumn(ctx context.Context, in *contracts.EditStructure) error {
	was, err := w.study(ctx, w.decided())
	if err != nil {
		return err
	}
	old := was.place(in.Column)
	if old < 0 {
		return noColumn(was.Table, in.Column)
	}
	// Cells that a wrong mark or order spoils must not just turn the column into text.
	if kind, r := was.profile[old].Type, in.OfColumn(); in.Type == "" && kind != contracts.ColumnText && (r.DecimalMark != "" || r.DateOrder != "") {
		in.Type = kind
	}
	now, err := w.study(ctx, was.how.With(in))
	if err != nil {
		return err
	}
	i := now.place(in.Column)
	if i < 0 {
		return noColumn(now.Table, in.Column)
	}
	if err := checkColumn(in, was.profile[old], now, i); err != nil {
		return err
	}
	if odd := now.profile[i].Odd; odd > 0 {
		w.note("Calculations leave out the cells that are not %s: %d, the first on line %d.", inWords(now.Columns[i]), odd, firstOdd(now.Table, i))
	}
	if err := w.decideColumn(was.sure(old), now.how.Column(in.Column).Over(now.sure(i)), in.Reason); err != nil {
		return err
	}
	return w.applied(ctx, now, in.Column)
}

// checkColumn refuses an edit that the cells speak against. It names lines and
// quotes no cell, since more accounts may read a task than a table.
func checkColumn(in *contracts.EditStructure, was contracts.ColumnProfile, s *study, i int) error {
	r, p := in.OfColumn(), s.profile[i]
	filled := s.Table.Rows() - p.Empty
	switch {
	case p.Type != contracts.ColumnNumber && (*cmp.Or(r.Unit, new("")) != "" || r.DecimalMark != ""):
		return refuse("column %q is of the type %s, and only numbers have a unit or a decimal mark: give the type number too", p.Name, p.Type)
	case p.Type != contracts.ColumnDate && (r.DateOrder != "" || r.FirstYear != 0 || r.Zone != ""):
		return refuse("column %q is of the type %s, and this edit is about dates: give the type date too", p.Name, p.Type)
	case r.Key != nil && *r.Key && !p.Key:
		return refuse("column %q cannot be a key: it has %d different values and %d empty cells in %d rows", p.Name, p.Distinct, p.Empty, s.Table.Rows())
	case r.Unit != nil && s.Table.Columns[i].OtherUnit != "":
		return refuse("the cells of column %q are in %s, and a unit converts nothing: upload the file with the numbers in %s", p.Name, s.Table.Columns[i].OtherUnit, p.Unit)
	case p.Odd == 0:
		return nil
	}
	// A new type, or one unit of several, may leave cells out. Nothing else may spoil one that could be read.
	picksUnit := r.Unit != nil && (was.Odd > 0 || was.Type != p.Type)
	if p.Odd == filled || !picksUnit && (was.Type == p.Type && p.Odd > was.Odd || was.Type != p.Type && 2*p.Odd > filled) {
		return refuse("column %q cannot be read as %s: %d of its %d cells would be lost, the first on line %d; if they mean no value, list them in empty",
			p.Name, inWords(s.Columns[i]), p.Odd, filled, firstOdd(s.Table, i))
	}
	return nil
}

func firstOdd(t *sheet.Table, column int) uint32 {
	c := t.Columns[column]
	return t.Lines[slices.IndexFunc(c.Codes, func(code uint32) bool { return c.Cells[code] == sheet.Odd })]
}

// editFile keeps the tier of the table's item, since it says nothing about the columns.
func (w *work) editFile(ctx context.Context, in *contracts.EditStructure) error {
	key, how := contracts.TableKey(in.Table), w.decided()
	how.Columns = slices.DeleteFunc(how.Columns, func(r contracts.ColumnReading) bool {
		return !byPeople(w.items.All[contracts.ColumnKey(in.Table, r.Name)])
	})
	s, err := w.study(ctx, how.With(in))
	if err != nil {
		return err
	}
	if len(s.profile) == 1 && len(w.table.Columns) > 1 && in.Separator != "" && in.Separator != "none" {
		return refuse("with the separator %q the file has one column, where it has %d now: if that is meant, give the separator none", in.Separator, len(w.table.Columns))
	}
	value := writes.Encode(w.structureOf(s))
	if catalog.Confirmed(w.items.All[key]) {
		err = w.decide(key, value, w.label(), in.Reason)
	} else if err = w.mayReplace(key, value); err == nil {
		w.assert(key, value, w.label())
		w.judged = append(w.judged, key)
	}
	if err != nil {
		return err
	}
	w.record(s)
	if err := w.flush(ctx); err != nil {
		return err
	}
	if !sameJSON(w.items.All[key].Value, value) {
		return contracts.ErrConflict.Errorf(`%q has a rival value, which won: see "moot conflict list"`, key)
	}
	return w.applied(ctx, s, "")
}

// applied stores a person's decision, and then brings the description and the
// joins in line with it. column is the one that it was about, if any.
func (w *work) applied(ctx context.Context, s *study, column string) (err error) {
	if err := w.flush(ctx); err != nil {
		return err
	}
	event := w.changes(w.table.Columns, s)
	if column != "" && !slices.Contains(event.ChangedColumns, column) {
		event.ChangedColumns = append(event.ChangedColumns, column)
	}
	if event.JoinsChanged, err = w.rejoin(ctx, s, nil); err != nil {
		return err
	}
	writes.Add(&w.batch, contracts.TableSettle, w.description(s, nil))
	publish(w, contracts.EventStructureChanged, "", event, w.label())
	if event.JoinsChanged {
		w.announceJoins("")
	}
	return w.flush(ctx)
}
