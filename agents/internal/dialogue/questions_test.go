package dialogue_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/moot/moot"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

func TestQuestions(t *testing.T) {
	node := start(t, moot.Config{})
	for name, test := range map[string]func(*testing.T, asker){
		"answer": testAnswer, "declines": testDeclines, "threads": testThreads, "choices": testChoices, "doubts": testDoubts,
		"evidence": testEvidence, "replay": testReplay, "progress": testProgress, "submit": testSubmit,
		"helpers": testHelpersThatFail, "model": testModel, "bounds": testThreadsAreBounded,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newDomain(t, node, name, "orders", orders, "customers", customers))
		})
	}
}

func testAnswer(t *testing.T, owner asker) {
	r := owner.ask("total quantity of orders in Lisbon").gives("[[17]]").says("17")
	var keys []string
	for _, item := range r.Knowledge {
		keys = append(keys, item.Key+" "+string(item.Tier))
	}
	if join := (contracts.Join{Table: "orders", Column: "customer_id", ToTable: "customers", ToColumn: "customer_id"}); !slices.Contains(keys, join.Key()+" candidate") {
		t.Errorf("the answer used %q", keys)
	}
	if len(r.Steps) == 0 || len(r.Columns) != 1 || r.PlannedBy != contracts.ByInterpreter || r.WordedBy != contracts.ByTemplate {
		t.Errorf("got %s", r.ResultPayload)
	}
	if got, want := string(r.EvidenceList[0]), `{"kind":"rows","table":"orders","version":1,"row_count":3,"rows":[1,3,5]}`; got != want {
		t.Errorf("the evidence is %s, want %s", got, want)
	}
	must(client.Do(t.Context(), owner.Client, contracts.StructureConfirm, contracts.ConfirmStructure{Table: "orders"}))(t)
	if used := owner.ask("how many orders are there?").gives("[[5]]").Knowledge; len(used) == 0 || used[0].Tier != contracts.TierConfirmed {
		t.Errorf("after a confirmation the answer used %v", used)
	}

	reader := owner.person(contracts.RoleReader)
	listed := reader.ask("list the names of the customers in Lisbon").gives(`[["Harbour Cafe"],["Corner Kiosk"]]`)
	if len(listed.EvidenceList)+len(reader.await(listed.RequestID).EvidenceList) > 0 {
		t.Errorf("a reader got evidence")
	}
	refused(reader.QuestionGet(t.Context(), contracts.GetQuestion{RequestID: r.RequestID}))(t, contracts.ErrNotFound, "no question")
	refused(reader.QuestionReplay(t.Context(), contracts.ReplayQuestion{RequestID: r.RequestID}))(t, contracts.ErrNotFound, "no question")
}

func testDeclines(t *testing.T, owner asker) {
	r := owner.ask("total quantity of zorbled orders").is(contracts.ResultPartial, contracts.ReasonDeclined).says("zorbled").says("quantity")
	if !slices.Equal(r.UnknownWords, []string{"zorbled"}) || len(r.Available) != 2 || r.Plan != nil || len(r.Rows)+len(r.EvidenceList) > 0 {
		t.Errorf("got %s", r.ResultPayload)
	}
	refused(owner.EvidenceGet(t.Context(), contracts.GetEvidence{RequestID: r.RequestID}))(t, contracts.ErrConflict, "no evidence")
	refused(owner.QuestionReplay(t.Context(), contracts.ReplayQuestion{RequestID: r.RequestID}))(t, contracts.ErrConflict, "no plan")
	refused(owner.QuestionAsk(t.Context(), contracts.AskQuestion{Text: " "}))(t, contracts.ErrInvalid, "text is missing")
	owner.read(owner.QuestionAsk(t.Context(), contracts.AskQuestion{Text: "how many rows?", Table: "ordres"})).
		is(contracts.ResultPartial, contracts.ReasonDeclined).says(`no table "ordres"`)
	owner.read(owner.QuestionAsk(t.Context(), contracts.AskQuestion{Text: "how many rows?", Table: "Customers"})).gives("[[3]]")
	newDomain(t, owner.node, "bare").ask("how many orders?").is(contracts.ResultPartial, contracts.ReasonDeclined).says("moot table upload")

	must(owner.DomainSet(t.Context(), contracts.SetDomain{UsableTier: contracts.TierConfirmed}))(t)
	owner.ask("how many orders?").is(contracts.ResultPartial, contracts.ReasonDeclined).says("moot structure confirm")
}

