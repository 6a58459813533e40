package tabular

import (
	"regexp"
	"slices"
	"strings"
)

// A comma also occurs in text and in numbers, so on a tie it loses to the
// separators that seldom do.
const separators = "\t;,|"

// A title is a few lines. With more, it is likelier that the data is misread.
const maxTitleRows = 30

var number = regexp.MustCompile(`^\s*[-+]?\d[\d.,:/ -]*$`)

// layout is the sample as it reads with one separator.
type layout struct {
	separator byte
	records   []record
	width     int // the commonest number of cells, not counting 1
	fitting   int // the records of that width
}

func layOut(lines *lineReader, separator byte) layout {
	l := layout{separator: separator, width: 1}
	reader := recordReader{lines: lines.sample(), separator: separator}
	counts := map[int]int{}
	// A bad line ends the sample. It is reported when its turn comes.
	for rec, err := reader.next(); err == nil; rec, err = reader.next() {
		l.records = append(l.records, rec)
		width := len(rec.cells)
		if counts[width]++; width > 1 && counts[width] > l.fitting {
			l.width, l.fitting = width, counts[width]
		}
	}
	return l
}

// detectLayout picks the separator that gives the most rows of one width.
func detectLayout(lines *lineReader, notes *notes) layout {
	var best, rival layout
	for _, separator := range []byte(separators) {
		l := layOut(lines, separator)
		switch {
		case l.fitting == 0 || len(l.records[l.header()].cells) == 1:
		case l.fitting > best.fitting:
			best, rival = l, layout{}
		case l.fitting == best.fitting && l.width > best.width:
			best, rival = l, best
		case l.fitting == best.fitting:
			rival = l
		}
	}
	if best.fitting == 0 {
		return layOut(lines, ',')
	}
	if rival.fitting > 0 {
		notes.add("both %q and %q could be the separator: %[1]q is taken", best.separator, rival.separator)
	}
	return best
}

// header finds the first record that spans the table. Unless it is clear that
// those above it are a title, the header is the first record: the worst outcome
// is then an error, and not a row that is left out.
func (l layout) header() int {
	columns := 0
	for _, rec := range l.records {
		if len(rec.cells) == l.width {
			columns = max(columns, rec.used())
		}
	}
	at := slices.IndexFunc(l.records, func(rec record) bool { return rec.used() >= columns && rec.filled()*2 > columns })
	if at <= 0 || at > maxTitleRows || columns < 2 {
		return 0
	}
	// A header whose last columns have no name stands above that record.
	if above := l.records[at-1]; above.filled()*2 > columns && !l.setApart(at) {
		at--
		for at > 0 && l.records[at-1].filled()*2 > columns && !l.setApart(at) {
			at--
		}
	}
	if at == 0 || !l.titled(at, columns) {
		return 0
	}
	return at
}

// setApart reports that an empty row or a comment stands right above a record.
func (l layout) setApart(at int) bool {
	above := l.records[at-1]
	spans := strings.Count(strings.Join(above.cells, ""), "\n")
	gap := l.records[at].line > above.line+spans+1
	return len(above.cells) < l.width && strings.HasPrefix(above.cells[0], "#") || gap && !slices.ContainsFunc(l.records[at].cells, number.MatchString)
}

// titled reports that the records above at are a title, and not rows or a header.
func (l layout) titled(at, columns int) bool {
	header, above := l.records[at], l.records[:at]
	rest := l.records[at:]
	fitting := 0
	for _, rec := range rest {
		if rec.used() > 1 || len(rec.cells) > 1 {
			fitting++
		}
	}
	if fitting*2 <= len(rest) || number.MatchString(header.cells[0]) {
		return false
	}
	if l.setApart(at) {
		return true
	}
	if !slices.ContainsFunc(above, func(rec record) bool { return rec.used() > 1 }) {
		// "Smith, John" under "name" is one column of text.
		prose := len(above[0].cells) == 1 && strings.HasPrefix(header.cells[1], " ")
		return !prose && (columns > 2 || !number.MatchString(header.cells[1]))
	}
	return columns > 2 && header.filled() == columns && !slices.ContainsFunc(header.cells, number.MatchString)
}
