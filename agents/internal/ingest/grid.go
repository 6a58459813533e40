package ingest

import (
	"context"
	"hash/maphash"
	"slices"
	"strings"
)

// grid is the rows of a file that are not empty, before any has a meaning.
type grid struct {
	columns []*rawColumn // nil where no row has a value, so that a sparse sheet stays small
	live    int
	lines   []uint32
	gaps    map[uint32]bool // the lines that have an empty row above them
	merges  []merge
	named   bool // the format names the columns, and has no titles or footnotes
	comma   bool // commas separate the cells
	semi    bool // semicolons do, as where the comma is the decimal mark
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

// rawColumn keeps each distinct text once. Until it is compacted, code 0 is the empty cell.
type rawColumn struct {
	name   string
	codes  []uint32
	texts  []string
	counts []uint32        // of rows, for each text, once the column is compacted
	native []bool          // the texts that the format itself calls numbers; it may be shorter than texts
	slots  []uint64        // an open hash table of hash<<32 | code, at a third of the cost of a map
	arena  strings.Builder // new texts share its allocation
}

var seed = maphash.MakeSeed()

func newColumn() *rawColumn { return &rawColumn{texts: []string{""}, slots: make([]uint64, 16)} }

func (c *rawColumn) intern(text string) uint32 {
	if text == "" {
		return 0
	}
	hash, mask := maphash.String(seed, text)>>32, uint64(len(c.slots)-1)
	at := hash & mask
	for ; c.slots[at] != 0; at = (at + 1) & mask {
		if slot := c.slots[at]; slot>>32 == hash && c.texts[uint32(slot)] == text {
			return uint32(slot)
		}
	}
	if c.arena.Cap()-c.arena.Len() < len(text) {
		size := max(len(text), min(2*c.arena.Cap(), 64<<10))
		c.arena.Reset()
		c.arena.Grow(size)
	}
	c.arena.WriteString(text)
	code := uint32(len(c.texts))
	c.texts = append(roomy(c.texts), c.arena.String()[c.arena.Len()-len(text):])
	if c.slots[at] = hash<<32 | uint64(code); len(c.texts)*3 > len(c.slots)*2 {
		c.rehash()
	}
	return code
}

// roomy doubles a full slice, where append would copy a long one every quarter.
func roomy[T any](s []T) []T {
	if len(s) < cap(s) {
		return s
	}
	return slices.Grow(s, len(s))
}

func (c *rawColumn) rehash() {
	old := c.slots
	c.slots = make([]uint64, 2*len(old))
	mask := uint64(len(c.slots) - 1)
	for _, slot := range old {
		if slot != 0 {
			at := slot >> 32 & mask
			for c.slots[at] != 0 {
				at = (at + 1) & mask
			}
			c.slots[at] = slot
		}
	}
}

func (c *rawColumn) isNative(code int) bool { return code < len(c.native) && c.native[code] }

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
	c.codes = append(roomy(c.codes), code)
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
	g.columns[at] = newColumn()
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

func (c *rawColumn) compact() {
	c.counts = make([]uint32, len(c.texts))
	for _, code := range c.codes {
		c.counts[code]++
	}
	if !slices.Contains(c.counts, 0) {
		return
	}
	if c.native != nil {
		c.native = resized(c.native, len(c.texts))
	}
	renamed, kept := make([]uint32, len(c.texts)), 0
	for code, count := range c.counts {
		if count > 0 {
			renamed[code], c.texts[kept], c.counts[kept] = uint32(kept), c.texts[code], count
			if c.native != nil {
				c.native[kept] = c.native[code]
			}
			kept++
		}
	}
	c.texts, c.counts = c.texts[:kept], c.counts[:kept]
	for row, code := range c.codes {
		c.codes[row] = renamed[code]
	}
}
