package wording

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/calculator"
	"github.com/moot/moot/agents/internal/choose"
	"github.com/moot/moot/contracts"
)

// How much of a result a sentence gives.
const (
	shownRows    = 5
	shownNames   = 10 // rows, if there is one column
	shownColumns = 6
)

// answer is a result with its plan. Its columns are labels, which tell the rows apart, and values.
type answer struct {
	phraser
	labels, values []int
}

func newAnswer(plan *contracts.QueryPlan, result *calculator.Result) answer {
	a := answer{phraser: phraser{plan, result}}
	for c, output := range plan.Select {
		if slices.ContainsFunc(plan.GroupBy, func(key contracts.Expression) bool { return a.phrase(key) == a.phrase(output.Value) }) {
			a.labels = append(a.labels, c)
		} else {
			a.values = append(a.values, c)
		}
	}
	if len(a.labels) == 0 {
		a.labels, a.values = a.values[:1], a.values[1:]
	}
	return a
}

// Sentence words the result of a plan. It passes [Guard].
func Sentence(plan *contracts.QueryPlan, result *calculator.Result) string {
	a := newAnswer(plan, result)
	first := plan.Select[0].Value
	single := len(result.Rows) == 1 && len(plan.Select) == 1
	whole := len(plan.GroupBy) == 0 && plan.Having == nil && a.selection() == ""
	switch {
	case single && whole && reflect.DeepEqual(first, contracts.Expression{Op: contracts.OpCount}):
		return fmt.Sprintf("There %s in %s.", choose.Either(result.Rows[0][0].Text == "1", "is 1 row", "are "+a.cell(0, 0)+" rows"), a.scope())
	case single && result.Rows[0][0].Kind == calculator.YesNo:
		holds := result.Rows[0][0].Text == "true"
		return fmt.Sprintf("%s: in %s%s, %s.", choose.Either(holds, "Yes", "No"), a.scope(), a.among(), a.condition(first, !holds))
	case result.Matched == 0 && a.blank():
		return fmt.Sprintf("There are no rows in %s, so there is no %s.", a.rows(), choose.Either(isCondition(first), "answer to ", "")+a.phrase(first))
	case len(result.Rows) == 0:
		return fmt.Sprintf("In %s, there is no %s%s.", a.scope(), choose.Either(isCondition(first), "answer to ", "")+a.subject(), a.selection())
	case len(result.Rows) == 1 && result.Total == 1 && (a.selection() == "" || len(plan.Select) == 1 && first.Op != contracts.OpColumn):
		return fmt.Sprintf("In %s%s, %s.", a.scope(), a.among(), a.facts())
	default:
		return fmt.Sprintf("In %s, %s %s.", a.scope(), a.heading(), a.listing())
	}
}

// blank reports whether the result has no value at all.
func (a answer) blank() bool {
	return len(a.result.Rows) == 0 || !slices.ContainsFunc(a.result.Rows[0], func(v calculator.Value) bool { return v.Kind != calculator.Unknown })
}

// rows names the table with its condition.
func (a answer) rows() string {
	if a.plan.Where == nil {
		return clean(a.plan.Table)
	}
	return clean(a.plan.Table) + " where " + a.condition(*a.plan.Where, false)
}

// scope adds the condition on groups, and any grouping that the columns do not show.
func (a answer) scope() string {
	text := a.rows()
	if len(a.plan.GroupBy) > 0 && !a.byLabels() {
		text += ", by " + list(a.phrases(a.plan.GroupBy), "and")
	}
	if a.plan.Having != nil {
		text += ", for groups where " + a.condition(*a.plan.Having, false)
	}
	return text
}

// byLabels reports whether the labels are the keys of the groups.
func (a answer) byLabels() bool {
	return len(a.plan.GroupBy) > 0 && !slices.ContainsFunc(a.phrases(a.plan.GroupBy), func(key string) bool { return !slices.Contains(a.names(a.labels), key) })
}

func (a answer) among() string {
	if selection := a.selection(); selection != "" {
		return ", for the " + choose.Either(len(a.plan.GroupBy) > 0, "group", "row") + selection
	}
	return ""
}

