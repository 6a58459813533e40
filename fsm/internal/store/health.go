package store

import (
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
)

// fault carries a fatal error past handlers, as a panic that Try lets through.
type fault struct{ err error }

// health remembers the first fatal error of a store.
type health struct {
	dir    string
	failed chan struct{}
	cause  error // set before failed is closed

	mu      sync.Mutex
	onFatal func(error)

	// stuck counts the goroutines inside Pebble that may never return.
	stuck atomic.Int32
}

func newHealth(dir string) *health {
	return &health{dir: dir, failed: make(chan struct{})}
}

func (h *health) notify(onFatal func(error)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.onFatal = onFatal
	if h.cause != nil && onFatal != nil {
		onFatal(h.cause)
	}
}

func (h *health) err() error {
	select {
	case <-h.failed:
		return h.cause
	default:
		return nil
	}
}

func (h *health) fail(err error) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.cause == nil {
		h.cause = err
		close(h.failed)
		if h.onFatal != nil {
			h.onFatal(err)
		}
	}
	return h.cause
}

func (h *health) storageError(err error) error {
	if info := pebble.ExtractDataCorruptionInfo(err); info != nil {
		return h.damaged(info.Path, info.Details)
	}
	if pebble.IsCorruptionError(err) {
		return h.damaged(h.dir, err)
	}
	return h.fail(fmt.Errorf("storage error in %s: %w; free or repair the disk, then start the node again", h.dir, err))
}

func (h *health) damaged(path string, err error) error {
	return h.fail(fmt.Errorf("%s is damaged: %w; move the data folder away, then join the swarm again or restore a backup", path, err))
}

// guard runs a call that Pebble would block for ever on a failed disk, and
// gives up on it when the store fails.
func (h *health) guard(call func() error) error {
	done := make(chan error, 1)
	h.stuck.Add(1)
	go func() {
		var err error
		defer func() {
			if p := recover(); p != nil {
				err = fmt.Errorf("pebble: %v", p)
			}
			h.stuck.Add(-1)
			done <- err
		}()
		err = call()
	}()
	select {
	case err := <-done:
		if err != nil {
			return h.storageError(err)
		}
		return nil
	case <-h.failed:
		return h.cause
	}
}

// faultOnPanic is deferred around reads, so that a panic inside Pebble is not
// taken for a handler's.
func (h *health) faultOnPanic() {
	switch p := recover().(type) {
	case nil:
	case fault:
		panic(p)
	default:
		panic(fault{h.storageError(fmt.Errorf("pebble: %v", p))})
	}
}

func (h *health) listener() *pebble.EventListener {
	return &pebble.EventListener{
		// Pebble would retry a failed flush for ever, and tell nobody else.
		BackgroundError: func(err error) {
			if !errors.Is(err, pebble.ErrCancelledCompaction) {
				_ = h.storageError(err)
			}
		},
		DataCorruption: func(info pebble.DataCorruptionInfo) { _ = h.damaged(info.Path, info.Details) },
	}
}

type pebbleLogger struct {
	log    *slog.Logger
	health *health
}

func (l pebbleLogger) Infof(format string, args ...any) {
	l.log.Debug("pebble", "detail", fmt.Sprintf(format, args...))
}

func (l pebbleLogger) Errorf(format string, args ...any) {
	l.log.Error("pebble", "detail", fmt.Sprintf(format, args...))
}

// Fatalf must not return, and the process is not ours to end.
func (l pebbleLogger) Fatalf(format string, args ...any) {
	l.health.stuck.Add(1)
	_ = l.health.storageError(fmt.Errorf(format, args...))
	select {}
}
