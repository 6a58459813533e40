package contracts

// ReanalyzeData is the payload of reanalyze_data. With no field, it is a survey of all tables.
type ReanalyzeData struct {
	Term    string   `json:"term,omitzero" help:"Words that questions used, and that nothing explains."`
	Table   string   `json:"table,omitzero" help:"The table to look at (all, or those of key)."`
	Columns []string `json:"columns,omitzero" help:"The columns that rejected answers used (all)."`
	Key     string   `json:"key,omitzero" help:"A knowledge item under structure/ that rejected answers used, in place of table and columns."`
}

// Reanalysis is the result_payload of reanalyze_data. It holds no cell, and nothing was changed.
type Reanalysis struct {
	Tables []AnalyzedTable `json:"tables" help:"The tables that were profiled again."`
	Causes []DataCause     `json:"causes" help:"What may be behind the term or the rejections, the likeliest first."`
	Cut    bool            `json:"cut,omitzero" help:"Whether there were more tables or causes than one analysis takes."`
}

// AnalyzedTable is a table of a [Reanalysis].
type AnalyzedTable struct {
	Table    string `json:"table" help:"The table."`
	Version  uint64 `json:"version" help:"Its newest version."`
	DataType string `json:"data_type,omitzero" help:"Its data type."`
	Rows     int    `json:"rows" help:"The number of rows."`
	Columns  int    `json:"columns" help:"The number of columns."`
}

// DataCauseKind says what a [DataCause] is about.
type DataCauseKind string

// The kinds of causes in the data.
const (
	CauseNearColumn    DataCauseKind = "near_column"    // a column's name is like the term
	CauseMatchingValue DataCauseKind = "matching_value" // cells of a column have the term in them
	CauseOddCells      DataCauseKind = "odd_cells"      // cells that are not of their column's type
	CauseEmptyCells    DataCauseKind = "empty_cells"
	CauseOpenDoubt     DataCauseKind = "open_doubt"   // a guess in reading the file
	CauseMissingJoin   DataCauseKind = "missing_join" // the values bear out a join that answers do not use
	CauseUnusable      DataCauseKind = "unusable"     // the table is below the usable tier, or cannot be read
)

// DataCause is one finding of a [Reanalysis].
type DataCause struct {
	Kind   DataCauseKind `json:"kind" help:"near_column, matching_value, odd_cells, empty_cells, open_doubt, missing_join or unusable; in an investigation also unknown_term, known_term, declined or rejected."`
	Table  string        `json:"table" help:"The table."`
	Column string        `json:"column,omitzero" help:"The column."`
	Detail string        `json:"detail" help:"What was found, as a sentence."`
	Rows   int           `json:"rows,omitzero" help:"How many rows it concerns."`
	Line   int           `json:"line,omitzero" help:"The first of them, as a line of the file."`
	Join   *Join         `json:"join,omitzero" help:"For missing_join: the join."`
}
