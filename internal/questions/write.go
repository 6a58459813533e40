package questions

import (
	"encoding/csv"
	"encoding/json"
	"strings"

	"github.com/moot/moot/contracts"
)

// CSV gives questions as a table for a person to edit, which [Read] takes back.
// An answer that was taken is left out, since the next confirmation takes it anew.
func CSV(all []contracts.SetQuestion) string {
	rows := [][]string{{"question", "expected", "decline", "table"}}
	for _, q := range all {
		row := []string{q.Text, "", "", q.Table}
		if !q.Taken {
			row[1] = cellOf(q.Expected)
		}
		if q.Decline {
			row[2] = "yes"
		}
		for len(row) > 1 && row[len(row)-1] == "" {
			row = row[:len(row)-1]
		}
		rows = append(rows, row)
	}
	var text strings.Builder
	_ = csv.NewWriter(&text).WriteAll(rows) // a Builder takes everything
	return text.String()
}

// cellOf drops the quotes of a text, unless it would then be read as something else.
func cellOf(expected json.RawMessage) string {
	var text string
	if json.Unmarshal(expected, &text) == nil && text != "" && text == strings.TrimSpace(text) && !json.Valid([]byte(text)) {
		return text
	}
	return string(expected)
}
