// Package ingest turns a file, as people save it, into a typed table and a
// report of how it was read.
//
// It first keeps every row, then decides which rows are the table, and then
// types each column from all its distinct cells. Whatever it leaves out is
// noted, and what it cannot know is a [Doubt]. The same bytes and options
// always give the same table.
package ingest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/tabular"
)

// The limits.
const (
	MaxBytes    = 256 << 20
	MaxUnpacked = 1 << 30 // of a workbook
	MaxCells    = 50_000_000
	MaxColumns  = 2000
)

// reading is the state of one Read.
type reading struct {
	grid
	Report
	how    Options
	header []string // its last row, as written
	tight  bool     // some separator has no space after it, as it would in prose
	unsure []string // doubts about rows, which touch every column of numbers
}

func newReading(how Options) *reading {
	r := &reading{how: how, grid: grid{gaps: map[uint32]bool{}}}
	r.Options = how
	return r
}

// Read reads a file as the table with the given name. A file that cannot be a table gives a [*Refusal].
func Read(ctx context.Context, name string, file io.ReaderAt, size int64, how Options) (*sheet.Table, Report, error) {
	if err := how.Check(); err != nil {
		return nil, Report{}, err
	}
	if size > MaxBytes {
		return nil, Report{}, refuse("the file has more than %d MiB: split it, or leave out columns", MaxBytes>>20)
	}
	r, watched := newReading(how), &watchedFile{ctx: ctx, file: file}
	table, err := r.read(ctx, io.NewSectionReader(watched, 0, size))
	if failure := cmp.Or(ctx.Err(), watched.err); failure != nil {
		return nil, Report{}, fmt.Errorf("read the file: %w", failure)
	}
	if bad, ok := errors.AsType[*tabular.LineError](err); ok && bad.Option != "" {
		return nil, Report{}, refuse("%v, or set the option %s", err, bad.Option)
	} else if err != nil {
		return nil, Report{}, refuse("%v", err)
	}
	table.Name = name
	return table, r.Report, nil
}

// watchedFile tells a failure to get the bytes from a fault in them.
type watchedFile struct {
	ctx  context.Context
	file io.ReaderAt
	err  error
}

func (w *watchedFile) ReadAt(p []byte, offset int64) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := w.file.ReadAt(p, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		w.err = err
	}
	return n, err
}

func (r *reading) read(ctx context.Context, file *io.SectionReader) (*sheet.Table, error) {
	format, err := detectFormat(file, r.how)
	if err != nil {
		return nil, err
	}
	switch r.Options.Format = format; format {
	case XLSX:
		err = r.scanWorkbook(ctx, file)
	case JSONLines:
		err = r.scanJSON(ctx, file)
	default:
		err = r.scanDelimited(ctx, file)
	}
	if err != nil {
		return nil, err
	}
	r.square()
	if err := r.shape(); err != nil {
		return nil, err
	}
	table := r.typed(ctx)
	if len(table.Columns) == 0 {
		return nil, errNoCells
	}
	if totals := r.findTotals(table); len(totals) > 0 {
		r.drop(totals)
		table = r.typed(ctx)
	}
	if table.Rows() == 0 {
		return nil, refuse("the file has no rows under its header: give a table with at least one, or set header_line to -1 if it has no header")
	}
	return table.finish(r), nil
}

func detectFormat(file *io.SectionReader, how Options) (Format, error) {
	head := make([]byte, 4096)
	n, _ := file.ReadAt(head, 0) // a failure is seen by watchedFile
	if bytes.HasPrefix(head[:n], []byte("PK\x03\x04")) && how.Format == "" || how.Format == XLSX {
		return XLSX, nil
	}
	text, _, err := tabular.Text(bytes.NewReader(head[:n]), how.Encoding)
	switch {
	case err != nil:
		return "", err
	case how.Format == JSONLines:
		return JSONLines, nil
	case how.Format != "" || how.Separator != "":
		return CSV, nil
	}
	if start, _ := io.ReadAll(text); jsonStart().Match(start) {
		return JSONLines, nil
	}
	return CSV, nil
}

// FromRows types the given cells as [Read] would, but takes every row as data.
// The first row is on line 2. It panics on a table beyond the limits.
func FromRows(name string, header []string, rows [][]string) *sheet.Table {
	r, ctx := newReading(Options{}), context.Background()
	r.comma = true
	for i, cells := range slices.Concat([][]string{header}, rows) {
		if err := r.addCells(ctx, i+1, cells); err != nil {
			panic(err)
		}
	}
	r.square()
	r.clean()
	r.drop([]uint32{1})
	r.nameColumns(header)
	table := r.typed(ctx).finish(r)
	table.Name = name
	return table
}

// doubtRows records a doubt about which rows are the table.
func (r *reading) doubtRows(text, option string, choices ...string) {
	r.doubt(nil, text, option, choices...)
	r.unsure = append(r.unsure, text)
}

// draft is a typed table whose report is held back, since it is typed again if it has totals.
type draft struct {
	*sheet.Table
	report Report
	found  []ColumnOptions
}

func (d draft) finish(r *reading) *sheet.Table {
	r.Notes = append(r.Notes, d.report.Notes...)
	r.Doubts = append(r.Doubts, d.report.Doubts...)
	r.Quotes = append(r.Quotes, d.report.Quotes...)
	r.Found.Columns = d.found
	for _, c := range d.Columns {
		for _, why := range r.unsure {
			if c.Type == contracts.ColumnNumber {
				markUnsure(c, why)
			}
		}
	}
	for _, given := range r.how.Columns {
		if d.Column(given.Name) == nil {
			r.note(given.Name, "the file has no such column, so its options are not used")
		}
	}
	return d.Table
}
