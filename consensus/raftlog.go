package consensus

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/raft"
)

const (
	warnEvery   = time.Minute
	maxWarnings = 1024
)

// raftLogger passes Raft's messages to slog. Raft warns of every step of an
// election and every failed message, so all but real trouble goes to the debug
// level, and that is said once a minute.
type raftLogger struct {
	hclog.Logger
	out  *slog.Logger
	name func(id string) string
	life *lifetime

	mu     sync.Mutex
	warned map[[2]string]time.Time
}

func newRaftLogger(out *slog.Logger, name func(string) string, life *lifetime) *raftLogger {
	return &raftLogger{Logger: hclog.NewNullLogger(), out: out, name: name, life: life, warned: map[[2]string]time.Time{}}
}

func (l *raftLogger) With(...any) hclog.Logger  { return l }
func (l *raftLogger) Named(string) hclog.Logger { return l }

func (l *raftLogger) Debug(msg string, args ...any) {
	if l.out.Enabled(context.Background(), slog.LevelDebug) && l.due(msg, peerIn(args), time.Second) {
		l.out.Debug("raft: "+msg, plain(args)...)
	}
}

func (l *raftLogger) Info(msg string, args ...any) { l.Debug(msg, args...) }

func (l *raftLogger) Warn(msg string, args ...any) {
	if msg == "failed to contact quorum of nodes, stepping down" {
		if !l.life.stopped() {
			l.out.Warn("no majority of voters answers: stepping down") // at most once for each term
		}
		return
	}
	l.Debug(msg, args...)
}

func (l *raftLogger) Error(msg string, args ...any) {
	if routine(msg, args) {
		l.Debug(msg, args...)
		return
	}
	l.warn("raft: "+msg, "", plain(args)...)
}

// routine picks out the errors that come of a peer being away, which the reign
// reports itself, or of a change of leader.
func routine(msg string, args []any) bool {
	switch msg {
	case "failed to heartbeat to", "failed to appendEntries to", "failed to make requestVote RPC",
		"failed to decode incoming command", "failed to flush response", "failed to send snapshot to",
		"peer has newer term, stopping replication", "failed to take snapshot":
		return true
	}
	for _, arg := range args {
		if err, ok := arg.(error); ok {
			_, undialled := errors.AsType[dialError](err)
			return undialled || errors.Is(err, raft.ErrLogNotFound) || errors.Is(err, ErrNotLeader) || errors.Is(err, net.ErrClosed)
		}
	}
	return false
}

// warn reports whether it spoke. The peer may be empty.
func (l *raftLogger) warn(msg, peer string, args ...any) bool {
	if l.life.stopped() || !l.due(msg, peer, warnEvery) {
		return false
	}
	if peer != "" {
		args = append([]any{"member", l.name(peer)}, args...)
	}
	l.out.Warn(msg, args...)
	return true
}

func (l *raftLogger) due(msg, peer string, every time.Duration) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	key := [2]string{msg, peer}
	if time.Since(l.warned[key]) < every {
		return false
	}
	if len(l.warned) >= maxWarnings {
		clear(l.warned)
	}
	l.warned[key] = time.Now()
	return true
}

// peerIn relies on Raft naming the peer, if any, first.
func peerIn(args []any) string {
	if len(args) < 2 {
		return ""
	}
	switch peer := args[1].(type) {
	case raft.Server, raft.ServerID, raft.ServerAddress:
		return fmt.Sprint(peer)
	default:
		return ""
	}
}

// plain makes text of Raft's arguments, some of which are its live structures.
func plain(args []any) []any {
	texts := make([]any, len(args))
	for i, arg := range args {
		if format, ok := arg.(hclog.Format); ok && len(format) > 0 {
			texts[i] = fmt.Sprintf(fmt.Sprint(format[0]), format[1:]...)
		} else {
			texts[i] = fmt.Sprint(arg)
		}
	}
	return texts
}
