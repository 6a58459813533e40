package structure_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

const parcels = "parcel,sender,weight,sent,fee\np1,1,1.5,01/02/2030,$3\np2,1,-999,03/04/2030,$4\np3,2,2.5,05/06/2030,$5\n"

const aboutParcels = `# Parcels
Weight is in kilograms, and the depot is in Oslo. Weight is measured in kg. -999 means missing.
Dates are written as MM/DD/YYYY. The fee is in euros.
parcels.sender refers to customers.id. parcels.fee refers to customers.id.`

var (
	weight   = contracts.ColumnKey("parcels", "weight")
	bySender = contracts.Join{Table: "parcels", Column: "sender", ToTable: "customers", ToColumn: "id"}
)

// register returns once the agents have read the document.
func (u user) register(text string) {
	u.t.Helper()
	must(u.DocumentRegister(u.t.Context(), contracts.RegisterDocument{Name: "notes", Text: text}))(u.t)
	u.awaits(contracts.EventDocumentRegistered)
}

func (u user) awaits(kind *contracts.EventType) {
	u.t.Helper()
	for _, task := range must(u.TaskList(u.t.Context(), contracts.ListTasks{RequestType: kind.Name()}))(u.t).Items {
		done := must(u.TaskGet(u.t.Context(), contracts.GetTask{RequestID: task.Request.RequestID, Wait: contracts.Duration(harness.Patience)}))(u.t).Task
		if done.Result == nil || done.Result.ResultStatus != contracts.ResultOK {
			u.t.Fatalf("%s: %+v", kind.Name(), done.Result)
		}
	}
}

// listed gives the units of parcels' weight in table.get and table.list.
func (u user) listed() string {
	page := must(u.TableList(u.t.Context(), contracts.ListTables{}))(u.t).Items
	got := must(u.TableGet(u.t.Context(), contracts.GetTable{Name: "parcels"}))(u.t).Table
	return got.Columns[2].Unit + "/" + page[slices.IndexFunc(page, func(t contracts.TableSummary) bool { return t.Name == "parcels" })].Columns[2].Unit
}

func (u user) readsParcelsAsStated() {
	u.t.Helper()
	loaded := u.load()
	t := loaded.Table("parcels")
	u.equal("units", u.listed()+" "+t.Column("weight").Unit+" "+t.Column("fee").Unit, "kg/kg kg $")
	u.equal("the marked cell", t.Column("weight").Cells[t.Column("weight").Codes[1]], sheet.Empty)
	u.equal("the first day", firstDay(t.Column("sent"))+t.Column("sent").Unsure, "Jan 2")
	u.hasTier(contracts.TierCandidate, weight, bySender.Key())
	u.equal("joins of the fee", slices.ContainsFunc(loaded.Links, func(l sheet.Link) bool { return l.Column == "fee" }), false)
}

func aDocumentGivesCandidates(u user) {
	u.upload("parcels", parcels)
	u.register(aboutParcels)
	u.readsParcelsAsStated()
	u.equal("empty cells in a table under another heading", slices.Contains(u.column("weight_kg").Cells, sheet.Empty), false)
	u.contains(string(u.item(weight).Evidence[0]), `"document":"notes","line":2`)
	u.hears(contracts.EventStructureChanged, `"changed_columns":["sent","weight"]`)
	u.hears(contracts.EventMeaningConflict, `column \"fee\"`)

	version := u.item(weight).Version
	u.register(aboutParcels)
	u.upload("parcels", parcels)
	u.readsParcelsAsStated()
	u.equal("the version after the same again", u.item(weight).Version, version)

	u.upload("parcels", "parcel,sender,weight,sent,fee\np1,1,3 lb,01/02/2030,$3\np2,2,4 lb,03/04/2030,$4\n")
	u.hasTier(contracts.TierStale, weight)
	u.equal("the unit in the cells", u.listed(), "lb/lb")
}

func aDocumentWaitsForItsTables(u user) {
	u.register(aboutParcels)
	u.upload("parcels", parcels)
	u.readsParcelsAsStated()
}

func aDocumentLeavesWhatPeopleDecided(u user) {
	u.upload("parcels", parcels)
	must(u.StructureEdit(u.t.Context(), contracts.EditStructure{Table: "parcels", Column: "weight", Unit: new("lb")}))(u.t)
	u.do("edit", `"column": "customer_id", "to_table": "customers", "to_column": "id", "remove": true`)
	u.do("confirm", "")
	u.register(aboutParcels + "\n# Notes\n-999 means missing. orders.customer_id refers to customers.id.")
	u.equal("the confirmed unit", u.listed(), "lb/lb")
	u.equal("disputed", u.item(weight).Disputed, false)
	u.equal("empty cells in a confirmed table", slices.Contains(u.column("weight_kg").Cells, sheet.Empty), false)
	u.hasTier(contracts.TierRejected, byCustomer.Key())
	u.hears(contracts.EventMeaningConflict, weight)
}

