package contracts

import "cmp"

// TableUpload takes a file beside its input, so it is no call of a [Caller]: the
// client makes it of the steps that begin with [TableBeginUpload].
var TableUpload = declare[UploadTable, OneTable]("table.upload", write|byNode, MayCurate,
	"Upload a CSV, TSV, xlsx or JSON Lines file as a table, or as its next version.")

// UploadTable is the input of table.upload. Over HTTP it is the query, and the
// file is the body.
type UploadTable struct {
	Name     string `json:"name" help:"The table's name."`
	DataType string `json:"data_type,omitzero" help:"The data type that a limited account must be allowed (that of the version before)."`

	FileName    string `json:"file_name,omitzero" help:"The name of the file, whose ending may tell its format."`
	Format      string `json:"format,omitzero" help:"csv, tsv, xlsx or jsonl (found from the file)."`
	Encoding    string `json:"encoding,omitzero" help:"Such as utf-8, utf-16 or windows-1252 (found from the file)."`
	Separator   string `json:"separator,omitzero" help:"The character between cells, tab, or none for one column (found from the file)."`
	Sheet       string `json:"sheet,omitzero" help:"The worksheet of an xlsx file (the first with a table)."`
	HeaderLine  int    `json:"header_line,omitzero" help:"The line that names the columns, from 1, or -1 if none does (found from the file)."`
	DecimalMark string `json:"decimal_mark,omitzero" help:"A point or a comma (found for each column)."`
	DayFirst    *bool  `json:"day_first,omitzero" help:"Whether 01/02/2030 is in February (found for each column, or named as a doubt)."`
	TotalsRow   *bool  `json:"totals_row,omitzero" help:"Whether the last row holds totals, and is left out (found from the file)."`
}

// ReadingHints is what an uploader said about a file. What is left out is found
// from the file.
type ReadingHints struct {
	FileName    string `json:"file_name,omitzero" help:"The name of the file."`
	Format      string `json:"format,omitzero" help:"Its format."`
	Encoding    string `json:"encoding,omitzero" help:"Its encoding."`
	Separator   string `json:"separator,omitzero" help:"The character between cells."`
	Sheet       string `json:"sheet,omitzero" help:"The worksheet."`
	HeaderLine  int    `json:"header_line,omitzero" help:"The line that names the columns, from 1, or -1."`
	DecimalMark string `json:"decimal_mark,omitzero" help:"A point or a comma."`
	DayFirst    *bool  `json:"day_first,omitzero" help:"Whether the day comes before the month."`
	TotalsRow   *bool  `json:"totals_row,omitzero" help:"Whether the last row holds totals."`
}

// prepare only bounds the hints. What they may say is known to the agent that reads the file.
func (in *UploadTable) prepare() error {
	if in.Separator == "tab" || in.Separator == `\t` {
		in.Separator = "\t"
	}
	switch {
	case len([]rune(in.Separator)) > 1 && in.Separator != "none":
		return ErrInvalid.Errorf("separator is %s: give one character, tab or none", quote(in.Separator))
	case in.HeaderLine < -1:
		return ErrInvalid.Errorf("header_line is %d: count lines from 1, or give -1 if there is no header", in.HeaderLine)
	case in.DecimalMark != "" && in.DecimalMark != "." && in.DecimalMark != ",":
		return ErrInvalid.Errorf(`decimal_mark is %s: give "." or ","`, quote(in.DecimalMark))
	}
	return cmp.Or(
		CheckName("name", in.Name), optionalName("data_type", in.DataType), checkText("file_name", in.FileName),
		optionalName("format", in.Format), optionalName("encoding", in.Encoding), optionalName("sheet", in.Sheet),
	)
}

func (in *UploadTable) names() []string { return []string{in.Name} }

// CheckTableSize refuses a file that is too large to be a table.
// It is for moot's own packages, and promises nothing.
func CheckTableSize(bytes int64) error {
	if bytes > MaxTableBytes {
		return ErrTooLarge.Errorf("the file has more than 256 MiB, which is the most for a table: split it, or leave out rows or columns")
	}
	return nil
}
