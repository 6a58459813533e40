package cluster

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

func TestAQuestionSurvivesTheNodeThatAnswersIt(t *testing.T) {
	t.Parallel()
	// A model that keeps its first caller waiting holds the question in its third step.
	var calls atomic.Int64
	held := make(chan struct{})
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, _ = io.Copy(io.Discard, r.Body); calls.Add(1) == 1 {
			close(held)
			<-r.Context().Done()
		}
		w.WriteHeader(http.StatusBadRequest)
	}))
	t.Cleanup(model.Close)
	s := harness.New(t)
	s.NewNode().Start("--allow-private-targets")
	s.Token = s.Nodes[0].OwnerToken()
	s.Join("--allow-private-targets")
	s.Join("--allow-private-targets")
	s.AwaitVoters(3)

	c := s.Client()
	must(c.TableUpload(t.Context(), contracts.UploadTable{Name: "orders"}, strings.NewReader("product,quantity\nTea,3\nCoffee,2\nTea,10\n")))(t)
	first := must(c.QuestionAsk(t.Context(), contracts.AskQuestion{Text: "total quantity of Coffee", ThreadID: "t"}))(t).Result
	must(c.Call(t.Context(), "llm.set_policy", []byte(`{"url": "`+model.URL+`", "model": "m", "egress": "column_names", "monthly_cap": 10}`)))(t)
	asked := later(t, func() (contracts.OneResult, error) {
		return c.QuestionAsk(t.Context(), contracts.AskQuestion{Text: "what about Tea?", ThreadID: "t"})
	})
	select {
	case <-held:
	case <-time.After(harness.Patience):
		t.Fatal("the question does not reach the model")
	}
	holder := must(c.TaskList(t.Context(), contracts.ListTasks{RequestType: contracts.RequestExecuteQuery, State: contracts.TaskClaimed}))(t).Items[0]
	s.Nodes[slices.IndexFunc(s.Nodes, func(n *harness.Node) bool { return n.Name == holder.Member })].Kill()

	result := must(asked())(t).Result
	var answer contracts.QueryAnswer
	if err := json.Unmarshal(result.ResultPayload, &answer); err != nil || result.ResultStatus != contracts.ResultOK || string(answer.Rows[0][0]) != "13" {
		t.Fatalf("got %+v with %s", result, result.ResultPayload)
	}
	task := must(c.TaskGet(t.Context(), contracts.GetTask{RequestID: result.RequestID}))(t).Task
	if result.RequestID != holder.Request.RequestID || task.Attempt != 2 || task.Member == holder.Member {
		t.Errorf("%s answered in attempt %d", task.Member, task.Attempt)
	}
	var done []string
	for _, event := range must(c.EventList(t.Context(), contracts.ListEvents{Types: []string{"task.done"}}))(t).Items {
		done = append(done, event.TraceID)
	}
	if !slices.Equal(done, []string{first.TraceID, result.TraceID}) {
		t.Errorf("the two questions were answered in the traces %q", done)
	}
	for _, n := range s.Running() {
		if page := must(client.Do(t.Context(), s.Client(n), contracts.EvidenceGet, contracts.GetEvidence{RequestID: result.RequestID}))(t); len(page.Items) != 2 {
			t.Errorf("%s has the evidence %+v", n.Name, page)
		}
	}
}
