package wording

import (
	"reflect"
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/calculator"
	"github.com/moot/moot/agents/internal/choose"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

// phraser words the expressions of one plan.
type phraser struct {
	plan   *contracts.QueryPlan
	result *calculator.Result // if there is one, it tells which columns are dates
}

func list(items []string, last string) string {
	if n := len(items) - 1; n > 0 {
		return strings.Join(items[:n], ", ") + " " + last + " " + items[n]
	}
	return strings.Join(items, "")
}

func (p phraser) phrases(all []contracts.Expression) (texts []string) {
	for _, e := range all {
		texts = append(texts, p.phrase(e))
	}
	return texts
}

var (
	infixes = map[contracts.Operator]string{
		contracts.OpAdd: " plus ", contracts.OpSubtract: " minus ", contracts.OpMultiply: " times ",
		contracts.OpDivide: " divided by ", contracts.OpPercent: " as a percentage of ",
	}
	prefixes = map[contracts.Operator]string{
		contracts.OpAbs: "absolute value of ", contracts.OpFloor: "rounded-down ", contracts.OpNumberIn: "number in ",
		contracts.OpYear: "year of ", contracts.OpQuarter: "quarter of ", contracts.OpMonth: "month of ",
		contracts.OpDay: "day of the month of ", contracts.OpWeekday: "weekday of ", contracts.OpDateOf: "day of ",
		contracts.OpYearMonth: "month of ", contracts.OpYearQuarter: "quarter of ",
		contracts.OpSum: "total ", contracts.OpMean: "average ", contracts.OpMedian: "median ",
	}
)

// phrase words a value as a noun without an article.
func (p phraser) phrase(e contracts.Expression) string {
	if share := p.share(e); share != "" {
		return share
	}
	switch {
	case e.Op == contracts.OpColumn:
		return p.owner(e) + readable(e.Column)
	case e.Op == contracts.OpRow:
		return p.owner(e) + "row number"
	case e.Op == contracts.OpText:
		return `"` + clean(e.Value) + `"`
	case isConstant(e):
		return strings.Replace(e.Value, "T", " ", 1)
	case e.Op == contracts.OpQuery:
		return p.query(e.Query)
	case e.Op.Aggregates():
		return p.aggregate(e)
	case e.Op == contracts.OpDaysBetween:
		return "number of days from " + p.operand(e.Args[0], "") + " to " + p.operand(e.Args[1], "")
	case e.Op == contracts.OpAbs && e.Args[0].Op == contracts.OpSubtract:
		return "difference between " + p.operand(e.Args[0].Args[0], "the ") + " and " + p.operand(e.Args[0].Args[1], "the ")
	case strings.HasSuffix(prefixes[e.Op], " of ") && e.Op != contracts.OpAbs && e.Args[0].Table == "" && slices.Contains([]string{"date", "day"}, strings.ToLower(e.Args[0].Column)):
		return strings.TrimSuffix(prefixes[e.Op], " of ")
	case prefixes[e.Op] != "":
		return prefixes[e.Op] + p.operand(e.Args[0], "")
	case infixes[e.Op] != "":
		var operands []string
		for _, arg := range e.Args {
			operands = append(operands, p.operand(arg, ""))
		}
		return strings.Join(operands, infixes[e.Op])
	default:
		return "whether " + p.condition(e, false)
	}
}

func isConstant(e contracts.Expression) bool {
	return e.Op == contracts.OpNumber || e.Op == contracts.OpText || e.Op == contracts.OpDate
}

// definite is phrase with "the", if it takes one.
func (p phraser) definite(e contracts.Expression) string {
	text := p.phrase(e)
	bare := isConstant(e) || isCondition(e) || infixes[e.Op] != "" && isConstant(e.Args[0]) || strings.HasPrefix(text, "(")
	return choose.Either(bare, "", "the ") + text
}

// operand puts a phrase in brackets if it would not be clear where it ends.
func (p phraser) operand(e contracts.Expression, article string) string {
	word := p.phrase
	if article != "" {
		word = p.definite
	}
	text := word(e)
	if infixes[e.Op] != "" || e.Where != nil || e.Op == contracts.OpAbs || isCondition(e) ||
		e.Query != nil && (e.Query.Where != nil || strings.Contains(text, ",") || infixes[e.Query.Select[0].Value.Op] != "") {
		return "(" + text + ")"
	}
	return text
}

// owner names the table of a column that is joined, unless the column's name does.
func (p phraser) owner(e contracts.Expression) string {
	table := readable(e.Table)
	if e.Table == "" || e.Table == p.plan.Table || strings.HasPrefix(strings.ToLower(readable(e.Column)), strings.ToLower(strings.TrimSuffix(table, "s"))) {
		return ""
	}
	return table + choose.Either(strings.HasSuffix(table, "s"), "' ", "'s ")
}

func (p phraser) aggregate(e contracts.Expression) (text string) {
	counts := e.Op == contracts.OpCount || e.Op == contracts.OpCountDistinct
	switch {
	case len(e.Args) == 0:
		text = "number of rows"
	case counts && e.Args[0].Op == contracts.OpRow:
		text = "number of rows" + choose.Either(e.Args[0].Table == "", "", " of "+clean(e.Args[0].Table))
	case counts:
		text = "number of " + choose.Either(e.Op == contracts.OpCount, "", "different ") + p.operand(e.Args[0], "") + " values"
	case e.Op == contracts.OpMin || e.Op == contracts.OpMax:
		text = p.extreme(e.Args[0], e.Op == contracts.OpMax) + " " + p.operand(e.Args[0], "")
	default:
		text = p.operand(e.Args[0], "")
		stutters := strings.HasPrefix(strings.ToLower(text), "total") && e.Op == contracts.OpSum
		text = choose.Either(stutters, "sum of ", prefixes[e.Op]) + text
	}
	if e.Overall {
		text = "overall " + text
	}
	if e.Where != nil {
		text += " where " + p.condition(*e.Where, false)
	}
	return text
}

// share words a part of a count or sum as a percentage of the whole.
func (p phraser) share(e contracts.Expression) string {
	if e.Op != contracts.OpPercent {
		return ""
	}
	part, whole := e.Args[0], e.Args[1]
	if part.Op != whole.Op || part.Op != contracts.OpCount && part.Op != contracts.OpSum ||
		whole.Where != nil || part.Overall || !reflect.DeepEqual(part.Args, whole.Args) {
		return ""
	}
	if part.Op == contracts.OpCount {
		return "share of " + choose.Either(whole.Overall, "all ", "") + strings.TrimPrefix(p.aggregate(part), "number of ")
	}
	return "share of the " + choose.Either(whole.Overall, "overall ", "") + p.aggregate(part)
}

func (p phraser) isDate(e contracts.Expression) bool {
	switch e.Op {
	case contracts.OpDate, contracts.OpDateOf, contracts.OpYearMonth, contracts.OpYearQuarter:
		return true
	case contracts.OpMin, contracts.OpMax:
		return p.isDate(e.Args[0])
	case contracts.OpQuery:
		return p.isDate(e.Query.Select[0].Value)
	default:
		return p.result != nil && e.Op == contracts.OpColumn &&
			slices.ContainsFunc(p.result.Used, func(c *sheet.Column) bool { return c.Name == e.Column && c.Type == contracts.ColumnDate })
	}
}

// walk visits every expression of a plan and of its sub-queries.
func walk(plan *contracts.QueryPlan, visit func(contracts.Expression)) {
	var descend func(e *contracts.Expression)
	descend = func(e *contracts.Expression) {
		if e == nil {
			return
		}
		visit(*e)
		descend(e.Where)
		for i := range e.Args {
			descend(&e.Args[i])
		}
		if e.Query != nil {
			walk(e.Query, visit)
		}
	}
	descend(plan.Where)
	descend(plan.Having)
	for _, join := range plan.Joins {
		descend(&join.On)
	}
	for _, key := range plan.GroupBy {
		descend(&key)
	}
	for _, output := range plan.Select {
		descend(&output.Value)
	}
	for _, key := range plan.OrderBy {
		descend(&key.Value)
	}
}
