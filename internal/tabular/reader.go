// Package tabular reads tables as people save them: CSV with any usual
// separator and encoding, and JSON Lines. It streams, so memory does not grow
// with the file.
//
// A value comes out as it was written. Whatever else the reader leaves out or
// renames, such as a title above the header, it tells in [Reader.Notes], and a
// line that it cannot be sure of is a [*LineError].
//
// The package makes no compatibility promise.
package tabular

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// Format is the kind of a file.
type Format string

// The formats.
const (
	CSV       Format = "csv"
	JSONLines Format = "jsonl"
)

// NoSeparator is the [Options.Separator] of a table with one column, whose
// lines are read as they are.
const NoSeparator = '\n'

// MaxRowBytes bounds one row, and so what an unclosed quote can swallow.
const MaxRowBytes = 4 << 20

// Options say what the user knows of a file. What is left out is detected.
type Options struct {
	Name       string // the file's name, whose extension is a hint
	Format     Format
	Encoding   string // a label of the WHATWG standard, such as "windows-1251"
	Separator  byte
	HeaderLine int // counted from 1
}

// Row is one row of a table, or one line of JSON Lines.
type Row struct {
	Line  int             // the line of the file on which it starts
	Cells []string        // one for each column; nil in JSON Lines
	JSON  json.RawMessage // an object of strings by column, or the line's value
}

// LineError says what is wrong with a line, and how to mend it.
type LineError struct {
	Line    int
	Problem string
	Option  string // an option that is another way out: "encoding", "format", "separator" or "header-line"
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Problem) }

func lineErrorf(line int, option, format string, args ...any) *LineError {
	return &LineError{Line: line, Option: option, Problem: fmt.Sprintf(format, args...)}
}

// Reader gives the rows of one file.
type Reader struct {
	lines *lineReader
	table *table // nil for JSON Lines
	notes notes
	err   error
}

// NewReader looks at the start of a file to learn how it is written.
func NewReader(file io.Reader, options Options) (*Reader, error) {
	r := &Reader{}
	var err error
	if r.lines, err = openLines(file, options.Encoding, false, &r.notes); err != nil {
		return nil, err
	}
	format, err := detectFormat(r.lines, options)
	if err != nil {
		return nil, err
	}
	if format == CSV {
		if r.table, err = openTable(r.lines, options, &r.notes); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// Columns gives the names of the columns, all different and none empty. It is
// nil for JSON Lines.
func (r *Reader) Columns() []string {
	if r.table == nil {
		return nil
	}
	return r.table.columns
}

// Next gives the next row that is not empty, and [io.EOF] after the last. An
// error is final.
func (r *Reader) Next() (row Row, err error) {
	switch {
	case r.err != nil:
	case r.table != nil:
		row, r.err = r.table.next()
	default:
		row, r.err = nextValue(r.lines)
	}
	return row, r.err
}

// Notes tells what was skipped, renamed or guessed so far. Show them to the user.
func (r *Reader) Notes() []string { return r.notes }

var errEmpty = errors.New("the file is empty: give CSV with a header, or JSON Lines")

type notes []string

const maxNotes = 50

func (n *notes) add(format string, args ...any) {
	switch {
	case len(*n) < maxNotes:
		*n = append(*n, fmt.Sprintf(format, args...))
	case len(*n) == maxNotes:
		*n = append(*n, "more notes are left out")
	}
}
