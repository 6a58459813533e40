package structure_test

import (
	"errors"
	"fmt"
	"strings"

	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

func anEditHoldsUntilItIsTakenBack(u user) {
	key, lee := contracts.ColumnKey("orders", "placed"), u.learner()
	u.contains(u.column("placed").Unsure, "month first")
	for range 2 {
		lee.do("edit", `"column": "placed", "day_first": true, "reason": "Lisbon"`)
	}
	u.equal("the first day", firstDay(u.column("placed")), "Feb 1")
	u.equal("the doubt", u.column("placed").Unsure, "")
	u.hears(contracts.EventStructureChanged, `"changed_columns":["placed"]`)
	var history []string
	for _, c := range must(u.KnowledgeHistory(u.t.Context(), contracts.ListKnowledgeChanges{Key: key}))(u.t).Items {
		history = append(history, fmt.Sprint(c.Change, " ", c.Principal, " ", c.Reason))
	}
	u.equal("the history", strings.Join(history, "|"), "created edit-lee |updated edit-lee |transition edit-lee Lisbon")
	plan := &contracts.QueryPlan{Table: "orders", GroupBy: []contracts.Expression{{Op: contracts.OpColumn, Column: "placed"}}}
	u.equal("the items used", fmt.Sprint(u.view().Knowledge(plan)), "[{structure/table/orders 1 candidate false } {"+key+" 2 confirmed false }]")

	u.move(key, contracts.TierRejected)
	u.equal("after a rejection", firstDay(u.column("placed")), "Jan 2")
	u.do("edit", `"column": "placed", "day_first": true`)
	u.equal("after the same edit", firstDay(u.column("placed")), "Feb 1")
	must(u.KnowledgeRevert(u.t.Context(), contracts.RevertKnowledge{Key: key, Version: 1}))(u.t)
	u.contains(u.column("placed").Unsure, "month first")
	u.do("confirm", "")
	u.contains(u.column("placed").Unsure, "month first")
	u.do("confirm", `"column": "placed"`)
	u.equal("the doubt, once the guess is confirmed", u.column("placed").Unsure, "")
}

func anEditThatCannotHoldIsRefused(u user) {
	u.upload("orders", "order_id,customer_id,placed,price,note\n1,1,31/01/2030,$1.50,x\n2,1,01/02/2030,$2.25,y\n")
	before := len(must(catalog.ReadItems(u.t.Context(), u.Client))(u.t).All)
	for fields, want := range map[string]string{
		`"column": "note", "type": "number"`:                               "2 of its 2 cells would be lost, the first on line 2",
		`"column": "placed", "day_first": false`:                           "1 of its 2 cells would be lost",
		`"column": "price", "unit": "€"`:                                   "are in $, and a unit converts nothing",
		`"column": "note", "unit": "kg"`:                                   "only numbers have a unit",
		`"column": "price", "day_first": true`:                             "is about dates",
		`"column": "customer_id", "is_key": true`:                          "cannot be a key",
		`"column": "prize", "type": "text"`:                                `the nearest is "price"`,
		`"column": "order_id", "to_table": "nobody", "to_column": "id"`:    "there is no table",
		`"column": "note", "to_table": "customers", "to_column": "name"`:   "no value in common",
		`"column": "note", "to_table": "customers", "to_column": "id"`:     "of the type text",
		`"column": "a", "to_table": "b", "to_column": "c", "remove": true`: "no join is known",
		`"header_line": 50`:                                                "cannot be read in that way",
		`"encoding": "klingon"`:                                            "cannot be read in that way",
		`"separator": "|"`:                                                 "one column",
	} {
		u.contains(u.try("edit", fields), want)
	}
	u.contains(u.try("confirm", `"version": 1`), "is at version 2")
	u.equal("items", len(must(catalog.ReadItems(u.t.Context(), u.Client))(u.t).All), before)
	u.do("edit", `"column": "price", "unit": "CAD"`)
	u.upload("orders", "order_id,customer_id,placed,price,note\n1,1,31/01/2030,€1.50,x\n")
	u.contains(u.column("price").Unsure, "version 3 has it as a number in €")
}

func aPlainTaskEditsToo(u user) {
	submit := func(payload string) string {
		task := must(u.TaskSubmit(u.t.Context(), contracts.SubmitTask{RequestType: contracts.RequestStructureEdit, RequestPayload: []byte(payload)}))(u.t).Task
		return must(u.TaskGet(u.t.Context(), contracts.GetTask{RequestID: task.Request.RequestID, Wait: contracts.Duration(harness.Patience)}))(u.t).Task.Result.Reason
	}
	u.contains(submit(`{"table": "orders", "colum": "weight_kg"}`), `the nearest is "column"`)
	u.equal("the failure", submit(`{"table": "orders", "column": "weight_kg", "empty": ["-999"]}`), "")
	weight := u.column("weight_kg")
	u.equal("the second weight", weight.Cells[weight.Codes[1]], sheet.Empty)
	u.equal("the failure", submit(`{"table": "orders", "column": "customer_id", "type": "text"}`), "")
	u.equal("the type in the list", u.view().Table("orders").Columns[1].Type, contracts.ColumnText)
	u.hasTier(contracts.TierStale, byCustomer.Key())
}

func peopleAddAndRemoveJoins(u user) {
	const join = `"column": "customer_id", "to_table": "customers", "to_column": "id"`
	u.do("edit", join+`, "remove": true`)
	u.upload("orders", orders)
	u.equal("links after a removal", len(u.load().Links), 0)
	u.do("edit", join)
	u.do("edit", `"column": "order_id", "to_table": "customers", "to_column": "id"`)
	u.upload("customers", customers)
	u.equal("links", len(u.load().Links), 2)
	backwards := contracts.EditStructure{Table: "customers", Column: "id", ToTable: "orders", ToColumn: "customer_id"}
	u.contains(must(u.StructureEdit(u.t.Context(), backwards))(u.t).Result.Reason, "the other way round")
}

func aFileIsReadAsAPersonSays(u user) {
	const file = "a,b\nitem,price\ntea,1\nmilk,2\nrum,3\n"
	u.upload("orders", file)
	u.do("edit", `"header_line": 2, "skip_lines": [4]`)
	u.equal("rows", u.load().Table("orders").Rows(), 2)
	u.equal("the type", u.column("price").Type, contracts.ColumnNumber)
	u.hasTier(contracts.TierCandidate, contracts.TableKey("orders"))
	next := u.upload("orders", file)
	u.equal("the next version", fmt.Sprint(next.Rows, " ", next.Columns[0].Name), "3 item")
	u.equal("a version without the title", u.upload("orders", "item,price\ntea,1\nmilk,2\n").Columns[0].Name, "item")
}

func onlyAnAdminEditsWhatIsApproved(u user) {
	key := contracts.ColumnKey("orders", "placed")
	u.do("confirm", `"column": "placed"`)
	u.move(key, contracts.TierApproved)
	u.contains(u.learner().try("edit", `"column": "placed", "day_first": true`), "ask an admin")
	u.do("edit", `"column": "placed", "day_first": true`)
	u.hasTier(contracts.TierApproved, key)
	u.equal("the first day", firstDay(u.column("placed")), "Feb 1")
}

func theUsableTierHolds(u user) {
	must(u.DomainSet(u.t.Context(), contracts.SetDomain{UsableTier: contracts.TierConfirmed}))(u.t)
	u.equal("withheld tables", len(u.view().Withheld), 2)
	u.contains(u.view().Withheld[1].Reason, `"orders" is candidate`)
	u.move(contracts.TableKey("orders"), contracts.TierConfirmed)
	u.move(contracts.TableKey("customers"), contracts.TierConfirmed)
	u.equal("tables and links", fmt.Sprint(len(u.load().Tables), len(u.load().Links)), "2 0")
	u.do("confirm", "")
	u.equal("links", len(u.load().Links), 1)
}

func allowedTypesHold(u user) {
	u.do("confirm", "")
	u.uploadAs(contracts.UploadTable{Name: "orders", DataType: "sales"}, orders)
	u.hasTier(contracts.TierCandidate, contracts.TableKey("orders"), byCustomer.Key())
	everything, lee := u.load(), u.learner("sales")
	u.equal("tables and links", fmt.Sprint(len(lee.load().Tables), len(lee.load().Links), len(lee.view().Withheld)), "1 0 0")
	_, err := lee.catalog.Recall(u.t.Context(), lee.Client, everything.Readings)
	u.equal("a table in the cache is hidden", errors.Is(err, contracts.ErrNotFound), true)
	u.contains(lee.try("edit", `"column": "order_id", "to_table": "customers", "to_column": "id"`), "there is no table")
	lee.do("edit", `"column": "placed", "day_first": true`)
	for _, op := range []string{"knowledge.list", "event.list", "ledger.list"} {
		u.equal(op+" names the other table", strings.Contains(string(must(lee.Call(u.t.Context(), op, nil))(u.t)), "customers"), false)
	}
}

func anEarlierReadingComesBack(u user) {
	doubt := u.load().Doubts[0]
	u.equal("the other option", doubt.Options[1].Label, "day first")
	turn := u.load(doubt.Options[1].Edit)
	u.equal("for one turn", firstDay(turn.Table("orders").Column("placed")), "Feb 1")
	u.equal("after it", firstDay(u.column("placed")), "Jan 2")

	u.upload("orders", orders+"4,3,07/08/2030,3\n")
	u.do("edit", `"column": "placed", "type": "text"`)
	elsewhere := catalog.New(0)
	defer elsewhere.Close()
	again := must(elsewhere.Recall(u.t.Context(), u.Client, turn.Readings))(u.t).Table("orders")
	u.equal("recalled", fmt.Sprint(again.Rows(), " ", firstDay(again.Column("placed"))), "3 Feb 1")
}
