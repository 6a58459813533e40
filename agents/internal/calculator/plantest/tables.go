// Package plantest makes tables and plans for tests: small ones from text, and random ones.
package plantest

import (
	"strings"
	"time"

	"github.com/cockroachdb/apd/v3"

	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

// Table builds a table from lines whose cells are parted by "|". The first names
// the columns, as "name", "name:number", "name:date" or "name:number:unit".
func Table(name string, lines ...string) *sheet.Table {
	table := &sheet.Table{Name: name, Version: 1}
	var codes []map[string]uint32
	for header := range strings.SplitSeq(lines[0], "|") {
		parts := append(strings.Split(header, ":"), "", "")
		column := &sheet.Column{Name: parts[0], Type: contracts.ColumnType(parts[1]), Unit: parts[2]}
		if column.Type == "" {
			column.Type = contracts.ColumnText
		}
		table.Columns, codes = append(table.Columns, column), append(codes, map[string]uint32{})
	}
	for i, line := range lines[1:] {
		table.Lines = append(table.Lines, uint32(i+2))
		for c, text := range strings.Split(line, "|") {
			column := table.Columns[c]
			if _, seen := codes[c][text]; !seen {
				codes[c][text] = uint32(len(column.Texts))
				enter(column, text)
			}
			column.Codes = append(column.Codes, codes[c][text])
		}
	}
	return table
}

func enter(column *sheet.Column, text string) {
	var err error
	switch column.Type {
	case contracts.ColumnNumber:
		var number apd.Decimal
		_, _, err = number.SetString(strings.NewReplacer("$", "", ",", "", "%", "").Replace(text))
		column.Numbers = append(column.Numbers, number)
	case contracts.ColumnDate:
		var t time.Time
		t, err = time.Parse(time.DateTime[:min(len(text), len(time.DateTime))], text)
		column.Times = append(column.Times, t.Unix())
	}
	cell := sheet.Typed
	if text == "" || text == "NA" {
		cell = sheet.Empty
	} else if err != nil {
		cell = sheet.Odd
	}
	column.Texts, column.Cells = append(column.Texts, text), append(column.Cells, cell)
}
