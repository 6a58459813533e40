package cluster

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

func TestWaitingCallsWake(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 3)
	leader, others := s.Leader()
	c, ctx := s.Client(others[0]), t.Context()
	claim := contracts.ClaimTasks{Types: []string{"a"}, Wait: forever, Lease: forever}

	claimed := later(t, func() (contracts.Claimed, error) { return c.TaskClaim(ctx, claim) })
	leader.AwaitMetric("moot_parked_calls", 1)
	id := submit(t, s.Client(others[1]), "a")
	task := must(claimed())(t).Tasks[0]

	finished := later(t, func() (contracts.OneTask, error) {
		return c.TaskGet(ctx, contracts.GetTask{RequestID: id, Wait: forever})
	})
	leader.AwaitMetric("moot_parked_calls", 1)
	completed := later(t, func() (contracts.Completed, error) {
		return c.TaskComplete(ctx, contracts.CompleteTask{Fence: task.Fence, Next: &claim})
	})
	if got := must(finished())(t).Task; got.State != contracts.TaskDone {
		t.Fatalf("the task is %s", got.State)
	}

	// The completion's claim is parked now, and outlives the leader.
	leader.AwaitMetric("moot_parked_calls", 1)
	leader.Kill()
	next := submit(t, c, "a")
	if got := must(completed())(t); got.Task.Request.RequestID != id || len(got.Next.Tasks) != 1 || got.Next.Tasks[0].Request.RequestID != next {
		t.Fatalf("got %+v", got)
	}
}

func TestALockGoesToItsWaitersInOrderAndNotToOneThatLeft(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 3)
	leader, _ := s.Leader()
	c, want := s.Client(), contracts.AcquireLock{Name: "door", Wait: forever, Lease: forever}
	held := must(c.LockAcquire(t.Context(), want))(t)

	impatient, leave := context.WithCancel(t.Context())
	defer leave()
	var waiters []func() (contracts.Lease, error)
	for i := range 6 {
		ctx, via := t.Context(), s.Client(s.Nodes[i%3])
		if i == 0 {
			ctx = impatient
		}
		waiters = append(waiters, later(t, func() (contracts.Lease, error) { return via.LockAcquire(ctx, want) }))
		leader.AwaitMetric("moot_parked_calls", float64(i+1))
	}
	leave()
	leader.AwaitMetric("moot_parked_calls", 5)
	for _, next := range waiters[1:] {
		must(c.LeaseRelease(t.Context(), contracts.ReleaseLease{Fence: held.Fence}))(t)
		held = must(next())(t)
	}
}

func TestAWaitEndsWhenItsTokenIsRevoked(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 1)
	agent := must(s.Client().AgentCreate(t.Context(), contracts.CreateAgent{Name: "ann"}))(t)
	ann := s.ClientAs(agent.Token)
	claimed := later(t, func() (contracts.Claimed, error) {
		return ann.TaskClaim(t.Context(), contracts.ClaimTasks{Types: []string{"a"}, Wait: forever})
	})
	s.Nodes[0].AwaitMetric("moot_parked_calls", 1)
	must(s.Client().TokenRevoke(t.Context(), contracts.RevokeToken{ID: agent.TokenID}))(t)
	_, err := claimed()
	refused(t, err, contracts.ErrUnauthenticated)
}

func TestAnIdleSwarmsLogDoesNotGrow(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 3)
	id := submit(t, s.Client(), "unclaimed")
	must(s.Client().LockAcquire(t.Context(), contracts.AcquireLock{Name: "held", Lease: contracts.Duration(time.Hour)}))(t)
	// The first claim of a type is recorded, for the warning about unclaimed types.
	must(s.Client().TaskClaim(t.Context(), contracts.ClaimTasks{Types: []string{"none"}}))(t)
	leader, _ := s.Leader()
	before := leader.Metric("moot_log_last_index")
	// The waits that run out are what lets time pass here.
	for round := range 9 {
		n := s.Nodes[round%3]
		n.AwaitReady()
		for path, input := range map[string]string{
			"/v1/swarm.status":         ``,
			"/v1/default/task.list":    ``,
			"/v1/default/task.get":     fmt.Sprintf(`{"request_id":%q,"wait":"100ms"}`, id),
			"/v1/default/task.claim":   fmt.Sprintf(`{"types":["none"],"wait":%v}`, float64(round%2)/2),
			"/v1/default/lock.acquire": `{"name":"held","wait":"100ms"}`,
		} {
			if status, body := n.Post(path, input); status != http.StatusOK && !strings.Contains(body, "lock_held") {
				t.Fatalf("%s: %d %s", path, status, body)
			}
		}
	}
	if after := leader.Metric("moot_log_last_index"); after != before {
		t.Errorf("the log grew from %v to %v", before, after)
	}
}
