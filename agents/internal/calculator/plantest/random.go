package plantest

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

// Check tries a property on random tables and plans. The cases are always the
// same, unless -rapid.seed and -rapid.checks are given.
func Check(t *testing.T, cases int, property func(*rapid.T, *sheet.Catalog, *contracts.QueryPlan)) {
	for name, value := range map[string]string{"rapid.seed": "8", "rapid.checks": fmt.Sprint(cases), "rapid.nofailfile": "true"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			_ = f.Value.Set(value)
			defer func() { _ = f.Value.Set(f.DefValue) }()
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		// Rapid favours small draws, with which most plans would be bare. So it draws only a seed and a size.
		g := generator{Rand: rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), rapid.Uint64().Draw(t, "stream")))}
		g.catalog = g.tables(14 - rapid.IntRange(0, 14).Draw(t, "fewer rows"))
		property(t, g.catalog, g.plan(2, ""))
	})
}

type generator struct {
	*rand.Rand
	catalog *sheet.Catalog
	joined  []string // the tables whose columns may be used
}

func one[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }
func (g generator) chance(n int) bool        { return g.IntN(n) == 0 }

var (
	numbers = []string{"1", "2", "2.0", "3", "0", "-4.5", "10", "0.1", "0.2", "1,250.75", "2305843009213693950", "", "NA", "tbd"}
	dates   = []string{"2023-12-31", "2024-01-01", "2024-02-29", "2024-02-29 18:00:00", "1969-07-20 20:17:40", "", "soon"}
	texts   = []string{"North", "South", "north", "East End", "Route 66", "2", "7th", "2.5 km", ""}
)

// tables gives sales and visits, which refer to shops by a number where shops have a text, and items.
func (g generator) tables(rows int) *sheet.Catalog {
	fill := func(name, header string, keys []string, columns ...[]string) *sheet.Table {
		lines := []string{header}
		for _, key := range keys {
			cells := []string{key}
			for _, column := range columns {
				cells = append(cells, one(g, column...))
			}
			lines = append(lines, strings.Join(cells, "|"))
		}
		return Table(name, lines...)
	}
	shops := func(n int) (cells []string) {
		for range n {
			cells = append(cells, one(g, "1", "1", "1.0", "2", "2", "3", "x7", "9", ""))
		}
		return cells
	}
	return &sheet.Catalog{
		Tables: []*sheet.Table{
			fill("sales", "shop:number|item|qty:number|unit_price:number:$|sold:date|tag", shops(rows),
				[]string{"Tea", "Jam", "Rye Bread", "Oil", ""}, numbers[:7], numbers, dates, texts),
			fill("shops", "code|region|size:number|opened:date", []string{"2", "1", "x7", "3.0", "4", ""}[:min(rows, 6)], texts, numbers, dates),
			fill("items", "item|weight:number:kg", []string{"Jam", "Tea", "Rye Bread", "Salt"}, append([]string{"1e-30"}, numbers...)),
			fill("visits", "shop:number|guests:number", shops(rows/2), numbers),
		},
		Links: []sheet.Link{
			{Table: "sales", Column: "shop", ToTable: "shops", ToColumn: "code"},
			{Table: "sales", Column: "item", ToTable: "items", ToColumn: "item"},
			{Table: "visits", Column: "shop", ToTable: "shops", ToColumn: "code"},
		},
	}
}

// plan gives a plan, which has one column of a type if that is given.
func (g generator) plan(depth int, only contracts.ColumnType) *contracts.QueryPlan {
	plan := &contracts.QueryPlan{Table: one(g, "sales", "sales", "sales", "shops", "items", "visits")}
	g.joined = []string{plan.Table}
	for range g.IntN(6) {
		l := one(g, g.catalog.Links...)
		if slices.Contains(g.joined, l.ToTable) {
			l = sheet.Link{Table: l.ToTable, Column: l.ToColumn, ToTable: l.Table, ToColumn: l.Column}
		}
		if slices.Contains(g.joined, l.Table) && !slices.Contains(g.joined, l.ToTable) {
			on := contracts.Expression{Op: contracts.OpColumn, Table: l.Table, Column: l.Column}
			plan.Joins, g.joined = append(plan.Joins, contracts.PlanJoin{Table: l.ToTable, Column: l.ToColumn, On: on}), append(g.joined, l.ToTable)
		}
	}
	if g.chance(2) {
		plan.Where = new(g.condition(depth))
	}
	value := func(kind contracts.ColumnType) contracts.Expression { return g.value(kind, depth) }
	if g.IntN(3) > 0 {
		value = func(kind contracts.ColumnType) contracts.Expression { return g.measure(kind, depth) }
		for range g.IntN(3) {
			plan.GroupBy = append(plan.GroupBy, g.value(g.kind(), 1))
			plan.Select = append(plan.Select, output(plan.GroupBy[len(plan.GroupBy)-1]))
		}
		if g.chance(4) {
			plan.Having = new(op(g.comparison(), value(contracts.ColumnNumber), g.constant(contracts.ColumnNumber)))
		}
	}
	if only != "" {
		plan.Select = []contracts.PlanOutput{output(value(only))}
	} else {
		for range 1 + g.IntN(2) {
			kind := g.kind()
			if e := value(kind); g.chance(6) {
				plan.Select = append(plan.Select, output(op(g.comparison(), e, g.constant(kind))))
			} else {
				plan.Select = append(plan.Select, output(e))
			}
		}
	}
	for range g.IntN(3) {
		plan.OrderBy = append(plan.OrderBy, contracts.PlanOrdering{Value: value(g.kind()), Descending: g.chance(2)})
	}
	plan.Distinct, plan.Offset, plan.Limit = g.chance(5), one(g, 0, 0, 0, 0, 0, 0, 1, 2), one(g, 0, 0, 0, 1, 1, 3)
	return plan
}
