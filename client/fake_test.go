package client_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// fakeNode speaks the batch route, and records what it was sent.
type fakeNode struct {
	*httptest.Server
	mu      sync.Mutex
	batches [][]contracts.Call
	frozen  bool // it answers no probe
}

type batchHandler func(w http.ResponseWriter, r *http.Request, calls []contracts.Call)

func newFake(t testing.TB, handle batchHandler) *fakeNode {
	f := &fakeNode{}
	f.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/healthz" {
			f.mu.Lock()
			frozen := f.frozen
			f.mu.Unlock()
			if frozen {
				<-r.Context().Done()
			}
			return
		}
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		batch, err := contracts.DecodeBatch(body)
		if err != nil {
			t.Errorf("the client sent a batch that a node refuses: %v", err)
		}
		f.mu.Lock()
		f.batches = append(f.batches, batch.Calls)
		f.mu.Unlock()
		handle(w, r, batch.Calls)
	}))
	t.Cleanup(f.Close)
	return f
}

func (f *fakeNode) freeze() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.frozen = true
}

func (f *fakeNode) requests() [][]contracts.Call {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.batches)
}

func (f *fakeNode) calls() []contracts.Call { return slices.Concat(f.requests()...) }

func each(reply func(context.Context, contracts.Call) contracts.Reply) batchHandler {
	return func(w http.ResponseWriter, r *http.Request, calls []contracts.Call) {
		var answer contracts.BatchReplies
		for _, call := range calls {
			answer.Results = append(answer.Results, reply(r.Context(), call))
		}
		_ = json.NewEncoder(w).Encode(answer)
	}
}

var echo = each(func(_ context.Context, call contracts.Call) contracts.Reply {
	if len(call.Input) == 0 {
		return output(`{}`)
	}
	return contracts.Reply{Output: call.Input}
})

func output(text string) contracts.Reply { return contracts.Reply{Output: json.RawMessage(text)} }

func failing(code contracts.Code) batchHandler {
	return each(func(context.Context, contracts.Call) contracts.Reply {
		return contracts.Reply{Error: code.Errorf("as the test wants")}
	})
}

func refusing(code contracts.Code) batchHandler {
	return func(w http.ResponseWriter, _ *http.Request, _ []contracts.Call) {
		w.WriteHeader(code.Status())
		_ = json.NewEncoder(w).Encode(code.Errorf("as the test wants"))
	}
}

func dropping(http.ResponseWriter, *http.Request, []contracts.Call) { panic(http.ErrAbortHandler) }

func hanging(_ http.ResponseWriter, r *http.Request, _ []contracts.Call) { <-r.Context().Done() }

// inTurn uses each handler once, and the last from then on.
func inTurn(handlers ...batchHandler) batchHandler {
	var mu sync.Mutex
	return func(w http.ResponseWriter, r *http.Request, calls []contracts.Call) {
		mu.Lock()
		handle := handlers[0]
		if len(handlers) > 1 {
			handlers = handlers[1:]
		}
		mu.Unlock()
		handle(w, r, calls)
	}
}

func dial(t testing.TB, patience time.Duration, nodes ...*fakeNode) *client.Client {
	t.Helper()
	cfg := client.Config{Token: "secret", Patience: patience}
	for _, n := range nodes {
		cfg.Addrs = append(cfg.Addrs, n.URL)
	}
	c, err := client.Dial(cfg)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func put(ctx context.Context, c *client.Client, key string, opts ...client.Option) error {
	_, err := c.StatePut(ctx, contracts.PutState{Key: key, Value: json.RawMessage(`1`)}, opts...)
	return err
}

func wantError(t *testing.T, err error, kinds ...error) {
	t.Helper()
	for _, kind := range kinds {
		if !errors.Is(err, kind) {
			t.Fatalf("got the error %v, want %v", err, kind)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func until(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// start runs f in the background, and gives its outcome.
func start(f func() error) <-chan error {
	done := make(chan error, 1)
	go func() { done <- f() }()
	return done
}

// callerFunc is a Caller in process.
type callerFunc func(context.Context, contracts.Call) (json.RawMessage, error)

func (f callerFunc) Call(ctx context.Context, call contracts.Call) (json.RawMessage, error) {
	return f(ctx, call)
}

func (callerFunc) CallAll(context.Context, []contracts.Call) ([]contracts.Reply, error) {
	return nil, errors.ErrUnsupported
}
