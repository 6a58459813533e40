// Package fsm is the replicated state machine: it applies the log's commands to
// the state, and answers reads from it.
//
// The same entries give the same state and the same results on every node. The
// package reads no clock, random source, network or environment: time comes from
// the entry, and randomness from the proposer. README.md tells how to add an
// operation or an area.
//
// The package makes no compatibility promise.
package fsm

import (
	"log/slog"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/graph"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// Version is the highest entry format version that this release can apply.
const Version uint16 = 1

// Config says where a machine keeps its state. Only Dir is required.
type Config struct {
	Dir    string
	Logger *slog.Logger
	// OnFatal is called once, from any goroutine, when the machine stops for a
	// storage error or an entry that it cannot apply. It must neither block nor
	// call the machine.
	OnFatal func(error)
	// FS stands in for the disk in tests of faults. Checkpoints are in it too.
	FS vfs.FS
}

// limits must be the same on all nodes. Only tests use others.
type limits struct {
	unfinishedTasks int64 // in one domain
	ownKeys         int64 // of one account in one domain
	graph           graph.Limits
}

// Machine is one node's copy of the state. Apply, Checkpoint and Replace must
// come one at a time; all other methods may be called at any time.
type Machine struct {
	store    *store.Store
	registry *ops.Registry
	limits   limits
	summary  atomic.Pointer[summary]
	happened happenings
}

// Open opens the state in cfg.Dir, and creates an empty one if there is none.
// After a crash it is the state after some earlier entry: see Applied.
func Open(cfg Config) (*Machine, error) {
	return open(store.Config{Dir: cfg.Dir, FS: cfg.FS, Logger: cfg.Logger, OnFatal: cfg.OnFatal},
		limits{unfinishedTasks: contracts.MaxUnfinishedTasks, ownKeys: 1_000_000, graph: graph.UsualLimits()})
}

func open(cfg store.Config, l limits) (*Machine, error) {
	if cfg.Logger == nil {
		cfg.Logger = slog.New(slog.DiscardHandler)
	}
	s, err := store.Open(cfg)
	if err != nil {
		return nil, err
	}
	m := &Machine{store: s, registry: wireAreas(cfg.Logger, l), limits: l, happened: happenings{}}
	if err := m.summarize(); err != nil {
		_ = s.Close() // err says more
		return nil, err
	}
	return m, nil
}

// Applied returns the index of the last entry in the state.
func (m *Machine) Applied() uint64 { return m.store.Progress().Applied }

// Err returns the reason for which the machine has stopped, or nil.
func (m *Machine) Err() error { return m.store.Err() }

// Flush makes all that was applied durable. Without it, a crash takes the state
// back to an earlier entry, and the log brings it forward again.
func (m *Machine) Flush() error { return m.store.Flush() }

// Checkpoint flushes the state and hard-links it into the new folder dir.
func (m *Machine) Checkpoint(dir string) (applied uint64, err error) { return m.store.Checkpoint(dir) }

// Verify reads the checkpoint in dir whole, and checks its checksums. It leaves
// the folder as it is, and damage there does not stop the machine.
func (m *Machine) Verify(dir string) error { return m.store.Verify(dir) }

// Replace makes the state a copy of the checkpoint in dir, which stays. After a
// crash, Open finds either the old state or the new. The roster and the timers
// may have changed, and no Commit says so.
func (m *Machine) Replace(dir string) error {
	if err := m.store.Replace(dir); err != nil {
		return err
	}
	return m.summarize()
}

// Close flushes the state, unless the machine has stopped, and closes its files.
func (m *Machine) Close() error { return m.store.Close() }
