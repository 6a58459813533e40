package contracts

import "cmp"

// FileReading is what people have decided about a file. The rest is found from it.
type FileReading struct {
	Format     string `json:"format,omitzero" help:"csv, tsv, xlsx or jsonl."`
	Encoding   string `json:"encoding,omitzero" help:"Its encoding."`
	Separator  string `json:"separator,omitzero" help:"The character between cells."`
	Sheet      string `json:"sheet,omitzero" help:"The worksheet."`
	HeaderLine int    `json:"header_line,omitzero" help:"The line that names the columns, from 1; -1 for none."`
	HeaderRows int    `json:"header_rows,omitzero" help:"How many rows the header has."`
	Totals     string `json:"totals,omitzero" help:"keep or drop, for rows that are labelled as totals."`
	LongRows   string `json:"long_rows,omitzero" help:"keep or drop, for rows with more cells than the header."`
	SkipLines  []int  `json:"skip_lines,omitzero" help:"The lines that are left out."`
	KeepLines  []int  `json:"keep_lines,omitzero" help:"The lines that are data, whatever they look like."`
}

// Over gives the decisions of both, and r's where they differ.
// It is for moot's own packages, and promises nothing.
func (r FileReading) Over(other FileReading) FileReading {
	return FileReading{
		cmp.Or(r.Format, other.Format), cmp.Or(r.Encoding, other.Encoding), cmp.Or(r.Separator, other.Separator), cmp.Or(r.Sheet, other.Sheet),
		cmp.Or(r.HeaderLine, other.HeaderLine), cmp.Or(r.HeaderRows, other.HeaderRows), cmp.Or(r.Totals, other.Totals), cmp.Or(r.LongRows, other.LongRows),
		listOr(r.SkipLines, other.SkipLines), listOr(r.KeepLines, other.KeepLines),
	}
}

// listOr takes an empty list for a decision, and only nil for none.
func listOr[T any](first, second []T) []T {
	if first != nil {
		return first
	}
	return second
}

// ColumnReading is how a column's cells are read. What it leaves out is found from them.
type ColumnReading struct {
	Name        string     `json:"name" help:"The column's name."`
	Type        ColumnType `json:"type,omitzero" help:"text, number or date."`
	Unit        *string    `json:"unit,omitzero" help:"The unit of its numbers; empty for none."`
	DecimalMark string     `json:"decimal_mark,omitzero" help:"A point or a comma."`
	DateOrder   string     `json:"date_order,omitzero" help:"dmy, mdy or ymd."`
	FirstYear   int        `json:"first_year,omitzero" help:"The start of the hundred years in which a year of two digits falls."`
	Zone        string     `json:"zone,omitzero" help:"written or utc, for times with an offset."`
	Empty       []string   `json:"empty,omitzero" help:"The texts that mean an empty cell."`
	Key         *bool      `json:"key,omitzero" help:"Whether it names each row once."`
}

// Over gives the decisions of both, and r's where they differ. Another type voids
// what was decided about the old one's values.
// It is for moot's own packages, and promises nothing.
func (r ColumnReading) Over(other ColumnReading) ColumnReading {
	if r.Type != "" && other.Type != "" && r.Type != other.Type {
		other = ColumnReading{Name: other.Name, Empty: other.Empty, Key: other.Key}
	}
	return ColumnReading{
		cmp.Or(r.Name, other.Name), cmp.Or(r.Type, other.Type), cmp.Or(r.Unit, other.Unit), cmp.Or(r.DecimalMark, other.DecimalMark),
		cmp.Or(r.DateOrder, other.DateOrder), cmp.Or(r.FirstYear, other.FirstYear), cmp.Or(r.Zone, other.Zone), listOr(r.Empty, other.Empty), cmp.Or(r.Key, other.Key),
	}
}

// OfFile gives what the hints say about the file as a whole.
// It is for moot's own packages, and promises nothing.
func (h ReadingHints) OfFile() FileReading {
	return FileReading{
		Format: h.Format, Encoding: h.Encoding, Separator: h.Separator, Sheet: h.Sheet, HeaderLine: h.HeaderLine, Totals: wordFor(h.TotalsRow, "drop", "keep"),
	}
}

// OfColumns gives what the hints say about every column.
// It is for moot's own packages, and promises nothing.
func (h ReadingHints) OfColumns() ColumnReading {
	return ColumnReading{DecimalMark: h.DecimalMark, DateOrder: wordFor(h.DayFirst, "dmy", "mdy")}
}

func wordFor(flag *bool, yes, no string) string {
	switch {
	case flag == nil:
		return ""
	case *flag:
		return yes
	}
	return no
}
