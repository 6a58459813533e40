package contracts

// QueryPlan is a calculation on tables. Its parts run in the order of its
// fields, and mean what they do in SQL: an empty cell is unknown, so it is left
// out of an aggregate, and meets neither a comparison nor its negation.
type QueryPlan struct {
	Table    string         `json:"table" help:"The table whose rows are counted."`
	Joins    []PlanJoin     `json:"joins,omitzero" help:"The other tables, each joined to one before it."`
	Where    *Expression    `json:"where,omitzero" help:"The condition on rows."`
	GroupBy  []Expression   `json:"group_by,omitzero" help:"What the rows are grouped by."`
	Having   *Expression    `json:"having,omitzero" help:"The condition on groups."`
	Select   []PlanOutput   `json:"select" help:"The columns of the result."`
	Distinct bool           `json:"distinct,omitzero" help:"Whether equal rows of the result count once."`
	OrderBy  []PlanOrdering `json:"order_by,omitzero" help:"The order of the result. Rows that it does not tell apart keep that of the file."`
	Offset   int            `json:"offset,omitzero" help:"How many rows of the result are skipped."`
	Limit    int            `json:"limit,omitzero" help:"How many are kept, with any that tie with the last in order_by; all if absent."`
}

// PlanJoin adds the columns of another table. A row without a partner stays,
// and has empty cells there.
type PlanJoin struct {
	Table  string     `json:"table" help:"The table that is added."`
	Column string     `json:"column" help:"Its column."`
	On     Expression `json:"on" help:"The column of an earlier table that it equals."`
}

// PlanOutput is a column of a plan's result.
type PlanOutput struct {
	Name  string     `json:"name" help:"The column's name in the result."`
	Value Expression `json:"value" help:"What it holds."`
}

// PlanOrdering is one key of a result's order. Unknown values come last, and a
// plan with a limit leaves out the rows whose first key is unknown.
type PlanOrdering struct {
	Value      Expression `json:"value" help:"What is compared."`
	Descending bool       `json:"descending,omitzero" help:"Whether the highest comes first."`
}

// Expression is a value or a condition in a [QueryPlan].
type Expression struct {
	Op      Operator     `json:"op" help:"What it is or does."`
	Table   string       `json:"table,omitzero" help:"For column and row: the table, if not the plan's own."`
	Column  string       `json:"column,omitzero" help:"For column: its name."`
	Value   string       `json:"value,omitzero" help:"For number, text and date: the constant."`
	Args    []Expression `json:"args,omitzero" help:"The operands."`
	Where   *Expression  `json:"where,omitzero" help:"For an aggregate: a further condition on its rows."`
	Overall bool         `json:"overall,omitzero" help:"For an aggregate: whether it covers the rows of all groups."`
	Query   *QueryPlan   `json:"query,omitzero" help:"For query: a plan with one column."`
}

// Operator is the kind of an [Expression].
type Operator string

// The operators without operands.
const (
	OpColumn Operator = "column"
	OpRow    Operator = "row"    // the row's place in its table, from 1
	OpNumber Operator = "number" // a decimal, such as -12.5
	OpText   Operator = "text"
	OpDate   Operator = "date"  // 2024-03-01, or 2024-03-01T12:00:00
	OpQuery  Operator = "query" // its one value, or after the first operand of in, all its values
)

// The operators on numbers.
const (
	OpAdd      Operator = "add"
	OpSubtract Operator = "subtract"
	OpMultiply Operator = "multiply"
	OpDivide   Operator = "divide" // unknown if the divisor is zero
	OpAbs      Operator = "abs"
	OpFloor    Operator = "floor"
	OpPercent  Operator = "percent"   // a hundred times the first, divided by the second
	OpNumberIn Operator = "number_in" // the number that a text starts with, as in 7th; else unknown
)

// The operators on dates.
const (
	OpYear        Operator = "year"
	OpQuarter     Operator = "quarter" // 1 to 4
	OpMonth       Operator = "month"   // 1 to 12
	OpDay         Operator = "day"     // of the month
	OpWeekday     Operator = "weekday" // its English name
	OpYearMonth   Operator = "year_month"
	OpYearQuarter Operator = "year_quarter"
	OpDateOf      Operator = "date_of"      // without the time of day
	OpDaysBetween Operator = "days_between" // from the first to the second
)

// The conditions. Text is compared as it is written, except that contains,
// starts_with and ends_with ignore case. Any column can be compared with a text.
const (
	OpEqual      Operator = "eq"
	OpNotEqual   Operator = "ne"
	OpLess       Operator = "lt"
	OpAtMost     Operator = "le"
	OpGreater    Operator = "gt"
	OpAtLeast    Operator = "ge"
	OpIn         Operator = "in" // the first equals one of the others
	OpContains   Operator = "contains"
	OpStartsWith Operator = "starts_with"
	OpEndsWith   Operator = "ends_with"
	OpEmpty      Operator = "empty"
	OpAnd        Operator = "and"
	OpOr         Operator = "or"
	OpNot        Operator = "not"
)

// The aggregates. Of no values, a count is zero and any other is unknown.
const (
	OpCount         Operator = "count" // of rows, or with an operand of its known values
	OpCountDistinct Operator = "count_distinct"
	OpSum           Operator = "sum"
	OpMean          Operator = "mean"
	OpMedian        Operator = "median"
	OpMin           Operator = "min"
	OpMax           Operator = "max"
)

// Aggregates reports whether the operator makes one value of many rows.
func (o Operator) Aggregates() bool {
	switch o {
	case OpCount, OpCountDistinct, OpSum, OpMean, OpMedian, OpMin, OpMax:
		return true
	default:
		return false
	}
}
