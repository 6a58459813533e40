package cluster

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

func TestTwentyTriggersRunAnEvaluationOnceThoughItsNodeDies(t *testing.T) {
	t.Parallel()
	const triggers, questions = 20, 200
	s := harness.Start(t, 3)
	c := s.Client()
	must(c.TableUpload(t.Context(), contracts.UploadTable{Name: "orders"}, strings.NewReader("product,quantity\nTea,3\nCoffee,2\nTea,1\n")))(t)
	set := contracts.PutQuestionSet{Name: "many"}
	for i := range questions {
		set.Questions = append(set.Questions, contracts.SetQuestion{Text: fmt.Sprintf("how many orders have a quantity below %d?", 4+i), Expected: []byte("3")})
	}
	must(c.QuestionSetPut(t.Context(), set))(t)
	must(c.QuestionSetConfirm(t.Context(), contracts.ConfirmQuestionSet{Name: set.Name}))(t)
	asked := func() int64 {
		return must(c.TaskCount(t.Context(), contracts.CountTasks{RequestType: contracts.RequestExecuteQuery}))(t).Items[0].Done
	}
	before := asked()

	var waits []func() (contracts.OneResult, error)
	for i := range triggers {
		door := s.Client(s.Nodes[i%3], s.Nodes[(i+1)%3])
		waits = append(waits, later(t, func() (contracts.OneResult, error) {
			return door.EvaluationRun(t.Context(), contracts.RunEvaluation{Name: set.Name})
		}))
	}
	var holder contracts.Task
	harness.Eventually(t, "the run is under way", func() error {
		held := must(c.TaskList(t.Context(), contracts.ListTasks{RequestType: contracts.RequestRunEvaluation, State: contracts.TaskClaimed}))(t).Items
		if len(held) == 0 || asked() == before {
			return errors.New("no question is answered")
		}
		holder = held[0]
		return nil
	})
	s.Nodes[slices.IndexFunc(s.Nodes, func(n *harness.Node) bool { return n.Name == holder.Member })].Kill()

	joined := 0
	for _, wait := range waits {
		var outcome contracts.EvaluationOutcome
		result := must(wait())(t).Result
		if err := json.Unmarshal(result.ResultPayload, &outcome); err != nil || outcome.Passed != questions {
			t.Fatalf("%d passed: %s, %v", outcome.Passed, result.Reason, err)
		}
		if outcome.Duplicate {
			joined++
		}
	}
	last := must(c.EvaluationGet(t.Context(), contracts.GetRun{Target: set.Name}))(t).Evaluation
	if last.ID != 2 || joined != triggers-1 || len(last.JoinedBy) != triggers-1 || asked()-before != questions {
		t.Errorf("run %d served %d others, has %d on record, and asked %d questions", last.ID, joined, len(last.JoinedBy), asked()-before)
	}
	if task := must(c.TaskGet(t.Context(), contracts.GetTask{RequestID: last.Trigger.RequestID}))(t).Task; task.Attempt != 2 || task.Member == holder.Member {
		t.Errorf("%s ended the run in attempt %d", task.Member, task.Attempt)
	}
}
