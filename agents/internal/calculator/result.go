package calculator

import (
	"encoding/json"
	"time"

	"github.com/cockroachdb/apd/v3"

	"github.com/moot/moot/agents/internal/sheet"
)

// The bounds of a result. Its first row is always given.
const (
	MaxRows  = 1000
	MaxBytes = 128 << 10 // of its rows, as JSON
)

// Result is what a plan gives. It does not change, and may be shared by goroutines.
type Result struct {
	Columns []Column
	Rows    [][]Value
	// Total is how many rows there are, with those that a bound has cut off.
	Total int
	// Matched is how many rows met the plan's condition, before any grouping.
	Matched int
	// Notes are sentences on what was left out, guessed, tied or cut.
	Notes []string
	// Sources are the rows on which the whole result rests, for each table that the plan names.
	Sources []Source
	// Used are the columns of tables that the plan reads.
	Used []*sheet.Column

	evidence *evidence
}

// Cut reports whether a bound has cut rows off.
func (r *Result) Cut() bool { return r.Total > len(r.Rows) }

// Column describes a column of a result.
type Column struct {
	Name string
	Kind Kind
	Unit string
}

// Kind is the type of a value.
type Kind string

// The kinds.
const (
	Unknown Kind = ""
	Number  Kind = "number"
	Text    Kind = "text"
	Date    Kind = "date"
	YesNo   Kind = "yes_no"
)

// Value is a cell of a result. An odd cell is a Text, whatever its column.
type Value struct {
	Kind Kind
	// Text is a decimal without trailing zeros, a date in ISO form, "true", "false" or a text.
	Text string
	// Written is the cell as the file has it, and empty for a computed value.
	Written string
}

// MarshalJSON gives a number, a string, a boolean or null.
func (v Value) MarshalJSON() ([]byte, error) {
	switch v.Kind {
	case Unknown:
		return []byte("null"), nil
	case Number, YesNo:
		return []byte(v.Text), nil
	default:
		return json.Marshal(v.Text)
	}
}

func decimalText(d *apd.Decimal) string {
	if d.IsZero() {
		return "0"
	}
	var reduced apd.Decimal
	reduced.Reduce(d)
	if max(reduced.Exponent, -reduced.Exponent) > 100 {
		return reduced.Text('e')
	}
	return reduced.Text('f')
}

const (
	day         = 24 * 60 * 60
	dateAndTime = "2006-01-02T15:04:05"
)

func dateText(seconds int64) string {
	if seconds%day == 0 {
		return time.Unix(seconds, 0).UTC().Format(time.DateOnly)
	}
	return time.Unix(seconds, 0).UTC().Format(dateAndTime)
}
