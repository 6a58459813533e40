package ingest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/moot/moot/agents/internal/choose"
)

var errNoCells = refuse("the file has no cells with a value: give a table with a header and rows")

// shape decides which rows are the table, all but its totals, and names the columns.
func (r *reading) shape() error {
	if r.live == 0 {
		return errNoCells
	}
	entities, names := r.clean(), make([]string, len(r.columns))
	for i, c := range r.columns {
		if c != nil {
			names[i] = c.name
		}
	}
	var out []uint32
	if !r.named {
		t := r.top()
		if r.isProse(t) {
			return refuse("this looks like prose, and not like a table: give CSV, xlsx or JSON Lines, or set the option separator if it is a table")
		}
		body, header, err := r.placeHeader(t)
		if err != nil {
			return err
		}
		names = header
		if cells := r.fillMerged(body, names); cells > 0 {
			r.note("", "a name or date that is merged over several rows is repeated in each, which fills %s", countOf(cells, "cell"))
		}
		out = slices.Concat(r.lines[:body], r.findAsides(body, names))
		out = append(out, r.findRagged(body, out, names)...)
	}
	if entities {
		r.note("", "HTML entities such as &amp; are read as their characters")
	}
	r.drop(append(out, r.how.SkipLines...))
	r.nameColumns(names)
	return nil
}

func (r *reading) isProse(t top) bool {
	if r.Options.Format != CSV || r.how.Separator != "" || r.how.HeaderLine != 0 || r.tight {
		return false
	}
	wordy, ended := 0, 0
	for _, cells := range t.rows {
		if slices.ContainsFunc(cells, func(cell string) bool { return strings.Count(cell, " ") >= 3 }) {
			wordy++
		}
		if text := strings.Join(cells, "") + " "; strings.Contains(text, ". ") || strings.Contains(text, "! ") {
			ended++
		}
	}
	first := t.rows[0]
	named := !slices.ContainsFunc(first, func(cell string) bool {
		return cell == "" || strings.Count(cell, " ") > 2 || strings.ContainsAny(cell, "#.!")
	})
	return wordy*2 >= len(t.rows) && (ended > 0 || len(t.rows) == 1) && (!named || len(t.rows) > 1 && r.gaps[r.lines[1]])
}

// placeHeader gives the first row of data, and the names of the columns.
func (r *reading) placeHeader(t top) (body int, names []string, err error) {
	line, rows := r.how.HeaderLine, r.how.HeaderRows
	first, detected := t.findHeader()
	switch line {
	case 0:
		rows = cmp.Or(rows, detected)
	case NoHeader:
		first, rows = choose.Either(detected == 0, first, 0), 0
	default:
		var found bool
		if first, found = slices.BinarySearch(r.lines, uint32(line)); !found {
			return 0, nil, refuse("no row starts on line %d, or it is empty: set header_line to the line of the header", line)
		}
		rows = max(rows, 1)
	}
	body = min(first+rows, len(r.lines))
	if first > 0 {
		r.note("", "left out as a title above the table: %s", listLines(r.lines[:first]))
		r.quoteRows(r.lines[:first])
	}
	if rows == 0 {
		if r.Found.HeaderLine = NoHeader; r.how.HeaderLine == 0 {
			r.doubt(nil, fmt.Sprintf("line %d looks like data, so the file is read as having no header, and its columns are called column_1 and so on", r.lines[first]),
				"header_line", strconv.Itoa(NoHeader), strconv.Itoa(int(r.lines[first])))
		}
		return body, nil, nil
	}
	r.Found.HeaderLine, r.Found.HeaderRows = int(r.lines[first]), rows
	if rows > 1 {
		r.note("", "the header is joined from %s", listLines(r.lines[first:body]))
	}
	var header [][]string
	for row := first; row < body; row++ {
		header = append(header, r.row(row))
	}
	r.header = r.row(body - 1)
	return body, t.names(header, r.lines[first]), nil
}

func (r *reading) quoteRows(lines []uint32) {
	for _, line := range lines[:min(len(lines), maxListed)] {
		if row, found := slices.BinarySearch(r.lines, line); found {
			r.quote("", "line %d is left out: %.80q", line, strings.Join(filled(r.row(row)), " | "))
		}
	}
}
