package tabular

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxColumns is as many as a spreadsheet has.
const MaxColumns = 16384

var (
	separatorLine = regexp.MustCompile(`(?i)^"?sep=([[:ascii:]])"?[,;\t|]*\s*$`)
	totalLabel    = regexp.MustCompile(`(?i)^\s*(grand )?(totals?|sum):?\s*$`)
)

// table reads the rows under a header.
type table struct {
	records recordReader
	header  record
	columns []string
	last    record
	notes   *notes
}

func openTable(lines *lineReader, options Options, notes *notes) (*table, error) {
	separator := options.Separator
	if first := lines.ahead[0]; separatorLine.MatchString(first.text) {
		if separator == 0 {
			separator = separatorLine.FindStringSubmatch(first.text)[1][0]
		}
		lines.ahead = lines.ahead[1:]
	}
	if separator == '"' || separator == '\r' || separator >= 0x80 {
		return nil, fmt.Errorf("%q cannot be the separator: use one such as , ; | or a tab", separator)
	}
	lines.skipTo(func(l line) bool { return l.number >= options.HeaderLine })
	var sample layout
	if separator == 0 {
		sample = detectLayout(lines, notes)
	} else {
		sample = layOut(lines, separator)
	}

	t := &table{records: recordReader{lines: lines, separator: sample.separator}, notes: notes}
	titles := 0
	if options.HeaderLine == 0 {
		titles = sample.header()
	}
	for i := 0; i <= titles; i++ {
		var err error
		if t.header, err = t.records.next(); errors.Is(err, io.EOF) {
			return nil, errors.New("the file has no header: name the columns in a row above the data")
		} else if err != nil {
			return nil, err
		}
		if i < titles {
			notes.add("line %d is skipped as a title above the header: %s", t.header.line, excerpt(t.header))
		}
	}
	if len(t.header.cells) > MaxColumns {
		return nil, lineErrorf(t.header.line, "", "the header has %d columns: give at most %d", len(t.header.cells), MaxColumns)
	}
	t.nameColumns(sample.records[min(titles, len(sample.records)):])
	return t, nil
}

func excerpt(rec record) string {
	return fmt.Sprintf("%.60q", strings.Join(rec.cells[:rec.used()], " "))
}

// nameColumns drops the last columns if they have neither a name nor a value.
func (t *table) nameColumns(sample []record) {
	cells, width := t.header.cells, t.header.used()
	for _, rec := range sample {
		width = max(width, min(rec.used(), len(cells)))
	}
	if width > 1 && !slices.ContainsFunc(cells[1:width], func(cell string) bool { return !strings.HasPrefix(cell, " ") }) {
		t.records.spaced = true
		t.notes.add("the header has a space after each separator, so one is dropped there in every row")
	}
	if number.MatchString(cells[0]) {
		t.notes.add("line %d is taken as the header, though it looks like data: %s", t.header.line, excerpt(t.header))
	}
	written := map[string]bool{}
	for _, cell := range cells {
		written[strings.TrimSpace(cell)] = true
	}
	next := map[string]int{}
	for i, cell := range cells[:width] {
		base := strings.TrimSpace(cell)
		name := base
		if base == "" {
			base = "column_" + strconv.Itoa(i+1)
			name = base
		}
		if next[name]++; isBlank(cell) || next[name] > 1 {
			for written[name] {
				next[base] = max(next[base], 2)
				if name = base + "_" + strconv.Itoa(next[base]); written[name] {
					next[base]++
				}
			}
			written[name] = true
			t.notes.add("column %d has no name of its own, so it is called %.60q", i+1, name)
		}
		t.columns = append(t.columns, name)
	}
}

func (t *table) next() (Row, error) {
	rec, err := t.records.next()
	if errors.Is(err, io.EOF) && t.last.line > 0 && totalLabel.MatchString(t.last.cells[0]) {
		t.notes.add("line %d looks like a total, and is read as a row like any other", t.last.line)
	}
	if err != nil {
		return Row{}, err
	}
	width := len(t.columns)
	switch used := rec.used(); {
	case used > len(t.header.cells) && width == 1:
		return Row{}, lineErrorf(rec.line, "separator", "it has %d cells, and the header on line %d has 1: put a cell that holds %q in quotes",
			used, t.header.line, t.records.separator)
	case used > len(t.header.cells):
		return Row{}, lineErrorf(rec.line, "header-line", "it has %d cells, and the header on line %d has %d: put a cell that holds %q in quotes",
			used, t.header.line, width, t.records.separator)
	case used > width:
		return Row{}, lineErrorf(rec.line, "", "it has a value in column %d, which has no name on line %d: name the column", used, t.header.line)
	case len(rec.cells) < width:
		return Row{}, lineErrorf(rec.line, "", "it has %d of the %d cells that the header on line %d has: complete it, or remove it",
			len(rec.cells), width, t.header.line)
	case width > 1 && slices.Equal(rec.cells, t.header.cells):
		t.notes.add("line %d repeats the header, and is read as a row like any other", rec.line)
	}
	t.last = rec
	return t.row(rec.line, rec.cells[:width]), nil
}

func (t *table) row(line int, cells []string) Row {
	object := make([]byte, 0, 32*len(cells))
	for i, cell := range cells {
		// Quoting fails only for text that is not UTF-8, and each line was checked.
		object, _ = jsontext.AppendQuote(append(object, ','), t.columns[i])
		object, _ = jsontext.AppendQuote(append(object, ':'), cell)
	}
	object[0] = '{'
	return Row{Line: line, Cells: cells, JSON: append(object, '}')}
}
