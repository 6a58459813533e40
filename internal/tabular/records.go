package tabular

import (
	"errors"
	"io"
	"strings"
)

// record is the cells of one row, before the header gives them meaning.
type record struct {
	line  int
	cells []string
}

func isBlank(cell string) bool { return strings.TrimSpace(cell) == "" }

// used is the number of cells up to the last that has a value.
func (r record) used() int {
	n := len(r.cells)
	for n > 0 && isBlank(r.cells[n-1]) {
		n--
	}
	return n
}

// filled is the number of cells that have a value.
func (r record) filled() (n int) {
	for _, cell := range r.cells {
		if !isBlank(cell) {
			n++
		}
	}
	return n
}

// recordReader follows RFC 4180. It is not encoding/csv, which turns CRLF in a
// quoted cell into LF, and does not know a lone CR as a line end.
type recordReader struct {
	lines     *lineReader
	separator byte
	spaced    bool     // a space follows each separator, and is no part of the cell
	lenient   bool     // a quote in the middle of a quoted cell is text, and a lone column may be quoted
	spare     []string // room for the next record's cells, if the caller keeps none
}

// next skips the records that have no value at all.
func (r *recordReader) next() (record, error) {
	for {
		if rec, err := r.read(); err != nil || rec.used() > 0 {
			return rec, err
		}
	}
}

func (r *recordReader) read() (record, error) {
	l, err := r.lines.next()
	if err != nil {
		return record{}, err
	}
	rec := record{line: l.number, cells: r.spare[:0]}
	if r.separator == NoSeparator && !r.lenient {
		rec.cells = []string{l.text}
		return rec, nil
	}
	for room, more := MaxRowBytes, true; more; {
		var cell string
		if inside, quoted := cutQuote(l.text); quoted && !r.quoteIsText(inside) {
			l.text = inside
			if cell, more, err = r.readQuoted(&l, room); err != nil {
				return record{}, err
			}
		} else if end := strings.IndexByte(l.text, r.separator); end >= 0 {
			cell, l.text = l.text[:end], l.text[end+1:]
		} else {
			cell, more = l.text, false
		}
		if r.spaced {
			l.text = strings.TrimPrefix(l.text, " ")
		}
		rec.cells = append(rec.cells, cell)
		if room -= len(cell) + 1; room < 0 {
			return record{}, lineErrorf(rec.line, "", "its row is longer than %d MiB: shorten it", MaxRowBytes>>20)
		}
	}
	return rec, nil
}

func cutQuote(text string) (inside string, quoted bool) {
	for text != "" && text[0] == ' ' {
		text = text[1:]
	}
	return strings.CutPrefix(text, `"`)
}

// quoteIsText knows a cell such as `"Weird Al" Yankovic` among tabs, where many
// programs quote nothing. inside is the line from after the cell's first quote.
func (r *recordReader) quoteIsText(inside string) bool {
	if r.separator != '\t' && !r.lenient {
		return false
	}
	cell, _, _ := strings.Cut(inside, string(r.separator))
	if r.separator != '\t' && strings.Count(cell, `"`)%2 == 0 || strings.Contains(cell, `\"`) {
		return false
	}
	_, after, _ := strings.Cut(strings.ReplaceAll(cell, `""`, ""), `"`)
	return strings.TrimLeft(after, " ") != ""
}

// readQuoted reads a cell from after its opening quote, and leaves l at the
// start of the next cell, if there is one more.
func (r *recordReader) readQuoted(l *line, room int) (cell string, more bool, err error) {
	if part, rest, closed := strings.Cut(l.text, `"`); closed && (rest == "" || rest[0] == r.separator) {
		l.text = rest[min(1, len(rest)):]
		return part, rest != "", nil
	}
	var text strings.Builder
	for opened := l.number; ; {
		part, rest, closed := strings.Cut(l.text, `"`)
		text.WriteString(part)
		switch after := strings.TrimLeft(rest, " "); {
		case !closed:
			text.WriteString(l.end)
			if *l, err = r.lines.next(); errors.Is(err, io.EOF) || text.Len() > room {
				return "", false, lineErrorf(opened, "", `a quote opens and is never closed: close it, or write it as "" inside a quoted cell`)
			} else if err != nil {
				return "", false, err
			}
		case strings.HasPrefix(rest, `"`):
			text.WriteByte('"')
			l.text = rest[1:]
		case after == "":
			return text.String(), false, nil
		case after[0] == r.separator:
			l.text = after[1:]
			return text.String(), true, nil
		case opened != l.number:
			return "", false, lineErrorf(opened, "", `a quote opens here and closes in the middle of a cell on line %d: close it, or write it as "" inside a quoted cell`, l.number)
		default:
			return "", false, lineErrorf(opened, "", `text follows a cell's closing quote: write a quote inside a quoted cell as ""`)
		}
	}
}
