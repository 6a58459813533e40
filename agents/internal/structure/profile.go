package structure

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

// The numbers that can be years.
const firstYear, lastYear = 1000, 2200

// values counts the rows of each value of a column, under a spelling that equal values share.
type values map[string]int

func valuesOf(c *sheet.Column) values {
	rows := make([]int, len(c.Texts))
	for _, code := range c.Codes {
		rows[code]++
	}
	found := make(values, len(c.Texts))
	for code, n := range rows {
		if n > 0 && c.Cells[code] != sheet.Empty {
			found[spelling(c, code)] += n
		}
	}
	return found
}

func spelling(c *sheet.Column, code int) string {
	text := c.Texts[code]
	switch {
	case c.Cells[code] != sheet.Typed || c.Type == contracts.ColumnText:
		return text
	case c.Type == contracts.ColumnDate:
		return "\x00" + strconv.FormatInt(c.Times[code], 36)
	case c.Numbers[code].Exponent == 0 && text[0] != '0' && !strings.ContainsFunc(text, notDigit):
		return text
	}
	var reduced apd.Decimal
	reduced.Reduce(&c.Numbers[code])
	return reduced.Text('f')
}

func notDigit(r rune) bool { return r < '0' || r > '9' }

// profile describes each column of a table.
func profile(t *sheet.Table) []contracts.ColumnProfile {
	columns := make([]contracts.ColumnProfile, len(t.Columns))
	for i, c := range t.Columns {
		columns[i] = profileColumn(t, c)
	}
	return columns
}

func profileColumn(t *sheet.Table, c *sheet.Column) contracts.ColumnProfile {
	p := contracts.ColumnProfile{Name: c.Name, Type: c.Type, Unit: c.Unit}
	for _, code := range c.Codes {
		switch c.Cells[code] {
		case sheet.Empty:
			p.Empty++
		case sheet.Odd:
			p.Odd++
		case sheet.Typed:
		}
	}
	if c.Type == contracts.ColumnText {
		for code, text := range c.Texts {
			if c.Cells[code] == sheet.Empty {
				continue
			}
			if p.Distinct++; p.Distinct == 1 {
				p.Shortest = len(text)
			}
			p.Shortest, p.Longest = min(p.Shortest, len(text)), max(p.Longest, len(text))
		}
	} else {
		p.Distinct = len(valuesOf(c))
	}
	p.Unique = p.Distinct > 0 && p.Distinct == t.Rows()-p.Empty
	p.Role = roleOf(t.Name, c)
	p.Key = p.Unique && p.Empty == 0 && p.Role != contracts.ColumnIsMeasure
	return p
}

func roleOf(table string, c *sheet.Column) contracts.ColumnRole {
	n := columnName(c.Name)
	switch {
	case c.Type == contracts.ColumnDate:
		return contracts.ColumnIsDate
	case c.Type == contracts.ColumnText && n.isID():
		return contracts.ColumnIsID
	case c.Type == contracts.ColumnText:
		return contracts.ColumnIsLabel
	}
	least, most, whole := wholeRange(c)
	switch {
	case !whole || c.Unit != "":
		return contracts.ColumnIsMeasure
	case n.isID() || n.glued().tail != "" && n.glued().names(tableName(table)):
		return contracts.ColumnIsID
	case least >= firstYear && most <= lastYear && slices.ContainsFunc(n.stem, saysYear):
		return contracts.ColumnIsYear
	}
	return contracts.ColumnIsMeasure
}

func saysYear(word string) bool {
	return slices.Contains(strings.Fields("year yr fy season vintage founded built born established released"), word)
}

// wholeRange gives the least and the most of a column's numbers, if all are whole.
func wholeRange(c *sheet.Column) (least, most int64, whole bool) {
	for code := range c.Numbers {
		if c.Cells[code] != sheet.Typed {
			continue
		}
		n, err := c.Numbers[code].Int64()
		if err != nil {
			return 0, 0, false
		}
		if !whole {
			least, most, whole = n, n, true
		}
		least, most = min(least, n), max(most, n)
	}
	return least, most, whole
}
