package main

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/moot/moot/contracts"
)

func (a *app) evidence() *cobra.Command {
	return group("evidence", "See and confirm the rows that an answer rests on", "moot evidence get ID",
		operation(a, contracts.EvidenceGet, verb{"get ID", "request_id", "moot evidence get ID --all\nmoot evidence get ID --result-row 2"}, a.showSourceRows),
		a.answering(contracts.EvidenceConfirm.Operation, verb{"confirm ID [ROW]", "request_id row", "moot evidence confirm ID 2\nmoot evidence confirm ID --rows 2,6 --withdraw"}),
	)
}

// showSourceRows prints a table for each table that the page has rows of.
func (a *app) showSourceRows(page contracts.Page[contracts.SourceRow]) {
	if len(page.Items) == 0 {
		a.screen.Remark("There are no source rows.")
	}
	for items := page.Items; len(items) > 0; {
		first := items[0]
		names, _ := members(first.Cells)
		rows := [][]string{append([]string{"ROW", "LINE"}, names...)}
		marked := slices.ContainsFunc(items, func(row contracts.SourceRow) bool { return row.Table == first.Table && marksOn(row) != "" })
		if marked {
			rows[0] = append(rows[0], "FEEDBACK")
		}
		for ; len(items) > 0 && items[0].Table == first.Table; items = items[1:] {
			_, cells := members(items[0].Cells)
			if marked {
				cells = append(cells, marksOn(items[0]))
			}
			rows = append(rows, append([]string{strconv.Itoa(items[0].Row), strconv.Itoa(items[0].Line)}, cells...))
		}
		a.screen.Line("%s, version %d", first.Table, first.Version)
		a.screen.Table(rows)
	}
}

func marksOn(row contracts.SourceRow) string {
	var marks []string
	if row.Included {
		marks = append(marks, "included")
	}
	if len(row.ConfirmedBy) > 0 {
		marks = append(marks, "confirmed by "+strings.Join(row.ConfirmedBy, ", "))
	}
	return strings.Join(marks, "; ")
}

// members reads an object of strings in its order.
func members(object []byte) (names, values []string) {
	decoder := jsontext.NewDecoder(bytes.NewReader(object))
	for {
		token, err := decoder.ReadToken()
		switch {
		case err != nil:
			return names, values
		case token.Kind() != '"':
		case len(names) == len(values):
			names = append(names, token.String())
		default:
			values = append(values, token.String())
		}
	}
}
