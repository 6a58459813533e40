package contracts

// ColumnType says what the cells of a column are.
type ColumnType string

// The types. Yes and no, and codes such as 00123, are text.
const (
	ColumnText   ColumnType = "text"
	ColumnNumber ColumnType = "number"
	ColumnDate   ColumnType = "date" // with or without a time of day
)
