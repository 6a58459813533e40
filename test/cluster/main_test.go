// Package cluster tests swarms of real processes.
package cluster

import (
	"encoding/json"
	"errors"
	"testing"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// forever is a wait that outlasts the harness' patience: a call that asks for
// it and returns in time was woken.
const forever = contracts.Duration(5 * time.Minute)

func must[T any](value T, err error) func(testing.TB) T { return harness.Must(value, err) }

func submit(t *testing.T, c *client.Client, kind string) string {
	t.Helper()
	return must(c.TaskSubmit(t.Context(), contracts.SubmitTask{RequestType: kind}))(t).Task.Request.RequestID
}

func put(t *testing.T, c *client.Client, key, value string) {
	t.Helper()
	must(c.StatePut(t.Context(), contracts.PutState{Key: key, Value: json.RawMessage(value)}))(t)
}

func has(t *testing.T, c *client.Client, key, want string) {
	t.Helper()
	if got := must(c.StateGet(t.Context(), contracts.GetState{Key: key}))(t); string(got.Value) != want {
		t.Fatalf("%s is %.80s, want %.80s", key, got.Value, want)
	}
}

func refused(t *testing.T, err error, code contracts.Code) {
	t.Helper()
	if !errors.Is(err, code) {
		t.Fatalf("got %v, want %s", err, code)
	}
}

// later runs call in the background, and gives a way to wait for its result.
func later[T any](t *testing.T, call func() (T, error)) func() (T, error) {
	var value T
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		value, err = call()
	}()
	return func() (T, error) {
		t.Helper()
		select {
		case <-done:
		case <-time.After(harness.Patience):
			t.Fatal("the call does not return")
		}
		return value, err
	}
}

func member(status contracts.Status, name string) contracts.Member {
	for _, m := range status.Members {
		if m.Name == name {
			return m
		}
	}
	return contracts.Member{}
}
