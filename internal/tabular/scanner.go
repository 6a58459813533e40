package tabular

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// Scanner gives a file's rows as they stand, titles and header included, for a
// caller that sees the whole table before it decides what each row is. Unlike
// [Reader], it reads a byte that is not UTF-8 as Windows-1252, on any line.
type Scanner struct {
	lines   *lineReader
	records recordReader
}

// NewScanner finds the file's encoding, unless one is given.
func NewScanner(file io.Reader, encoding string) (*Scanner, error) {
	lines, err := openLines(file, encoding, true, new(notes))
	if err != nil {
		return nil, err
	}
	return &Scanner{lines: lines}, nil
}

// Split prepares for [Scanner.Next]. It finds the separator if that is 0, and
// gives it: [NoSeparator] if the table has one column.
func (s *Scanner) Split(separator byte, fromLine int) (byte, error) {
	if found := separatorLine.FindStringSubmatch(s.lines.ahead[0].text); found != nil {
		separator = cmp.Or(separator, found[1][0])
		s.lines.ahead = s.lines.ahead[1:]
	}
	if separator == '"' || separator == '\r' || separator >= utf8.RuneSelf {
		return 0, fmt.Errorf("%q cannot be the separator: use one such as , ; | or a tab", separator)
	}
	s.lines.skipTo(func(l line) bool { return l.number >= fromLine })
	if separator == 0 {
		separator = likelySeparator(s.lines)
	}
	s.records = recordReader{lines: s.lines, separator: separator, lenient: true}
	return separator, nil
}

// likelySeparator is [detectLayout] for a caller that finds the header itself, and may have none.
func likelySeparator(lines *lineReader) byte {
	best := detectLayout(lines, new(notes))
	if len(best.records) == 0 {
		return best.separator
	}
	if best.fitting > 0 && len(best.records[best.header()].cells) > 1 {
		return best.separator
	}
	best = layout{separator: NoSeparator}
	for _, separator := range []byte(separators) {
		if l := layOut(lines, separator); l.fitting > best.fitting && l.isTableUnderTitle() {
			best = l
		}
	}
	return best.separator
}

// isTableUnderTitle is false for one column whose cells hold the separator, as 1,5 or "Smith, John" do.
func (l layout) isTableUnderTitle() bool {
	first := slices.IndexFunc(l.records, func(rec record) bool { return len(rec.cells) == l.width })
	cells := l.records[first].cells
	inCell := l.separator == ',' && l.width <= 3 && (strings.HasPrefix(cells[1], " ") || endsInDigit.MatchString(cells[0]) && startsWithDigit.MatchString(cells[1]))
	return !inCell && l.fitting > 1 && l.fitting*2 > len(l.records)-first
}

var endsInDigit, startsWithDigit = regexp.MustCompile(`^\S{0,4} ?[\d. ]*\d$`), regexp.MustCompile(`^\d`)

// Next gives the next row that is not empty, and [io.EOF] after the last. The
// slice is good until the next call, and a cell that is kept holds on to its neighbours' memory.
func (s *Scanner) Next() (line int, cells []string, err error) {
	rec, err := s.records.next()
	s.records.spare = rec.cells
	return rec.line, rec.cells, err
}

// Encoding names the encoding of what was read so far, and counts the lines of
// UTF-8 in which a bad byte was mended.
func (s *Scanner) Encoding() (name string, mended int) {
	c := s.lines.charset
	if c.name == "" && c.sound == 0 && c.mended > 0 {
		return "windows-1252", 0
	}
	return cmp.Or(c.name, "utf-8"), c.mended
}

func (c *charset) mendLine(raw string, valid bool, line int) (string, error) {
	if valid {
		c.sound++
		return raw, nil
	}
	text, good, bad := mendBytes(raw)
	c.mended++
	switch {
	case good >= bad || bad == 1 && !fitsWindows1252(raw):
		c.sound++
		return text, nil
	case !fitsWindows1252(raw):
		return "", lineErrorf(line, "encoding", "it is neither UTF-8 nor Windows-1252: save the file as UTF-8")
	}
	return charmap.Windows1252.NewDecoder().String(raw)
}

// Text gives a whole file as UTF-8, with its line ends, for a format that is not read by lines.
// It also names the encoding. Only UTF-16 and an encoding that is given are converted.
func Text(file io.Reader, encoding string) (io.Reader, string, error) {
	text, c, err := openText(file, encoding, new(notes))
	if err != nil {
		return nil, "", err
	}
	return text, cmp.Or(c.name, "utf-8"), nil
}

// Mend reads the bytes that are not UTF-8 as Windows-1252.
func Mend(text []byte) []byte {
	if utf8.Valid(text) {
		return text
	}
	mended, _, _ := mendBytes(string(text))
	return []byte(mended)
}

// mendBytes also counts the characters beyond ASCII that were sound, and the bad bytes.
func mendBytes(raw string) (mended string, good, bad int) {
	var text strings.Builder
	for raw != "" {
		r, size := utf8.DecodeRuneInString(raw)
		if size > 1 {
			good++
		} else if r == utf8.RuneError {
			r = charmap.Windows1252.DecodeByte(raw[0])
			bad++
		}
		text.WriteRune(r)
		raw = raw[size:]
	}
	return text.String(), good, bad
}
