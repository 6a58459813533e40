package client_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// These tests have a real node behind the client.

func realNode(t testing.TB) (addr, token string) {
	addr, token, stop := startNode()
	t.Cleanup(stop)
	return addr, token
}

func dialReal(t testing.TB, token string, addrs ...string) *client.Client {
	c, err := client.Dial(client.Config{Addrs: addrs, Token: token, Patience: time.Minute})
	must(t, err)
	t.Cleanup(func() { _ = c.Close() })
	return c
}

// lossy passes requests on to a node, and drops every third answer.
func lossy(t *testing.T, addr string) string {
	target, err := url.Parse(addr)
	must(t, err)
	var answers atomic.Int64
	transport := &http.Transport{}
	server := httptest.NewServer(&httputil.ReverseProxy{
		Transport: transport,
		Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(target) },
		ModifyResponse: func(*http.Response) error {
			if answers.Add(1)%3 == 0 {
				return errors.New("lost")
			}
			return nil
		},
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	})
	t.Cleanup(func() {
		server.Close()
		transport.CloseIdleConnections()
	})
	return server.URL
}

func TestLostAnswersDoNothingTwice(t *testing.T) {
	addr, token := realNode(t)
	c, ctx := dialReal(t, token, lossy(t, addr), lossy(t, addr)), t.Context()
	const callers, rounds = 16, 10
	var all sync.WaitGroup
	for range callers {
		all.Go(func() {
			for range rounds {
				if _, err := c.TaskSubmit(ctx, contracts.SubmitTask{RequestType: "a"}); err != nil {
					t.Error(err)
					return
				}
				claimed, err := c.TaskClaim(ctx, contracts.ClaimTasks{Types: []string{"a"}, Lease: contracts.Duration(time.Hour)})
				if err != nil || len(claimed.Tasks) != 1 || claimed.Tasks[0].Attempt != 1 {
					t.Errorf("claimed %+v, with %v", claimed, err)
					return
				}
				if _, err := c.TaskComplete(ctx, contracts.CompleteTask{Fence: claimed.Tasks[0].Fence}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	all.Wait()
	counts, err := c.TaskCount(ctx, contracts.CountTasks{})
	must(t, err)
	if want := (contracts.TaskCounts{RequestType: "a", Done: callers * rounds}); len(counts.Items) != 1 || counts.Items[0] != want {
		t.Errorf("got %+v, want %+v", counts.Items, want)
	}
}

func TestCancelledClaimsStrandNoTask(t *testing.T) {
	addr, token := realNode(t)
	c := dialReal(t, token, addr)
	in := longClaim
	in.Lease = contracts.Duration(time.Hour)
	const rounds = 60
	for i := range rounds {
		// The cancel races with the grant, at another point each time.
		ctx, cancel := context.WithTimeout(t.Context(), time.Duration(i)*100*time.Microsecond)
		done := start(func() error {
			claimed, err := c.TaskClaim(ctx, in)
			if err == nil {
				_, err = c.TaskComplete(t.Context(), contracts.CompleteTask{Fence: claimed.Tasks[0].Fence})
			}
			return err
		})
		time.Sleep(time.Duration(i) * 90 * time.Microsecond)
		_, err := c.TaskSubmit(t.Context(), contracts.SubmitTask{RequestType: "a"})
		must(t, err)
		if err := <-done; err != nil {
			wantError(t, err, context.DeadlineExceeded)
		}
		cancel()
		// Whatever is left must come free, long before its lease ends.
		until(t, "the task is done", func() bool {
			claimed, err := c.TaskClaim(t.Context(), contracts.ClaimTasks{Types: in.Types})
			must(t, err)
			for _, task := range claimed.Tasks {
				_, err = c.TaskComplete(t.Context(), contracts.CompleteTask{Fence: task.Fence})
				must(t, err)
			}
			counts, err := c.TaskCount(t.Context(), contracts.CountTasks{})
			must(t, err)
			return counts.Items[0].Done == int64(i+1)
		})
	}
}

func TestABrokenLockEndsItsHold(t *testing.T) {
	addr, token := realNode(t)
	c := dialReal(t, token, addr)
	hold, err := c.Lock(t.Context(), contracts.AcquireLock{Name: "l", Lease: contracts.Duration(time.Hour)})
	must(t, err)
	defer hold.Stop()
	_, err = c.Lock(t.Context(), contracts.AcquireLock{Name: "l", Wait: contracts.Duration(50 * time.Millisecond)})
	wantError(t, err, contracts.ErrLockHeld)

	_, err = c.LockBreak(t.Context(), contracts.BreakLock{Name: "l"})
	must(t, err)
	wantError(t, put(t.Context(), c.Under(hold.Fence()), "k"), contracts.ErrStaleFence)
	wantError(t, hold.Report(t.Context(), nil), contracts.ErrStaleFence)
	wantError(t, context.Cause(hold.Context()), client.ErrLeaseLost)
}

func TestACompletionWaitsForItsNextTask(t *testing.T) {
	addr, token := realNode(t)
	c, ctx := dialReal(t, token, addr), t.Context()
	_, err := c.TaskSubmit(ctx, contracts.SubmitTask{RequestType: "a", RequestID: "first"})
	must(t, err)
	claimed, err := c.TaskClaim(ctx, longClaim)
	must(t, err)
	var completed contracts.Completed
	done := start(func() (err error) {
		completed, err = c.TaskComplete(ctx, contracts.CompleteTask{Fence: claimed.Tasks[0].Fence, Next: &longClaim})
		return err
	})
	_, err = c.TaskGet(ctx, contracts.GetTask{RequestID: "first", Wait: longClaim.Wait})
	must(t, err)
	_, err = c.TaskSubmit(ctx, contracts.SubmitTask{RequestType: "a", RequestID: "second"})
	must(t, err)
	must(t, <-done)
	if next := completed.Next; next == nil || len(next.Tasks) != 1 || next.Tasks[0].Request.RequestID != "second" {
		t.Errorf("next is %+v", next)
	}
}

func TestAWrongTokenIsNotTriedAgain(t *testing.T) {
	addr, _ := realNode(t)
	wantError(t, put(t.Context(), dialReal(t, "wrong", addr), "k"), contracts.ErrUnauthenticated)
}

// BenchmarkCalls has 256 goroutines share a client, with the node in the same process.
func BenchmarkCalls(b *testing.B) {
	addr, token := realNode(b)
	c, value := dialReal(b, token, addr), json.RawMessage(fmt.Sprintf(`"%0256d"`, 0))
	var (
		callers sync.WaitGroup
		made    atomic.Int64
	)
	b.ReportAllocs()
	b.ResetTimer()
	for g := range 256 {
		callers.Go(func() {
			in := contracts.PutState{Key: fmt.Sprint(g), Value: value}
			for made.Add(1) <= int64(b.N) {
				if _, err := c.StatePut(b.Context(), in); err != nil {
					b.Error(err)
					return
				}
			}
		})
	}
	callers.Wait()
}
