package explorer

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/moot/moot/agents/internal/calculator"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

const (
	// few is how many columns of each role are looked at, and how many joins and concepts.
	few       = 3
	maxGroups = 60
)

// idea is a question, and what it means.
type idea struct {
	kind     contracts.SuggestionKind
	wordings []string
	plan     contracts.QueryPlan
	// other is a second table that it names.
	other   string
	measure string

	rows     json.RawMessage
	interest float64
}

// muse gathers the ideas about one table.
type muse struct {
	tables *sheet.Catalog
	table  *sheet.Table
	ideas  []idea
}

func (s *survey) ideasFor(ctx context.Context, t contracts.TableSummary) ([]idea, error) {
	names := []string{t.Name}
	for _, link := range s.view.Links {
		if link.ToTable == t.Name && len(names) <= few && !slices.Contains(names, link.Table) && s.affordable(*s.view.Table(link.Table)) {
			names = append(names, link.Table)
		}
	}
	loaded, err := s.view.Load(ctx, names)
	if err != nil || loaded.Table(t.Name) == nil {
		return nil, err
	}
	got, err := s.job.Client().TableGet(ctx, contracts.GetTable{Name: t.Name, Version: t.Version})
	if err != nil {
		return nil, err
	}
	var profile contracts.TableProfile
	if err := json.Unmarshal(got.Table.Report, &profile); err != nil {
		return nil, err
	}
	m := &muse{tables: loaded.Catalog, table: loaded.Table(t.Name)}
	// A column whose reading is a guess would make A0 open a choice.
	pick := func(fits func(contracts.ColumnProfile) bool) (picked []contracts.ColumnProfile) {
		for _, p := range profile.Columns {
			if c := m.table.Column(p.Name); c != nil && c.Unsure == "" && len(picked) < few && fits(p) {
				picked = append(picked, p)
			}
		}
		return picked
	}
	measures := pick(func(p contracts.ColumnProfile) bool { return p.Role == contracts.ColumnIsMeasure })
	times := pick(func(p contracts.ColumnProfile) bool {
		return p.Role == contracts.ColumnIsDate || p.Role == contracts.ColumnIsYear
	})
	labels := pick(func(p contracts.ColumnProfile) bool {
		return p.Role == contracts.ColumnIsLabel && !p.Unique && p.Distinct >= 3 && p.Distinct <= maxGroups
	})
	if len(times) > 0 {
		m.trends(ctx, times[0], measures)
	}
	m.outliers(ctx, labels, measures)
	m.gaps(ctx, pick(func(p contracts.ColumnProfile) bool { return p.Empty > 0 && p.Distinct > 0 }))
	m.concepts(ctx, s.asked)
	return m.ideas, ctx.Err()
}

// numbers runs a plan, and gives its last column, but for unknown values. A plan
// that the data does not bear gives none.
func (m *muse) numbers(ctx context.Context, plan contracts.QueryPlan) (values []float64, rows json.RawMessage) {
	result, err := calculator.Run(ctx, m.tables, &plan)
	if err != nil || result.Cut() {
		return nil, nil
	}
	for _, row := range result.Rows {
		if v, err := strconv.ParseFloat(row[len(row)-1].Text, 64); err == nil && row[0].Kind != calculator.Unknown {
			values = append(values, v)
		}
	}
	rows, _ = json.Marshal(result.Rows) // each value has a form in JSON
	return values, rows
}

// weigh keeps an idea, with the interest of its values. It reports whether there were any.
func (m *muse) weigh(ctx context.Context, i idea, interest func([]float64) float64) bool {
	values, rows := m.numbers(ctx, i.plan)
	if len(values) > 0 {
		if i.rows, i.interest = rows, interest(values); i.interest > 0 { // and so a number
			m.ideas = append(m.ideas, i)
		}
	}
	return i.interest > 0
}

func (m *muse) plan(values ...contracts.Expression) contracts.QueryPlan {
	plan := contracts.QueryPlan{Table: m.table.Name}
	for i, value := range values {
		plan.Select = append(plan.Select, contracts.PlanOutput{Name: strconv.Itoa(i), Value: value})
	}
	return plan
}

func (m *muse) grouped(by, value contracts.Expression) contracts.QueryPlan {
	plan := m.plan(by, value)
	plan.GroupBy, plan.OrderBy = []contracts.Expression{by}, []contracts.PlanOrdering{{Value: by}}
	return plan
}

func (m *muse) counting(where contracts.Expression) contracts.QueryPlan {
	plan := m.plan(apply(contracts.OpCount))
	plan.Where = &where
	return plan
}

func column(name string) contracts.Expression {
	return contracts.Expression{Op: contracts.OpColumn, Column: name}
}

func apply(op contracts.Operator, args ...contracts.Expression) contracts.Expression {
	return contracts.Expression{Op: op, Args: args}
}

// say fills names into a sentence.
func say(format string, names ...string) string {
	words := make([]any, len(names))
	for i, name := range names {
		words[i] = strings.Join(strings.Fields(strings.ReplaceAll(name, "_", " ")), " ")
	}
	return fmt.Sprintf(format, words...)
}
