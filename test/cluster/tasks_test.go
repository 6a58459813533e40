package cluster

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

func TestRacingClaimsHaveOneWinnerAndAStaleFenceIsRefused(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 3)
	c := s.Client()
	for round := range 20 {
		kind := fmt.Sprint("race", round)
		submit(t, c, kind)
		var winners atomic.Int32
		var racers sync.WaitGroup
		for i := range 12 {
			racers.Go(func() {
				status, body := s.Nodes[i%3].Post("/v1/default/task.claim", `{"types":["`+kind+`"]}`)
				if status != http.StatusOK {
					t.Errorf("%d %s", status, body)
				}
				winners.Add(int32(strings.Count(body, `"fence"`)))
			})
		}
		if racers.Wait(); winners.Load() != 1 {
			t.Fatalf("round %d has %d winners", round, winners.Load())
		}
	}

	submit(t, c, "slow")
	first := must(c.TaskClaim(t.Context(), contracts.ClaimTasks{Types: []string{"slow"}, Lease: contracts.Duration(time.Second)}))(t).Tasks[0]
	second := must(s.Client(s.Nodes[2]).TaskClaim(t.Context(), contracts.ClaimTasks{Types: []string{"slow"}, Wait: forever, Lease: forever}))(t).Tasks[0]
	if second.Fence <= first.Fence || second.Attempt != 2 {
		t.Fatalf("fence %d, then %d in attempt %d", first.Fence, second.Fence, second.Attempt)
	}
	_, err := c.TaskComplete(t.Context(), contracts.CompleteTask{Fence: first.Fence})
	refused(t, err, contracts.ErrStaleFence)
	_, err = c.StatePut(t.Context(), contracts.PutState{Key: "k", Value: json.RawMessage("1")}, client.WithFence(first.Fence))
	refused(t, err, contracts.ErrStaleFence)
	must(c.TaskComplete(t.Context(), contracts.CompleteTask{Fence: second.Fence}))(t)
}

func TestEachRowHasOneResultThoughTheLeaderIsKilled(t *testing.T) {
	t.Parallel()
	const rows = 300
	s := harness.Start(t, 3)
	file, table := filepath.Join(t.TempDir(), "rows.csv"), "row;city\r\n"
	for i := range rows {
		table += fmt.Sprintf("%d;Münster\r\n", i)
	}
	if err := os.WriteFile(file, []byte(table), 0o600); err != nil {
		t.Fatal(err)
	}
	env := func(first int) []string {
		return []string{"MOOT_TOKEN=" + s.Token, "MOOT_ADDR=" + s.Nodes[first].URL() + "," + s.Nodes[(first+1)%3].URL()}
	}
	for i := range s.Nodes {
		harness.Run(t, env(i), "work", "row", "--", "sh", "-c", "sleep 0.01; cat")
	}
	submitter := harness.Run(t, env(0), "task", "submit", "row", "--each", file, "--wait")
	leader, others := s.Leader()
	c := s.Client(others...)
	harness.Eventually(t, "a third of the work", func() error {
		if counts := must(c.TaskCount(t.Context(), contracts.CountTasks{}))(t).Items; len(counts) == 0 || counts[0].Done < rows/3 {
			return fmt.Errorf("%+v", counts)
		}
		return nil
	})
	leader.Kill()
	if code := submitter.Wait(); code != 0 {
		t.Fatalf("the submitter ended with status %d", code)
	}

	results := map[string]int{}
	for task, err := range client.All(t.Context(), c, contracts.TaskList, contracts.ListTasks{}) {
		var echoed struct {
			Row struct{ Row, City string } `json:"request_payload"`
		}
		if err != nil || task.Result == nil || json.Unmarshal(task.Result.ResultPayload, &echoed) != nil || echoed.Row.City != "Münster" {
			t.Fatalf("%+v: %v", task, err)
		}
		results[echoed.Row.Row]++
	}
	for i := range rows {
		if got := results[fmt.Sprint(i)]; got != 1 {
			t.Errorf("row %d has %d results", i, got)
		}
	}
	leader.Start()
	s.AwaitEqualStates()
}

func TestABatchRunsInOrderAndFailsOneByOne(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 2)
	_, body := s.Nodes[1].Post("/v1/batch", `{"calls":[
		{"domain":"default","op":"state.put","input":{"key":"k","value":1}},
		{"domain":"default","op":"state.get","input":{"key":"k"}},
		{"domain":"default","op":"state.putt"},
		{"domain":"other","op":"state.put","input":{"key":"k","value":2}},
		{"domain":"default","op":"task.claim","input":{"types":["x"],"wait":"10ms"}},
		{"domain":"default","op":"task.submit","input":{"request_type":"x"}},
		{"domain":"default","op":"state.delete","input":{"key":"k"}},
		{"domain":"default","op":"state.get","input":{"key":"k"}}]}`)
	var got contracts.BatchReplies
	if err := json.Unmarshal([]byte(body), &got); err != nil || len(got.Results) != 8 {
		t.Fatal(body)
	}
	for i, want := range []string{`"version"`, `"value":1`, `nearest is \"state.put\"`, `not_found`, `"tasks":[]`, `"queued"`, `"deleted":true`, `not_found`} {
		if reply := must(json.Marshal(got.Results[i]))(t); !strings.Contains(string(reply), want) {
			t.Errorf("call %d gave %s, want %s", i, reply, want)
		}
	}
}
