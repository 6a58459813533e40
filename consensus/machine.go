package consensus

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/raft"
)

// Machine is the replicated state; R is the result of one command. Only Verify
// is ever called at the same time as another method.
type Machine[R any] interface {
	// Apply runs one entry. It is called for every index in turn, also those
	// without commands. If mine, a local Propose waits, and there must be a result
	// for each command; the slice may be used again. An error stops the node.
	Apply(e Entry, mine bool) ([]R, error)
	// Applied is the index of the last entry in the state.
	Applied() uint64
	// Checkpoint flushes the state and hard-links it, synced, into the new folder dir.
	Checkpoint(dir string) (applied uint64, err error)
	// Verify reads a checkpoint folder whole, and checks its checksums.
	Verify(dir string) error
	// Replace makes the state a copy of the checkpoint in dir, which stays. A crash
	// leaves the old state or the new.
	Replace(dir string) error
}

var errReplaying = errors.New("the log is still being replayed")

// applier drives a Machine for Raft.
type applier[R any] struct {
	machine   Machine[R]
	life      *lifetime
	log       *logStore
	snapshots *snapshotStore
	leading   *atomic.Pointer[proposer[R]]

	mu      sync.Mutex
	working stallWatch
	// delivered is how far Raft has got. After a restart the state may be ahead of it.
	delivered atomic.Uint64
	// applied is what the machine has done, where Raft's own figure is only what was queued.
	applied    atomic.Uint64
	lastChange atomic.Pointer[appliedChange]
	progress   signal
}

// appliedChange is a committed change of the servers.
type appliedChange struct {
	index   uint64
	servers []Server
}

func (a *applier[R]) Apply(record *raft.Log) any {
	a.mu.Lock()
	defer a.mu.Unlock()
	// While Raft shuts down it can drop a batch and deliver the next, so the state is frozen first.
	if a.life.stopped() {
		return nil
	}
	a.working.begin()
	defer a.working.end()
	if err := a.apply(record); err != nil {
		a.life.stop(err)
	}
	a.delivered.Store(record.Index)
	a.progress.fire()
	return nil
}

// StoreConfiguration is how Raft delivers a change of the servers.
func (a *applier[R]) StoreConfiguration(index uint64, servers raft.Configuration) {
	a.lastChange.Store(&appliedChange{index, serversOf(servers)})
	a.Apply(&raft.Log{Index: index, Type: raft.LogConfiguration})
}

func (a *applier[R]) apply(record *raft.Log) error {
	if record.Index <= a.applied.Load() {
		return nil
	}
	// Raft keeps the first record of each term to itself.
	for index := a.applied.Load() + 1; index < record.Index; index++ {
		if _, err := a.run(Entry{Index: index}, false); err != nil {
			return err
		}
	}
	entry, from, err := entryOf(record)
	if err != nil {
		return fmt.Errorf("read %s: %w", a.log.file.path, err)
	}
	proposer := a.leading.Load()
	mine := proposer != nil && proposer.awaits(from)
	results, err := a.run(entry, mine && len(entry.Commands) > 0)
	if err == nil && mine {
		proposer.land(from, entry.Index, results)
	}
	return err
}

func (a *applier[R]) run(entry Entry, mine bool) ([]R, error) {
	results, err := a.machine.Apply(entry, mine)
	if err == nil && mine && len(results) != len(entry.Commands) {
		err = fmt.Errorf("%d results for %d commands", len(results), len(entry.Commands))
	}
	if err != nil {
		return nil, fmt.Errorf("apply entry %d: %w", entry.Index, err)
	}
	a.applied.Store(entry.Index)
	return results, nil
}

// checkpoint puts the state into a new scratch folder.
func (a *applier[R]) checkpoint() (scratch string, index uint64, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.life.stopped() {
		return "", 0, a.life.closedError()
	}
	a.working.begin()
	defer a.working.end()
	if scratch, err = a.snapshots.scratch(); err == nil {
		index, err = a.machine.Checkpoint(filepath.Join(scratch, stateFolder))
	}
	if err == nil && index != a.applied.Load() {
		err = fmt.Errorf("the checkpoint is at entry %d, and the state at %d", index, a.applied.Load())
	}
	if err != nil {
		_ = os.RemoveAll(scratch)
		return "", 0, a.snapshots.fail(err)
	}
	return scratch, index, nil
}

func (a *applier[R]) Snapshot() (raft.FSMSnapshot, error) {
	// Raft labels the snapshot with its own index, which has to be the state's.
	if a.delivered.Load() != a.applied.Load() {
		return nil, errReplaying
	}
	scratch, _, err := a.checkpoint()
	return checkpoint{scratch}, err
}

// Restore needs no stream: what Raft has just received is the newest snapshot, and verified.
func (a *applier[R]) Restore(io.ReadCloser) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.life.stopped() {
		return a.life.closedError()
	}
	newest := a.snapshots.acquire()
	defer a.snapshots.release(newest)
	err := a.install(newest)
	if err != nil {
		a.life.stop(err)
	}
	a.progress.fire()
	return err
}

// install brings the state and the log up to a snapshot. It may be cut short and run again.
func (a *applier[R]) install(from *snapshot) error {
	if a.applied.Load() < from.Index {
		from.inUse.Lock()
		err := a.machine.Replace(from.state())
		from.inUse.Unlock()
		if err != nil {
			return fmt.Errorf("install %s: %w", from.dir, err)
		}
		if got := a.machine.Applied(); got != from.Index {
			return &DamageError{Path: from.dir, Err: fmt.Errorf("it holds entry %d and not %d", got, from.Index)}
		}
		a.applied.Store(from.Index)
	}
	a.delivered.Store(from.Index)
	return a.log.rebase(from.Index, from.Term)
}

// resume makes state, snapshot and log agree at start-up. Raft records a received
// snapshot before it is installed, so a crash can leave an old state under it.
func (a *applier[R]) resume() error {
	a.applied.Store(a.machine.Applied())
	newest := a.snapshots.acquire()
	defer a.snapshots.release(newest)
	term, _ := a.log.GetUint64([]byte(termKey))
	if newest != nil {
		if term < newest.Term {
			return a.log.file.damaged(fmt.Errorf("its term is %d, and the snapshot's is %d", term, newest.Term))
		}
		if a.applied.Load() < newest.Index {
			if err := a.snapshots.check(newest.state()); err != nil {
				return err
			}
		}
		if err := a.install(newest); err != nil {
			return err
		}
	}
	first, last := a.log.bounds()
	switch applied := a.applied.Load(); {
	case newest == nil && first > 1:
		return &DamageError{Path: a.snapshots.dir, Err: fmt.Errorf("no snapshot covers the entries below %d", first)}
	case applied > last:
		return a.log.file.damaged(fmt.Errorf("it ends at entry %d, and the state is at %d", last, applied))
	case last == 0 && term == 1:
		// Founding saves term 1 and then the first record, and a crash in between would
		// block a second try. No vote is ever cast in term 1, so it can be forgotten.
		_ = a.log.SetUint64([]byte(termKey), 0)
	}
	return a.life.fault()
}
