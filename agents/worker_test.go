package agents_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/moot/moot/agents"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// These tests run on synctest's clock, so their times are exact and cost nothing.

func giving(result agents.Result, err error) agents.Handler {
	return func(context.Context, *agents.Job) (agents.Result, error) { return result, err }
}

var succeed = giving(agents.Result{}, nil)

// untilEnded tells why its context ended, after taking windDown to stop.
func untilEnded(cause *error, windDown time.Duration) agents.Handler {
	return func(ctx context.Context, _ *agents.Job) (agents.Result, error) {
		<-ctx.Done()
		*cause = context.Cause(ctx)
		time.Sleep(windDown)
		return agents.Result{}, ctx.Err()
	}
}

func TestOutcomesBecomeCompletions(t *testing.T) {
	const failed = contracts.ResultFailed
	for name, tc := range map[string]struct {
		handle          agents.Handler
		status          contracts.ResultStatus
		retry           bool
		payload, reason string
	}{
		"result":    {giving(agents.Result{Payload: json.RawMessage(`{"b":1.0,"a":"<"}`)}, nil), contracts.ResultOK, false, `{"b":1.0,"a":"<"}`, ""},
		"question":  {giving(agents.Ask("Which?", "a"), nil), contracts.ResultNeedsUser, false, `{"question":"Which?","options":["a"]}`, ""},
		"error":     {giving(agents.Result{}, errors.New("boom")), failed, true, "", "boom"},
		"long, bad": {giving(agents.Result{}, errors.New(strings.Repeat("é\xff", 1<<20)+"last")), failed, true, "", "last"},
		"permanent": {giving(agents.Result{}, fmt.Errorf("a: %w", agents.Permanent(errors.New("b")))), failed, false, "", "a: b"},
		"panic":     {func(context.Context, *agents.Job) (agents.Result, error) { panic("oh") }, failed, true, "", "panic: oh"},
		"no JSON":   {giving(agents.Result{Evidence: []any{func() {}}}, nil), failed, false, "", "cannot be written"},
		"too large": {giving(agents.Result{Payload: strings.Repeat("x", 1<<20)}, nil), failed, false, "", "too_large"},
		"invalid":   {giving(agents.Ask(""), nil), failed, false, "", "needs_user needs"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				swarm := &fakeSwarm{queued: 1}
				stop := run(t, swarm, agents.Config{}, tc.handle)
				synctest.Wait()
				must(t, stop())
				all := swarm.completions(t)
				got := all[len(all)-1]
				if got.ResultStatus != tc.status || got.Retry != tc.retry || string(got.ResultPayload) != tc.payload || !strings.Contains(got.Reason, tc.reason) {
					t.Errorf("got %s, retry %v, payload %.80s, reason %.200s", got.ResultStatus, got.Retry, got.ResultPayload, got.Reason)
				}
			})
		})
	}
}

func TestTasksRunSideBySideAndComeWithCompletions(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		swarm := &fakeSwarm{queued: 12}
		run(t, swarm, agents.Config{Concurrency: 4}, func(context.Context, *agents.Job) (agents.Result, error) {
			time.Sleep(time.Second)
			return agents.Result{}, nil
		})
		time.Sleep(2500 * time.Millisecond)
		if done, claims := len(swarm.seen("task.complete")), len(swarm.seen("task.claim")); done != 8 || claims != 4 {
			t.Errorf("two rounds took %d claims, and gave %d completions", claims, done)
		}
	})
}

func TestAnOutageIsRiddenOutUnderOneKey(t *testing.T) {
	for _, op := range []string{"task.claim", "task.complete"} {
		synctest.Test(t, func(t *testing.T) {
			healed := time.Now().Add(5 * time.Minute)
			swarm := &fakeSwarm{queued: 1, fault: func(call contracts.Call) error {
				if call.Op == op && time.Now().Before(healed) {
					return contracts.ErrOutcomeUnknown.Errorf("an outage")
				}
				return nil
			}}
			var runs atomic.Int64
			stop := run(t, swarm, agents.Config{}, func(context.Context, *agents.Job) (agents.Result, error) {
				runs.Add(1)
				return agents.Result{}, nil
			})
			time.Sleep(5*time.Minute - 1)
			tries := swarm.seen(op)
			if len(tries) < 100 || len(tries) > 400 || tries[0].Key != tries[len(tries)-1].Key {
				t.Errorf("%s had %d tries, from key %q to %q", op, len(tries), tries[0].Key, tries[len(tries)-1].Key)
			}
			time.Sleep(5 * time.Second)
			must(t, stop())
			if runs.Load() != 1 || len(swarm.seen(op)) == len(tries) {
				t.Errorf("%s: the handler ran %d times", op, runs.Load())
			}
		})
	}
}

func TestWhatCannotHealStopsTheWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cfg := agents.Config{Types: []string{"job"}, Concurrency: 3}
		for _, tc := range []struct {
			op  string
			err error
		}{
			{"task.claim", contracts.ErrUnauthenticated.Errorf("revoked")}, {"task.claim", contracts.ErrDenied.Errorf("a reader")},
			{"task.claim", contracts.ErrNotFound.Errorf("no domain")}, {"task.claim", client.ErrClosed},
			{"task.complete", contracts.ErrUnauthenticated.Errorf("revoked")},
		} {
			swarm := &fakeSwarm{queued: 1, fault: func(call contracts.Call) error {
				if call.Op == tc.op {
					return tc.err
				}
				return nil
			}}
			if err := agents.Run(t.Context(), client.New(swarm, ""), cfg, succeed); !errors.Is(err, tc.err) {
				t.Errorf("%s with %v gave %v", tc.op, tc.err, err)
			}
		}
		for _, bad := range []agents.Config{{}, {Types: cfg.Types, Lease: time.Millisecond}, {Types: cfg.Types, Lease: -1}, {Types: cfg.Types, Concurrency: -1}} {
			swarm := &fakeSwarm{}
			if err := agents.Run(t.Context(), client.New(swarm, ""), bad, succeed); !errors.Is(err, contracts.ErrInvalid) || len(swarm.calls) > 0 {
				t.Errorf("%+v gave %v after %d calls", bad, err, len(swarm.calls))
			}
		}
	})
}

func TestALostLeaseEndsTheHandlerAndNotTheWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		swarm := &fakeSwarm{queued: 1, fault: func(call contracts.Call) error {
			if call.Op == "lease.renew" {
				return contracts.ErrNoQuorum.Errorf("cut off")
			}
			return nil
		}}
		var cause error
		stop := run(t, swarm, agents.Config{}, untilEnded(&cause, 0))
		time.Sleep(contracts.DefaultLease - time.Second)
		must(t, stop())
		if !errors.Is(cause, client.ErrLeaseLost) || len(swarm.seen("task.complete")) != 0 || len(swarm.seen("task.claim")) != 2 {
			t.Errorf("the cause is %v, after %+v", cause, swarm.calls)
		}
	})
}

func TestAStopKeepsTheLeaseUntilTheHandlerReturns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		swarm := &fakeSwarm{queued: 2}
		var cause error
		stop := run(t, swarm, agents.Config{Grace: 5 * time.Second}, untilEnded(&cause, time.Minute))
		synctest.Wait()
		began := time.Now()
		must(t, stop())
		if !errors.Is(cause, agents.ErrStopped) || time.Since(began) != 65*time.Second ||
			len(swarm.seen("lease.renew")) != 6 || len(swarm.seen("lease.release")) != 1 || swarm.queued != 1 {
			t.Errorf("stopped with %v in %v, after %+v", cause, time.Since(began), swarm.calls)
		}
	})
}

func TestWorkThatEndsWithinTheGraceIsCompleted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		swarm := &fakeSwarm{queued: 2}
		stop := run(t, swarm, agents.Config{Grace: time.Hour}, func(ctx context.Context, _ *agents.Job) (agents.Result, error) {
			time.Sleep(time.Second)
			return agents.Result{}, ctx.Err()
		})
		synctest.Wait()
		began := time.Now()
		must(t, stop())
		if all := swarm.completions(t); len(all) != 1 || all[0].Next != nil || time.Since(began) != time.Second {
			t.Errorf("stopped in %v, with %+v", time.Since(began), all)
		}
	})
}

func TestATaskThatArrivesDuringAStopIsReleased(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		swarm := &fakeSwarm{queued: 2, fault: func(call contracts.Call) error {
			if call.Op == "task.complete" {
				time.Sleep(time.Second)
			}
			return nil
		}}
		stop := run(t, swarm, agents.Config{}, succeed)
		synctest.Wait()
		must(t, stop())
		if released := swarm.seen("lease.release"); len(released) != 1 || string(released[0].Input) != `{"fence":2}` {
			t.Errorf("released %+v", released)
		}
	})
}

func TestAStopDoesNotWaitOutAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		swarm := &fakeSwarm{queued: 1, fault: func(call contracts.Call) error {
			if call.Op != "task.claim" {
				return contracts.ErrNoQuorum.Errorf("cut off")
			}
			return nil
		}}
		stop := run(t, swarm, agents.Config{}, succeed)
		synctest.Wait()
		began := time.Now()
		must(t, stop())
		if took := time.Since(began); took != 5*time.Second {
			t.Errorf("stopped in %v", took)
		}
	})
}

func TestTheDeadlineIsReckonedByTheSwarmsClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		now := time.Now().Add(-time.Hour)
		swarm := &fakeSwarm{queued: 1, task: contracts.Task{
			LeaseExpiresAt: now.Add(contracts.DefaultLease), Request: contracts.Request{Deadline: new(now.Add(time.Minute))},
		}}
		var cause error
		stop := run(t, swarm, agents.Config{}, untilEnded(&cause, 0))
		time.Sleep(59 * time.Second)
		early := len(swarm.seen("lease.release"))
		time.Sleep(2 * time.Second)
		must(t, stop())
		if early != 0 || !errors.Is(cause, context.DeadlineExceeded) {
			t.Errorf("%d releases before the deadline, and then the cause %v", early, cause)
		}
	})
}
