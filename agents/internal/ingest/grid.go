package ingest

import (
	"context"
	"slices"
)

// grid is the rows of a file that are not empty, before any has a meaning.
type grid struct {
	columns  []*rawColumn // nil where no row has a value, so that a sparse sheet stays small
	live     int
	expected int // rows, as guessed from the file's size, to save copying the columns as they grow
	lines    []uint32
	gaps     map[uint32]bool // the lines that have an empty row above them
	merges   []merge
	named    bool // the format names the columns, and has no titles or footnotes
	comma    bool // commas separate the cells
	semi     bool // semicolons do, as where the comma is the decimal mark
	// widths has the number of cells on the lines of a text file where that changes.
	widths []width
}

type width struct {
	line  uint32
	cells int
}

type merge struct {
	top, bottom uint32
	left, right int
}

func (g *grid) addRow(ctx context.Context, line int) error {
	g.lines = append(roomy(g.lines), uint32(line))
	if len(g.lines)%1024 == 0 && ctx.Err() != nil {
		return ctx.Err()
	}
	return g.checkSize()
}

func (g *grid) checkSize() error {
	if len(g.lines)*g.live > MaxCells {
		return refuse("the table has more than %d million cells, counting the empty ones: split it, or leave out columns", MaxCells/1_000_000)
	}
	return nil
}

// put sets a cell of the last row. Its text has no space around it.
func (g *grid) put(at int, text string, native bool) error {
	if text == "" {
		return nil
	}
	if at >= len(g.columns) || g.columns[at] == nil {
		if err := g.open(at); err != nil {
			return err
		}
	}
	c, row := g.columns[at], len(g.lines)-1
	code := c.intern(text)
	if len(c.codes) != row {
		c.codes = resized(c.codes, row)
	}
	if len(c.codes) == cap(c.codes) {
		c.codes = slices.Grow(c.codes, max(row, g.expected-row))
	}
	c.codes = append(c.codes, code)
	if native {
		c.native = resized(c.native, len(c.texts))
		c.native[code] = true
	}
	return nil
}

func (g *grid) open(at int) error {
	if g.live++; g.live > MaxColumns {
		return refuse("the table has more than %d columns: leave some out, or turn it so that they are rows", MaxColumns)
	}
	g.columns = resized(g.columns, max(at+1, len(g.columns)))
	g.columns[at], g.expected = newColumn(), 0
	return g.checkSize()
}

func resized[T any](s []T, n int) []T {
	if n <= len(s) {
		return s[:n]
	}
	return append(s, make([]T, n-len(s))...)
}

// square ends the reading: it gives each column a cell in every row.
func (g *grid) square() {
	for _, c := range g.columns {
		if c != nil {
			c.codes, c.slots = resized(c.codes, len(g.lines)), nil
		}
	}
}

func (g *grid) row(row int) []string {
	cells := make([]string, len(g.columns))
	for i, c := range g.columns {
		if c != nil {
			cells[i] = c.texts[c.codes[row]]
		}
	}
	return cells
}

func filled(cells []string) (values []string) {
	for _, cell := range cells {
		if cell != "" {
			values = append(values, cell)
		}
	}
	return values
}

// drop removes the rows on some lines, and the texts that no row has any more.
func (g *grid) drop(lines []uint32) {
	var rows []int
	for _, line := range lines {
		if row, found := slices.BinarySearch(g.lines, line); found {
			rows = append(rows, row)
		}
	}
	slices.Sort(rows)
	rows = slices.Compact(rows)
	g.lines = without(g.lines, rows)
	for _, c := range g.columns {
		if c != nil {
			c.codes = without(c.codes, rows)
			c.compact()
		}
	}
}

func without(values []uint32, rows []int) []uint32 {
	kept, from := values[:0], 0
	for _, row := range rows {
		kept, from = append(kept, values[from:row]...), row+1
	}
	return append(kept, values[from:]...)
}
