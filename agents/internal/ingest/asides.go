package ingest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/choose"
	"github.com/moot/moot/agents/internal/lazy"
)

var footnote = lazy.Regexp(`(?i)^([*†‡©¹²]|#+ |\[\d\] |\(?\d+ (rows?|records?)\b|(data )?(sources?|notes?|quelle|stand|legend|footnotes?) ?\d?:|` +
	`(generated|exported|printed|created|downloaded|last updated|copyright|confidential|end of|page \d|report (generated|run))\b)`)

// findAsides gives the lines under the header that are no data: the header again, rules, comments and footnotes.
func (r *reading) findAsides(body int, names []string) []uint32 {
	var repeats, notes []uint32
	lead := slices.IndexFunc(r.header, func(cell string) bool { return cell != "" })
	if lead < 0 {
		lead = slices.IndexFunc(r.columns, func(c *rawColumn) bool { return c != nil })
	}
	end := r.footnotesFrom(body)
	c := r.columns[lead]
	suspect := make([]bool, len(c.texts))
	for code, text := range c.texts {
		suspect[code] = r.header != nil && text == r.header[lead] || isRule(text) || strings.HasPrefix(text, "# ")
	}
	for row := body; row < end && r.live > 1; row++ {
		if suspect[c.codes[row]] {
			switch cells := r.row(row); {
			case slices.Equal(cells, r.header) || slices.Equal(cells, names):
				repeats = append(repeats, r.lines[row])
			case !slices.ContainsFunc(filled(cells), func(cell string) bool { return !isRule(cell) }), len(filled(cells)) == 1 && strings.HasPrefix(cells[lead], "#"):
				notes = append(notes, r.lines[row])
			}
		}
	}
	notes = append(notes, r.lines[end:]...)
	if repeats = r.unkept(repeats); len(repeats) > 0 {
		r.note("", "left out as the header again: %s", listLines(repeats))
	}
	if notes = r.unkept(notes); len(notes) > 0 {
		r.note("", "left out as a footnote, comment or rule: %s", listLines(notes))
		r.quoteRows(notes)
	}
	r.doubtSecondTable(body, end, repeats)
	return slices.Concat(repeats, notes)
}

func (r *reading) unkept(lines []uint32) []uint32 {
	return slices.DeleteFunc(lines, func(line uint32) bool { return slices.Contains(r.how.KeepLines, line) })
}

func isRule(text string) bool { return len(text) > 2 && strings.Trim(text, "-=_:`") == "" }

// footnotesFrom gives the row at which the notes under a table start. A last row with only a name in it is data.
func (r *reading) footnotesFrom(body int) int {
	end := len(r.lines)
	for row := end - 1; row > body && row >= len(r.lines)-maxTitleRows; row-- {
		values := filled(r.row(row))
		if len(values) == 0 {
			continue
		}
		marked, apart := footnote().MatchString(values[0]), r.gaps[r.lines[row]] && !r.gaps[r.lines[row-1]]
		worded := !slices.ContainsFunc(values, func(cell string) bool { return kindOf(cell) == amount })
		if len(values) > 1 && (len(values) >= r.live && !strings.Contains(values[0], ": ") && !strings.HasSuffix(values[0], ":") || !marked || !worded) {
			break
		}
		sentence := strings.Count(values[0], " ") >= 3 && strings.HasSuffix(values[0], ".")
		if r.live > 1 && (marked || sentence && r.live > 2 || apart && strings.Contains(values[0], " ") && worded) || marked && apart {
			end = row
		}
	}
	return end
}

// doubtSecondTable looks for another header after an empty row.
func (r *reading) doubtSecondTable(body, end int, repeats []uint32) {
	if len(r.gaps) == 0 || len(r.gaps) > sampleRows || r.how.SkipLines != nil || r.how.KeepLines != nil {
		return
	}
	for row := body + 1; row+1 < end; row++ {
		if !r.gaps[r.lines[row]] && !r.gaps[r.lines[row-1]] || slices.Contains(repeats, r.lines[row]) {
			continue
		}
		t := top{rows: [][]string{r.row(row), r.row(row + 1)}}
		if same, other := t.compare(0); same == 0 && other > 0 && len(filled(t.rows[0])) > 1 {
			r.doubtRows(fmt.Sprintf("a second table seems to start on line %d, and its rows are read as part of the first", r.lines[row]), "skip_lines")
			return
		}
	}
}

// findRagged notes the rows of a text file that have fewer cells than the header, and
// doubts those with more: a separator in a cell without quotes moves every cell after it.
func (r *reading) findRagged(body int, out []uint32, names []string) []uint32 {
	if len(r.widths) < 2 || body >= len(r.lines) {
		return nil
	}
	out = slices.Sorted(slices.Values(slices.Concat(out, r.how.SkipLines)))
	var short, long []uint32
	named := len(names)
	for named > 0 && names[named-1] == "" {
		named--
	}
	at, width := 0, 0
	for row, line := range r.lines {
		if at+1 < len(r.widths) && r.widths[at+1].line == line {
			at++
		}
		cells := r.widths[at].cells
		if _, gone := slices.BinarySearch(out, line); row <= max(body-1, 0) || names == nil && row == body {
			width = cells
		} else if !gone && cells < choose.Either(names == nil, width, named) {
			short = append(short, line)
		} else if !gone && cells > width && slices.ContainsFunc(r.columns[min(width, len(r.columns)):], func(c *rawColumn) bool { return c != nil && c.texts[c.codes[row]] != "" }) {
			long = append(long, line)
		}
	}
	if len(short) > 0 {
		r.note("", "rows with fewer cells than the header are filled with empty ones: %s", listLines(short))
	}
	switch {
	case len(long) == 0:
	case r.how.LongRows == Drop:
		r.note("", "left out for having more cells than the header: %s", listLines(long))
		return long
	case r.how.LongRows == "":
		r.doubtRows("there are more cells than the header has on "+listLines(long)+", so values may stand in the wrong columns", "long_rows", Keep, Drop)
	}
	return nil
}
