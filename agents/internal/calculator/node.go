package calculator

import (
	"fmt"
	"slices"

	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

// node is a checked expression.
type node struct {
	op       contracts.Operator
	kind     Kind
	unit     string
	args     []*node
	slot     int           // of a column or row; of an aggregate, the table whose rows count once
	column   *sheet.Column // of a column
	written  string        // of a constant
	constant scalar
	query    *query
	where    *node // of an aggregate
	overall  bool
}

func (n *node) String() string {
	switch {
	case n.column != nil:
		return "the column " + quote(n.column.Name)
	case n.isConstant():
		return quote(n.written)
	case n.op == contracts.OpRow:
		return "the row's place"
	default:
		return "the result of " + string(n.op)
	}
}

func (n *node) isConstant() bool { return n.constant.kind != Unknown }

func (n *node) same(o *node) bool {
	if n == nil || o == nil {
		return n == o
	}
	return n.op == o.op && n.slot == o.slot && n.column == o.column && n.written == o.written && n.query == o.query &&
		n.overall == o.overall && n.where.same(o.where) && slices.EqualFunc(n.args, o.args, (*node).same)
}

// leaves gives the columns and row places that a value is made of, outside aggregates.
func (n *node) leaves() (all []*node) {
	if n.op == contracts.OpColumn || n.op == contracts.OpRow {
		return []*node{n}
	}
	if !n.op.Aggregates() {
		for _, arg := range n.args {
			all = append(all, arg.leaves()...)
		}
	}
	return all
}

// scope is the place in a plan where an expression stands.
type scope struct {
	*program
	q          *query
	part       string
	aggregates bool // whether one may stand here
	depth      int
}

func (s scope) condition(e *contracts.Expression) *node {
	if e == nil {
		return nil
	}
	n := s.node(e)
	if n.kind != YesNo {
		refuse("%s needs a condition, and %s is %s: compare it with something", s.part, n, n.kind.noun())
	}
	return n
}

func (s scope) node(e *contracts.Expression) *node {
	s.depth++
	if s.nodes++; s.depth > maxDepth || s.nodes > maxNodes {
		refuse("a plan may have %d expressions, nested %d deep: ask for fewer things at once", maxNodes, maxDepth)
	}
	sign := signatureOf(e.Op)
	checkFields(e, sign)
	s.q.weight += sign.weight * max(1, len(e.Args)-1)
	n := &node{op: e.Op, kind: sign.gives, overall: e.Overall}
	if e.Op.Aggregates() {
		if !s.aggregates {
			refuse("%s cannot stand in %s: put a condition on groups in having, and take any other aggregate from a query", e.Op, s.part)
		}
		s.aggregates, s.part = false, "the where of an aggregate"
		n.where = s.condition(e.Where)
		s.part = "another aggregate"
	}
	for i := range e.Args {
		arg := s.node(&e.Args[i])
		if sign.takes != Unknown && arg.kind != sign.takes {
			refuse("%s takes %s, and %s is %s", e.Op, sign.takes.noun(), arg, arg.kind.noun())
		}
		n.args = append(n.args, arg)
	}
	n.unit = s.unitOf(n)
	switch e.Op {
	case contracts.OpColumn:
		n.slot = s.slotOf(s.q, e.Table)
		n.column = s.column(s.q.slots[n.slot].table, e.Column)
		n.kind, n.unit = kindOf(n.column), n.column.Unit
	case contracts.OpRow:
		n.slot = s.slotOf(s.q, e.Table)
	case contracts.OpNumber, contracts.OpText, contracts.OpDate:
		n.written, n.constant = e.Value, constantOf(n.kind, e.Value)
	case contracts.OpQuery:
		if len(e.Query.Select) != 1 {
			refuse("a sub-query selects one column, and this one has %d", len(e.Query.Select))
		}
		n.query = s.query(e.Query, s.depth)
		n.kind, n.unit = n.query.outputs[0].kind, n.query.outputs[0].unit
	case contracts.OpEqual, contracts.OpNotEqual, contracts.OpIn, contracts.OpLess, contracts.OpAtMost, contracts.OpGreater, contracts.OpAtLeast:
		for _, other := range n.args[1:] {
			s.checkComparison(e.Op, n.args[0], other)
		}
	}
	if e.Op.Aggregates() {
		return s.q.aggregate(n)
	}
	return n
}

// checkFields refuses a field that would have no effect, since its writer expected one.
func checkFields(e *contracts.Expression, sign signature) {
	if n := len(e.Args); n < sign.least || n > sign.most {
		wanted := fmt.Sprint(sign.least)
		if sign.most == maxNodes {
			wanted += " or more"
		} else if sign.most > sign.least {
			wanted += fmt.Sprint(" or ", sign.most)
		}
		refuse("%s has %d args, and takes %s", e.Op, n, wanted)
	}
	constant := e.Op == contracts.OpNumber || e.Op == contracts.OpText || e.Op == contracts.OpDate
	for _, field := range []struct {
		name  string
		stray bool
	}{
		{"table", e.Table != "" && e.Op != contracts.OpColumn && e.Op != contracts.OpRow},
		{"column", e.Column != "" && e.Op != contracts.OpColumn},
		{"value", e.Value != "" && !constant},
		{"where", e.Where != nil && !e.Op.Aggregates()},
		{"overall", e.Overall && !e.Op.Aggregates()},
		{"query", e.Query != nil && e.Op != contracts.OpQuery},
	} {
		if field.stray {
			refuse("%s takes no %s: leave it out, or give an expression in args", e.Op, field.name)
		}
	}
	if e.Op == contracts.OpQuery && e.Query == nil {
		refuse("the operator query needs a plan in its field query")
	}
}

func constantOf(kind Kind, text string) scalar {
	if len(text) > maxText {
		refuse("a constant has %d bytes, and may have %d", len(text), maxText)
	}
	value := scalar{kind: Text, text: text}.as(kind)
	if value.kind != kind {
		refuse("%s is not %s: write it as in %s", quote(text), kind.noun(), map[Kind]string{Number: "-1234.5", Date: "2024-03-01 or 2024-03-01T12:00:00"}[kind])
	}
	return value
}

func (p *program) checkComparison(op contracts.Operator, a, b *node) {
	if a.kind == Text || a.isConstant() && b.kind != Text {
		a, b = b, a
		op = mirror(op)
	}
	equality := op == contracts.OpEqual || op == contracts.OpNotEqual || op == contracts.OpIn
	withText := b.kind == Text && a.kind != YesNo && (equality || b.constant.as(a.kind).kind == a.kind)
	if a.kind != b.kind && !withText {
		refuse("%s is %s, and cannot be compared with %s, which is %s", a, a.kind.noun(), b, b.kind.noun())
	}
	bound := b.constant.as(Date)
	if a.kind == Date && a.column != nil && bound.kind == Date && bound.time%day == 0 && op != contracts.OpLess && op != contracts.OpAtLeast &&
		slices.ContainsFunc(a.column.Times, func(t int64) bool { return t%day != 0 }) {
		p.notes.add("%q has times of day, and was compared with the very start of %s.", a.column.Name, dateText(bound.time))
	}
}

func mirror(op contracts.Operator) contracts.Operator {
	switch op {
	case contracts.OpLess:
		return contracts.OpGreater
	case contracts.OpGreater:
		return contracts.OpLess
	case contracts.OpAtMost:
		return contracts.OpAtLeast
	case contracts.OpAtLeast:
		return contracts.OpAtMost
	default:
		return op
	}
}

// aggregate finishes the check of one, and gives an earlier node that is the same.
func (q *query) aggregate(n *node) *node {
	if len(n.args) > 0 {
		if n.args[0].kind == YesNo {
			refuse("%s cannot take a condition: give it as the aggregate's where", n.op)
		}
		if n.kind == Unknown {
			n.kind = n.args[0].kind
		}
	}
	if n.feelsRepeats() {
		n.slot = q.grain(n)
	}
	if i := slices.IndexFunc(q.aggregates, n.same); i >= 0 {
		return q.aggregates[i]
	}
	q.aggregates = append(q.aggregates, n)
	return n
}

func (n *node) feelsRepeats() bool {
	return n.op != contracts.OpMin && n.op != contracts.OpMax && n.op != contracts.OpCountDistinct
}
