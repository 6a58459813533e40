package chart

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/moot/moot/contracts"
)

var (
	label  = contracts.Expression{Op: contracts.OpColumn, Column: "label"}
	amount = contracts.Expression{Op: contracts.OpColumn, Column: "amount"}
	total  = contracts.Expression{Op: contracts.OpSum, Args: []contracts.Expression{amount}}
)

type change = func(*contracts.QueryAnswer)

func chartsOf(t *testing.T, rows string, changes ...change) []Chart {
	t.Helper()
	return Of(answerOf(t, rows, changes...))
}

func answerOf(t *testing.T, rows string, changes ...change) contracts.QueryAnswer {
	t.Helper()
	answer := contracts.QueryAnswer{Columns: []string{"label", "total"}, Plan: &contracts.QueryPlan{
		GroupBy: []contracts.Expression{label}, Select: []contracts.PlanOutput{{Value: label}, {Value: total}},
	}}
	if err := json.Unmarshal([]byte("["+rows+"]"), &answer.Rows); err != nil {
		t.Fatal(err)
	}
	answer.TotalRows = len(answer.Rows)
	for _, change := range changes {
		change(&answer)
	}
	return answer
}

func TestWhichChartSuits(t *testing.T) {
	const months, years = `["2024-01",1],["2024-02",2],["2024-03",3]`, `[2022,1],[2023,2],[2024,3]`
	same := func(*contracts.QueryAnswer) {}
	for name, c := range map[string]struct {
		rows, want string
		change     change
	}{
		"names":           {`["a",1],["b",2]`, "bars", same},
		"all zero":        {`["a",0],["b",0]`, "bars", same},
		"months":          {months, "line", same},
		"quarters":        {`["2023-Q4",1],["2024-Q1",2],["2024-Q2",3]`, "line", same},
		"two months":      {`["2024-01",1],["2024-02",2]`, "bars", same},
		"an empty month":  {months + `,[null,4]`, "bars", same},
		"ranked months":   {months, "bars", func(a *contracts.QueryAnswer) { a.Plan.OrderBy = []contracts.PlanOrdering{{Value: total}} }},
		"numbers":         {years, "bars", same},
		"years":           {years, "line", func(a *contracts.QueryAnswer) { a.Plan.Select[0].Value.Op = contracts.OpYear }},
		"one row":         {`["a",1]`, "", same},
		"one value":       {`["a",1],["b",null]`, "", same},
		"text":            {`["a","1"],["b","2"]`, "", same},
		"too large":       {`["a",1e308],["b",-1e308]`, "", same},
		"too many":        {strings.Repeat(`["a",1],`, maxBars) + `["b",2]`, "", same},
		"cut short":       {months, "", func(a *contracts.QueryAnswer) { a.TotalRows++ }},
		"two groupings":   {months, "", func(a *contracts.QueryAnswer) { a.Plan.GroupBy = append(a.Plan.GroupBy, amount) }},
		"a plain listing": {`["a",1],["b",2]`, "", func(a *contracts.QueryAnswer) { a.Plan.Select[1].Value = amount }},
	} {
		got := ""
		for _, chart := range chartsOf(t, c.rows, c.change) {
			if got = "bars"; chart.Line != nil {
				got = "line"
			}
			if laid := fmt.Sprint(chart.Bars, chart.Line); strings.Contains(laid, "NaN") || strings.Contains(laid, "Inf") {
				t.Errorf("%s is laid out as %s", name, laid)
			}
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestBarsBeginAtZero(t *testing.T) {
	got := chartsOf(t, `["a",30],["b",-10],[null,null]`)[0].Bars
	if want := []Bar{{"a", "30", 25, 75, false}, {"b", "-10", 0, 25, true}, {"", "", 25, 0, false}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestALineKeepsDistancesAndGaps(t *testing.T) {
	line := chartsOf(t, `["2024-01-11",1900],["2024-01-01",0],["2024-01-02",1000],["2024-01-06",null]`)[0].Line
	if want := "M0 100L0 100L10 50M100 5L100 5"; line.Path != want {
		t.Errorf("the path is %s, want %s", line.Path, want)
	}
	if want := []Tick{{"0", 100, ""}, {"500", 75, ""}, {"1k", 50, ""}, {"1.5k", 25, ""}, {"2k", 0, ""}}; !slices.Equal(line.Levels, want) {
		t.Errorf("the levels are %v, want %v", line.Levels, want)
	}
}

func TestFiguresAreAlignedAndRounded(t *testing.T) {
	for rows, want := range map[string][]string{
		`[2023,-1234567.5],[2024,800],[2025,null]`: {"-1,234,567.5", "800.0", ""},
		`[2023,10.666666666666],[2024,-100]`:       {"10.67", "-100.00"},
		`[2023,0.000123456],[2024,0]`:              {"0.00012", "0.00000"},
		`[2023,12345678901234567890.1234]`:         {"12,345,678,901,234,567,890.1234"},
		`[2023,"2024-01-01"]`:                      nil,
	} {
		answer := answerOf(t, rows)
		if got := Figures(answer, 1); !slices.Equal(got, want) {
			t.Errorf("%s is written as %q, want %q", rows, got, want)
		}
		if got := Figures(answer, 0); got != nil {
			t.Errorf("years are written as %q", got)
		}
	}
}
