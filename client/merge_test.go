package client_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// jammed gives a client whose lanes are all taken, until open is called.
func jammed(t *testing.T, handle batchHandler) (c *client.Client, n *fakeNode, open func()) {
	gate := make(chan struct{})
	n = newFake(t, func(w http.ResponseWriter, r *http.Request, calls []contracts.Call) {
		if calls[0].Domain == "jam" {
			<-gate
			echo(w, r, calls)
			return
		}
		handle(w, r, calls)
	})
	c = dial(t, 0, n)
	var jams sync.WaitGroup
	open = sync.OnceFunc(func() { close(gate); jams.Wait() })
	t.Cleanup(open)
	for i := range client.LaneCount {
		jams.Go(func() { _ = put(t.Context(), c.In("jam"), "k") })
		until(t, "a lane is taken", func() bool { return len(n.calls()) == i+1 })
	}
	return c, n, open
}

func echoed(ctx context.Context, c *client.Client, op, input string) <-chan error {
	return start(func() error {
		got, err := c.Call(ctx, op, json.RawMessage(input))
		if err == nil && string(got) != input {
			err = fmt.Errorf("sent %.50s, and got the answer to %.50s", input, got)
		}
		return err
	})
}

func TestQueuedCallsGoTogetherWritesFirst(t *testing.T) {
	c, n, open := jammed(t, echo)
	var done []<-chan error
	for i := range 1200 {
		done = append(done, echoed(t.Context(), c, []string{"state.get", "state.put"}[i%2], fmt.Sprint(i)))
	}
	until(t, "all are queued", func() bool { return c.Queued() == len(done) })
	open()
	for _, d := range done {
		must(t, <-d)
	}
	merged := n.requests()[client.LaneCount:]
	if len(merged) != 2 {
		t.Errorf("1200 calls took %d requests", len(merged))
	}
	for _, calls := range merged {
		if !slices.IsSortedFunc(calls, func(a, b contracts.Call) int { return strings.Compare(b.Op, a.Op) }) {
			t.Error("a read went before a write")
		}
	}
}

func TestMergedCallsStayWithinTheBytesOfABatch(t *testing.T) {
	c, n, open := jammed(t, echo)
	var done []<-chan error
	for range 9 {
		done = append(done, echoed(t.Context(), c, "state.put", `"`+strings.Repeat("x", contracts.MaxPayloadBytes)+`"`))
	}
	until(t, "all are queued", func() bool { return c.Queued() == len(done) })
	open()
	for _, d := range done {
		must(t, <-d)
	}
	if got := len(n.requests()) - client.LaneCount; got != 2 {
		t.Errorf("9 MiB took %d requests", got)
	}
}

func TestABadCallSpoilsNoOther(t *testing.T) {
	c, _, open := jammed(t, func(w http.ResponseWriter, r *http.Request, calls []contracts.Call) {
		if slices.ContainsFunc(calls, func(call contracts.Call) bool { return string(call.Input) == `"bad"` }) {
			refusing(contracts.ErrInvalid)(w, r, calls)
			return
		}
		echo(w, r, calls)
	})
	// These are refused without a lane.
	wantError(t, <-echoed(t.Context(), c, "state.put", `{}}, {"op": "swarm.leave"`), contracts.ErrInvalid)
	wantError(t, <-echoed(t.Context(), c, "state.put", strings.Repeat("1", contracts.MaxInputBytes+1)), contracts.ErrTooLarge)
	wantError(t, put(t.Context(), c, "k", client.WithKey("\xff")), contracts.ErrInvalid)

	good, bad := echoed(t.Context(), c, "state.put", `"good"`), echoed(t.Context(), c, "state.put", `"bad"`)
	until(t, "both are queued", func() bool { return c.Queued() == 2 })
	open()
	must(t, <-good)
	wantError(t, <-bad, contracts.ErrInvalid)
}

func TestStaleReadsAndStatusPassAJam(t *testing.T) {
	c, _, _ := jammed(t, echo)
	must(t, <-echoed(t.Context(), c, "state.get", `{"stale":true}`))
	must(t, <-echoed(t.Context(), c, "swarm.status", `{}`))
}

func TestACallCancelledInTheQueueIsNotSent(t *testing.T) {
	c, n, open := jammed(t, echo)
	ctx, cancel := context.WithCancel(t.Context())
	cancelled, other := echoed(ctx, c, "state.put", "1"), echoed(t.Context(), c, "state.put", "2")
	until(t, "both are queued", func() bool { return c.Queued() == 2 })
	cancel()
	if err := <-cancelled; !errors.Is(err, context.Canceled) || errors.Is(err, contracts.ErrOutcomeUnknown) {
		t.Errorf("got %v", err)
	}
	open()
	must(t, <-other)
	if calls := n.calls()[client.LaneCount:]; len(calls) != 1 {
		t.Errorf("sent %+v", calls)
	}
}

func TestGrantsToCancelledCallsAreReleased(t *testing.T) {
	answer := make(chan struct{})
	c, n, open := jammed(t, each(func(_ context.Context, call contracts.Call) contracts.Reply {
		<-answer
		switch {
		case call.Key == "mine":
			return output(`{"fence":9}`)
		case call.Op == "lock.acquire":
			return output(`{"fence":1}`)
		case call.Op == "task.claim":
			return output(`{"tasks":[{"fence":2},{"fence":3}]}`)
		case call.Op == "task.complete":
			return output(`{"task":{"fence":8},"next":{"tasks":[{"fence":4}]}}`)
		}
		return contracts.Reply{Output: call.Input}
	}))
	ctx, cancel := context.WithCancel(t.Context())
	cancelled := []<-chan error{
		echoed(ctx, c, "lock.acquire", "{}"), echoed(ctx, c, "task.claim", "{}"), echoed(ctx, c, "task.complete", "{}"),
		start(func() error { _, err := c.Call(ctx, "lock.acquire", nil, client.WithKey("mine")); return err }),
	}
	other := echoed(t.Context(), c, "state.put", "1")
	until(t, "all are queued", func() bool { return c.Queued() == 5 })
	open()
	until(t, "all have arrived", func() bool { return len(n.calls()) == client.LaneCount+5 })
	cancel()
	for _, done := range cancelled {
		wantError(t, <-done, context.Canceled, contracts.ErrOutcomeUnknown)
	}
	close(answer)
	must(t, <-other)
	until(t, "the grants are released", func() bool { return len(released(n)) >= 4 })
	must(t, c.Close())
	if got := released(n); !slices.Equal(got, []uint64{1, 2, 3, 4}) {
		t.Errorf("released %v", got)
	}
}

func released(n *fakeNode) (fences []uint64) {
	for _, call := range n.calls() {
		var in contracts.ReleaseLease
		if call.Op == "lease.release" && json.Unmarshal(call.Input, &in) == nil {
			fences = append(fences, in.Fence)
		}
	}
	slices.Sort(fences)
	return fences
}

func TestManyCallersEachGetTheirOwnAnswer(t *testing.T) {
	c := dial(t, 0, newFake(t, echo))
	var callers sync.WaitGroup
	for g := range 64 {
		callers.Go(func() {
			for i := range 50 {
				ctx, cancel := context.WithCancel(t.Context())
				done := echoed(ctx, c, "state.put", fmt.Sprintf("[%d,%d]", g, i))
				if i%5 == 0 {
					go cancel()
				}
				if err := <-done; err != nil && (i%5 != 0 || !errors.Is(err, context.Canceled)) {
					t.Error(err)
				}
				cancel()
			}
		})
	}
	callers.Wait()
}
