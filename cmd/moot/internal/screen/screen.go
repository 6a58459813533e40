// Package screen prints for people. Whatever text it is given, what it writes
// cannot move the cursor, change the terminal's state or reorder a line.
//
// The package makes no compatibility promise.
package screen

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
	"golang.org/x/term"
)

// Screen is a command's output: results on one stream, remarks on another. It
// is safe for concurrent use.
type Screen struct {
	Out, Err io.Writer

	mu      sync.Mutex
	failure error
}

// Failure is the first error in writing a result, such as a full disk.
func (s *Screen) Failure() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.failure
}

func (s *Screen) write(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, err := io.WriteString(s.Out, text); err != nil && s.failure == nil {
		s.failure = fmt.Errorf("write the output: %w", err)
	}
}

// Line prints one line of the result.
func (s *Screen) Line(format string, args ...any) {
	s.write(Escape(fmt.Sprintf(format, args...)) + "\n")
}

// Text prints a result of several lines.
func (s *Screen) Text(text string) { s.write(escapeLines(text)) }

// Remark prints what is not the result: a warning, a hint or a summary.
func (s *Screen) Remark(format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fmt.Fprint(s.Err, escapeLines(fmt.Sprintf(format, args...)))
}

// JSON prints a value on one line. It means the same as value does.
func (s *Screen) JSON(value []byte) { s.write(SafeJSON(value) + "\n") }

// SafeJSON escapes the characters that JSON lets stand in a string and a
// terminal obeys.
func SafeJSON(value []byte) string {
	var safe strings.Builder
	for _, r := range string(bytes.TrimSpace(value)) {
		switch {
		case r < ' ': // between tokens
			safe.WriteByte(' ')
		case obeyed(r):
			fmt.Fprintf(&safe, `\u%04x`, r)
		default:
			safe.WriteRune(r)
		}
	}
	if safe.Len() == 0 {
		return "null"
	}
	return safe.String()
}

// Table prints rows in columns, the first row being the header.
func (s *Screen) Table(rows [][]string) {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if row[i] = Escape(cell); cell == "" {
				row[i] = "-"
			}
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], uniseg.StringWidth(row[i]))
		}
	}
	var text strings.Builder
	for _, row := range rows {
		for i, cell := range row {
			if text.WriteString(cell); i < len(row)-1 {
				text.WriteString(strings.Repeat(" ", widths[i]-uniseg.StringWidth(cell)+2))
			}
		}
		text.WriteByte('\n')
	}
	s.write(text.String())
}

// Fields prints pairs of a name and a value, and leaves out the empty values.
func (s *Screen) Fields(pairs ...string) {
	var rows [][]string
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			rows = append(rows, []string{pairs[i] + ":", pairs[i+1]})
		}
	}
	s.Table(rows)
}

func obeyed(r rune) bool {
	return unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Escape writes control characters and bytes that are not UTF-8 as Go does.
func Escape(text string) string {
	var safe strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if char := text[:size]; obeyed(r) || r == utf8.RuneError && size == 1 {
			safe.WriteString(strings.Trim(strconv.QuoteToASCII(char), `"`))
		} else {
			safe.WriteString(char)
		}
		text = text[size:]
	}
	return safe.String()
}

func escapeLines(text string) string {
	var safe strings.Builder
	for line := range strings.Lines(text) {
		safe.WriteString(Escape(strings.TrimSuffix(line, "\n")) + "\n")
	}
	return safe.String()
}

// Shorten cuts text for a table's cell.
func Shorten(text string) string {
	const most = 60
	if utf8.RuneCountInString(text) <= most {
		return text
	}
	return fmt.Sprintf("%.*s...", most-3, text)
}

// IsTerminal reports whether a person is at the other end of a stream.
func IsTerminal[Stream any](stream Stream) bool {
	file, ok := any(stream).(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
