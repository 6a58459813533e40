package consensus

import (
	"context"
	"errors"
	"fmt"
	"sync"
)

// lifetime is the one switch that stops a node, and the owner of its goroutines.
// Once stop has returned, nothing more is begun: no write, no entry, no message.
type lifetime struct {
	ctx  context.Context
	stop context.CancelCauseFunc

	mu    sync.Mutex
	tasks sync.WaitGroup
}

func newLifetime() *lifetime {
	ctx, stop := context.WithCancelCause(context.Background())
	return &lifetime{ctx: ctx, stop: stop}
}

func (l *lifetime) stopped() bool { return l.ctx.Err() != nil }

// fault is why the node stopped by itself, or nil.
func (l *lifetime) fault() error {
	if cause := context.Cause(l.ctx); !errors.Is(cause, ErrClosed) {
		return cause
	}
	return nil
}

func (l *lifetime) closedError() error {
	if fault := l.fault(); fault != nil {
		return fmt.Errorf("%w: %w", ErrClosed, fault)
	}
	return ErrClosed
}

// add counts a task that must call tasks.Done, unless the node has stopped.
func (l *lifetime) add() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.stopped() {
		return false
	}
	l.tasks.Add(1)
	return true
}

func (l *lifetime) spawn(task func()) bool {
	if !l.add() {
		return false
	}
	go func() {
		defer l.tasks.Done()
		task()
	}()
	return true
}

// wait stops the node, and waits for its tasks. The lock lets an add that began earlier finish.
func (l *lifetime) wait() {
	l.mu.Lock()
	l.stop(ErrClosed)
	l.mu.Unlock()
	l.tasks.Wait()
}

// signal wakes all who wait, and costs no allocation when nobody does. Take the
// channel before looking at the condition.
type signal struct {
	mu sync.Mutex
	ch chan struct{}
}

func (s *signal) next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ch == nil {
		s.ch = make(chan struct{})
	}
	return s.ch
}

func (s *signal) fire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ch != nil {
		close(s.ch)
		s.ch = nil
	}
}

// poke leaves one wake-up in a channel of capacity one.
func poke(ch chan<- struct{}) {
	select {
	case ch <- struct{}{}:
	default:
	}
}

func isClosed(ch <-chan struct{}) bool {
	select {
	case <-ch:
		return true
	default:
		return false
	}
}
