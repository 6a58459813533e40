package calculator

import (
	"fmt"
	"time"

	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

// evaluate gives an expression's value for each row of a frame.
func (r *run) evaluate(n *node, f frame) vector {
	r.checkContext()
	switch {
	case n.op == contracts.OpColumn:
		return vectorOf(n.column).pick(f.rows[n.slot])
	case n.op == contracts.OpRow:
		return places(f.rows[n.slot])
	case n.isConstant():
		v := vector{kind: n.kind, codes: make([]uint32, f.size)}
		v.enter(n.constant)
		return v
	case n.op == contracts.OpQuery:
		return r.oneValue(n.query).pick(make([]uint32, f.size))
	case n.op.Aggregates():
		return f.aggregates[n]
	case n.kind == YesNo:
		return conditions(r.test(n, f))
	}
	v := r.evaluate(n.args[0], f)
	takes := v.kind
	if len(n.args) == 1 {
		out := vector{kind: n.kind}
		out.codes = r.recode(v, func(s scalar) uint32 {
			if s.kind != takes {
				return out.enter(scalar{})
			}
			return out.enter(unary(n.op, s))
		})
		return out
	}
	for _, arg := range n.args[1:] {
		out, byZero := vector{kind: n.kind}, false
		out.codes = r.combine(v, r.evaluate(arg, f), func(a, b scalar) uint32 {
			if a.kind != takes || b.kind != takes {
				return out.enter(scalar{})
			}
			s := binary(n.op, a, b)
			byZero = byZero || s.kind == Unknown
			return out.enter(s)
		})
		if v = out; byZero {
			r.notes.add("A division by zero has no value.")
		}
	}
	return v
}

func places(rows []uint32) vector {
	v := vector{kind: Number, codes: make([]uint32, len(rows)), cells: make([]sheet.Cell, 0, len(rows))}
	for i, row := range rows {
		if row == none {
			v.codes[i] = v.enter(scalar{})
		} else {
			v.codes[i] = v.enter(integer(int64(row) + 1))
		}
	}
	return v
}

func unary(op contracts.Operator, s scalar) scalar {
	t := time.Unix(s.time, 0).UTC()
	switch op {
	case contracts.OpAbs:
		return abs(s)
	case contracts.OpFloor:
		return floor(s)
	case contracts.OpNumberIn:
		if n, ok := sheet.LeadingNumber(s.text); ok {
			return constantOf(Number, n.Text('f'))
		}
		return scalar{}
	case contracts.OpYear:
		return integer(int64(t.Year()))
	case contracts.OpQuarter:
		return integer(int64(t.Month()+2) / 3)
	case contracts.OpMonth:
		return integer(int64(t.Month()))
	case contracts.OpDay:
		return integer(int64(t.Day()))
	case dayOfWeek:
		return integer(int64(t.Weekday()+6) % 7)
	case contracts.OpWeekday:
		return scalar{kind: Text, text: t.Weekday().String()}
	case contracts.OpYearMonth:
		return scalar{kind: Text, text: t.Format("2006-01")}
	case contracts.OpYearQuarter:
		return scalar{kind: Text, text: fmt.Sprintf("%04d-Q%d", t.Year(), (t.Month()+2)/3)}
	case contracts.OpDateOf:
		return scalar{kind: Date, time: t.Truncate(day * time.Second).Unix()}
	default:
		panic("no rule for " + op)
	}
}

func binary(op contracts.Operator, a, b scalar) scalar {
	switch op {
	case contracts.OpAdd:
		return add(a, b)
	case contracts.OpSubtract:
		return subtract(a, b)
	case contracts.OpMultiply:
		return multiply(a, b)
	case contracts.OpDivide:
		return divide(a, b)
	case contracts.OpPercent:
		return divide(multiply(a, integer(100)), b)
	case contracts.OpDaysBetween:
		if seconds := b.time - a.time; seconds%day != 0 {
			return divide(integer(seconds), integer(day))
		}
		return integer((b.time - a.time) / day)
	default:
		panic("no rule for " + op)
	}
}

// answer gives the column of a sub-query, which runs once.
func (r *run) answer(q *query) vector {
	v, done := r.answers[q]
	if !done {
		kept, t := r.execute(q)
		v = r.evaluate(q.outputs[0], kept)
		r.answers[q], r.trails = v, append(r.trails, t)
	}
	return v
}

// oneValue gives a vector whose first value is the only one of a sub-query.
func (r *run) oneValue(q *query) vector {
	v := r.answer(q)
	if len(v.codes) == 0 {
		r.notes.add("No row of %q gives the %s that the calculation needs.", q.plan.Table, q.plan.Select[0].Name)
		if v.kind == YesNo {
			return conditions([]uint32{maybe})
		}
		return v.pick([]uint32{none})
	}
	if _, firsts := r.classes(len(v.codes), []vector{v}); len(firsts) > 1 {
		refuse("one value of %s is needed, and the rows of %q give %d different ones: say which row is meant",
			quote(q.plan.Select[0].Name), q.plan.Table, len(firsts))
	}
	return v
}
