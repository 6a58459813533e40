package dialogue

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/moot/moot/agents/internal/calculator"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// calculationOf names a plan on its versions. It covers the lines that the rows
// come from, so a mark outlives a change of a column's type, and never moves to another row.
func calculationOf(plan *contracts.QueryPlan, tables *sheet.Catalog) string {
	all, _ := json.Marshal(plan) // it holds only text, numbers and flags
	for _, name := range tablesOf(plan) {
		if table := tables.Table(name); table != nil {
			var lines uint64
			for _, line := range table.Lines {
				lines = lines*1099511628211 + uint64(line)
			}
			all = fmt.Appendf(all, " %d %d %d", table.Version, table.Rows(), lines)
		}
	}
	return digest(string(all))
}

func marksOf(ctx context.Context, c *client.Client, calculation string) ([]contracts.MarkedRow, error) {
	page, err := c.FeedbackList(ctx, contracts.ListFeedback{Calculation: calculation})
	if len(page.Items) == 0 {
		return nil, err
	}
	return page.Items[0].Rows, nil
}

// rowsOf gives the numbers of a table's rows with a mark.
func rowsOf(marks []contracts.MarkedRow, table string, mark contracts.RowMark) (rows []int) {
	for _, m := range marks {
		if m.Table == table && m.Mark == mark {
			rows = append(rows, m.Row)
		}
	}
	return rows
}

// movedIn gives the rows that were included in an answer, or left out of it.
func movedIn(stored contracts.Result) (moved []contracts.MarkedRow) {
	for _, raw := range stored.EvidenceList {
		var entry contracts.Evidence
		if json.Unmarshal(raw, &entry) != nil {
			continue
		}
		for _, row := range entry.Included {
			moved = append(moved, contracts.MarkedRow{Table: entry.Table, Row: row, Mark: contracts.RowIncluded})
		}
		for _, row := range entry.Excluded {
			moved = append(moved, contracts.MarkedRow{Table: entry.Table, Row: row, Mark: contracts.RowExcluded})
		}
	}
	return moved
}

// runMoved calculates as if the rows that are left out were not in their tables,
// and those that are included met the plan's condition.
func runMoved(ctx context.Context, tables *sheet.Catalog, plan *contracts.QueryPlan, moved []contracts.MarkedRow) (*calculator.Result, error) {
	var only []calculator.Source
	for _, table := range tables.Tables {
		if rows := rowsOf(moved, table.Name, contracts.RowExcluded); len(rows) > 0 {
			only = append(only, calculator.AllBut(table, rows))
		}
	}
	if rows := rowsOf(moved, plan.Table, contracts.RowIncluded); len(rows) > 0 && plan.Where != nil {
		among := contracts.Expression{Op: contracts.OpIn, Args: []contracts.Expression{{Op: contracts.OpRow}}}
		for _, row := range rows {
			among.Args = append(among.Args, contracts.Expression{Op: contracts.OpNumber, Value: strconv.Itoa(row)})
		}
		wider := *plan
		wider.Where, plan = &contracts.Expression{Op: contracts.OpOr, Args: []contracts.Expression{*plan.Where, among}}, &wider
	}
	return calculator.RunOn(ctx, tables, plan, only)
}

// recallOrigin reads the answer that is run again, if that is kept and has this plan.
func (t *turn) recallOrigin(ctx context.Context) error {
	if t.query.ReplayOf == "" || t.origin != nil {
		return nil
	}
	origin, err := readAnswer(ctx, t.job.Client(), t.query.ReplayOf)
	if err == nil && reflect.DeepEqual(origin.Plan, t.query.Plan) {
		t.origin = origin
	} else if errors.Is(err, contracts.ErrNotFound) {
		return nil
	}
	return err
}

// heedMarks finds the rows that feedback has moved. A replay on the same data has
// those of its first answer, whatever was said since.
func (t *turn) heedMarks(ctx context.Context) (err error) {
	if t.origin != nil && len(t.query.Tables) > 0 && t.job.Request.RequestType == contracts.RequestExecuteQuery {
		t.moved = movedIn(t.origin.stored)
	} else if t.moved, err = marksOf(ctx, t.job.Client(), calculationOf(t.reading.Plan, t.loaded.Catalog)); err != nil {
		return err
	}
	t.moved = slices.DeleteFunc(t.moved, func(m contracts.MarkedRow) bool { return m.Mark == contracts.RowConfirmed })
	// Which rows they are is evidence, and so stays out of the note.
	for _, table := range tablesOf(t.reading.Plan) {
		if n := len(rowsOf(t.moved, table, contracts.RowExcluded)); n > 0 {
			t.note("A person's feedback leaves out %s of %q.", rowsText(n), table)
		}
		if n := len(rowsOf(t.moved, table, contracts.RowIncluded)); n > 0 {
			t.note("A person's feedback includes %s of %q, whatever the condition says.", rowsText(n), table)
		}
	}
	return nil
}

func rowsText(n int) string {
	if n == 1 {
		return "1 row"
	}
	return strconv.Itoa(n) + " rows"
}

// showMarks adds to source rows what people have said of them.
func showMarks(rows []contracts.SourceRow, marks []contracts.MarkedRow) {
	for i := range rows {
		for _, m := range marks {
			switch row := &rows[i]; {
			case m.Row != row.Row || m.Table != row.Table:
			case m.Mark == contracts.RowConfirmed:
				row.ConfirmedBy = append(row.ConfirmedBy, m.By)
			case m.Mark == contracts.RowIncluded:
				row.Included = true
			}
		}
	}
}