func testThreads(t *testing.T, owner asker) {
	thread := owner.ask("total quantity of Tea in 2024").gives("[[12]]").ThreadID
	owner.askIn(thread, "and in 2023?").gives("[[3]]")
	owner.askIn(thread, "and zorbled?").is(contracts.ResultPartial, contracts.ReasonDeclined)
	owner.askIn(thread, "what about Coffee?").gives("[[2]]").says("got no answer")
	if r := owner.person(contracts.RoleLearner).askIn(thread, "and in 2024?"); strings.Contains(string(r.ResultPayload), "Coffee") {
		t.Errorf("another account followed on: %s", r.ResultPayload)
	}
	owner.askIn(thread, "and in 2024?").gives("[[4]]")
}

func testChoices(t *testing.T, owner asker) {
	owner.upload("trips", "origin,destination,fare\nRome,Bern,10\nBern,Rome,20\nRome,Bern,40\n")
	reader := owner.person(contracts.RoleReader)
	r := reader.ask("total fare for Bern").asks()
	i := slices.IndexFunc(r.Options, func(option string) bool { return strings.Contains(option, "destination") })
	if len(r.Options) < 2 || i < 0 {
		t.Fatalf("got %s", r.ResultPayload)
	}
	refused(reader.ChoiceAnswer(t.Context(), contracts.AnswerChoice{RequestID: r.RequestID, Answer: []byte(`"neither"`)}))(t, contracts.ErrInvalid, "not on offer")
	reader.await(r.RequestID).asks()
	reader.choose(r, r.Options[i]).gives("[[50]]")

	// The option that is taken is no longer one.
	r = reader.ask("total fare for Bern").asks()
	owner.upload("trips", "origin,via,fare\nRome,Bern,10\nBern,Rome,20\nRome,Bern,40\n")
	reader.choose(r, r.Options[i]).asks()
}

func testDoubts(t *testing.T, owner asker) {
	owner.upload("visits", "day,guests\n01/02/2024,1\n03/02/2024,20\n02/05/2024,300\n")
	const question = "total guests in February 2024"
	reader, learner := owner.person(contracts.RoleReader), owner.person(contracts.RoleLearner)
	reader.ask("total guests in 2024").gives("[[321]]").says("first")
	if r := reader.ask("total guests").gives("[[321]]"); len(r.UserNotesList) > 0 {
		t.Errorf("an answer without the column has the notes %q", r.UserNotesList)
	}

	var dayFirst string
	var got []string
	for i := range 2 {
		r := reader.ask(question).asks() // also the second time
		answer := reader.choose(r, r.Options[i]).says("for this answer only")
		if got = append(got, string(answer.Rows[0][0])); got[i] == "21" {
			dayFirst = r.Options[i]
		}
		owner.replay(answer, contracts.ReplaySame).gives("[[" + got[i] + "]]")
	}
	if slices.Sort(got); !slices.Equal(got, []string{"21", "300"}) {
		t.Fatalf("the two readings give %s", got)
	}
	learner.choose(learner.ask(question).asks(), dayFirst).gives("[[21]]").says("in later answers")
	reader.ask(question).gives("[[21]]")
}

func testEvidence(t *testing.T, owner asker) {
	lines := func(c *client.Client, in contracts.GetEvidence) (got string) {
		t.Helper()
		for row, err := range client.All(t.Context(), c, contracts.EvidenceGet, in) {
			got += fmt.Sprint(must(row, err)(t).Table[:1], row.Row, "@", row.Line, " ")
		}
		return strings.TrimSpace(got)
	}
	id := owner.ask("total quantity of Tea by city").gives(`[["Lisbon",13],["Oslo",2]]`).RequestID
	owner.upload("orders", "order_id,quantity\n9,9\n")
	narrowed := must(owner.TokenCreate(t.Context(), contracts.CreateToken{Only: []string{"evidence.get"}}))(t).Token
	for want, in := range map[string]contracts.GetEvidence{
		"o1@2 o3@5 o4@6 c1@2 c2@3": {RequestID: id, Limit: 2},
		"o4@6 c2@3":                {RequestID: id, ResultRow: 2, Limit: 1},
		"c1@2":                     {RequestID: id, ResultRow: 1, Table: "customers"},
	} {
		if got := lines(client.New(owner.node.As(narrowed), owner.Domain()), in); got != want {
			t.Errorf("%+v gives %s, want %s", in, got, want)
		}
	}
	first := must(owner.EvidenceGet(t.Context(), contracts.GetEvidence{RequestID: id}))(t).Items[0]
	if want := `{"order_id":"1","date":"2023-02-14","customer_id":"C1","product":"Tea","quantity":"3"}`; string(first.Cells) != want {
		t.Errorf("the cells are %s", first.Cells)
	}
	refused(owner.EvidenceGet(t.Context(), contracts.GetEvidence{RequestID: id, ResultRow: 3}))(t, contracts.ErrInvalid, "has 2 rows")
	refused(owner.EvidenceGet(t.Context(), contracts.GetEvidence{RequestID: id, After: "x"}))(t, contracts.ErrInvalid, "after")
	limited := owner.person(contracts.RoleLearner)
	must(owner.RoleAssign(t.Context(), contracts.AssignRole{Account: "evidence-learner", Role: contracts.RoleLearner, AllowedTypes: []string{"hr"}}))(t)
	refused(limited.EvidenceGet(t.Context(), contracts.GetEvidence{RequestID: id}))(t, contracts.ErrNotFound, "no question")

	owner.upload("ticks", "size\n"+strings.Repeat("2\n", 5000))
	large := owner.ask("total size of ticks").gives("[[10000]]")
	if entry := string(large.EvidenceList[0]); len(entry) > 500 || !strings.Contains(entry, `"row_count":5000`) {
		t.Errorf("the evidence is %s", entry)
	}
	if n := len(strings.Fields(lines(owner.Client, contracts.GetEvidence{RequestID: large.RequestID, Limit: 1000}))); n != 5000 {
		t.Errorf("the pages have %d rows", n)
	}
}

