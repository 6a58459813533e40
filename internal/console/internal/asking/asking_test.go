package asking

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/moot/moot/contracts"
)

func TestAConversationKeepsItsLastQuestionsOnce(t *testing.T) {
	var c conversation
	for i := range keptQuestions + 5 {
		c.add(fmt.Sprint(i), "", fmt.Sprint(i))
	}
	if len(c.Questions) != keptQuestions || c.Questions[0] != "5" {
		t.Errorf("it has %q", c.Questions)
	}
}

func TestHistoryHasOnlyTheAskersThreads(t *testing.T) {
	task := func(id, thread, asker, payload string) contracts.Task {
		return contracts.Task{Request: contracts.Request{
			RequestID: id, ThreadID: thread, Requester: contracts.Requester{InternalUserID: asker}, RequestPayload: json.RawMessage(payload),
		}}
	}
	got := historyOf([]contracts.Task{
		task("5", "", "ann", `{"text": "a replay", "plan": {"table": "orders"}}`),
		task("4", "1", "bob", `{"text": "another's"}`),
		task("3", "1", "ann", `{"text": "and in May?"}`),
		task("2", "named", "ann", `{"text": "second"}`),
		task("1", "", "ann", `{"text": "first"}`),
	}, "ann")
	want := history{{Thread: "1", Title: "first", Questions: []string{"1", "3"}}, {Thread: "named", Title: "second", Questions: []string{"2"}}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestStagesFollowTheAttemptThatRuns(t *testing.T) {
	var running turn
	running.State, running.Reached = contracts.TaskClaimed, "interpret"
	if got, want := running.Stages()[1:4], []stage{{"Retrieve", true, false}, {"Interpret", false, true}, {"Calculate", false, false}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if running.State = contracts.TaskQueued; slices.ContainsFunc(running.Stages(), func(s stage) bool { return s.Done || s.Current }) {
		t.Errorf("a queued question has %v", running.Stages())
	}
}

func TestAGridPagesAndKeepsRowNumbers(t *testing.T) {
	var answered turn
	if err := json.Unmarshal([]byte(`{"columns": ["year", "n"], "rows": [[2022, 1], [2023, null], [2024, 3]]}`), &answered.QueryAnswer); err != nil {
		t.Fatal(err)
	}
	g := gridOf(&answered, 1, 1)
	if want := []cell{{Text: "2023"}, {Numeric: true}}; g.Next != "2" || len(g.Rows) != 1 || g.Rows[0].Number != 2 || !slices.Equal(g.Rows[0].Cells, want) {
		t.Errorf("got %+v", g)
	}
}

func TestCellsKeepTheTablesOrder(t *testing.T) {
	columns, texts, err := cellsOf(contracts.SourceRow{Cells: json.RawMessage(`{"z": "1", "a": ""}`)})
	if err != nil || !slices.Equal(columns, []string{"z", "a"}) || !slices.Equal(texts, []string{"1", ""}) {
		t.Errorf("got %q, %q, %v", columns, texts, err)
	}
}

func TestAnOptionShowsWhatCannotBeSeen(t *testing.T) {
	for text, quoted := range map[string]bool{`the "net amount"`: false, "net\u202eamount": true, "net ": true, "": true} {
		if got := option(text); (got != text) != quoted {
			t.Errorf("%q is shown as %s", text, got)
		}
	}
}
