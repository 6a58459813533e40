package ingest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/moot/moot/agents/internal/choose"
)

const (
	maxHeaderRows = 4
	maxTitleRows  = 40
	sampleRows    = 120
)

type kind uint8

const (
	noValue kind = iota
	label
	amount
	day
)

func kindOf(text string) kind {
	if text == "" || isBlankWord(text) {
		return noValue
	}
	if _, ok := parseNumeral(text); ok {
		return amount
	}
	if s, ok := parseStamp(text); ok && new(dateSurvey).add(&s, 1) {
		return day
	}
	return label
}

// top is the first rows of a grid, among which the header is sought.
type top struct {
	*grid
	rows [][]string
}

func (g *grid) top() top {
	t := top{grid: g}
	for row := range min(len(g.lines), sampleRows) {
		t.rows = append(t.rows, g.row(row))
	}
	return t
}

// kindBelow is the kind of most of a column's cells under a row.
func (t top) kindBelow(row, column int) kind {
	var counts [day + 1]int
	for _, cells := range t.rows[row+1 : min(len(t.rows), row+31)] {
		counts[kindOf(cells[column])]++
	}
	counts[noValue] = 0
	return kind(slices.Index(counts[:], slices.Max(counts[:])))
}

// compare counts a row's cells over columns of numbers and dates: those of the same kind, and the others.
func (t top) compare(row int) (same, other int) {
	for column, cell := range t.rows[row] {
		if own := kindOf(cell); own != noValue {
			if below := t.kindBelow(row, column); below == own && own != label {
				same++
			} else if below > label {
				other++
			}
		}
	}
	return same, other
}

func (t top) isData(row int) bool {
	same, other := t.compare(row)
	return same > other && (other == 0 || row > 0) && !t.countsColumns(row)
}

// countsColumns knows a header whose numbers are years, or count 1, 2, 3, where the next row's do not.
func (t top) countsColumns(row int) bool {
	pattern := func(cells []string) bool {
		var numbers []int
		for _, cell := range cells {
			if kindOf(cell) == amount {
				n, err := strconv.Atoi(cell)
				if err != nil {
					return false
				}
				numbers = append(numbers, n)
			}
		}
		years, steps := 0, len(numbers) > 2 && numbers[0] <= 1 && kindOf(cells[0]) != amount
		for i, n := range numbers {
			if steps = steps && n == numbers[0]+i; n >= 1700 && n <= 2100 {
				years++
			}
		}
		return years*4 > len(numbers)*3 || steps
	}
	return pattern(t.rows[row]) && row+1 < len(t.rows) && !pattern(t.rows[row+1])
}

// findHeader gives the header's first row and its number of rows. With none, it gives the first row of data and 0.
func (t top) findHeader() (first, rows int) {
	widths := make([]int, len(t.rows))
	for row, cells := range t.rows {
		widths[row] = len(filled(cells))
	}
	wide := slices.DeleteFunc(slices.Sorted(slices.Values(widths)), func(n int) bool { return n < 2 })
	usual := 1
	if len(wide) > 0 {
		usual = wide[len(wide)*2/3]
	}
	first = max(0, slices.IndexFunc(widths, func(n int) bool { return n >= usual }))
	if first > maxTitleRows {
		first = max(0, slices.IndexFunc(widths[:maxTitleRows], func(n int) bool { return n >= 2 }))
	}
	// Pairs such as "Exported by, Ann" stand apart from the table, and can be as wide.
	for row := first + 1; row < min(len(t.rows)-1, first+12); row++ {
		if t.gaps[t.lines[row]] && !t.gaps[t.lines[row+1]] && widths[first] > 0 && widths[row] >= usual && widths[row] >= slices.Max(widths[:row]) {
			if same, other := t.compare(row); same == 0 && other > 0 && !slices.Equal(t.rows[row], t.rows[first]) && t.isPreamble(first, row) {
				first = row
			}
		}
	}
	// A header with unnamed columns, and rows with empty cells, are narrower than the usual row.
	for above := first - 1; above >= 0; above-- {
		_, other := t.compare(first)
		data := t.isData(first)
		if !data && (other > 0 || t.gaps[t.lines[first]] || t.countsColumns(first)) || t.isTitle(above, usual) && (!data || !t.isData(above)) {
			break
		}
		first = above
	}
	for usual == 1 && first+2 < len(t.rows) && first < maxHeaderRows && t.titlesOneColumn(first) {
		first++
	}
	if t.isData(first) {
		return first, 0
	}
	if first > 0 && t.groups(first-1) {
		return first - 1, 2
	}
	return first, choose.Either(t.continues(first), 2, 1)
}

func (t top) isPreamble(from, to int) bool {
	for _, cells := range t.rows[from:to] {
		if len(filled(cells)) > 2 {
			return false
		}
	}
	return (to-from)*2 < len(t.rows) || strings.HasSuffix(filled(t.rows[from])[0], ":")
}

