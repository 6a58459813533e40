package consensus

import (
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/raft"
)

// catchUpFactor is how many times the usual trailing log is kept for a live peer
// that needs it. Without it, a peer that takes a snapshot under load would find
// the entries after it gone, and need the next.
const catchUpFactor = 4

// Snapshot records the state and trims the log now. The log does this by itself as it grows.
func (l *Log[R]) Snapshot() error {
	if !l.life.add() {
		return l.life.closedError()
	}
	defer l.life.tasks.Done()
	if l.state.delivered.Load() > l.snapshots.index() {
		err := l.raft.Snapshot().Error()
		if l.life.stopped() {
			return l.life.closedError()
		}
		if err != nil && !errors.Is(err, raft.ErrNothingNewToSnapshot) {
			return fmt.Errorf("take snapshot: %w", err)
		}
	}
	return l.trim()
}

// trim always keeps the snapshot's own record, by which a leader finds where the logs match.
func (l *Log[R]) trim() error {
	index := l.snapshots.index()
	keep := l.store.reachBack(index, l.cfg.TrailingBytes, l.cfg.TrailingEntries)
	if p := l.leading.Load(); p != nil {
		limit := l.store.reachBack(index, catchUpFactor*l.cfg.TrailingBytes, catchUpFactor*l.cfg.TrailingEntries)
		keep = max(p.reign.oldestNeeded(keep), limit)
	}
	return l.store.trimBelow(min(keep, index))
}

func (l *Log[R]) snapshotDue() bool {
	last, applied := l.snapshots.index(), l.state.applied.Load()
	return applied > last && l.state.delivered.Load() >= applied &&
		(applied-last >= l.cfg.SnapshotEntries || l.store.bytesBetween(last, applied) >= l.cfg.SnapshotBytes)
}

func (l *Log[R]) compact() {
	ticker := time.NewTicker(2 * l.cfg.tick())
	defer ticker.Stop()
	for {
		select {
		case <-l.life.ctx.Done():
			return
		case <-l.transport.wantSnapshot:
		case <-ticker.C:
			if !l.snapshotDue() {
				continue
			}
		}
		// A disk error has stopped the node. Anything else passes, such as a change of servers under way.
		if err := l.Snapshot(); err != nil {
			l.cfg.Logger.Debug("snapshot put off", "error", err)
		}
	}
}
