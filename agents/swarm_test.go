package agents_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/moot/moot/agents"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// swarm is a real node, with its owner and an agent calling over HTTP.
type swarm struct {
	owner, agent *client.Client
	agentTokenID string
}

func newSwarm(t *testing.T) swarm {
	addr, token, stop := startNode()
	t.Cleanup(stop)
	dial := func(token string) *client.Client {
		c, err := client.Dial(client.Config{Addrs: []string{addr}, Token: token})
		must(t, err)
		t.Cleanup(func() { _ = c.Close() })
		return c
	}
	owner := dial(token)
	agent, err := owner.AgentCreate(t.Context(), contracts.CreateAgent{Name: "worker"})
	must(t, err)
	return swarm{owner, dial(agent.Token), agent.TokenID}
}

func (s swarm) submit(t *testing.T, in contracts.SubmitTask) {
	t.Helper()
	in.RequestType = "job"
	_, err := s.owner.TaskSubmit(t.Context(), in)
	must(t, err)
}

func (s swarm) get(t *testing.T, id string, wait time.Duration) contracts.Task {
	t.Helper()
	got, err := s.owner.TaskGet(t.Context(), contracts.GetTask{RequestID: id, Wait: contracts.Duration(wait)})
	must(t, err)
	return got.Task
}

func TestATaskFailsAsksDelegatesAndEnds(t *testing.T) {
	s := newSwarm(t)
	run(t, s.agent.Caller(), agents.Config{Concurrency: 2}, func(ctx context.Context, job *agents.Job) (agents.Result, error) {
		switch {
		case job.Request.RequestID == "child":
			return agents.Result{Payload: strings.Repeat("x", 2<<20)}, nil
		case job.Progress == nil:
			return agents.Result{}, errors.Join(job.Report(ctx, "half"), errors.New("the first attempt fails"))
		case len(job.Answers) == 0:
			return agents.Ask("Which year?", "2023", "2024"), nil
		}
		_, err := job.Submit(ctx, contracts.SubmitTask{RequestType: "job", RequestID: "child"})
		return agents.Result{Payload: job.Answers[0].Answer}, err
	})
	s.submit(t, contracts.SubmitTask{RequestID: "parent"})
	if task := s.get(t, "parent", time.Minute); task.State != contracts.TaskWaiting {
		t.Fatalf("got %+v", task)
	}
	_, err := s.owner.ChoiceAnswer(t.Context(), contracts.AnswerChoice{RequestID: "parent", Answer: json.RawMessage(`"2024"`)})
	must(t, err)
	if task := s.get(t, "parent", time.Minute); task.Result == nil || string(task.Result.ResultPayload) != `"2024"` || task.Attempt != 2 {
		t.Errorf("the parent is %+v", task)
	}
	child := s.get(t, "child", time.Minute)
	if child.Request.CauseRef != "parent" || child.Attempt != 1 || child.Result == nil || !strings.Contains(child.Result.Reason, "too_large") {
		t.Errorf("the child is %+v", child)
	}
}

func TestAStoppedWorkerHandsItsTaskBack(t *testing.T) {
	s, started := newSwarm(t), make(chan struct{})
	stop := run(t, s.agent.Caller(), agents.Config{Concurrency: 3, Lease: time.Hour}, func(ctx context.Context, _ *agents.Job) (agents.Result, error) {
		close(started)
		<-ctx.Done()
		return agents.Result{}, ctx.Err()
	})
	s.submit(t, contracts.SubmitTask{RequestID: "a", MaxAttempts: 1})
	<-started
	must(t, stop())
	claimed, err := s.owner.TaskClaim(t.Context(), contracts.ClaimTasks{Types: []string{"job"}, Wait: contracts.Duration(time.Minute)})
	must(t, err)
	if len(claimed.Tasks) != 1 || claimed.Tasks[0].Attempt != 1 {
		t.Errorf("claimed %+v", claimed)
	}
}

func TestACanceledTaskEndsItsHandler(t *testing.T) {
	s, started, cause := newSwarm(t), make(chan struct{}), make(chan error, 1)
	run(t, s.agent.Caller(), agents.Config{Lease: 6 * time.Second}, func(ctx context.Context, _ *agents.Job) (agents.Result, error) {
		close(started)
		<-ctx.Done()
		cause <- context.Cause(ctx)
		return agents.Result{}, ctx.Err()
	})
	s.submit(t, contracts.SubmitTask{RequestID: "a"})
	<-started
	_, err := s.owner.TaskCancel(t.Context(), contracts.CancelTask{RequestID: "a"})
	must(t, err)
	if err := <-cause; !errors.Is(err, client.ErrLeaseLost) {
		t.Errorf("the handler ended with %v", err)
	}
}

func TestARevokedTokenStopsTheWorker(t *testing.T) {
	s, stopped := newSwarm(t), make(chan error, 1)
	go func() { stopped <- agents.Run(t.Context(), s.agent, agents.Config{Types: []string{"job"}}, succeed) }()
	s.submit(t, contracts.SubmitTask{RequestID: "a"})
	s.get(t, "a", time.Minute)
	_, err := s.owner.TokenRevoke(t.Context(), contracts.RevokeToken{ID: s.agentTokenID})
	must(t, err)
	if err := <-stopped; !errors.Is(err, contracts.ErrUnauthenticated) {
		t.Errorf("the worker stopped with %v", err)
	}
}
