package contracts

import (
	"cmp"
	"math"
	"reflect"
	"slices"
)

// The operations on what is known about a table's columns and joins. An edit or a
// confirmation that the data does not bear out has a failed result, with the cause.
var (
	StructureEdit = declareErrand[EditStructure]("structure.edit", RequestStructureEdit, MayEditStructure,
		"Say how a column or a file is to be read, or add or remove a join.")
	StructureConfirm = declareErrand[ConfirmStructure]("structure.confirm", RequestStructureConfirm, MayEditStructure,
		"Confirm the structure of a table with its joins, or of one column or join.")
)

// MaxEmptyTexts is how many texts may mean empty in one column.
const MaxEmptyTexts = 100

// Join says that a column refers to the key of another table. It is the value of a
// knowledge item under structure/join/.
type Join struct {
	Table    string `json:"table" help:"The table on whose side values may repeat."`
	Column   string `json:"column" help:"Its column."`
	ToTable  string `json:"to_table" help:"The table on whose side each value stands once."`
	ToColumn string `json:"to_column" help:"Its column."`
}

// EditStructure is the input of structure.edit, and the payload of structure_edit.
// One edit is about a column, a join or the file.
type EditStructure struct {
	Table  string `json:"table" help:"The table."`
	Column string `json:"column,omitzero" help:"The column, unless the edit is about the file."`

	Type        ColumnType `json:"type,omitzero" help:"The column's type: text, number or date."`
	Unit        *string    `json:"unit,omitzero" help:"The unit of its numbers, such as kg; empty for none. It converts nothing."`
	DecimalMark string     `json:"decimal_mark,omitzero" help:"A point or a comma."`
	DayFirst    *bool      `json:"day_first,omitzero" help:"Whether 01/02/2030 is in February."`
	DateOrder   string     `json:"date_order,omitzero" help:"In place of day_first: dmy, mdy or ymd."`
	FirstYear   int        `json:"first_year,omitzero" help:"The start of the hundred years in which a year of two digits falls (1950)."`
	Zone        string     `json:"zone,omitzero" help:"Whether times with an offset stay as written, or move to utc."`
	Empty       []string   `json:"empty,omitzero" help:"All the texts that mean an empty cell, such as -999 and NA."`
	IsKey       *bool      `json:"is_key,omitzero" help:"Whether the column names each row once."`

	ToTable  string `json:"to_table,omitzero" help:"For a join: the table that the column refers to."`
	ToColumn string `json:"to_column,omitzero" help:"For a join: the column there, in which each value stands once."`
	Remove   bool   `json:"remove,omitzero" help:"Remove the join, and do not find it again."`

	Format     string `json:"format,omitzero" help:"The file's format: csv, tsv, xlsx or jsonl."`
	Encoding   string `json:"encoding,omitzero" help:"The file's encoding, such as utf-8 or windows-1252."`
	Separator  string `json:"separator,omitzero" help:"The character between cells, or tab."`
	Sheet      string `json:"sheet,omitzero" help:"The worksheet of an xlsx file."`
	HeaderLine int    `json:"header_line,omitzero" help:"The line that names the columns, from 1; -1 for none."`
	HeaderRows int    `json:"header_rows,omitzero" help:"How many rows the header has."`
	Totals     string `json:"totals,omitzero" help:"keep or drop, for rows that are labelled as totals."`
	LongRows   string `json:"long_rows,omitzero" help:"keep or drop, for rows with more cells than the header."`
	SkipLines  []int  `json:"skip_lines,omitzero" help:"The lines to leave out, in this version only."`
	KeepLines  []int  `json:"keep_lines,omitzero" help:"The lines that are data, whatever they look like, in this version only."`

	Reason string    `json:"reason,omitzero" help:"Why. It goes in the item's history."`
	Wait   *Duration `json:"wait,omitzero" help:"How long to wait for the result, at most 5m (5m)."`
}

// OfFile gives what the edit says about the file.
// It is for moot's own packages, and promises nothing.
func (in *EditStructure) OfFile() FileReading {
	return FileReading{in.Format, in.Encoding, in.Separator, in.Sheet, in.HeaderLine, in.HeaderRows, in.Totals, in.LongRows, in.SkipLines, in.KeepLines}
}

// OfColumn gives what the edit says about its column.
// It is for moot's own packages, and promises nothing.
func (in *EditStructure) OfColumn() ColumnReading {
	order := cmp.Or(in.DateOrder, wordFor(in.DayFirst, "dmy", "mdy"))
	return ColumnReading{in.Column, in.Type, in.Unit, in.DecimalMark, order, in.FirstYear, in.Zone, in.Empty, in.IsKey}
}

func (in *EditStructure) prepare() error {
	if in.Separator == "tab" || in.Separator == `\t` {
		in.Separator = "\t"
	}
	return cmp.Or(
		CheckName("table", in.Table), in.checkSubject(), in.checkValues(), checkText("column", in.Column), checkText("reason", in.Reason),
		optionalName("format", in.Format), optionalName("encoding", in.Encoding), optionalName("sheet", in.Sheet), checkErrandWait(&in.Wait),
	)
}

