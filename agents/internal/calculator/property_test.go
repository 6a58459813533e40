package calculator_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/moot/moot/agents/internal/calculator"
	"github.com/moot/moot/agents/internal/calculator/plantest"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

func newOracle(catalog *sheet.Catalog) *oracle {
	return &oracle{catalog: catalog, places: map[string][]uint32{}, answers: map[*contracts.QueryPlan][][]cell{}}
}

func lines(rows [][]cell) (all []string) {
	for _, row := range rows {
		all = append(all, fmt.Sprint(row))
	}
	return all
}

func linesOf(result *calculator.Result) []string {
	rows := make([][]cell, len(result.Rows))
	for i, row := range result.Rows {
		for _, v := range row {
			rows[i] = append(rows[i], read(string(v.Kind), v.Text))
		}
	}
	return lines(rows)
}

func show(plan *contracts.QueryPlan) string {
	text, _ := json.Marshal(plan)
	return string(text)
}

// anyAmbiguous reports whether any sub-query that must give one value gives several, needed or not.
func (o *oracle) anyAmbiguous(plan *contracts.QueryPlan) bool {
	found := false
	var visit func(e *contracts.Expression, list bool)
	visit = func(e *contracts.Expression, list bool) {
		if e == nil {
			return
		}
		if e.Query != nil {
			found = found || o.anyAmbiguous(e.Query) || !list && len(slices.Compact(lines(o.run(e.Query)))) > 1
		}
		visit(e.Where, false)
		for i := range e.Args {
			visit(&e.Args[i], e.Op == "in" && i > 0)
		}
	}
	visit(plan.Where, false)
	visit(plan.Having, false)
	for _, e := range plan.GroupBy {
		visit(&e, false)
	}
	for _, output := range plan.Select {
		visit(&output.Value, false)
	}
	for _, ordering := range plan.OrderBy {
		visit(&ordering.Value, false)
	}
	return found
}

func TestResultsAreThoseOfTheOracle(t *testing.T) {
	tried, answered := 0, 0
	plantest.Check(t, 1500, func(t *rapid.T, catalog *sheet.Catalog, plan *contracts.QueryPlan) {
		tried++
		o := newOracle(catalog)
		result, err := calculator.Run(t.Context(), catalog, plan)
		switch {
		case err != nil && strings.Contains(err.Error(), "the join repeats them"):
		case o.anyAmbiguous(plan):
			if err == nil || !strings.Contains(err.Error(), "different ones") {
				t.Fatalf("%s\nhas a sub-query with several values, and gave %v", show(plan), err)
			}
		case err != nil:
			t.Fatalf("%s\n%v", show(plan), err)
		default:
			if got, want := linesOf(result), lines(o.run(plan)); !slices.Equal(got, want) {
				t.Fatalf("%s\n got %v\nwant %v", show(plan), got, want)
			}
			answered += min(1, len(result.Rows))
		}
	})
	if answered < tried/3 {
		t.Errorf("only %d of %d plans gave rows", answered, tried)
	}
}

// excerpt gives an oracle that has nothing but the source rows.
func excerpt(catalog *sheet.Catalog, sources []calculator.Source) *oracle {
	o := newOracle(&sheet.Catalog{})
	for _, source := range sources {
		rows := source.Rows.Page(0, source.Rows.Len())
		table := &sheet.Table{Name: source.Table, Lines: rows}
		for _, column := range catalog.Table(source.Table).Columns {
			part := &sheet.Column{Name: column.Name, Type: column.Type, Texts: column.Texts}
			for _, row := range rows {
				part.Codes = append(part.Codes, column.Codes[row])
			}
			table.Columns = append(table.Columns, part)
		}
		o.catalog.Tables, o.places[source.Table] = append(o.catalog.Tables, table), rows
	}
	return o
}

func TestEvidenceAloneReproducesEachValue(t *testing.T) {
	plantest.Check(t, 1000, func(t *rapid.T, catalog *sheet.Catalog, plan *contracts.QueryPlan) {
		result, err := calculator.Run(t.Context(), catalog, plan)
		if err != nil {
			return
		}
		want := linesOf(result)
		if got := lines(excerpt(catalog, result.Sources).run(plan)); !slices.Equal(got, want) {
			t.Fatalf("%s\nthe evidence gives the oracle %v\nwant %v", show(plan), got, want)
		}
		if again, err := calculator.RunOn(t.Context(), catalog, plan, result.Sources); err != nil || !slices.Equal(linesOf(again), want) {
			t.Fatalf("%s\nthe evidence gives %v, %v\nwant %v", show(plan), again, err, want)
		}
		for i, row := range want[:min(len(want), 4)] {
			if got := lines(excerpt(catalog, result.RowSources(i)).run(plan)); !slices.Contains(got, row) {
				t.Fatalf("%s\nthe evidence of row %d gives %v\nwant %v", show(plan), i, got, row)
			}
		}
	})
}
