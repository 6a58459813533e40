package calculator

import (
	"github.com/moot/moot/contracts"
)

// signature says what an operator takes and gives. Unknown stands for any kind.
type signature struct {
	least, most int // operands
	takes       Kind
	gives       Kind // if Unknown, the kind of the column, query or operand
	weight      int  // the cost of a row
}

var signatures = map[contracts.Operator]signature{
	contracts.OpColumn: {weight: 1},
	contracts.OpRow:    {gives: Number, weight: 4},
	contracts.OpNumber: {gives: Number},
	contracts.OpText:   {gives: Text},
	contracts.OpDate:   {gives: Date},
	contracts.OpQuery:  {},

	contracts.OpAdd:      {2, maxNodes, Number, Number, 10},
	contracts.OpSubtract: {2, 2, Number, Number, 10},
	contracts.OpMultiply: {2, maxNodes, Number, Number, 10},
	contracts.OpDivide:   {2, 2, Number, Number, 30},
	contracts.OpAbs:      {1, 1, Number, Number, 10},
	contracts.OpFloor:    {1, 1, Number, Number, 10},
	contracts.OpNumberIn: {1, 1, Text, Number, 30},
	contracts.OpPercent:  {2, 2, Number, Number, 30},

	contracts.OpYear:        {1, 1, Date, Number, 5},
	contracts.OpQuarter:     {1, 1, Date, Number, 5},
	contracts.OpMonth:       {1, 1, Date, Number, 5},
	contracts.OpDay:         {1, 1, Date, Number, 5},
	contracts.OpWeekday:     {1, 1, Date, Text, 5},
	contracts.OpYearMonth:   {1, 1, Date, Text, 5},
	contracts.OpYearQuarter: {1, 1, Date, Text, 5},
	contracts.OpDateOf:      {1, 1, Date, Date, 5},
	contracts.OpDaysBetween: {2, 2, Date, Number, 30},

	contracts.OpEqual:      {2, 2, Unknown, YesNo, 1},
	contracts.OpNotEqual:   {2, 2, Unknown, YesNo, 1},
	contracts.OpLess:       {2, 2, Unknown, YesNo, 1},
	contracts.OpAtMost:     {2, 2, Unknown, YesNo, 1},
	contracts.OpGreater:    {2, 2, Unknown, YesNo, 1},
	contracts.OpAtLeast:    {2, 2, Unknown, YesNo, 1},
	contracts.OpIn:         {2, maxNodes, Unknown, YesNo, 0},
	contracts.OpContains:   {2, 2, Unknown, YesNo, 3},
	contracts.OpStartsWith: {2, 2, Unknown, YesNo, 3},
	contracts.OpEndsWith:   {2, 2, Unknown, YesNo, 3},
	contracts.OpEmpty:      {1, 1, Unknown, YesNo, 1},
	contracts.OpAnd:        {1, maxNodes, YesNo, YesNo, 1},
	contracts.OpOr:         {1, maxNodes, YesNo, YesNo, 1},
	contracts.OpNot:        {1, 1, YesNo, YesNo, 1},

	contracts.OpCount:         {0, 1, Unknown, Number, 2},
	contracts.OpCountDistinct: {1, 1, Unknown, Number, 10},
	contracts.OpSum:           {1, 1, Number, Number, 2},
	contracts.OpMean:          {1, 1, Number, Number, 2},
	contracts.OpMedian:        {1, 1, Number, Number, 10},
	contracts.OpMin:           {1, 1, Unknown, Unknown, 2},
	contracts.OpMax:           {1, 1, Unknown, Unknown, 2},
}

func signatureOf(op contracts.Operator) signature {
	s, known := signatures[op]
	if !known {
		var names []string
		for name := range signatures {
			names = append(names, string(name))
		}
		refuse("there is no operator %s: the nearest is %q", quote(string(op)), contracts.Nearest(string(op), names))
	}
	return s
}

func (k Kind) noun() string {
	return map[Kind]string{Number: "a number", Text: "a text", Date: "a date", YesNo: "a condition"}[k]
}

// unitOf gives a unit only where it is certain.
func (p *program) unitOf(n *node) string {
	switch n.op {
	case contracts.OpPercent:
		return "%"
	case contracts.OpDaysBetween:
		return "days"
	case contracts.OpAbs, contracts.OpFloor, contracts.OpSum, contracts.OpMean, contracts.OpMedian, contracts.OpMin, contracts.OpMax:
		return n.args[0].unit
	case contracts.OpAdd, contracts.OpSubtract:
		unit := ""
		for _, arg := range n.args {
			if unit != "" && arg.unit != "" && arg.unit != unit {
				p.notes.add("Values in %q and in %q were combined without conversion.", unit, arg.unit)
				return ""
			} else if arg.unit != "" {
				unit = arg.unit
			}
		}
		return unit
	case contracts.OpMultiply, contracts.OpDivide:
		// A factor could be a conversion, as from cents, so a constant ends the unit too.
		unit := ""
		for i, arg := range n.args {
			if arg.op == contracts.OpNumber || arg.unit == "%" || arg.unit != "" && (unit != "" || i > 0 && n.op == contracts.OpDivide) {
				return ""
			} else if arg.unit != "" {
				unit = arg.unit
			}
		}
		return unit
	default:
		return ""
	}
}
