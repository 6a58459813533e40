//go:build unix

package cluster

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

func TestADomainLearnsAsTheManualSays(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 3)
	follow(t, s, "../../docs/learning.md")
	t.Run("the agents come to rest", func(t *testing.T) { comesToRest(t, s.Client()) })
	t.Run("twenty triggers run A5 once", func(t *testing.T) { servedOnce(t, s.Client(), "margin", trigger(t, s.Client(), "margin")) })
	t.Run("also if its node is killed", func(t *testing.T) { survivesItsNode(t, s) })
}

// builtinTasks gives those of all agents, by id.
func builtinTasks(t *testing.T, c *client.Client) map[string]contracts.Task {
	all := map[string]contracts.Task{}
	for _, agent := range contracts.BuiltinProfiles() {
		for _, kind := range agent.Agent.Types() {
			for task, err := range client.All(t.Context(), c, contracts.TaskList, contracts.ListTasks{RequestType: kind}) {
				all[task.Request.RequestID] = must(task, err)(t)
			}
		}
	}
	return all
}

func comesToRest(t *testing.T, c *client.Client) {
	var all map[string]contracts.Task
	harness.Eventually(t, "no built-in task is unfinished", func() error {
		// The lists are read one by one, so a task that came meanwhile shows only in the next round.
		before := len(all)
		all = builtinTasks(t, c)
		for _, task := range all {
			if !task.State.Finished() {
				return fmt.Errorf("a task of type %s is %s", task.Request.RequestType, task.State)
			}
		}
		if len(all) != before {
			return fmt.Errorf("there were %d tasks, and are %d", before, len(all))
		}
		return nil
	})
	deepest := 0
	for _, task := range all {
		if task.Result == nil || task.Result.ResultStatus == contracts.ResultFailed {
			t.Errorf("a task of type %s ended as %+v", task.Request.RequestType, task.Result)
		}
		depth := 0
		for ; task.Request.CauseRef != ""; task = all[task.Request.CauseRef] {
			depth++
		}
		deepest = max(deepest, depth)
	}
	// The question, its demand, and the request to A7 are a chain of three.
	if limit := must(c.DomainGet(t.Context(), contracts.GetDomain{}))(t).Domain.MaxDepth; deepest < 2 || deepest >= limit {
		t.Errorf("the deepest chain has %d levels, and max_depth is %d", deepest, limit)
	}
}

// trigger sends twenty requests at once, and gives their ids.
func trigger(t *testing.T, c *client.Client, term string) (ids []string) {
	var sent []func() (contracts.Submitted, error)
	for range 20 {
		sent = append(sent, later(t, func() (contracts.Submitted, error) {
			return c.TaskSubmit(t.Context(), contracts.SubmitTask{
				RequestType: contracts.RequestStartInvestigation, RequestPayload: json.RawMessage(fmt.Sprintf(`{"term": %q}`, term)),
			})
		}))
	}
	for _, submitted := range sent {
		ids = append(ids, must(submitted())(t).Task.Request.RequestID)
	}
	return ids
}

// servedOnce gives the task that did the work.
func servedOnce(t *testing.T, c *client.Client, term string, ids []string) contracts.Task {
	for _, id := range ids {
		task := must(c.TaskGet(t.Context(), contracts.GetTask{RequestID: id, Wait: contracts.Duration(harness.Patience)}))(t).Task
		if task.Result == nil || task.Result.ResultStatus != contracts.ResultOK {
			t.Fatalf("a trigger is %s, with %+v", task.State, task.Result)
		}
	}
	if runs := must(c.InvestigationList(t.Context(), contracts.ListRuns{Target: term}))(t).Items; len(runs) != 1 {
		t.Fatalf("there are %d investigations", len(runs))
	}
	run := must(c.InvestigationGet(t.Context(), contracts.GetRun{Target: term}))(t).Investigation
	recorded := []string{run.Trigger.RequestID}
	for _, joined := range run.JoinedBy {
		recorded = append(recorded, joined.RequestID)
	}
	if slices.Sort(recorded); run.Joined != 19 || !slices.Equal(recorded, slices.Sorted(slices.Values(ids))) {
		t.Errorf("%d joined, and on record are %v", run.Joined, recorded)
	}
	all, children := builtinTasks(t, c), 0
	for _, task := range all {
		if slices.Contains(ids, task.Request.CauseRef) {
			children++
		}
	}
	if children != 2 || run.Report.Status != contracts.InvestigationWaiting {
		t.Errorf("A6 and A7 got %d requests, for %+v", children, run.Report)
	}
	return all[run.Trigger.RequestID]
}

func survivesItsNode(t *testing.T, s *harness.Swarm) {
	// A run is short. So its node is frozen as soon as it is known, and goes on if that was too late.
	for letter := 'a'; letter <= 'z'; letter++ {
		term := "markup" + string(letter)
		ids := trigger(t, s.Client(), term)
		holder := holderOf(t, s, term)
		if holder == nil {
			continue
		}
		holder.Signal(syscall.SIGSTOP)
		others := s.Client(slices.DeleteFunc(slices.Clone(s.Nodes), func(n *harness.Node) bool { return n == holder })...)
		if investigated(t, others, term) {
			holder.Signal(syscall.SIGCONT)
			servedOnce(t, others, term, ids)
			continue
		}
		holder.Kill()
		if ran := servedOnce(t, others, term, ids); ran.Attempt < 2 || ran.Member == holder.Name {
			t.Errorf("attempt %d on %s did the work, and %s was killed", ran.Attempt, ran.Member, holder.Name)
		}
		return
	}
	t.Fatal("no node was caught in the middle of a run")
}

func investigated(t *testing.T, c *client.Client, term string) bool {
	return len(must(c.InvestigationList(t.Context(), contracts.ListRuns{Target: term}))(t).Items) > 0
}

// holderOf gives the node that is at work on a term, or nil if that is over.
func holderOf(t *testing.T, s *harness.Swarm, term string) *harness.Node {
	c := s.Client()
	for until := time.Now().Add(harness.Patience); time.Now().Before(until) && !investigated(t, c, term); {
		held := must(c.TaskList(t.Context(), contracts.ListTasks{RequestType: contracts.RequestStartInvestigation, State: contracts.TaskClaimed}))(t).Items
		if len(held) > 0 && bytes.Contains(held[0].Request.RequestPayload, []byte(term)) {
			return s.Nodes[slices.IndexFunc(s.Nodes, func(n *harness.Node) bool { return n.Name == held[0].Member })]
		}
	}
	return nil
}