func testReplay(t *testing.T, owner asker) {
	reader := owner.person(contracts.RoleReader)
	r := reader.ask("total quantity of Tea").gives("[[15]]")
	owner.upload("orders", orders+"6,2024-07-01,C3,Tea,100\n")
	reader.replay(r, "").gives("[[15]]")
	if newest := reader.replay(r, contracts.ReplayNewest).gives("[[115]]"); newest.ReplayOf != r.RequestID || newest.Tables[0].Version == r.Tables[0].Version {
		t.Errorf("got %s", newest.ResultPayload)
	}
	owner.upload("orders", strings.Replace(orders, "quantity", "units", 1))
	reader.replay(r, contracts.ReplayNewest).is(contracts.ResultPartial, contracts.ReasonDataGone).says("quantity")
	must(owner.TableDelete(t.Context(), contracts.DeleteTable{Name: "orders"}))(t)
	reader.replay(r, contracts.ReplayNewest).is(contracts.ResultPartial, contracts.ReasonDataGone).says(`"orders" is gone`)
	owner.upload("orders", orders)
	reader.replay(r, contracts.ReplaySame).is(contracts.ResultPartial, contracts.ReasonDataGone).says(`version 1 of table "orders" is gone`)
	refused(owner.EvidenceGet(t.Context(), contracts.GetEvidence{RequestID: r.RequestID}))(t, contracts.ErrNotFound, "version 1")
}

func testProgress(t *testing.T, owner asker) {
	r := owner.person(contracts.RoleReader).ask("total quantity of Tea").gives("[[15]]")
	var got string
	for _, event := range must(owner.EventList(t.Context(), contracts.ListEvents{Types: []string{"progress"}}))(t).Items {
		var p contracts.Progress
		if err := json.Unmarshal(event.Payload, &p); err != nil || p.RequestID != r.RequestID || event.TraceID != r.TraceID {
			t.Errorf("got %+v, %v", event, err)
		}
		got += map[contracts.SpanPhase]string{contracts.SpanStarted: p.Span + "(", contracts.SpanEnded: ")"}[p.Phase]
	}
	if want := "question(authorize()retrieve()interpret()calculate()guard()deliver())"; got != want {
		t.Errorf("the spans are %s, want %s", got, want)
	}
}

func testSubmit(t *testing.T, owner asker) {
	submit := func(payload string) reply {
		in := contracts.SubmitTask{RequestType: contracts.RequestExecuteQuery, RequestPayload: []byte(payload)}
		return owner.await(must(owner.TaskSubmit(t.Context(), in))(t).Task.Request.RequestID)
	}
	submit(`{"text": "how many orders?"}`).gives("[[5]]")
	submit(`{"plan": {"table": "customers", "select": [{"name": "n", "value": {"op": "count"}}]}}`).gives("[[3]]")
	submit(`{"plan": {"table": "customers", "select": [{"name": "n", "value": {"op": "column", "column": "age"}}]}}`).
		is(contracts.ResultPartial, contracts.ReasonDeclined).says("age")
	if r := submit(`{"txt": "how many orders?"}`); r.ResultStatus != contracts.ResultFailed || !strings.Contains(r.Reason, `{"text"`) {
		t.Errorf("got %+v", r.Result)
	}
}

func TestASwarmWithoutAgentsSaysSo(t *testing.T) {
	owner := newDomain(t, start(t, moot.Config{NoAgents: true}), "idle")
	owner.ask("how many orders?").is(contracts.ResultPartial, contracts.ReasonDeadline).says("--agents none").blames("dialogue")
}

func BenchmarkWarmQuestion(b *testing.B) {
	owner := newDomain(b, start(b, moot.Config{}), "bench", "orders", orders, "customers", customers)
	for b.Loop() {
		owner.ask("total quantity of orders in Lisbon").gives("[[17]]")
	}
}
