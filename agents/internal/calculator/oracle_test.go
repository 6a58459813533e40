package calculator_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

// oracle follows docs/plans.md row by row, on fractions, from the cells' texts.
// It shares no code with the calculator.
type oracle struct {
	catalog *sheet.Catalog
	places  map[string][]uint32 // if a table is an excerpt, where its rows stood
	answers map[*contracts.QueryPlan][][]cell
}

// joined has the row of each table that has one.
type joined map[string]int

// item is a row or a group, within all rows that met the condition.
type item struct {
	plan       *contracts.QueryPlan
	group, all []joined
}

func (o *oracle) run(plan *contracts.QueryPlan) [][]cell {
	if rows, done := o.answers[plan]; done {
		return rows
	}
	rows := slices.DeleteFunc(o.join(plan), func(row joined) bool { return !o.holds(plan.Where, item{plan: plan, group: []joined{row}}) })
	items := slices.DeleteFunc(o.group(plan, rows), func(it item) bool { return !o.holds(plan.Having, it) })
	if plan.Limit > 0 && len(plan.OrderBy) > 0 {
		items = slices.DeleteFunc(items, func(it item) bool { return !o.value(plan.OrderBy[0].Value, it).known() })
	}
	slices.SortStableFunc(items, o.order)
	var result [][]cell
	var kept []item
	for _, it := range items {
		var row []cell
		for _, output := range plan.Select {
			row = append(row, o.value(output.Value, it))
		}
		if plan.Distinct && slices.ContainsFunc(result, func(other []cell) bool { return fmt.Sprint(other) == fmt.Sprint(row) }) {
			continue
		}
		if last := plan.Offset + plan.Limit - 1; plan.Limit > 0 && len(kept) > last && (len(plan.OrderBy) == 0 || o.order(kept[last], it) != 0) {
			break
		}
		result, kept = append(result, row), append(kept, it)
	}
	o.answers[plan] = result[min(plan.Offset, len(result)):]
	return o.answers[plan]
}

func (o *oracle) join(plan *contracts.QueryPlan) (rows []joined) {
	for i := range o.catalog.Table(plan.Table).Rows() {
		rows = append(rows, joined{plan.Table: i})
	}
	for _, join := range plan.Joins {
		var wider []joined
		for _, row := range rows {
			before := len(wider)
			for i := range o.catalog.Table(join.Table).Rows() {
				if equal(o.value(join.On, item{plan: plan, group: []joined{row}}), o.cell(join.Table, join.Column, i)).yes() {
					both := joined{join.Table: i}
					for table, at := range row {
						both[table] = at
					}
					wider = append(wider, both)
				}
			}
			if len(wider) == before {
				wider = append(wider, row)
			}
		}
		rows = wider
	}
	return rows
}

func (o *oracle) group(plan *contracts.QueryPlan, rows []joined) (items []item) {
	ofRows := false
	for _, output := range plan.Select {
		ofRows = ofRows || len(tablesOf(output.Value, plan)) > 0
	}
	for _, ordering := range plan.OrderBy {
		ofRows = ofRows || len(tablesOf(ordering.Value, plan)) > 0
	}
	if len(plan.GroupBy) == 0 && !ofRows {
		return []item{{plan, rows, rows}}
	}
	var keys []string
	for i, row := range rows {
		key := fmt.Sprint(i)
		if len(plan.GroupBy) > 0 {
			key = ""
			for _, e := range plan.GroupBy {
				key += "|" + o.value(e, item{plan: plan, group: []joined{row}}).String()
			}
		}
		if !slices.Contains(keys, key) {
			keys, items = append(keys, key), append(items, item{plan: plan, all: rows})
		}
		it := &items[slices.Index(keys, key)]
		it.group = append(it.group, row)
	}
	return items
}

// tablesOf names the tables that an expression reads outside aggregates.
func tablesOf(e contracts.Expression, plan *contracts.QueryPlan) (names []string) {
	switch {
	case (e.Op == "column" || e.Op == "row") && e.Table == "":
		return []string{plan.Table}
	case e.Op == "column" || e.Op == "row":
		return []string{e.Table}
	case e.Op.Aggregates():
		return nil
	}
	for _, arg := range e.Args {
		names = append(names, tablesOf(arg, plan)...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (o *oracle) order(a, b item) int {
	for _, key := range a.plan.OrderBy {
		x, y := o.value(key.Value, a), o.value(key.Value, b)
		if key.Value.Op == "weekday" && x.known() && y.known() {
			const week = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
			x, y = whole(strings.Index(week, x.written)), whole(strings.Index(week, y.written))
		}
		switch {
		case x.known() && y.known() && compare(x, y) != 0 && key.Descending:
			return compare(y, x)
		case x.known() && y.known() && compare(x, y) != 0:
			return compare(x, y)
		case x.known() && !y.known():
			return -1
		case !x.known() && y.known():
			return 1
		}
	}
	return 0
}

func (o *oracle) holds(e *contracts.Expression, it item) bool {
	return e == nil || o.value(*e, it).yes()
}

func (o *oracle) aggregate(e contracts.Expression, it item) cell {
	rows, counted := it.group, it.plan.Table
	if e.Overall {
		rows = it.all
	}
	if len(e.Args) > 0 {
		if names := tablesOf(e.Args[0], it.plan); len(names) == 1 {
			counted = names[0]
		} else if len(names) > 1 {
			counted = "sales"
		}
	}
	var values []cell
	seen := map[int]bool{}
	for _, row := range rows {
		one := item{plan: it.plan, group: []joined{row}}
		at, present := row[counted]
		if !present || seen[at] || !o.holds(e.Where, one) {
			continue
		}
		if seen[at] = true; len(e.Args) == 0 {
			values = append(values, whole(1))
		} else if v := o.value(e.Args[0], one); v.known() {
			values = append(values, v)
		}
	}
	slices.SortStableFunc(values, compare)
	n, sum := len(values), whole(0)
	switch {
	case e.Op == "count":
		return whole(n)
	case e.Op == "count_distinct":
		return whole(len(slices.CompactFunc(values, func(a, b cell) bool { return compare(a, b) == 0 })))
	case n == 0:
		return cell{}
	case e.Op == "min":
		return values[0]
	case e.Op == "max":
		return values[slices.IndexFunc(values, func(v cell) bool { return compare(v, values[n-1]) == 0 })]
	case e.Op == "median":
		sum.n.Add(values[(n-1)/2].n, values[n/2].n).Quo(sum.n, whole(2).n)
		return sum
	}
	for _, v := range values {
		sum.n.Add(sum.n, v.n)
	}
	if e.Op == "mean" {
		return quotient(sum.n, whole(n).n)
	}
	return sum
}
