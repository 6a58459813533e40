package consensus

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"math"
	"net"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/raft"
)

// Config describes one node. ID, Dir, Dial and Listener are required.
type Config struct {
	// ID names the node for ever, and is its Raft address: Raft remembers votes by address.
	ID string
	// Dir holds the log and the snapshots. It must be on the machine's file system, for hard links.
	Dir string
	// Dial connects to a peer, and must return when ctx ends.
	Dial func(ctx context.Context, id string) (net.Conn, error)
	// Listener yields connections from authenticated peers. The log closes it, even if Open fails.
	Listener net.Listener
	// Clock gives entries their time. The default is time.Now.
	Clock func() time.Time
	// Version gives the format version to stamp on the next entry. The default gives 1.
	Version func() uint16
	// Logger is silent by default.
	Logger *slog.Logger
	// NameOf gives what the logger calls a server. It must not block. The default gives the id.
	NameOf func(id string) string
	// OnFatal is called once, on a goroutine of its own, when the log has stopped
	// by itself. Close must still be called, and OnFatal may do so.
	OnFatal func(error)
	// Vouch is asked before a snapshot is sent to a peer. An error holds it back
	// until a later try.
	Vouch func(ctx context.Context) error
	// OnCommit hears how long an entry that this node proposed took to be applied,
	// and OnSync how long an append to the file took. They may be nil, and must not block.
	OnCommit, OnSync func(time.Duration)
	// WrapStore lets a test put faults between the log and its file.
	WrapStore func(Store) Store

	// ElectionTimeout is the silence after which a follower seeks election and
	// a leader steps down. The default is 750 ms.
	ElectionTimeout time.Duration
	// PeerTimeout bounds a dial, and each wait for a peer's next bytes. The default is 3 s.
	PeerTimeout time.Duration
	// WarnAfter is how long a peer may be away before a leader warns of it. The default is ElectionTimeout.
	WarnAfter time.Duration
	// BreakAfter is the stall, pause or clock jump that moves Since. The default is 500 ms.
	BreakAfter time.Duration
	// DiskTimeout is the stall of one write that stops the node. After a quarter
	// of it, a leader lets the others replace it. The default is 20 s.
	DiskTimeout time.Duration

	// A snapshot is taken when SnapshotBytes (32 MiB) or SnapshotEntries (16,384)
	// have been applied since the last.
	SnapshotBytes, SnapshotEntries uint64
	// After a snapshot the log keeps at most TrailingBytes (32 MiB) and TrailingEntries
	// (16,384) that the snapshot covers, or four times that for a peer that is catching up.
	TrailingBytes, TrailingEntries uint64
	// QueueBytes (64 MiB) and QueueCommands (65,536) bound what waits for an entry.
	QueueBytes, QueueCommands int
	// EntriesInFlight bounds the entries proposed and not yet applied. The default, 2,
	// keeps the leader's disk and the followers' busy at once, and lets batches grow.
	EntriesInFlight int
}

// Store is the file that holds the log, the term and the vote.
type Store interface {
	raft.LogStore
	raft.StableStore
}

func (c Config) withDefaults() (Config, error) {
	if c.ID == "" || c.Dir == "" || c.Dial == nil || c.Listener == nil {
		return c, errors.New("consensus needs an ID, a Dir, a Dial and a Listener")
	}
	if min(c.ElectionTimeout, c.PeerTimeout, c.WarnAfter, c.BreakAfter, c.DiskTimeout) < 0 ||
		min(c.QueueBytes, c.QueueCommands, c.EntriesInFlight) < 0 {
		return c, errors.New("consensus takes no negative time or size")
	}
	if c.Clock == nil {
		c.Clock = time.Now
	}
	if c.Version == nil {
		c.Version = func() uint16 { return 1 }
	}
	if c.NameOf == nil {
		c.NameOf = func(id string) string { return id }
	}
	if c.Logger == nil {
		c.Logger = slog.New(slog.DiscardHandler)
	}
	c.ElectionTimeout = cmp.Or(c.ElectionTimeout, 750*time.Millisecond)
	c.WarnAfter = cmp.Or(c.WarnAfter, c.ElectionTimeout)
	c.PeerTimeout = cmp.Or(c.PeerTimeout, 3*time.Second)
	c.BreakAfter = cmp.Or(c.BreakAfter, 500*time.Millisecond)
	c.DiskTimeout = cmp.Or(c.DiskTimeout, 20*time.Second)
	c.SnapshotBytes = cmp.Or(c.SnapshotBytes, 32<<20)
	c.SnapshotEntries = cmp.Or(c.SnapshotEntries, 16384)
	c.TrailingBytes = cmp.Or(c.TrailingBytes, 32<<20)
	c.TrailingEntries = cmp.Or(c.TrailingEntries, 16384)
	c.QueueBytes = cmp.Or(c.QueueBytes, 64<<20)
	c.QueueCommands = cmp.Or(c.QueueCommands, 65536)
	c.EntriesInFlight = cmp.Or(c.EntriesInFlight, 2)
	return c, nil
}

// tick is how often the node looks at its clocks, its disk and its leader.
func (c Config) tick() time.Duration {
	return max(min(c.ElectionTimeout/20, c.BreakAfter/10, 50*time.Millisecond), time.Millisecond)
}

func (c Config) forRaft(logger hclog.Logger) *raft.Config {
	return &raft.Config{
		ProtocolVersion:  raft.ProtocolVersionMax,
		LocalID:          raft.ServerID(c.ID),
		Logger:           logger,
		HeartbeatTimeout: c.ElectionTimeout,
		ElectionTimeout:  c.ElectionTimeout,
		// The most that Raft allows: heartbeats queue behind a follower's disk.
		LeaderLeaseTimeout: c.ElectionTimeout,
		// Only a fallback, since the transport announces commits itself.
		CommitTimeout:    max(min(c.ElectionTimeout/5, c.BreakAfter/4), time.Millisecond),
		MaxAppendEntries: maxAppendEntries,
		BatchApplyCh:     true,
		// A shutdown that Raft starts itself can drop one batch and deliver the next.
		ShutdownOnRemove: false,
		// The machine keeps its own state, and Open finishes a pending swap.
		NoSnapshotRestoreOnStart: true,
		// Raft counts entries and not bytes, so it is left to neither snapshot nor trim.
		SnapshotInterval:  time.Hour,
		SnapshotThreshold: math.MaxUint64,
		TrailingLogs:      math.MaxUint64,
		// The old metric names contain peers' ids.
		NoLegacyTelemetry: true,
	}
}
