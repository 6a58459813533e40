// Package calculator checks plans and runs them on tables, with exact decimals.
// It trusts no plan. Whatever it leaves out is counted in a note, and the source
// rows of a result are enough to calculate that result again.
//
// docs/plans.md gives the meaning of a plan.
package calculator

import (
	"context"
	"fmt"
	"slices"

	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

// Check says what is wrong with a plan, in an error with the code invalid.
func Check(catalog *sheet.Catalog, plan *contracts.QueryPlan) error {
	_, err := compile(catalog, plan)
	return err
}

// Run checks a plan and calculates its result. Its error is the context's, or has the code invalid.
func Run(ctx context.Context, catalog *sheet.Catalog, plan *contracts.QueryPlan) (*Result, error) {
	return RunOn(ctx, catalog, plan, nil)
}

// RunOn is [Run] as if the tables in only had no other rows. Rows keep their places.
func RunOn(ctx context.Context, catalog *sheet.Catalog, plan *contracts.QueryPlan, only []Source) (_ *Result, err error) {
	defer catch(&err)
	p, err := compile(catalog, plan)
	if err != nil {
		return nil, err
	}
	r := &run{ctx: ctx, only: map[*sheet.Table]bitmap{}, answers: map[*query]vector{}, notes: p.notes}
	for _, source := range only {
		table := catalog.Table(source.Table)
		if table == nil || table.Version != source.Version {
			refuse("version %d of the table %s is not at hand", source.Version, quote(source.Table))
		}
		r.only[table] = newBitmap(table.Rows())
		for row := range source.Rows.All() {
			r.only[table].add(row)
		}
	}
	kept, t := r.execute(p.root)
	result := r.render(p.root, kept)
	result.Matched, result.Notes, result.Used = t.rows.size, r.notes, p.used
	result.evidence = newEvidence(p, t, r.trails)
	result.Sources = result.evidence.sources(func(place int32) bool { return place >= 0 })
	return result, nil
}

// run is the state of one calculation.
type run struct {
	ctx     context.Context
	only    map[*sheet.Table]bitmap
	answers map[*query]vector // of the sub-queries
	trails  []*trail          // of the sub-queries
	notes   notes
	ticks   uint
}

// tick is called for each small piece of work, and ends the run with its context.
func (r *run) tick() {
	if r.ticks++; r.ticks%4096 == 0 {
		r.checkContext()
	}
}

func (r *run) checkContext() {
	if err := r.ctx.Err(); err != nil {
		panic(stop{err})
	}
}

// render gives as many rows as the bounds allow.
func (r *run) render(q *query, kept frame) *Result {
	result := &Result{Total: kept.size, Rows: [][]Value{}}
	shown := kept.pick(count(min(kept.size, MaxRows)))
	var columns []vector
	for i, output := range q.outputs {
		result.Columns = append(result.Columns, Column{Name: q.plan.Select[i].Name, Kind: output.kind, Unit: output.unit})
		columns = append(columns, r.evaluate(output, shown))
	}
	size := 0
	for i := range shown.size {
		row := make([]Value, len(columns))
		for c, column := range columns {
			row[c] = column.at(i).value()
			encoded, _ := row[c].MarshalJSON()
			size += len(encoded) + 1
		}
		if size += 2; size > MaxBytes && i > 0 {
			break
		}
		result.Rows = append(result.Rows, row)
	}
	if result.Cut() {
		r.notes.add("The result has %d rows, and is cut after row %d.", result.Total, len(result.Rows))
	}
	return result
}

// stop carries an error out of a recursion, or out of a sort that cannot return one.
type stop struct{ err error }

func refuse(format string, args ...any) {
	panic(stop{contracts.ErrInvalid.Errorf(format, args...)})
}

// catch turns any panic into an error, since a question must not end its node.
func catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case stop:
		*err = cause.err
	default:
		*err = fmt.Errorf("the calculation failed: %v", cause)
	}
}

// quote keeps a message short, whatever name a plan has.
func quote(name string) string { return fmt.Sprintf("%.120q", name) }

type notes []string

func (n *notes) add(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(*n, note) {
		*n = append(*n, note)
	}
}
