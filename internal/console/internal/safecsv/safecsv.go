// Package safecsv writes CSV that a spreadsheet opens without running any of it.
package safecsv

import (
	"bufio"
	"encoding/csv"
	"io"
	"regexp"
	"strings"
	"unicode"
)

// ContentType is that of the file.
const ContentType = "text/csv; charset=utf-8"

// Writer writes one file. Nothing is certain to be written before [Writer.Flush].
type Writer struct{ out *csv.Writer }

// NewWriter begins with a byte order mark, without which Excel does not read UTF-8.
func NewWriter(w io.Writer) *Writer {
	buffer := bufio.NewWriter(w)
	_, _ = buffer.WriteString("\ufeff") // the buffer is empty, and takes it
	return &Writer{csv.NewWriter(buffer)}
}

// Write adds a row.
func (w *Writer) Write(cells []string) error {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = inert(cell)
	}
	return w.out.Write(row)
}

// Flush ends the file.
func (w *Writer) Flush() error {
	w.out.Flush()
	return w.out.Error()
}

var (
	// A spreadsheet that splits at semicolons or tabs does not see our quotes, so
	// to it a cell also begins after one of those, or after a line break.
	piece    = regexp.MustCompile(`[^;\t\r\n]+`)
	negative = regexp.MustCompile(`^ *-\p{Sc}?[.,]?[0-9][0-9.,]*([eE][+-]?[0-9]+)? ?[%\p{Sc}]? *$`)
)

const formulaStarts = "=+-@＝＋－＠"

// inert puts an apostrophe before whatever would begin a formula.
func inert(cell string) string {
	if !strings.ContainsAny(cell, formulaStarts) {
		return cell
	}
	return piece.ReplaceAllStringFunc(cell, func(text string) string {
		seen := strings.TrimLeftFunc(text, func(r rune) bool { return r == '"' || r == ' ' || !unicode.IsPrint(r) })
		if strings.IndexAny(seen, formulaStarts) != 0 || negative.MatchString(text) {
			return text
		}
		return "'" + text
	})
}
