package calculator_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/moot/moot/agents/internal/calculator"
	"github.com/moot/moot/agents/internal/calculator/plantest"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

func shop() *sheet.Catalog {
	orders := plantest.Table("orders", "who:number|item|price:number:$|day:date",
		"1|tea|$0.10|2024-01-02", "1|jam|$0.20|2024-01-02 09:30:00", "2|tea||2024-02-01", "9||tbd|", "2|oil|$1,000|2024-03-01")
	orders.Column("day").Unsure = "the month was taken to come before the day"
	return &sheet.Catalog{
		Tables: []*sheet.Table{orders, plantest.Table("people", "id|name|age:number", "1|Ann|30", "2|Bo|40", "3|Cy|50")},
		Links:  []sheet.Link{{Table: "orders", Column: "who", ToTable: "people", ToColumn: "id"}},
	}
}

func mustRun(t testing.TB, catalog *sheet.Catalog, plan string) *calculator.Result {
	t.Helper()
	result, err := calculator.Run(t.Context(), catalog, plantest.Plan(plan))
	if err != nil {
		t.Fatalf("%s: %v", plan, err)
	}
	return result
}

func rowsIn(sources []calculator.Source) (text string) {
	for _, s := range sources {
		text += fmt.Sprint(s.Table, slices.Collect(s.Rows.All()))
	}
	return text
}

func TestValuesSourcesAndNotes(t *testing.T) {
	const guess = `The values of "day" are a guess: the month was taken to come before the day.`
	for _, c := range []struct {
		plan, rows, sources string
		notes               []string
	}{
		{"orders where eq(who, 1) select sum(price)", `[[0.3]]`, "orders[0 1]", nil},
		{"orders select price, day", `[[0.1,"2024-01-02"],[0.2,"2024-01-02T09:30:00"],[null,"2024-02-01"],["tbd",null],[1000,"2024-03-01"]]`, "orders[0 1 2 3 4]", []string{guess}},
		{"orders select mean(price)", `[[333.4333333333333333333333333333333]]`, "orders[0 1 2 3 4]", []string{
			`1 row was left out of the mean, because "price" is empty.`, `1 row was left out of the mean, because "price" is not a number there.`}},
		{"orders where ne(item, 'tea') select gt(count(), 2)", `[[false]]`, "orders[1 4]", []string{`1 row was left out of the condition, because "item" is empty.`}},
		{"orders where ne(who, 9) select item order price desc offset 1 limit 1", `[["jam"]]`, "orders[1 4]", []string{`1 row was left out of the ranking, because "price" is empty.`}},
		{"orders group who select who order count() desc limit 1", `[[1],[2]]`, "orders[0 1 2 4]", []string{"There is a tie for place 1, so 2 rows are kept."}},
		{"orders select subtract(count(if eq(who, 1)), count(if eq(who, 9)))", `[[1]]`, "orders[0 1 3]", nil},
		{"orders where eq(who, 7) select percent(count(), count()), sum(price)", `[[null,null]]`, "orders[]", []string{"A division by zero has no value."}},
		{"orders where eq(day, @2024-01-02) select count()", `[[1]]`, "orders[0]", []string{guess,
			`"day" has times of day, and was compared with the very start of 2024-01-02.`, `1 row was left out of the condition, because "day" is empty.`}},
		{"orders join people.id who where ne(people.name, 'Ann') select count()", `[[2]]`, "orders[2 4]people[1]", []string{
			`In "orders", 1 row has no partner in "people", whose columns count as empty there.`}},
		{"people join orders.who id where lt(age, 45) select count(), sum(age), count(orders.item)", `[[2,70,4]]`, "people[0 1]orders[0 1 2 4]", []string{
			`In "orders", 1 row was left out for want of a partner in "people".`}},
		{"people where not(in(id, {orders select who})) select name", `[["Cy"]]`, "people[2]orders[0 1 2 3 4]", nil},
	} {
		result := mustRun(t, shop(), c.plan)
		if rows, _ := json.Marshal(result.Rows); string(rows) != c.rows || rowsIn(result.Sources) != c.sources || !slices.Equal(result.Notes, c.notes) {
			t.Errorf("%s\ngives %s from %s, with %q", c.plan, rows, rowsIn(result.Sources), result.Notes)
		}
	}
}

func TestUnitsAndCellsAsWritten(t *testing.T) {
	result := mustRun(t, shop(), "orders select max(price), sum(multiply(price, who)), divide(sum(price), max(price)), percent(count(), 4), count(price)")
	var units []string
	for _, column := range result.Columns {
		units = append(units, column.Unit)
	}
	if !slices.Equal(units, []string{"$", "$", "", "%", ""}) || result.Rows[0][0].Written != "$1,000" {
		t.Errorf("the units are %q, and the row is %v", units, result.Rows[0])
	}
}