func (a answer) names(columns []int) (names []string) {
	for _, c := range columns {
		names = append(names, a.phrase(a.plan.Select[c].Value))
	}
	return names
}

func (a answer) subject() string { return list(a.names(a.labels), "and") }

func (a answer) cell(row, column int) string {
	text, _ := display(a.result.Rows[row][column], a.plan.Select[column].Value, a.result.Columns[column].Unit)
	return text
}

// facts gives each column of the only row.
func (a answer) facts() string {
	var facts []string
	for c, output := range a.plan.Select[:min(len(a.plan.Select), shownColumns)] {
		text, rounded := display(a.result.Rows[0][c], output.Value, a.result.Columns[c].Unit)
		name := choose.Either(isCondition(output.Value), "the answer to ", "") + a.definite(output.Value)
		facts = append(facts, name+" is "+choose.Either(rounded, "about ", "")+text)
	}
	if len(a.plan.Select) > shownColumns {
		facts = append(facts, "further columns are in the table")
	}
	return list(facts, "and")
}

// heading says what the listed rows are, up to the verb.
func (a answer) heading() string {
	total, selection := a.result.Total, a.selection()
	subjects := choose.Either(a.plan.Distinct, "different ", "") + choose.Either(len(a.labels) == 1, plural(a.subject()), "combinations of "+a.subject())
	switch {
	case total == 1:
		return "the " + a.subject() + selection + choose.Either(len(a.labels) == 1, " is", " are")
	case a.plan.Limit == 1:
		return "the " + subjects + selection + " are, in a tie,"
	case a.plan.Limit > 0 && total > a.plan.Limit:
		return fmt.Sprintf("the %d %s%s are, with ties,", a.plan.Limit, subjects, selection)
	case selection != "":
		return fmt.Sprintf("the %d %s%s are", total, subjects, selection)
	}
	var keys []string
	for _, key := range a.plan.OrderBy {
		if len(a.labels) > 1 || key.Descending || a.phrase(key.Value) != a.subject() {
			keys = append(keys, a.sortKey(key))
		}
	}
	sorted := choose.Either(len(keys) == 0, "", ", sorted by "+list(keys, "and then by")+",")
	if a.perLabel() {
		return a.definite(a.plan.Select[a.values[0]].Value) + " by " + a.subject() + sorted + " is:"
	}
	if a.labelsRepeat() {
		return fmt.Sprintf("the %s of the %d rows%s are", subjects, total, sorted)
	}
	return fmt.Sprintf("the %d %s%s are", total, subjects, sorted)
}

// labelsRepeat reports whether there may be fewer names than rows.
func (a answer) labelsRepeat() bool {
	seen := map[string]bool{}
	for _, row := range a.result.Rows {
		seen[row[a.labels[0]].Text] = true
	}
	return !a.byLabels() && len(seen) < a.result.Total
}

// perLabel reports whether the result is one measure for each group.
func (a answer) perLabel() bool {
	return a.byLabels() && len(a.values) == 1 && a.selection() == "" && !isCondition(a.plan.Select[a.values[0]].Value)
}

// listing gives the first rows, each as its labels with its values in brackets.
func (a answer) listing() string {
	values := a.values[:min(len(a.values), shownColumns-1)]
	names, shown := a.names(values), shownRows
	if len(a.plan.Select) == 1 {
		shown = shownNames
	}
	named := a.perLabel() || len(values) == 1 && a.selection() != "" && len(a.plan.OrderBy) == 1 && a.phrase(a.plan.OrderBy[0].Value) == names[0]
	var items []string
	for row := range min(len(a.result.Rows), shown) {
		var labels, details []string
		for _, c := range a.labels {
			labels = append(labels, a.cell(row, c))
		}
		for i, c := range values {
			details = append(details, choose.Either(named, "", names[i]+": ")+a.cell(row, c))
		}
		items = append(items, strings.Join(labels, " / ")+choose.Either(len(details) == 0, "", " ("+strings.Join(details, "; ")+")"))
	}
	if more := a.result.Total - len(items); more > 0 {
		items = append(items, separated(fmt.Sprint(more))+" more")
	}
	return list(items, "and")
}