func (in *EditStructure) checkSubject() error {
	file, column := !reflect.ValueOf(in.OfFile()).IsZero(), !reflect.DeepEqual(in.OfColumn(), ColumnReading{Name: in.Column})
	join := in.ToTable != "" || in.ToColumn != "" || in.Remove
	switch {
	case !file && !column && !join:
		return ErrInvalid.Errorf("the edit changes nothing: give a column with a field such as type, unit or day_first, a join's to_table and to_column, or a field such as header_line")
	case file && (in.Column != "" || column || join) || column && join:
		return ErrInvalid.Errorf("one edit is about a column, a join or the file: make an edit for each")
	case column && in.Column == "":
		return ErrInvalid.Errorf(`column is missing: "moot structure get" lists the columns`)
	case join:
		return checkJoin(Join{in.Table, in.Column, in.ToTable, in.ToColumn})
	}
	return nil
}

func (in *EditStructure) checkValues() error {
	switch {
	case len([]rune(in.Separator)) > 1 && in.Separator != "none":
		return ErrInvalid.Errorf("separator is %s: give one character, tab or none", quote(in.Separator))
	case in.HeaderLine < -1:
		return ErrInvalid.Errorf("header_line is %d: count lines from 1, or give -1 for no header", in.HeaderLine)
	case in.DayFirst != nil && in.DateOrder != "":
		return ErrInvalid.Errorf("day_first and date_order are both given: keep one")
	case in.SkipLines != nil && len(in.SkipLines) == 0, in.KeepLines != nil && len(in.KeepLines) == 0:
		return ErrInvalid.Errorf("skip_lines or keep_lines is empty: give lines, or take the earlier edit back with knowledge.revert")
	case slices.ContainsFunc(slices.Concat(in.SkipLines, in.KeepLines), func(line int) bool { return line < 1 || line > math.MaxInt32 }):
		return ErrInvalid.Errorf("skip_lines or keep_lines has a line that no file has: count lines from 1")
	}
	return cmp.Or(
		checkChoice("type", cmp.Or(in.Type, ColumnText), ColumnText, ColumnNumber, ColumnDate),
		checkChoice("decimal_mark", cmp.Or(in.DecimalMark, "."), ".", ","),
		optionalName("unit", *cmp.Or(in.Unit, new(""))), in.checkEmpty(),
		checkChoice("date_order", cmp.Or(in.DateOrder, "dmy"), "dmy", "mdy", "ymd"), checkChoice("zone", cmp.Or(in.Zone, "utc"), "written", "utc"),
		checkChoice("totals", cmp.Or(in.Totals, "keep"), "keep", "drop"), checkChoice("long_rows", cmp.Or(in.LongRows, "keep"), "keep", "drop"),
	)
}

// checkEmpty spells an empty list as [""], since the log does not tell it from none.
func (in *EditStructure) checkEmpty() error {
	if in.Empty == nil {
		return nil
	}
	if in.Empty = slices.DeleteFunc(in.Empty, func(text string) bool { return text == "" }); len(in.Empty) == 0 {
		in.Empty = []string{""}
		return nil
	}
	return checkNames("empty", &in.Empty, MaxEmptyTexts)
}

func checkJoin(j Join) error {
	switch {
	case j.Column == "" || j.ToTable == "" || j.ToColumn == "":
		return ErrInvalid.Errorf("a join has a column, a to_table and a to_column: give all three")
	case j.Table == j.ToTable:
		return ErrInvalid.Errorf("a table cannot be joined to itself: upload its file under a second name, and join to that")
	}
	return cmp.Or(CheckName("to_table", j.ToTable), checkText("to_column", j.ToColumn))
}

func (in *EditStructure) waitField() *Duration { return in.Wait }
func (in *EditStructure) names() []string      { return []string{in.Table} }

// ConfirmStructure is the input of structure.confirm, and the payload of structure_confirm.
type ConfirmStructure struct {
	Table    string    `json:"table" help:"The table."`
	Column   string    `json:"column,omitzero" help:"Only this column. That also settles a doubt about it in the way that was guessed."`
	ToTable  string    `json:"to_table,omitzero" help:"Only the column's join to this table."`
	ToColumn string    `json:"to_column,omitzero" help:"That join's column there."`
	Version  uint64    `json:"version,omitzero" help:"The version of the table that you have seen. It must still be the newest."`
	Reason   string    `json:"reason,omitzero" help:"Why. It goes in the items' history."`
	Wait     *Duration `json:"wait,omitzero" help:"How long to wait for the result, at most 5m (5m)."`
}

func (in *ConfirmStructure) prepare() error {
	var join error
	if in.ToTable != "" || in.ToColumn != "" {
		join = checkJoin(Join{in.Table, in.Column, in.ToTable, in.ToColumn})
	}
	return cmp.Or(CheckName("table", in.Table), checkText("column", in.Column), join, checkText("reason", in.Reason), checkErrandWait(&in.Wait))
}

func (in *ConfirmStructure) waitField() *Duration { return in.Wait }
func (in *ConfirmStructure) names() []string      { return []string{in.Table} }

// StructureOutcome is the result_payload of an edit or a confirmation.
type StructureOutcome struct {
	Table   string          `json:"table" help:"The table."`
	Version uint64          `json:"version" help:"The version that it was checked against."`
	Items   []KnowledgeTier `json:"items" help:"The knowledge items that it is about, as they are now."`
}