func TestBadPlansAreRefusedWithTheCause(t *testing.T) {
	check := func(plan *contracts.QueryPlan, want string) {
		t.Helper()
		if err := calculator.Check(shop(), plan); !errors.Is(err, contracts.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	for plan, want := range map[string]string{
		"order select count()":                                     `the nearest is "orders"`,
		"orders select prise":                                      `the nearest is "price"`,
		"orders select summ(price)":                                `the nearest is "sum"`,
		"orders":                                                   "select has 0 columns",
		"orders select item limit -1":                              "negative",
		"orders select sum(item)":                                  `sum takes a number, and the column "item" is a text`,
		"orders select divide(price)":                              "divide has 1 args, and takes 2",
		"orders select abs(price overall)":                         "abs takes no overall",
		"orders select query()":                                    "needs a plan",
		"orders select 1e9999":                                     "is not a number",
		"orders select @2024-02-30":                                "is not a date",
		"orders where price select item":                           "where needs a condition",
		"orders where gt(day, 2024) select item":                   "cannot be compared",
		"orders where gt(price, 'ten') select item":                "cannot be compared",
		"orders where gt(item, 5) select item":                     "cannot be compared",
		"orders where gt(price, mean(price)) select item":          "mean cannot stand in where",
		"orders select max(sum(price))":                            "sum cannot stand in another aggregate",
		"orders select count(gt(price, 1))":                        "the aggregate's where",
		"orders select item, sum(price)":                           "add it to group_by",
		"orders group item select item order price":                "add it to group_by",
		"orders select people.name":                                "is not joined",
		"orders join people.name item select item":                 `links are "who" of "orders" with "id" of "people"`,
		"orders join orders.who who select item":                   "stands twice",
		"orders join people.id who select mean(people.age)":        `make "people" the plan's table`,
		"orders where in(who, {people select id age}) select who":  "selects one column",
		"orders select " + strings.Repeat("1 ", 501):               "needs 1 to 500",
		"orders select in(who " + strings.Repeat("1 ", 1999) + ")": "2000 expressions",
	} {
		check(plantest.Plan(plan), want)
	}
	circle := plantest.Plan("orders select {orders select who}")
	circle.Select[0].Value.Query = circle
	check(circle, "16 sub-queries")
	check(nil, "no plan")
}

func TestWhatOnlyTheDataShowsIsRefusedToo(t *testing.T) {
	catalog := shop()
	catalog.Tables[1] = plantest.Table("people", "id|age:number", "1|1e5000", "01|2")
	for plan, want := range map[string]string{
		"orders select {orders where eq(item, 'tea') select who}": "give 2 different ones",
		"orders join people.id who select people.age":             `stands twice in "id"`,
		"people select sum(age)":                                  "more than 1000 digits",
	} {
		if _, err := calculator.Run(t.Context(), catalog, plantest.Plan(plan)); !errors.Is(err, contracts.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", plan, err, want)
		}
	}
	catalog.Tables[0].Columns[2].Numbers = nil
	if _, err := calculator.Run(t.Context(), catalog, plantest.Plan("orders select sum(price)")); err == nil {
		t.Error("a damaged table gave a result")
	}
}

// large has 50 regions, and amounts that are nearly all different.
func large(rows int) *sheet.Catalog {
	lines := []string{"region|amount:number"}
	for i := range rows {
		lines = append(lines, fmt.Sprintf("region %d|%d.%02d", i%50, i*7919%10007, i%97))
	}
	return &sheet.Catalog{Tables: []*sheet.Table{plantest.Table("sales", lines...)}}
}

func TestLargeResultsAreCutAndTheirSourcesPaged(t *testing.T) {
	catalog := large(20_000)
	result := mustRun(t, catalog, "sales where ne(region, 'region 0') select amount")
	if len(result.Rows) != calculator.MaxRows || result.Total != 19_600 || !slices.Equal(result.Notes, []string{"The result has 19600 rows, and is cut after row 1000."}) {
		t.Errorf("%d of %d rows, with %q", len(result.Rows), result.Total, result.Notes)
	}
	rows := result.Sources[0].Rows
	if got := fmt.Sprint(rows.Len(), rows.Page(97, 3), rows.Page(19_599, 5), rows.Page(1<<40, 1), rowsIn(result.RowSources(49))); got != "19600 [99 101 102] [19999] []sales[51]" {
		t.Errorf("the sources are %s", got)
	}
	wide := mustRun(t, catalog, "sales select "+strings.Repeat("region ", 100))
	if encoded, _ := json.Marshal(wide.Rows); len(encoded) > calculator.MaxBytes || len(wide.Rows) < 100 || !wide.Cut() {
		t.Errorf("%d rows have %d bytes", len(wide.Rows), len(encoded))
	}
	costly := plantest.Plan("sales select add(" + strings.Repeat("divide(amount, 3) ", 600) + ")")
	if err := calculator.Check(large(50_000), costly); err == nil || !strings.Contains(err.Error(), "too much work") {
		t.Errorf("a costly plan gives %v", err)
	}
}

// ending is a context that ends once it has been asked some times.
type ending struct {
	context.Context
	left int
}

func (e *ending) Err() error {
	if e.left--; e.left < 0 {
		return context.DeadlineExceeded
	}
	return nil
}

func TestARunEndsWithItsContextEvenInASort(t *testing.T) {
	_, err := calculator.Run(&ending{t.Context(), 10}, large(20_000), plantest.Plan("sales select amount order amount"))
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkMillionRows(b *testing.B) {
	catalog := large(1_000_000)
	for _, c := range [][2]string{
		{"grouped sum", "sales group region select region, sum(amount)"},
		{"filtered count", "sales where gt(amount, 5000) select count()"},
		{"top ten", "sales select region, amount order amount desc limit 10"},
		{"median", "sales select median(amount)"},
		{"sum of products", "sales select sum(multiply(amount, amount))"},
	} {
		b.Run(c[0], func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				mustRun(b, catalog, c[1])
			}
		})
	}
}
