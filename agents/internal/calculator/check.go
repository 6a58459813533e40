package calculator

import (
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

// The bounds of a plan, with its sub-queries.
const (
	maxDepth   = 32
	maxNodes   = 2000
	maxQueries = 16
	maxJoins   = 8
	maxOutputs = 500
	maxText    = 4096
	maxCost    = 1_000_000_000 // in comparisons of one row
)

// program is a checked plan, whose names are resolved.
type program struct {
	catalog *sheet.Catalog
	root    *query
	queries []*query
	used    []*sheet.Column
	notes   notes
	nodes   int
}

type query struct {
	plan                    *contracts.QueryPlan
	slots                   []slot // the plan's table, and then those joined
	where, having           *node
	groupBy, outputs, order []*node
	aggregates              []*node
	grouped                 bool
	weight                  int // the cost of each row
}

func compile(catalog *sheet.Catalog, plan *contracts.QueryPlan) (_ *program, err error) {
	defer catch(&err)
	if plan == nil {
		refuse("there is no plan")
	}
	p := &program{catalog: catalog}
	p.root = p.query(plan, 0)
	cost := 0
	for _, q := range p.queries {
		cost += q.weight * q.largestTable()
	}
	checkCost(cost)
	return p, nil
}

func checkCost(cost int) {
	if cost > maxCost {
		refuse("the plan is too much work for tables of this size: ask for fewer things at once")
	}
}

func (q *query) largestTable() (rows int) {
	for _, s := range q.slots {
		rows = max(rows, s.table.Rows())
	}
	return rows
}

func (p *program) query(plan *contracts.QueryPlan, depth int) *query {
	q := &query{plan: plan}
	switch p.queries = append(p.queries, q); {
	case len(p.queries) > 1+maxQueries:
		refuse("a plan may have %d sub-queries: ask for fewer things at once", maxQueries)
	case len(plan.Joins) > maxJoins:
		refuse("the plan has %d joins, and may have %d", len(plan.Joins), maxJoins)
	case len(plan.Select) == 0 || len(plan.Select) > maxOutputs:
		refuse("select has %d columns, and needs 1 to %d", len(plan.Select), maxOutputs)
	case plan.Offset < 0 || plan.Limit < 0:
		refuse("offset and limit cannot be negative: to take the last rows, reverse the order")
	}
	q.slots = []slot{{table: p.table(plan.Table)}}
	for _, join := range plan.Joins {
		q.slots = append(q.slots, p.join(q, join))
	}
	in := func(part string, aggregates bool) scope { return scope{p, q, part, aggregates, depth} }
	q.where = in("where", false).condition(plan.Where)
	for i := range plan.GroupBy {
		q.groupBy = append(q.groupBy, in("group_by", false).node(&plan.GroupBy[i]))
	}
	q.having = in("having", true).condition(plan.Having)
	for i, output := range plan.Select {
		if strings.TrimSpace(output.Name) == "" || len(output.Name) > maxText {
			refuse("column %d of select needs a name of 1 to %d bytes", i+1, maxText)
		}
		q.outputs = append(q.outputs, in("select", true).node(&output.Value))
	}
	for i := range plan.OrderBy {
		q.order = append(q.order, in("order_by", true).node(&plan.OrderBy[i].Value))
	}
	q.checkGrouping()
	return q
}

func (p *program) table(name string) *sheet.Table {
	if p.catalog == nil || len(p.catalog.Tables) == 0 {
		refuse("there is no table %s, nor any other: upload one first", quote(name))
	}
	table := p.catalog.Table(name)
	if table == nil {
		var names []string
		for _, t := range p.catalog.Tables {
			names = append(names, t.Name)
		}
		refuse("there is no table %s: the nearest is %q", quote(name), contracts.Nearest(name, names))
	}
	return table
}

func (p *program) column(table *sheet.Table, name string) *sheet.Column {
	column := table.Column(name)
	if column == nil {
		var names []string
		for _, c := range table.Columns {
			names = append(names, c.Name)
		}
		refuse("the table %q has no column %s: the nearest is %q", table.Name, quote(name), contracts.Nearest(name, names))
	}
	if !slices.Contains(p.used, column) {
		p.used = append(p.used, column)
	}
	if column.Unsure != "" {
		p.notes.add("The values of %q are a guess: %s.", column.Name, strings.TrimSuffix(column.Unsure, "."))
	}
	return column
}

// slotOf finds a table among those of the plan. No name means the plan's own.
func (p *program) slotOf(q *query, name string) int {
	if name == "" {
		return 0
	}
	table := p.table(name)
	i := slices.IndexFunc(q.slots, func(s slot) bool { return s.table == table })
	if i < 0 {
		refuse("the table %q is not joined to %q: add it to joins, before any join that needs it", name, q.plan.Table)
	}
	return i
}

// checkGrouping decides whether the result has a row for each group, and then
// refuses a column that could have several values in one.
func (q *query) checkGrouping() {
	ofGroup := func(a *node) bool { return !a.overall }
	ofRow := func(n *node) bool { return q.ungrouped(n) != nil }
	q.grouped = len(q.groupBy) > 0 || q.having != nil || slices.ContainsFunc(q.aggregates, ofGroup) ||
		!slices.ContainsFunc(slices.Concat(q.outputs, q.order), ofRow)
	if !q.grouped {
		return
	}
	for _, n := range slices.Concat(q.outputs, q.order, []*node{q.having}) {
		if loose := q.ungrouped(n); loose != nil {
			refuse("%s can differ among the rows of a group: add it to group_by, or put it in an aggregate", loose)
		}
	}
}

func (q *query) ungrouped(n *node) *node {
	if n == nil || n.op.Aggregates() || slices.ContainsFunc(q.groupBy, n.same) {
		return nil
	}
	if n.op == contracts.OpColumn || n.op == contracts.OpRow {
		return n
	}
	for _, arg := range n.args {
		if loose := q.ungrouped(arg); loose != nil {
			return loose
		}
	}
	return nil
}
