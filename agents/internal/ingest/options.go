package ingest

import (
	"fmt"
	"slices"

	"github.com/moot/moot/contracts"
)

// Format is the kind of a file.
type Format string

// The formats.
const (
	CSV       Format = "csv" // with any separator
	XLSX      Format = "xlsx"
	JSONLines Format = "jsonl" // or one array of objects
)

// The words that options take.
const (
	NoHeader    = -1     // HeaderLine
	NoSeparator = "none" // Separator

	Keep = "keep" // Totals, LongRows
	Drop = "drop" // Totals, LongRows

	DayFirst   = "dmy" // DateOrder
	MonthFirst = "mdy"
	YearFirst  = "ymd"

	AsWritten = "written" // Zone
	UTC       = "utc"
)

// Options say what a person knows of a file. What is left out is detected.
type Options struct {
	Format    Format `json:"format,omitempty"`
	Encoding  string `json:"encoding,omitempty"`  // such as "windows-1251"
	Separator string `json:"separator,omitempty"` // one character, "tab" or NoSeparator
	Sheet     string `json:"sheet,omitempty"`
	// HeaderLine is the line, or the worksheet's row, on which the header starts, or NoHeader.
	HeaderLine int `json:"header_line,omitempty"`
	HeaderRows int `json:"header_rows,omitempty"`
	// Totals keeps or drops all rows that are labelled as totals, whatever their sums.
	Totals string `json:"totals,omitempty"`
	// LongRows keeps or drops the rows that have more cells than the header.
	LongRows  string   `json:"long_rows,omitempty"`
	SkipLines []uint32 `json:"skip_lines,omitempty"`
	KeepLines []uint32 `json:"keep_lines,omitempty"`
	// Decimal and DateOrder hold for the columns that do not have their own.
	Decimal   string          `json:"decimal_mark,omitempty"`
	DateOrder string          `json:"date_order,omitempty"`
	Columns   []ColumnOptions `json:"columns,omitempty"`
}

// ColumnOptions say how to read one column. A name that the file lacks is noted, and is no error.
type ColumnOptions struct {
	Name    string               `json:"name"`
	Type    contracts.ColumnType `json:"type,omitempty"`
	Unit    string               `json:"unit,omitempty"`
	Decimal string               `json:"decimal_mark,omitempty"` // "." or ","
	// DateOrder is DayFirst, MonthFirst or YearFirst.
	DateOrder string `json:"date_order,omitempty"`
	// FirstYear starts the hundred years in which a year of two digits falls.
	FirstYear int `json:"first_year,omitempty"`
	// Zone says whether times with an offset stay AsWritten, or are moved to UTC.
	Zone string `json:"zone,omitempty"`
	// Empty lists the texts that mean no value. Nil leaves that to detection, and an empty list does not.
	Empty []string `json:"empty,omitzero"`
}

// Found is what a Read decided, with or without an option.
type Found struct {
	HeaderLine, HeaderRows int
	Columns                []ColumnOptions
}

func byName(columns []ColumnOptions) map[string]ColumnOptions {
	named := make(map[string]ColumnOptions, len(columns))
	for _, c := range columns {
		named[c.Name] = c
	}
	return named
}

// Check says what is wrong with the options, whatever the file.
func (o Options) Check() error {
	var err error
	oneOf := func(option, value string, allowed ...string) {
		if value != "" && !slices.Contains(allowed, value) {
			err = refuse("the option %s cannot be %q: give one of %q", option, value, allowed)
		}
	}
	oneOf("format", string(o.Format), string(CSV), "tsv", string(XLSX), string(JSONLines))
	oneOf("totals", o.Totals, Keep, Drop)
	oneOf("long_rows", o.LongRows, Keep, Drop)
	for _, c := range append([]ColumnOptions{{Decimal: o.Decimal, DateOrder: o.DateOrder}}, o.Columns...) {
		oneOf("type", string(c.Type), string(contracts.ColumnText), string(contracts.ColumnNumber), string(contracts.ColumnDate))
		oneOf("decimal_mark", c.Decimal, ".", ",")
		oneOf("date_order", c.DateOrder, DayFirst, MonthFirst, YearFirst)
		oneOf("zone", c.Zone, AsWritten, UTC)
		if c.FirstYear < 0 || c.FirstYear > 9900 {
			return refuse("the option first_year cannot be %d: give a year such as 1930", c.FirstYear)
		}
	}
	if len(o.Separator) > 1 {
		oneOf("separator", o.Separator, ",", ";", "|", "tab", NoSeparator)
	}
	if o.HeaderLine < NoHeader || o.HeaderRows < 0 || o.HeaderRows > maxHeaderRows {
		return refuse("header_line counts from 1, or is -1 for no header, and header_rows is at most %d", maxHeaderRows)
	}
	return err
}

// Refusal says why a file cannot be a table, and the way out. It quotes no cell.
// Any other error of [Read] comes from its reader or its context, and may pass.
type Refusal struct{ Reason string }

func (r *Refusal) Error() string { return r.Reason }

func refuse(format string, args ...any) error { return &Refusal{Reason: fmt.Sprintf(format, args...)} }
