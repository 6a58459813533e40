package probe

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/cockroachdb/apd/v3"
)

// Rows is the values of an answer.
type Rows = [][]json.RawMessage

// Gives reports whether the reply has what is expected: one value, a list of
// values (a column, or a row), or a list of rows. The order of rows does not
// count, and they may have further columns.
func (r Reply) Gives(expected json.RawMessage) bool {
	var rows Rows
	var list []json.RawMessage
	switch {
	case r.Reason != "" || r.TotalRows > len(r.Rows):
		return false
	case json.Unmarshal(expected, &list) != nil:
		return covers(r.Rows, Rows{{expected}})
	case json.Unmarshal(expected, &rows) == nil && !slices.ContainsFunc(rows, func(row []json.RawMessage) bool { return row == nil }):
		return covers(r.Rows, rows)
	}
	return covers(r.Rows, slices.Collect(slices.Chunk(list, 1))) || covers(r.Rows, Rows{list})
}

// covers pairs each expected row with an actual one of its own. A row that fits
// several gives way, so that the order cannot matter.
func covers(actual, expected Rows) bool {
	if len(actual) != len(expected) {
		return false
	}
	have, want := cellsOf(actual), cellsOf(expected)
	partner := slices.Repeat([]int{-1}, len(have))
	var place func(row int, tried []bool) bool
	place = func(row int, tried []bool) bool {
		for _, taken := range []bool{false, true} {
			for i := range have {
				if tried[i] || (partner[i] >= 0) != taken || !holds(have[i], want[row]) {
					continue
				}
				if tried[i] = true; !taken || place(partner[i], tried) {
					partner[i] = row
					return true
				}
			}
		}
		return false
	}
	for row := range want {
		if !place(row, make([]bool, len(have))) {
			return false
		}
	}
	return true
}

// holds reports whether a row has the wanted cells, in their order.
func holds(row, wanted []cell) bool {
	for _, c := range row {
		if len(wanted) > 0 && c.is(wanted[0]) {
			wanted = wanted[1:]
		}
	}
	return len(wanted) == 0
}

type cell struct {
	text   string
	quoted bool
	number *apd.Decimal
}

// written is a number as people type it.
var written = regexp.MustCompile(`^-?[$€£]?(\d{1,3}(,\d{3})+|\d+)(\.\d+)?(e[-+]?\d{1,3})? ?%?$`)

var plain = strings.NewReplacer("$", "", "€", "", "£", "", ",", "", "%", "", " ", "")

func cellsOf(rows Rows) [][]cell {
	all := make([][]cell, len(rows))
	for i, row := range rows {
		for _, value := range row {
			c := cell{text: string(value)}
			c.quoted = value[0] == '"' && json.Unmarshal(value, &c.text) == nil
			switch c.text = strings.ToLower(strings.TrimSpace(c.text)); {
			case c.text == "yes":
				c.text = "true"
			case c.text == "no":
				c.text = "false"
			case written.MatchString(c.text):
				c.number, _, _ = apd.NewFromString(plain.Replace(c.text)) // nil if it is out of range
			}
			all[i] = append(all[i], c)
		}
	}
	return all
}

// is compares a number to as many decimals as the wanted one has, and a whole one
// exactly. A text is no number, so that the code 007 is not 7.
func (c cell) is(wanted cell) bool {
	if c.number == nil || wanted.number == nil || c.quoted {
		return c.text == wanted.text
	}
	if wanted.number.Exponent >= 0 {
		return c.number.Cmp(wanted.number) == 0
	}
	var off apd.Decimal
	_, err := apd.BaseContext.Sub(&off, c.number, wanted.number)
	return err == nil && off.Abs(&off).Cmp(apd.New(5, wanted.number.Exponent-1)) <= 0
}
