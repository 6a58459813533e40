// Package chart writes an answer's figures, and lays out a chart if one suits it.
// All places are percentages, so a drawing fits any width and its text keeps its size.
//
// A chart never leaves out a value: a result that it cannot show whole gets none.
package chart

import (
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"strconv"

	"github.com/moot/moot/contracts"
)

const (
	maxBars     = 30
	maxMeasures = 3
	// maxValue leaves room to subtract and round without overflow.
	maxValue = 1e300
)

// Chart shows one column of a result, as bars or as a line.
type Chart struct {
	Measure, By string
	Bars        []Bar
	Line        *Line
}

// Bar is a row. It reaches from zero to its value.
type Bar struct {
	Label, Value string
	X, Width     float64
	Negative     bool
}

// datum is a row with one measure. An unknown value has no text.
type datum struct {
	label, text string
	value, time float64
}

// Of gives a chart for each measure of a result that has one label in each row.
func Of(answer contracts.QueryAnswer) (charts []Chart) {
	plan, columns := answer.Plan, answer.Columns
	if plan == nil || len(plan.GroupBy) > 1 || len(plan.Select) != len(columns) || len(columns) < 2 || len(columns) > 1+maxMeasures ||
		len(answer.Rows) < 2 || answer.TotalRows > len(answer.Rows) || aggregates(plan.Select[0].Value) {
		return nil
	}
	ranking := plan.Limit > 0 || len(plan.OrderBy) > 0 && !reflect.DeepEqual(plan.OrderBy[0].Value, plan.Select[0].Value)
	for i := 1; i < len(columns); i++ {
		data := dataOf(answer.Rows, i)
		if data == nil || !measures(plan, plan.Select[i].Value) {
			continue
		}
		for row, figure := range Figures(answer, i) {
			data[row].text = figure
		}
		chart := Chart{Measure: columns[i], By: columns[0]}
		switch {
		case !ranking && len(data) > 2 && placeInTime(data, plan.Select[0]):
			chart.Line = lineOf(data)
		case len(data) <= maxBars:
			chart.Bars = barsOf(data)
		default:
			continue
		}
		charts = append(charts, chart)
	}
	return charts
}

// measures tells an amount from a number that only names something.
func measures(plan *contracts.QueryPlan, value contracts.Expression) bool {
	return aggregates(value) || slices.ContainsFunc(plan.OrderBy, func(o contracts.PlanOrdering) bool { return reflect.DeepEqual(o.Value, value) })
}

func aggregates(e contracts.Expression) bool {
	return e.Op.Aggregates() || slices.ContainsFunc(e.Args, aggregates)
}

// dataOf gives nil unless the column has only numbers, and at least two.
func dataOf(rows [][]json.RawMessage, column int) (data []datum) {
	known := 0
	for _, row := range rows {
		if len(row) <= column {
			return nil
		}
		var d datum
		if json.Unmarshal(row[0], &d.label) != nil {
			d.label = string(row[0])
		}
		if text := string(row[column]); text != "null" {
			value, err := strconv.ParseFloat(text, 64)
			if err != nil || math.Abs(value) > maxValue {
				return nil
			}
			d.text, d.value = text, value
			known++
		}
		data = append(data, d)
	}
	if known < 2 {
		return nil
	}
	return data
}

// scale turns values into percentages.
type scale struct{ low, high float64 }

// scaleOf includes zero, so that lengths and heights compare truly.
func scaleOf(data []datum) (s scale) {
	for _, d := range data {
		s = scale{min(s.low, d.value), max(s.high, d.value)}
	}
	if s.high-s.low < 1/maxValue {
		s.high = 1
	}
	return s
}

func (s scale) place(value float64) float64 { return rounded(100 * (value - s.low) / (s.high - s.low)) }

func rounded(percent float64) float64 { return math.Round(percent*100) / 100 }

func barsOf(data []datum) (bars []Bar) {
	s := scaleOf(data)
	for _, d := range data {
		from, to := s.place(min(0, d.value)), s.place(max(0, d.value))
		bars = append(bars, Bar{Label: d.label, Value: d.text, X: from, Width: rounded(to - from), Negative: d.value < 0})
	}
	return bars
}
