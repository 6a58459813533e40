package learning

import (
	"cmp"
	"slices"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/tasks"
)

var calculations = newShelf[calculation](store.MarkedRows, contracts.MaxMarkedCalculations) // by the name that A0 gives it

// calculation is one plan on certain versions of its tables.
type calculation struct {
	requestID string
	label     contracts.DataTypes
	rows      []markedRow
}

func (m *calculation) Fields(c *store.Codec) {
	store.String(c, 1, &m.requestID)
	store.Strings(c, 2, (*[]string)(&m.label))
	store.List(c, 3, &m.rows)
}

type markedRow contracts.MarkedRow

func (r *markedRow) Fields(c *store.Codec) {
	store.String(c, 1, &r.Table)
	store.Int(c, 2, &r.Row)
	store.String(c, 3, &r.Mark)
	store.String(c, 4, &r.By)
}

func (m *calculation) confirmed() (n int64) {
	for _, r := range m.rows {
		if r.Mark == contracts.RowConfirmed {
			n++
		}
	}
	return n
}

// mark changes the marks. Anybody's word on including a row replaces the last,
// while a confirmation is each person's own.
func mark(tx *store.Tx, person string, label contracts.DataTypes, in *contracts.RecordFeedback) error {
	m := calculations.get(tx, in.Calculation)
	before := m.confirmed()
	moved, own := slices.Concat(in.Include, in.Exclude, in.Restore), slices.Concat(in.Confirm, in.Withdraw)
	m.rows = slices.DeleteFunc(m.rows, func(r markedRow) bool {
		if r.Mark == contracts.RowConfirmed {
			return r.Table == in.Table && r.By == person && slices.Contains(own, r.Row)
		}
		return in.RestoreAll || r.Table == in.Table && slices.Contains(moved, r.Row)
	})
	add := func(mark contracts.RowMark, rows []int) {
		for _, row := range rows {
			m.rows = append(m.rows, markedRow{in.Table, row, mark, person})
		}
	}
	add(contracts.RowIncluded, in.Include)
	add(contracts.RowExcluded, in.Exclude)
	add(contracts.RowConfirmed, in.Confirm)
	if len(m.rows) > contracts.MaxMarkedRows {
		return contracts.ErrInvalid.Errorf("the calculation would have %d marked rows, and may have %d: take some back, or ask with a condition", len(m.rows), contracts.MaxMarkedRows)
	}
	slices.SortStableFunc(m.rows, func(a, b markedRow) int { return cmp.Or(cmp.Compare(a.Table, b.Table), cmp.Compare(a.Row, b.Row)) })
	count(tx, label, confirmedRows, m.confirmed()-before)
	if m.requestID, m.label = in.Question, label; len(m.rows) == 0 {
		calculations.remove(tx, in.Calculation)
	} else {
		calculations.put(tx, in.Calculation, m)
	}
	return nil
}

func (m *calculation) show(tx *store.Tx, c *ops.Call, name string) contracts.MarkedRows {
	out := contracts.MarkedRows{Calculation: name, Rows: []contracts.MarkedRow{}}
	if _, err := tasks.Question(tx, c, m.requestID); err == nil {
		out.RequestID = m.requestID
	}
	for _, r := range m.rows {
		out.Rows = append(out.Rows, contracts.MarkedRow(r))
	}
	return out
}

func showRecorded(tx *store.Tx, c *ops.Call, in *contracts.RecordFeedback, _ *store.Empty) (*contracts.MarkedRows, error) {
	return new(calculations.get(tx, in.Calculation).show(tx, c, in.Calculation)), nil
}

func listMarked(tx *store.Tx, c *ops.Call, in *contracts.ListFeedback) (*contracts.Page[contracts.MarkedRows], error) {
	pager := ops.NewPager[contracts.MarkedRows](in.Limit)
	add := func(name string, m *calculation) bool {
		if len(m.rows) == 0 || !c.Caller.Sees(m.label) {
			return true
		}
		size := 256 + ops.TextSize(m.requestID)
		for _, r := range m.rows {
			size += 64 + ops.TextSize(r.Table, r.By)
		}
		return pager.Add(m.show(tx, c, name), name, size)
	}
	if in.Calculation != "" {
		add(in.Calculation, calculations.get(tx, in.Calculation))
		return pager.Page(), nil
	}
	for name, m := range calculations.rows.After(tx, nil, store.Parts(in.After)) {
		if !add(name.Tail(), m) {
			break
		}
	}
	return pager.Page(), nil
}
