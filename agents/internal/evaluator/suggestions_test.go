package evaluator_test

import (
	"cmp"
	"slices"
	"strings"

	"github.com/moot/moot/contracts"
)

func anUploadGetsSuggestions(u user) {
	u.rest()
	all := must(u.SuggestionList(u.t.Context(), contracts.ListSuggestions{}))(u.t).Items
	var questions []string
	for _, s := range all {
		questions = append(questions, s.Question)
		u.contains(u.do("question.ask", `{"text": "`+s.Question+`"}`), `"result_status":"ok"`)
	}
	text := strings.Join(questions, " ")
	for _, want := range []string{"average amount in orders by year", "weight in orders by product", "maximum amount", "orders have no weight", "customers have no orders"} {
		u.contains(text, want)
	}
	u.lacks(text, "Saffron")
	u.shows("true", slices.IsSortedFunc(all, func(a, b contracts.Suggestion) int { return cmp.Compare(b.Interest, a.Interest) }))
	u.shows("true", len(u.events(contracts.EventExploratoryQuestion)) == len(all))

	// An edit has the table explored again, and what is known is not published twice.
	u.do("structure.edit", `{"table": "orders", "column": "amount", "unit": "$"}`)
	u.rest()
	u.shows("true", len(u.events(contracts.EventExploratoryQuestion)) == len(all))

	u.do("table.delete", `{"name": "orders"}`)
	u.rest()
	u.lacks(u.do("suggestion.list", `{}`), "orders")
}

func aFireExploresANewVersion(u user) {
	u.rest()
	u.upload("orders", strings.Replace(orders, "Cocoa", "", 1))
	u.fire(`{"target": "A8"}`)
	u.contains(u.do("suggestion.list", `{"table": "orders"}`), "orders have no product")
	u.contains(u.do("event.list", `{"types": ["exploratory_question"]}`), "orders have no product")
	u.shows(`{"suggestions":[]}`, string(u.fire(`{"target": "A8", "table": "orders"}`).ResultPayload))
}