func aDocumentKeepsToItsDataType(u user) {
	u.uploadAs(contracts.UploadTable{Name: "parcels", DataType: "post"}, parcels)
	u.learner("post").register("Weight is in kg. -999 means missing.")
	u.equal("the unit", u.listed(), "kg/kg")
	u.equal("empty cells in a table of another type", slices.Contains(u.column("weight_kg").Cells, sheet.Empty), false)
}

func aRevertMendsTheDescription(u user) {
	u.upload("parcels", parcels)
	for _, unit := range []string{"kg", "lb"} {
		must(u.StructureEdit(u.t.Context(), contracts.EditStructure{Table: "parcels", Column: "weight", Unit: &unit}))(u.t)
	}
	revert := func(payload string) string {
		id := must(u.TaskSubmit(u.t.Context(), contracts.SubmitTask{RequestType: contracts.RequestRevertKnowledge, RequestPayload: json.RawMessage(payload)}))(u.t).Task.Request.RequestID
		return must(u.TaskGet(u.t.Context(), contracts.GetTask{RequestID: id, Wait: contracts.Duration(harness.Patience)}))(u.t).Task.Result.Reason
	}
	u.equal("the reason", revert(fmt.Sprintf(`{"target": "A6", "key": %q}`, weight)), "")
	u.equal("one step back", u.listed(), "kg/kg")
	u.hasTier(contracts.TierConfirmed, weight)
	history := must(u.KnowledgeHistory(u.t.Context(), contracts.ListKnowledgeChanges{Key: weight}))(u.t).Items
	u.equal("on record", fmt.Sprint(history[len(history)-1].Change, " ", history[len(history)-1].Principal), "reverted owner")
	u.contains(revert(`{"target": "A6", "key": "weight"}`), `"key": "structure/column/orders/weight"`)
	u.contains(revert(fmt.Sprintf(`{"target": "A6", "key": %q, "version": 9}`, weight)), "no such earlier one")

	must(u.KnowledgeRevert(u.t.Context(), contracts.RevertKnowledge{Key: weight, Version: 1}))(u.t)
	u.awaits(contracts.EventKnowledgeChanged)
	u.equal("after knowledge.revert", u.listed(), "/")
}

func aReanalysisNamesCauses(u user) {
	u.upload("parcels", "parcel,kind,express_fee\np1,by express,1\np2,slow,\np3,Express,3\n")
	u.do("edit", `"column": "customer_id", "to_table": "customers", "to_column": "id", "remove": true`)
	must(u.Call(u.t.Context(), "investigation.start", []byte(`{"term": "express"}`)))(u.t)
	var found string
	for _, task := range must(u.TaskList(u.t.Context(), contracts.ListTasks{RequestType: contracts.RequestReanalyzeData}))(u.t).Items {
		got := must(u.TaskGet(u.t.Context(), contracts.GetTask{RequestID: task.Request.RequestID, Wait: contracts.Duration(harness.Patience)}))(u.t)
		found += string(got.Task.Result.ResultPayload)
	}
	for _, cause := range []string{
		`"near_column","table":"parcels","column":"express_fee"`, `"matching_value","table":"parcels","column":"kind"`, "in 2 of 3 rows, first on line 2",
		`"empty_cells","table":"parcels","column":"express_fee"`, `"missing_join","table":"orders","column":"customer_id"`,
	} {
		u.contains(found, cause)
	}
}

func TestPairsOfA6(t *testing.T) {
	node := start(t)
	for i, pair := range []struct {
		name  string
		story func(user)
	}{
		{"document_registered", aDocumentGivesCandidates}, {"document_registered before the upload", aDocumentWaitsForItsTables},
		{"document_registered against people", aDocumentLeavesWhatPeopleDecided}, {"document_registered with a data type", aDocumentKeepsToItsDataType},
		{"revert_knowledge", aRevertMendsTheDescription}, {"reanalyze_data", aReanalysisNamesCauses},
	} {
		t.Run(pair.name, func(t *testing.T) {
			t.Parallel()
			u := newDomain(t, node, fmt.Sprint("d", i))
			u.upload("customers", customers)
			u.upload("orders", orders)
			pair.story(u)
		})
	}
}
