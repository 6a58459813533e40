package definitions

import (
	"slices"

	"github.com/moot/moot/contracts"
)

// operand is a part of a formula, with its concepts as references.
type operand struct {
	value expression
	// name tells it from others that the same words name.
	name string
	// A constant is neither of a row nor of a group.
	ofRow, ofGroup bool
	date           bool
	// percent says that 12 stands for 0.12.
	percent bool
	notes   []string
}

func apply(op contracts.Operator, args ...expression) expression {
	return expression{Op: op, Args: args}
}

func number(value string) expression { return expression{Op: contracts.OpNumber, Value: value} }

func (s *scope) operand(e expression) operand {
	o, whole := operand{value: e}, s.expand(e)
	rewrite(whole, func(e *expression) {
		o.ofGroup = o.ofGroup || e.Op.Aggregates()
		o.ofRow = o.ofRow || e.Op == contracts.OpColumn || e.Op == contracts.OpRow
	})
	o.ofRow = o.ofRow && !o.ofGroup
	if c := s.column(e); c != nil {
		o.date, o.percent = c.Type == contracts.ColumnDate, c.Unit == "%"
	}
	o.percent = o.percent || whole.Op == contracts.OpPercent
	return o
}

func (o operand) constant() bool { return !o.ofRow && !o.ofGroup }

// join applies an operator as it is.
func join(op contracts.Operator, parts ...operand) (operand, *Problem) {
	o := operand{value: expression{Op: op}}
	for _, part := range parts {
		o.value.Args, o.notes = append(o.value.Args, part.value), slices.Concat(o.notes, part.notes)
		o.ofRow, o.ofGroup = o.ofRow || part.ofRow, o.ofGroup || part.ofGroup
	}
	if o.ofRow && o.ofGroup {
		return o, problemf(`That mixes a value of one row with one of many rows: say "total" or "average" of each part, or of none.`)
	}
	return o, nil
}

func aggregate(op contracts.Operator, of operand) (operand, *Problem) {
	if of.ofGroup && op == contracts.OpSum {
		return of, nil
	} else if !of.ofRow {
		return of, problemf("Only a value of each row has a total, an average or an extreme.")
	}
	return operand{value: apply(op, of.value), ofGroup: true, percent: of.percent, date: of.date, notes: of.notes}, nil
}

// fraction turns 12% into 0.12, unless the words divide by 100 themselves.
func (r *reader) fraction(o operand) operand {
	if o.percent && (o.constant() || !r.scales) {
		if o.value, o.percent = apply(contracts.OpDivide, o.value, number("100")), false; !o.constant() {
			o.notes = append(slices.Clone(o.notes), "I took a percentage of 12 to mean 0.12.")
		}
	}
	return o
}

// combine applies an operator as people mean it with dates, percentages and counts.
func (r *reader) combine(op contracts.Operator, a, b operand) (operand, *Problem) {
	adds := op == contracts.OpAdd || op == contracts.OpSubtract
	counts := b.value.Op == contracts.OpCount || b.value.Op == contracts.OpCountDistinct
	switch {
	case op == contracts.OpSubtract && a.date && b.date:
		return join(contracts.OpDaysBetween, b, a)
	case a.date || b.date:
		return a, problemf("A date can only be taken from another date.")
	case adds && b.percent && (a.percent || a.value.Value == "100"):
		o, problem := join(op, a, b)
		o.percent = true
		return o, problem
	case adds && b.percent && !a.constant():
		// "Price plus 19%" adds a part of the price.
		factor, _ := join(op, operand{value: number("1")}, r.fraction(b))
		return join(contracts.OpMultiply, a, factor)
	case op == contracts.OpDivide && a.ofRow && counts:
		a, _ = aggregate(contracts.OpSum, a)
	case op == contracts.OpMultiply && a.percent && b.constant() && !b.percent, op == contracts.OpDivide && a.percent && !b.percent:
	default:
		a, b = r.fraction(a), r.fraction(b)
	}
	return join(op, a, b)
}
