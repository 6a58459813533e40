// Package sheet holds tables in memory, as typed columns. A column keeps each
// distinct cell once, so that typing, matching and grouping cost little for each row.
//
// A table does not change once it is built, and may be shared by goroutines.
package sheet

import (
	"github.com/cockroachdb/apd/v3"

	"github.com/moot/moot/contracts"
)

// Table is one version of an uploaded table.
type Table struct {
	Name    string
	Version uint64
	Columns []*Column
	// Lines has, for each row, its line in the file or its row in the worksheet.
	Lines []uint32
}

// Rows is the number of rows.
func (t *Table) Rows() int { return len(t.Lines) }

// Column finds a column by its exact name, or gives nil.
func (t *Table) Column(name string) *Column {
	for _, c := range t.Columns {
		if c.Name == name {
			return c
		}
	}
	return nil
}

// Cell says what became of a cell's text.
type Cell uint8

// The kinds of cells.
const (
	Empty Cell = iota // nothing, or NA and its kin
	Typed             // a value of the column's type
	Odd               // text in a column of numbers or dates: it can be shown and matched, and is unknown in a calculation
)

// Column holds the cells of one column. Codes has an entry for each row, which
// is an index into the other slices. Two codes can have one value, as 1 and 1.0 do.
type Column struct {
	Name string
	Type contracts.ColumnType
	// Unit is such as "$", "%" or "kg". A cell of 12% has the number 12.
	Unit string
	// OtherUnit is the unit that the cells are written in, if a person's word makes Unit another.
	OtherUnit string
	// Unsure says why the column's values are a guess, such as the order of day
	// and month. An answer that rests on them must say so.
	Unsure string

	Codes   []uint32
	Texts   []string      // as written, without the space around
	Cells   []Cell        // one for each text
	Numbers []apd.Decimal // one for each text, in a column of numbers
	Times   []int64       // one for each text, in a column of dates: seconds since 1970, as if in UTC
}

// Link says that a column refers to the key of another table.
type Link struct {
	Table, Column     string // the side that may repeat
	ToTable, ToColumn string // the side on which each value stands once
	// Key names the knowledge item that it comes from.
	Key string
}

// Concept gives words a meaning in a table: a column, a condition or a formula.
type Concept struct {
	Names []string
	Table string
	Value contracts.Expression
	// Key names the knowledge item that it comes from.
	Key string
}

// Catalog is all that one question may use.
type Catalog struct {
	Tables   []*Table
	Links    []Link
	Concepts []Concept
}

// Table finds a table by its exact name, or gives nil.
func (c *Catalog) Table(name string) *Table {
	for _, t := range c.Tables {
		if t.Name == name {
			return t
		}
	}
	return nil
}
