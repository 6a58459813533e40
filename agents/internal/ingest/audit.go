package ingest

import (
	"math"
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/choose"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

// tally has the running sums of one column over the rows that make no claim.
type tally struct {
	column *sheet.Column
	values []float64 // for each text
	sums   []float64 // before each claiming row, and at the end
	counts []int
}

// audit checks the rows that claim to be totals against the rows around them.
type audit struct {
	table   *sheet.Table
	rows    []int
	claims  []claim
	tallies []tally
}

func newAudit(table *sheet.Table) *audit {
	a := &audit{table: table}
	byRow := make([]claim, table.Rows())
	for _, c := range table.Columns {
		var claims []claim
		for code, text := range c.Texts {
			if c.Type == contracts.ColumnText || c.Cells[code] == sheet.Odd {
				if claim := claimOf(text); claim != noClaim {
					claims = resized(claims, len(c.Texts))
					claims[code] = claim
				}
			}
		}
		for row := 0; claims != nil && row < len(byRow); row++ {
			byRow[row] = max(byRow[row], claims[c.Codes[row]])
		}
	}
	for row, claim := range byRow {
		// A last row without any label may be a total too.
		if claim != noClaim || row == len(byRow)-1 && row > 1 && a.isUnlabelled(row) {
			a.rows, a.claims = append(a.rows, row), append(a.claims, claim)
		}
	}
	for _, c := range table.Columns {
		if c.Type == contracts.ColumnNumber && len(a.rows) > 0 {
			a.tallies = append(a.tallies, a.tally(c))
		}
	}
	return a
}

func (a *audit) tally(c *sheet.Column) tally {
	t := tally{column: c, values: make([]float64, len(c.Numbers))}
	for code := range c.Numbers {
		if d := &c.Numbers[code]; d.Coeff.IsUint64() {
			t.values[code] = choose.Either(d.Negative, -1.0, 1) * float64(d.Coeff.Uint64()) * math.Pow10(int(d.Exponent))
		} else {
			t.values[code], _ = d.Float64() // beyond its range, no sum matches
		}
	}
	sum, count := 0.0, 0
	for row, code := range c.Codes {
		if next := len(t.sums); next < len(a.rows) && a.rows[next] == row {
			t.sums, t.counts = append(t.sums, sum), append(t.counts, count)
		} else if c.Cells[code] == sheet.Typed {
			sum, count = sum+t.values[code], count+1
		}
	}
	t.sums, t.counts = append(t.sums, sum), append(t.counts, count)
	return t
}

// check counts the numbers of a claiming row, and those that are the sum of one run of rows.
func (a *audit) check(i int, starts []int) (numbers, matches int, near bool) {
	runs := [][2]int{{i, i + 1}, {i - 1, i}} // a total may stand above its rows
	if a.rows[i] == 0 {
		runs = append(runs, [2]int{0, len(a.rows)})
	}
	for _, start := range starts {
		runs = append(runs, [2]int{start, i})
	}
	for _, run := range runs {
		agree := 0
		numbers = 0
		for _, t := range a.tallies {
			code := t.column.Codes[a.rows[i]]
			if t.column.Cells[code] != sheet.Typed || t.values[code] == 0 {
				continue
			}
			numbers++
			value, sum, count := t.values[code], t.sums[run[1]], t.counts[run[1]]
			if run[0] >= 0 {
				sum, count = sum-t.sums[run[0]], count-t.counts[run[0]]
			}
			// Rounded cells may miss their total by a little.
			digit := math.Pow10(int(t.column.Numbers[code].Exponent))
			slack := min(digit*float64(count)/2, math.Abs(value)*0.002) + math.Abs(value)*1e-11
			if a.claims[i] == meanWord && count > 0 {
				sum, slack = sum/float64(count), digit*0.51
			}
			// One row equals another by chance, and a year or a rate repeats.
			enough := count > 1 || count == 1 && run[1] == i && a.claims[i] > meanWord && (a.claims[i] == certain || len(starts) > 1 || a.table.Rows() == 2 || a.repeatsLabel(i))
			if enough && math.Abs(sum-value) <= slack {
				agree++
			}
			near = near || count > 1 && math.Abs(sum-value) <= math.Abs(sum)*0.02
		}
		matches = max(matches, agree)
	}
	return numbers, matches, near
}

// hasKin reports that the next claim is a total too, as where each group has one.
func (a *audit) hasKin(i int) bool {
	if i+1 == len(a.rows) {
		return false
	}
	_, matches, _ := a.check(i+1, []int{-1, i})
	return matches > 0
}

// repeatsLabel knows "North total" under "North", and a total that is one of several.
func (a *audit) repeatsLabel(i int) bool {
	return a.isBare(a.rows[i]) || a.claims[i] == totalWord && len(a.rows) > 1 || slices.ContainsFunc(a.table.Columns, func(c *sheet.Column) bool {
		own, above := c.Texts[c.Codes[a.rows[i]]], c.Texts[c.Codes[max(a.rows[i]-1, 0)]]
		return above != "" && own != above && claimOf(own) == hint && strings.Contains(own, above)
	})
}

// isBare reports that a row lacks a name or date which the rows above it have, or has its label in place of a number.
func (a *audit) isBare(row int) bool {
	return slices.ContainsFunc(a.table.Columns, func(c *sheet.Column) bool {
		code := c.Codes[row]
		return c.Cells[code] == sheet.Odd && claimOf(c.Texts[code]) != noClaim || c.Type != contracts.ColumnNumber && c.Texts[code] == "" && filledAbove(c, row)
	})
}

func filledAbove(c *sheet.Column, row int) bool {
	above, empty := c.Codes[max(0, row-20):row], 0
	for _, code := range above {
		if c.Texts[code] == "" {
			empty++
		}
	}
	return empty*2 < len(above)
}

func (a *audit) isUnlabelled(row int) bool {
	first := a.table.Columns[0]
	return first.Texts[first.Codes[row]] == "" && filledAbove(first, row) && !slices.ContainsFunc(a.table.Columns, func(c *sheet.Column) bool {
		return c.Type != contracts.ColumnNumber && c.Texts[c.Codes[row]] != ""
	})
}
