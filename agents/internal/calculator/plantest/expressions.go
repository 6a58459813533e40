package plantest

import (
	"slices"

	"github.com/moot/moot/contracts"
)

const (
	number = contracts.ColumnNumber
	date   = contracts.ColumnDate
	text   = contracts.ColumnText
)

func op(o contracts.Operator, args ...contracts.Expression) contracts.Expression {
	return contracts.Expression{Op: o, Args: args}
}

func (g generator) op(names ...contracts.Operator) contracts.Operator { return one(g, names...) }
func (g generator) kind() contracts.ColumnType                        { return one(g, number, number, text, text, date) }
func (g generator) comparison() contracts.Operator                    { return g.op("eq", "ne", "lt", "le", "gt", "ge") }

func (g generator) constant(kind contracts.ColumnType) contracts.Expression {
	values := map[contracts.ColumnType][]string{
		number: {"0", "1", "2", "2.50", "-3", "2024"},
		date:   {"2024-01-01", "2024-02-29", "2024-02-29T18:00:00"},
		text:   {"North", "Tea", "e", "2", "tbd", "2024-01-01"},
	}
	return contracts.Expression{Op: contracts.Operator(kind), Value: one(g, values[kind]...)}
}

func (g generator) column(kind contracts.ColumnType) contracts.Expression {
	var all []contracts.Expression
	for _, name := range g.joined {
		for _, c := range g.catalog.Table(name).Columns {
			if c.Type == kind {
				all = append(all, contracts.Expression{Op: contracts.OpColumn, Table: name, Column: c.Name})
			}
		}
	}
	if len(all) == 0 {
		return g.constant(kind)
	}
	return one(g, all...)
}

// value gives an expression on one row.
func (g generator) value(kind contracts.ColumnType, depth int) contracts.Expression {
	if depth == 0 || g.IntN(3) > 0 {
		return g.column(kind)
	}
	switch kind {
	case text:
		return op(g.op("weekday", "year_month", "year_quarter"), g.value(date, depth-1))
	case date:
		return op("date_of", g.value(date, depth-1))
	}
	switch g.IntN(8) {
	case 4:
		return op("number_in", g.column(text))
	case 0:
		return op(g.op("year", "quarter", "month", "day"), g.value(date, depth-1))
	case 1:
		return op("days_between", g.value(date, depth-1), g.value(date, depth-1))
	case 2:
		return op(g.op("abs", "floor"), g.value(number, depth-1))
	case 3:
		return contracts.Expression{Op: contracts.OpRow, Table: one(g, g.joined...)}
	default:
		return op(g.arithmetic(), g.value(number, depth-1), g.operand(number, depth-1))
	}
}

func (g generator) arithmetic() contracts.Operator {
	return g.op("add", "subtract", "multiply", "divide", "percent")
}

func (g generator) operand(kind contracts.ColumnType, depth int) contracts.Expression {
	switch {
	case depth > 0 && g.chance(3):
		return g.query(kind, depth)
	case g.chance(3):
		return g.value(kind, depth)
	default:
		return g.constant(kind)
	}
}

func (g generator) query(kind contracts.ColumnType, depth int) contracts.Expression {
	return contracts.Expression{Op: contracts.OpQuery, Query: g.plan(depth-1, kind)}
}

func (g generator) condition(depth int) contracts.Expression {
	kind := g.kind()
	first := g.value(kind, depth)
	switch choice := g.IntN(10); {
	case depth > 0 && choice < 2:
		return op(g.op("and", "or", "or"), g.condition(depth-1), g.condition(depth-1))
	case depth > 0 && choice == 2:
		return op("not", g.condition(depth))
	case depth > 0 && choice == 3:
		return op("in", first, g.query(one(g, kind, kind, text), depth))
	case choice == 4:
		return op("in", first, g.constant(kind), g.operand(kind, 0), g.constant(text))
	case choice == 5:
		return op("empty", first)
	case choice == 6:
		return op(g.op("contains", "starts_with", "ends_with", "eq", "ne"), g.column(kind), g.operand(text, 0))
	default:
		return op(g.comparison(), first, g.operand(kind, depth))
	}
}

// measure gives an expression on a group. An aggregate takes the columns of one table, or of those that a sale settles.
func (g generator) measure(kind contracts.ColumnType, depth int) contracts.Expression {
	if kind == number && depth > 0 && g.chance(4) {
		return op(g.arithmetic(), g.measure(number, depth-1), g.measure(number, depth-1))
	}
	inner := g
	if inner.joined = []string{one(g, g.joined[0], one(g, g.joined...))}; inner.joined[0] == "sales" {
		inner.joined = slices.DeleteFunc(slices.Clone(g.joined), func(name string) bool { return name == "visits" })
	}
	e := op(g.op("min", "max"), inner.value(kind, 1))
	if kind == number {
		e = one(g, e, op("count"), op(g.op("count", "count_distinct"), inner.value(g.kind(), 1)),
			op("sum", e.Args...), op("mean", e.Args...), op("median", e.Args...))
	}
	if e.Overall = g.chance(12); g.chance(4) {
		e.Where = new(g.condition(min(depth, 1)))
	}
	return e
}
