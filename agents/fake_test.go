package agents_test

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/moot/moot/agents"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// fakeSwarm hands out numbered tasks, and fails as it is told.
type fakeSwarm struct {
	fault func(contracts.Call) error
	task  contracts.Task

	mu     sync.Mutex
	queued int
	fence  uint64
	calls  []contracts.Call
}

func (s *fakeSwarm) CallAll(context.Context, []contracts.Call) ([]contracts.Reply, error) {
	return nil, contracts.ErrInvalid.Errorf("a worker sends no batch")
}

func (s *fakeSwarm) Call(ctx context.Context, call contracts.Call) (json.RawMessage, error) {
	s.mu.Lock()
	s.calls = append(s.calls, call)
	s.mu.Unlock()
	op, err := contracts.Lookup(call.Op)
	if err != nil {
		return nil, err
	}
	in, err := op.Decode(call.Input)
	if err == nil && s.fault != nil {
		err = s.fault(call)
	}
	if err != nil {
		return nil, err
	}
	switch in := in.(type) {
	case *contracts.ClaimTasks:
		claimed := s.claim()
		if len(claimed.Tasks) == 0 {
			select {
			case <-ctx.Done():
				return nil, ctx.Err()
			case <-time.After(time.Duration(in.Wait)):
			}
		}
		return json.Marshal(claimed)
	case *contracts.CompleteTask:
		if in.Next != nil {
			return json.Marshal(contracts.Completed{Next: s.claim()})
		}
	}
	return json.RawMessage(`{}`), nil
}

func (s *fakeSwarm) claim() *contracts.Claimed {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.queued == 0 {
		return &contracts.Claimed{}
	}
	s.queued--
	s.fence++
	s.task.Fence = s.fence
	return &contracts.Claimed{Tasks: []contracts.Task{s.task}}
}

func (s *fakeSwarm) seen(op string) []contracts.Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.calls), func(call contracts.Call) bool { return call.Op != op })
}

func (s *fakeSwarm) completions(t *testing.T) (all []contracts.CompleteTask) {
	for _, call := range s.seen("task.complete") {
		var in contracts.CompleteTask
		must(t, json.Unmarshal(call.Input, &in))
		all = append(all, in)
	}
	return all
}

// run starts a worker for the type "job". stop ends it, and gives its error.
func run(t *testing.T, caller contracts.Caller, cfg agents.Config, handle agents.Handler) (stop func() error) {
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error, 1)
	cfg.Types = append(cfg.Types, "job")
	go func() { done <- agents.Run(ctx, client.New(caller, ""), cfg, handle) }()
	stop = sync.OnceValue(func() error {
		cancel()
		return <-done
	})
	t.Cleanup(func() { _ = stop() })
	return stop
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