func (t top) isTitle(row, usual int) bool {
	values := filled(t.rows[row])
	if len(values) == 0 || strings.HasPrefix(values[0], "# ") {
		return true
	}
	return len(values)*2 < usual || len(values) == 1 && t.rows[row][slices.IndexFunc(t.columns, func(c *rawColumn) bool { return c != nil })] != ""
}

func (t top) titlesOneColumn(row int) bool {
	next := filled(t.rows[row+1])
	return len(next) == 1 && kindOf(next[0]) == label && (t.gaps[t.lines[row+1]] && !t.gaps[t.lines[row+2]] || strings.HasPrefix(t.rows[row][0], "# "))
}

// groups knows a row whose cells each stand over several columns of the header under it.
func (t top) groups(row int) bool {
	values, under := filled(t.rows[row]), filled(t.rows[row+1])
	if t.gaps[t.lines[row+1]] || len(values) == 0 {
		return false
	}
	spans := slices.ContainsFunc(t.merges, func(m merge) bool { return m.top == t.lines[row] && m.right > m.left && m.right-m.left+1 < len(under) })
	repeats := len(slices.Compact(slices.Sorted(slices.Values(under)))) < len(under)
	return spans && (len(values) > 1 || t.rows[row][0] == "") || repeats && len(values) > 1 && !strings.HasSuffix(values[0], ":")
}

// continues knows a second row of the header: units, or the names under merged cells.
func (t top) continues(first int) bool {
	if first+2 >= len(t.rows) {
		return false
	}
	same, other := t.compare(first + 1)
	if isUnits(t.rows[first+1]) && same == 0 && t.isData(first+2) {
		return true
	}
	if same > 0 || other == 0 || slices.Equal(t.rows[first], t.rows[first+1]) {
		return false
	}
	units, unnamed := 0, 0
	for column, cell := range t.rows[first+1] {
		if headerUnit(cell) != "" {
			units++
		}
		if above := t.rows[first]; cell != "" && column > 0 && (above[column] == "" || above[column] == above[column-1]) {
			unnamed++
		}
	}
	return units*2 >= other || unnamed > 0 && other > 1
}

func headerUnit(cell string) string {
	unit, ok := unitOf(strings.Trim(cell, "()[]"))
	return choose.Either(ok, unit, "")
}

// isUnits knows a row that has only units, and dashes where there is none.
func isUnits(cells []string) bool {
	return !slices.ContainsFunc(filled(cells), func(cell string) bool { return headerUnit(cell) == "" && strings.Trim(cell, "-–()[]") != "" })
}

// names joins the rows of a header. A cell of an upper row also stands over the empty cells to its right.
func (t top) names(rows [][]string, line uint32) []string {
	names := make([]string, len(t.columns))
	for i, cells := range rows {
		for _, m := range t.merges {
			for column := m.left + 1; m.top == line+uint32(i) && column <= m.right && column < len(cells); column++ {
				cells[column] = cells[m.left]
			}
		}
		for column, cell := range cells {
			if i > 0 && names[column] != "" && t.columns[column] != nil && isUnits([]string{cell}) && (isUnits(cells) || len(cell) > 1) {
				t.columns[column].unit = headerUnit(cell)
				continue
			}
			if cell == "" && column > 0 && i+1 < len(rows) && len(t.merges) == 0 && rows[i+1][column] != "" {
				cell, cells[column] = cells[column-1], cells[column-1]
			}
			if cell != names[column] {
				names[column] += " " + cell
			}
			names[column] = strings.TrimSpace(names[column])
		}
	}
	return names
}

const maxName = 200

// nameColumns gives each column a name of its own, and drops those with neither a name nor a value.
func (r *reading) nameColumns(names []string) {
	names = resized(slices.Clone(names), len(r.columns))
	written, taken := map[string]bool{}, map[string]bool{}
	for i, name := range names {
		if name = strings.Join(strings.Fields(name), " "); len(name) > maxName {
			name = strings.ToValidUTF8(name[:maxName-10], "")
		}
		names[i], written[name] = name, true
	}
	for i, c := range r.columns {
		if c == nil || names[i] == "" && !slices.ContainsFunc(c.texts, func(text string) bool { return text != "" }) {
			r.columns[i] = nil
			continue
		}
		base := cmp.Or(names[i], "column_"+strconv.Itoa(i+1))
		c.name = base
		for n := 2; taken[c.name] || c.name != names[i] && written[c.name]; n++ {
			c.name = base + "_" + strconv.Itoa(n)
		}
		if taken[c.name] = true; c.name != names[i] && r.Found.HeaderLine != NoHeader {
			r.note("", "column %d has no name of its own, and is called %q", i+1, c.name)
		}
	}
}
