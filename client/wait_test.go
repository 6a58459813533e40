package client_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

var (
	longClaim = contracts.ClaimTasks{Types: []string{"a"}, Wait: contracts.Duration(contracts.MaxWait)}
	oneTask   = output(`{"tasks":[{"fence":5}]}`)
	noTaskYet = contracts.Reply{Output: []byte(`{"tasks":[]}`), WouldWait: true}
)

// parking has no task until ready is closed.
func parking(ready <-chan struct{}) batchHandler {
	return each(func(ctx context.Context, call contracts.Call) contracts.Reply {
		if call.Op != "task.claim" {
			return output(`{}`)
		}
		if call.NoWait {
			return noTaskYet
		}
		select {
		case <-ready:
		case <-ctx.Done():
		}
		return oneTask
	})
}

func parked(n *fakeNode) (count int) {
	for _, call := range n.calls() {
		if !call.NoWait && (call.Op == "task.claim" || call.Op == "task.complete") {
			count++
		}
	}
	return count
}

func claiming(ctx context.Context, c *client.Client, in contracts.ClaimTasks, want int) <-chan error {
	return start(func() error {
		got, err := c.TaskClaim(ctx, in)
		if err == nil && len(got.Tasks) != want {
			err = contracts.ErrInternal.Errorf("got %d tasks, want %d", len(got.Tasks), want)
		}
		return err
	})
}

func TestWaitsHoldBackNoOtherCall(t *testing.T) {
	ready := make(chan struct{})
	n := newFake(t, parking(ready))
	c := dial(t, 0, n)
	var claims []<-chan error
	for range 3 * client.LaneCount {
		claims = append(claims, claiming(t.Context(), c, longClaim, 1))
	}
	until(t, "all are parked", func() bool { return parked(n) == len(claims) })
	must(t, put(t.Context(), c, "k"))
	close(ready)
	for _, done := range claims {
		must(t, <-done)
	}
	tries := map[string]int{}
	for _, call := range n.calls() {
		tries[call.Key]++
	}
	if len(tries) != len(claims)+1 {
		t.Errorf("a claim changed its key: %v", tries)
	}
}

func TestAWaitMovesOnFromAHungNode(t *testing.T) {
	ready := make(chan struct{})
	close(ready)
	hung, good := newFake(t, parking(nil)), newFake(t, parking(ready))
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	done := claiming(ctx, dial(t, 0, hung, good), longClaim, 1)
	until(t, "it is parked", func() bool { return parked(hung) == 1 })
	hung.freeze()
	must(t, <-done)
	if hung.calls()[0].Key != good.calls()[0].Key {
		t.Error("the claim changed its key")
	}
}

func TestABrokenWaitDoesNotStartOver(t *testing.T) {
	// The second node would let it wait for ever.
	first, second := newFake(t, inTurn(parking(nil), dropping)), newFake(t, parking(nil))
	ctx, cancel := context.WithTimeout(t.Context(), 25*time.Second)
	defer cancel()
	in := contracts.ClaimTasks{Types: []string{"a"}, Wait: contracts.Duration(300 * time.Millisecond)}
	must(t, <-claiming(ctx, dial(t, 0, first, second), in, 0))
	if calls := second.calls(); !calls[len(calls)-1].NoWait {
		t.Errorf("it never asked for the final answer: %+v", calls)
	}
}

func TestAGrantOnTheWireToACancelledWaitIsReleased(t *testing.T) {
	replay := each(func(context.Context, contracts.Call) contracts.Reply { return oneTask })
	n := newFake(t, inTurn(parking(nil), hanging, replay))
	ctx, cancel := context.WithCancel(t.Context())
	done := claiming(ctx, dial(t, 0, n), longClaim, 1)
	until(t, "it is parked", func() bool { return parked(n) == 1 })
	cancel()
	wantError(t, <-done, context.Canceled)
	until(t, "the task is released", func() bool { return slices.Equal(released(n), []uint64{5}) })
	if calls := n.calls(); calls[2].Key != calls[0].Key || !calls[2].NoWait {
		t.Errorf("sent %+v", calls)
	}
}

func TestACompletionStandsWhenItsWaitFails(t *testing.T) {
	done := each(func(context.Context, contracts.Call) contracts.Reply {
		return contracts.Reply{Output: []byte(`{"task":{"state":"done"},"next":{"tasks":[]}}`), WouldWait: true}
	})
	c := dial(t, time.Nanosecond, newFake(t, inTurn(done, failing(contracts.ErrNoQuorum))))
	got, err := c.TaskComplete(t.Context(), contracts.CompleteTask{Fence: 1, Next: &longClaim})
	must(t, err)
	if got.Task.State != contracts.TaskDone {
		t.Errorf("got %+v", got)
	}
}

func TestAWaitThatIsAlwaysRefusedRunsOutOfPatience(t *testing.T) {
	n := newFake(t, each(func(_ context.Context, call contracts.Call) contracts.Reply {
		if call.NoWait {
			return noTaskYet
		}
		return contracts.Reply{Error: contracts.ErrOverloaded.Errorf("the waiting room is full")}
	}))
	err := <-claiming(t.Context(), dial(t, 200*time.Millisecond, n), longClaim, 0)
	wantError(t, err, contracts.ErrOverloaded)
	if !strings.Contains(err.Error(), "waiting room") {
		t.Errorf("the reason is lost: %v", err)
	}
}
