package client_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// These tests run on synctest's clock, so their times are exact and cost nothing.

const term = 30 * time.Second

// lessor answers the nth renewal as it is told, and counts releases.
type lessor struct{ renewals, releases atomic.Int64 }

func (l *lessor) client(renew func(ctx context.Context, n int64) error) *client.Client {
	return client.New(callerFunc(func(ctx context.Context, call contracts.Call) (json.RawMessage, error) {
		if call.Op == "lease.release" {
			l.releases.Add(1)
			return json.RawMessage(`{}`), nil
		}
		return json.RawMessage(`{}`), renew(ctx, l.renewals.Add(1))
	}), "")
}

func TestHoldRenewsThroughPassingFaults(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var l lessor
		hold, err := l.client(func(_ context.Context, n int64) error {
			if n%4 != 0 {
				return contracts.ErrNoQuorum.Errorf("an election")
			}
			return nil
		}).Hold(t.Context(), 1, term, time.Now())
		must(t, err)
		time.Sleep(10 * term)
		must(t, context.Cause(hold.Context()))
		must(t, hold.Release(t.Context()))
		if hold.Context().Err() == nil || l.releases.Load() != 1 {
			t.Errorf("after Release: %v, %d releases", hold.Context().Err(), l.releases.Load())
		}
	})
}

func TestHoldEndsBeforeTheSwarmCouldEndTheLease(t *testing.T) {
	for name, tc := range map[string]struct {
		renew func(context.Context, int64) error
		after time.Duration
		why   string
	}{
		"refused": {func(context.Context, int64) error { return contracts.ErrStaleFence.Errorf("canceled") }, 10 * time.Second, "stale_fence"},
		"failing": {func(context.Context, int64) error { return contracts.ErrNoQuorum.Errorf("cut off") }, 27 * time.Second, "cut off"},
		"hanging": {func(ctx context.Context, _ int64) error { <-ctx.Done(); return ctx.Err() }, 27 * time.Second, "did not answer"},
		"a slow answer counts from its request": {func(ctx context.Context, n int64) error {
			if n == 1 {
				time.Sleep(15 * time.Second)
				return nil
			}
			<-ctx.Done()
			return ctx.Err()
		}, 37 * time.Second, "did not answer"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				began := time.Now()
				hold, err := new(lessor).client(tc.renew).Hold(t.Context(), 1, term, began)
				must(t, err)
				defer hold.Stop()
				<-hold.Context().Done()
				cause := context.Cause(hold.Context())
				if took := time.Since(began); took != tc.after || !errors.Is(cause, client.ErrLeaseLost) || !strings.Contains(cause.Error(), tc.why) {
					t.Errorf("ended after %v with %v, want %v and %q", took, cause, tc.after, tc.why)
				}
			})
		})
	}
}

func TestHoldConfirmsALeaseThatCameAfterAWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		longAgo := time.Now().Add(-time.Minute)
		var good, gone, slow lessor
		hold, err := good.client(func(context.Context, int64) error { return nil }).Hold(t.Context(), 1, term, longAgo)
		must(t, err)
		if good.renewals.Load() != 1 || hold.Context().Err() != nil {
			t.Errorf("%d renewals, and the context has %v", good.renewals.Load(), hold.Context().Err())
		}
		hold.Stop()

		_, err = gone.client(func(context.Context, int64) error { return contracts.ErrStaleFence.Errorf("gone") }).Hold(t.Context(), 1, term, longAgo)
		wantError(t, err, client.ErrLeaseLost, contracts.ErrStaleFence)

		_, err = slow.client(func(context.Context, int64) error { time.Sleep(term); return nil }).Hold(t.Context(), 1, term, longAgo)
		wantError(t, err, client.ErrLeaseLost)
		if slow.releases.Load() != 1 {
			t.Error("a lease that nobody will hold was not released")
		}
	})
}

func TestRefusedProgressLeavesTheHold(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hold, err := new(lessor).client(func(context.Context, int64) error { return contracts.ErrTooLarge.Errorf("big") }).Hold(t.Context(), 1, term, time.Now())
		must(t, err)
		defer hold.Stop()
		wantError(t, hold.Report(t.Context(), json.RawMessage(`1`)), contracts.ErrTooLarge)
		must(t, hold.Context().Err())
	})
}
