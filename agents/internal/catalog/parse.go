package catalog

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/ingest"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

// File is a version of a table under one reading. It does not change.
type File struct {
	Table *sheet.Table
	// ReadAs says how the file was read, and Columns how each column was, guesses included.
	ReadAs  contracts.FileReading
	Columns []contracts.ColumnReading
	// Notes may quote cells.
	Notes  []string
	Doubts []Doubt
}

// Unreadable says why a file is no table under a reading. Another try would not help.
type Unreadable struct{ Reason string }

func (u *Unreadable) Error() string { return u.Reason }

func parse(ctx context.Context, version contracts.Table, data []byte, how Reading) (file *File, err error) {
	defer func() {
		// No worker's guard is above this goroutine, and one file must not end the node.
		if value := recover(); value != nil {
			file, err = nil, &Unreadable{fmt.Sprintf("moot has a fault in reading this file (%v): save it as CSV in UTF-8, and report this", value)}
		}
	}()
	t, report, err := ingest.Read(ctx, version.Name, bytes.NewReader(data), int64(len(data)), optionsOf(version.Hints, how))
	if refusal, ok := errors.AsType[*ingest.Refusal](err); ok {
		return nil, &Unreadable{refusal.Reason}
	} else if err != nil {
		return nil, err
	}
	t.Version = version.Version
	o := report.Options
	file = &File{Table: t, ReadAs: contracts.FileReading{
		Format: string(o.Format), Encoding: o.Encoding, Separator: o.Separator, Sheet: o.Sheet, HeaderLine: report.Found.HeaderLine, HeaderRows: report.Found.HeaderRows,
	}.Over(how.File)}
	for i, c := range t.Columns {
		given := how.Column(c.Name)
		if c.Type == contracts.ColumnNumber {
			c.Unit = *cmp.Or(given.Unit, new(cmp.Or(c.Unit, unitIn(c.Name))))
		}
		file.Columns = append(file.Columns, readingOf(c, report.Found.Columns[i]))
	}
	for _, note := range slices.Concat(report.Notes, report.Quotes) {
		file.Notes = append(file.Notes, note.String())
	}
	for _, d := range report.Doubts {
		file.Doubts = append(file.Doubts, doubtOf(t.Name, d))
	}
	return file, nil
}

func optionsOf(hints contracts.ReadingHints, how Reading) ingest.Options {
	f, all := how.File.Over(hints.OfFile()), hints.OfColumns()
	o := ingest.Options{
		Format: ingest.Format(f.Format), Encoding: f.Encoding, Separator: f.Separator, Sheet: f.Sheet, HeaderLine: f.HeaderLine, HeaderRows: f.HeaderRows,
		Totals: f.Totals, LongRows: f.LongRows, SkipLines: lines(f.SkipLines), KeepLines: lines(f.KeepLines), Decimal: all.DecimalMark, DateOrder: all.DateOrder,
	}
	for _, c := range how.Columns {
		o.Columns = append(o.Columns, ingest.ColumnOptions{
			Name: c.Name, Type: c.Type, Unit: *cmp.Or(c.Unit, new("")), Decimal: c.DecimalMark, DateOrder: c.DateOrder, FirstYear: c.FirstYear, Zone: c.Zone, Empty: c.Empty,
		})
	}
	return o
}

func lines(given []int) (out []uint32) {
	for _, line := range given {
		out = append(out, uint32(line))
	}
	return out
}

// readingOf leaves out the texts that were found to mean empty, which are cells.
func readingOf(c *sheet.Column, found ingest.ColumnOptions) contracts.ColumnReading {
	r := contracts.ColumnReading{Name: c.Name, Type: c.Type, DateOrder: found.DateOrder, FirstYear: found.FirstYear, Zone: found.Zone}
	if c.Unit != "" {
		r.Unit = &c.Unit
	}
	if c.Type == contracts.ColumnNumber && slices.ContainsFunc(c.Texts, func(text string) bool { return strings.ContainsAny(text, ".,") }) {
		r.DecimalMark = found.Decimal
	}
	return r
}

var labels = map[string]string{
	ingest.DayFirst: "day first", ingest.MonthFirst: "month first", ingest.YearFirst: "year first", ".": "decimal point", ",": "decimal comma",
	ingest.AsWritten: "as written", ingest.UTC: "UTC",
}

func doubtOf(table string, d ingest.Doubt) Doubt {
	out := Doubt{Table: table, Column: d.Column, Question: d.Text, Field: d.Option}
	for _, choice := range d.Choices {
		edit := contracts.EditStructure{Table: table, Column: d.Column}
		switch out.Field {
		case "type":
			edit.Type = contracts.ColumnType(choice)
		case "unit":
			edit.Unit = &choice
		case "decimal_mark":
			edit.DecimalMark = choice
		case "date_order":
			edit.DateOrder = choice
		case "zone":
			edit.Zone = choice
		case "totals":
			edit.Totals = choice
		case "long_rows":
			edit.LongRows = choice
		default:
			continue
		}
		out.Options = append(out.Options, Option{cmp.Or(labels[choice], choice), choice, edit})
	}
	return out
}
