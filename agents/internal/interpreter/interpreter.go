// Package interpreter is A1: it turns an English question into a calculation
// plan over a catalog's own tables, columns, values, links and concepts.
//
// Every word that carries meaning is accounted for in the plan. If one is not,
// the question is declined and the word is named.
package interpreter

import (
	"fmt"
	"slices"

	"github.com/moot/moot/agents/internal/interpreter/english"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
)

// Request is a question, with what its thread knows.
type Request struct {
	Text string `json:"text"`
	// Table, if given, is the table that the question is about.
	Table string `json:"table,omitzero"`
	// Previous holds the slots of the thread's last plan, which a follow-up builds on.
	Previous *Slots `json:"previous,omitzero"`
	// Chosen holds the option that was taken in each choice, by the choice's slot.
	Chosen map[string]string `json:"chosen,omitzero"`
}

// Reading is what became of a question: a Plan, or a Choice, or else a Reason.
type Reading struct {
	Plan  *contracts.QueryPlan `json:"plan,omitzero"`
	Slots *Slots               `json:"slots,omitzero"`
	// Keys name the knowledge items that the plan rests on: its links and concepts.
	Keys []string `json:"keys,omitzero"`
	// Notes are sentences that say what was assumed or corrected.
	Notes []string `json:"notes,omitzero"`

	Choice *Choice `json:"choice,omitzero"`

	// Reason is a sentence that says why the question is declined.
	Reason string `json:"reason,omitzero"`
	// Unknown has the words that could not be used, and Known those that name
	// something in the tables.
	Unknown []string `json:"unknown,omitzero"`
	Known   []string `json:"known,omitzero"`
}

// Slots is what a follow-up needs of an earlier question. It holds only the
// asker's own words and names of tables and columns, so it outlives a new
// version of a table.
type Slots struct {
	Table string `json:"table"`
	// Turns has the last whole question, and then each follow-up to it.
	Turns  []string          `json:"turns"`
	Chosen map[string]string `json:"chosen,omitzero"`
}

// Choice is a tie between readings. Ask again with one of the options in
// Request.Chosen, under the slot.
type Choice struct {
	// Slot is the ambiguous words in lower case, or "table".
	Slot     string   `json:"slot"`
	Question string   `json:"question"`
	Options  []string `json:"options"`
}

// The bounds of a question.
const (
	maxBytes  = 2000
	maxTokens = 100
	maxTurns  = 12
)

// Interpret reads a question. It changes nothing, and gives the same reading
// for the same catalog and request.
func Interpret(catalog *sheet.Catalog, request Request) Reading {
	switch tables := tablesFor(catalog, request.Table); {
	case len(request.Text) > maxBytes || len(english.Tokens(request.Text)) > maxTokens:
		return Reading{Reason: fmt.Sprintf("The question is too long. Ask it in at most %d words.", maxTokens)}
	case len(english.Tokens(request.Text)) == 0:
		return Reading{Reason: "The question has no words."}
	case len(tables) == 0 && request.Table != "":
		return Reading{Reason: fmt.Sprintf("There is no table %q.", request.Table)}
	case len(tables) == 0:
		return Reading{Reason: "There are no tables to ask about. Upload one first."}
	default:
		if reading, ok := followUp(catalog, request); ok {
			return reading
		}
		return best(catalog, tables, request)
	}
}

func tablesFor(catalog *sheet.Catalog, name string) []*sheet.Table {
	if catalog == nil {
		return nil
	}
	// A question about customers may count their orders.
	return keep(catalog.Tables, func(t *sheet.Table) bool {
		return name == "" || slices.Contains(newScope(catalog, t).tables, catalog.Table(name))
	})
}
