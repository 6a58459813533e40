package explorer

import (
	"context"
	"math"
	"slices"

	"github.com/moot/moot/contracts"
)

// The measures of interest, as people are told them. Each gives 0 to 1.
const (
	byTrend    = "how steadily the periods rise or fall (their correlation with time), times their range as a share of the largest"
	byDistance = "how far the extreme lies from the median, as a share of the larger of the two"
	byShare    = "the square root of the share of rows that are concerned"
	bySpread   = "the range of its values as a share of the largest"
)

// trends looks at years, or at months where there are too few of those.
func (m *muse) trends(ctx context.Context, when contracts.ColumnProfile, measures []contracts.ColumnProfile) {
	type period struct {
		name  string
		value contracts.Expression
	}
	periods := []period{{when.Name, column(when.Name)}}
	if when.Role == contracts.ColumnIsDate {
		periods = []period{{"year", apply(contracts.OpYear, column(when.Name))}, {"month", apply(contracts.OpYearMonth, column(when.Name))}}
	}
	try := func(value contracts.Expression, formats []string, names ...string) {
		for _, p := range periods {
			i := idea{kind: contracts.SuggestTrend, plan: m.grouped(p.value, value), measure: byTrend}
			for _, format := range formats {
				i.wordings = append(i.wordings, say(format, append([]string{m.table.Name, p.name}, names...)...))
			}
			if m.weigh(ctx, i, trend) {
				return
			}
		}
	}
	try(apply(contracts.OpCount), []string{"How many %s are there per %s?", "How many rows are there in %s per %s?"})
	for _, c := range measures {
		try(apply(contracts.OpMean, column(c.Name)), []string{"What is the average %[3]s in %[1]s by %[2]s?"}, c.Name)
	}
}

func (m *muse) outliers(ctx context.Context, labels, measures []contracts.ColumnProfile) {
	for _, c := range measures {
		for _, label := range labels {
			m.weigh(ctx, idea{
				kind: contracts.SuggestOutlier, plan: m.grouped(column(label.Name), apply(contracts.OpMean, column(c.Name))), measure: byDistance,
				wordings: []string{say("What is the average %s in %s by %s?", c.Name, m.table.Name, label.Name)},
			}, farthest)
		}
		median, _ := m.numbers(ctx, m.plan(apply(contracts.OpMedian, column(c.Name))))
		if len(median) == 0 || m.table.Rows() < 5 {
			continue
		}
		// The largest of many values is always far out, so it counts only from three times the median.
		m.weigh(ctx, idea{
			kind: contracts.SuggestOutlier, plan: m.plan(apply(contracts.OpMedian, column(c.Name)), apply(contracts.OpMax, column(c.Name))), measure: byDistance,
			wordings: []string{say("What are the median and the maximum %s in %s?", c.Name, m.table.Name)},
		}, func(highest []float64) float64 {
			if highest[0] < 3*math.Abs(median[0]) {
				return 0
			}
			return distance(highest[0], median[0])
		})
	}
}

func (m *muse) gaps(ctx context.Context, holed []contracts.ColumnProfile) {
	for _, c := range holed {
		m.weigh(ctx, idea{
			kind: contracts.SuggestGap, plan: m.counting(apply(contracts.OpEmpty, column(c.Name))), measure: byShare,
			wordings: []string{say("How many %s have no %s?", m.table.Name, c.Name), say("How many rows in %s have an empty %s?", m.table.Name, c.Name)},
		}, m.share)
	}
	for _, link := range m.tables.Links {
		if link.ToTable != m.table.Name {
			continue
		}
		children := contracts.QueryPlan{
			Table: link.Table, Select: []contracts.PlanOutput{{Name: "parent", Value: column(link.Column)}},
			Where: new(apply(contracts.OpNot, apply(contracts.OpEmpty, column(link.Column)))),
		}
		m.weigh(ctx, idea{
			kind: contracts.SuggestGap, other: link.Table, measure: byShare, wordings: []string{say("How many %s have no %s?", m.table.Name, link.Table)},
			plan: m.counting(apply(contracts.OpNot, apply(contracts.OpIn, column(link.ToColumn), contracts.Expression{Op: contracts.OpQuery, Query: &children}))),
		}, m.share)
	}
}

// concepts looks at the filters and formulas that no recent question has used.
func (m *muse) concepts(ctx context.Context, asked []string) {
	left := few
	for _, c := range m.tables.Concepts {
		if c.Table != m.table.Name || c.Value.Op == contracts.OpColumn || slices.Contains(asked, c.Key) || left == 0 {
			continue
		}
		left--
		if m.weigh(ctx, idea{
			kind: contracts.SuggestConcept, plan: m.counting(c.Value), measure: byShare,
			wordings: []string{say("How many %s are %s?", m.table.Name, c.Names[0]), say("How many %s are there?", c.Names[0])},
		}, m.share) {
			continue
		}
		lowest, _ := m.numbers(ctx, m.plan(apply(contracts.OpMin, c.Value)))
		highest, _ := m.numbers(ctx, m.plan(apply(contracts.OpMax, c.Value)))
		if len(lowest) > 0 && len(highest) > 0 {
			m.weigh(ctx, idea{
				kind: contracts.SuggestConcept, plan: m.plan(apply(contracts.OpSum, c.Value)), measure: bySpread,
				wordings: []string{say("What is the total %s in %s?", c.Names[0], m.table.Name)},
			}, func([]float64) float64 { return distance(lowest[0], highest[0]) })
		}
	}
}

func (m *muse) share(count []float64) float64 { return math.Sqrt(count[0] / float64(m.table.Rows())) }

func distance(a, b float64) float64 { return min(1, math.Abs(a-b)/max(math.Abs(a), math.Abs(b))) }

func farthest(values []float64) float64 {
	if len(values) < 3 {
		return 0
	}
	slices.Sort(values)
	median := (values[(len(values)-1)/2] + values[len(values)/2]) / 2
	if median-values[0] > values[len(values)-1]-median {
		return distance(values[0], median)
	}
	return distance(values[len(values)-1], median)
}

func trend(values []float64) float64 {
	if len(values) < 3 || len(values) > maxGroups {
		return 0
	}
	var mean, together, ofTime, ofValues float64
	for _, v := range values {
		mean += v / float64(len(values))
	}
	for i, v := range values {
		t := float64(i) - float64(len(values)-1)/2
		together, ofTime, ofValues = together+t*(v-mean), ofTime+t*t, ofValues+(v-mean)*(v-mean)
	}
	return math.Abs(together) / math.Sqrt(ofTime*ofValues) * distance(slices.Min(values), slices.Max(values))
}
