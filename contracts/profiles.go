package contracts

// ColumnRole says what a column is for.
type ColumnRole string

// The roles of columns.
const (
	ColumnIsMeasure ColumnRole = "measure" // a number that it makes sense to add up
	ColumnIsID      ColumnRole = "id"      // a number or a code that names something
	ColumnIsYear    ColumnRole = "year"
	ColumnIsDate    ColumnRole = "date"
	ColumnIsLabel   ColumnRole = "label" // any other text
)

// ColumnProfile is what one version of a table holds in a column. It has no cell.
type ColumnProfile struct {
	Name     string     `json:"name" help:"The column's name."`
	Type     ColumnType `json:"type" help:"text, number or date."`
	Unit     string     `json:"unit,omitzero" help:"The unit of its numbers, from its cells or its name."`
	Role     ColumnRole `json:"role" help:"measure, id, year, date or label."`
	Key      bool       `json:"key,omitzero" help:"Whether it names each row once."`
	Unique   bool       `json:"unique,omitzero" help:"Whether no value stands in it twice."`
	Empty    int        `json:"empty" help:"The number of empty cells."`
	Distinct int        `json:"distinct" help:"The number of different values."`
	Odd      int        `json:"odd,omitzero" help:"The number of cells that are not of its type."`
	Shortest int        `json:"shortest,omitzero" help:"In a column of text: the bytes of its shortest value."`
	Longest  int        `json:"longest,omitzero" help:"In a column of text: the bytes of its longest value."`
}

// TableProfile is the report of a table's version.
type TableProfile struct {
	File    FileReading     `json:"file" help:"How the file was read."`
	Columns []ColumnProfile `json:"columns" help:"What its columns hold."`
}
