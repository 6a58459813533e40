package consensus

import (
	"fmt"
	"math/rand/v2"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"
)

// Log is one node's part in the replicated log. It is safe for concurrent use.
type Log[R any] struct {
	cfg       Config
	life      *lifetime
	raft      *raft.Raft
	store     *logStore
	snapshots *snapshotStore
	transport *transport
	state     *applier[R]
	changes   chan func()

	mu       sync.Mutex
	standing standing
	leading  atomic.Pointer[proposer[R]]
	changed  signal

	// closed is closed, after closeErr is set, once the node has let go of everything.
	closed   chan struct{}
	closeErr error
}

// Open starts a node on its folder. A new one waits for Bootstrap, or for a leader
// that adds it. The machine must stay open until Close has returned.
func Open[R any](cfg Config, machine Machine[R]) (*Log[R], error) {
	l := &Log[R]{life: newLifetime(), changes: make(chan func()), closed: make(chan struct{})}
	if err := l.start(cfg, machine); err != nil {
		l.life.stop(err)
		if l.transport != nil {
			_ = l.transport.Close()
		} else if cfg.Listener != nil {
			_ = cfg.Listener.Close()
		}
		if l.store != nil {
			_ = l.store.file.close()
		}
		return nil, err
	}
	l.raft.RegisterObserver(raft.NewObserver(nil, false, l.observe))
	l.refresh()
	l.life.spawn(l.makeChanges)
	l.life.spawn(l.compact)
	go l.supervise()
	return l, nil
}

func (l *Log[R]) start(cfg Config, machine Machine[R]) (err error) {
	if l.cfg, err = cfg.withDefaults(); err != nil {
		return err
	}
	if err := os.MkdirAll(cfg.Dir, 0o700); err != nil {
		return fmt.Errorf("open log: %w", err)
	}
	// The log comes first, because its lock guards the whole folder.
	if l.store, err = openLogStore(cfg.Dir, l.life, cfg.WrapStore); err != nil {
		return err
	}
	l.store.onSync = cfg.OnSync
	if l.snapshots, err = openSnapshotStore(cfg.Dir, l.life, machine.Verify); err != nil {
		return fmt.Errorf("open snapshots: %w", err)
	}
	l.state = &applier[R]{machine: machine, life: l.life, log: l.store, snapshots: l.snapshots, leading: &l.leading}
	if err := l.state.resume(); err != nil {
		return err
	}
	logger := newRaftLogger(l.cfg.Logger, l.cfg.NameOf, l.life)
	l.transport = newTransport(l.cfg, l.life, logger)
	if l.raft, err = raft.NewRaft(l.cfg.forRaft(logger), l.state, l.store, l.store, l.snapshots, l.transport); err != nil {
		return fmt.Errorf("start raft: %w", err)
	}
	return nil
}

// Close stops the node without handing over, and returns once it no longer uses
// the machine or its folder. It waits for no peer. If the disk hangs it gives up
// after DiskTimeout, with an error, and the machine may then still be in use.
func (l *Log[R]) Close() error {
	l.life.stop(ErrClosed)
	<-l.closed
	return l.closeErr
}

// Err is why the log stopped by itself, or nil.
func (l *Log[R]) Err() error { return l.life.fault() }

// supervise watches over the node while it runs, and then takes it apart.
func (l *Log[R]) supervise() {
	defer close(l.closed)
	ticker := time.NewTicker(l.cfg.tick())
	defer ticker.Stop()
	for !l.life.stopped() {
		select {
		case <-l.life.ctx.Done():
		case <-ticker.C:
			_ = l.checkDisk()
			l.checkLeader()
		}
	}
	l.refresh()
	if fault := l.life.fault(); fault != nil {
		l.cfg.Logger.Error("the log has stopped", "error", fault)
		if l.cfg.OnFatal != nil {
			go l.cfg.OnFatal(fault)
		}
	}
	_ = l.transport.Close()
	released := make(chan error, 1)
	go func() {
		_ = l.raft.Shutdown().Error()
		l.life.wait()
		released <- l.store.file.close()
	}()
	for {
		select {
		case l.closeErr = <-released:
			return
		case <-ticker.C:
			if l.closeErr = l.checkDisk(); l.closeErr != nil {
				return
			}
		}
	}
}

func (l *Log[R]) checkDisk() error {
	stall := max(l.store.writing.tick(l.cfg.tick()), l.state.working.tick(l.cfg.tick()))
	l.transport.muted.Store(stall > l.cfg.DiskTimeout/4)
	if stall <= l.cfg.DiskTimeout {
		return nil
	}
	err := fmt.Errorf("the disk under %s has stalled for over %v: repair it, then start the node again",
		l.cfg.Dir, l.cfg.DiskTimeout)
	l.life.stop(err)
	return err
}

func (l *Log[R]) checkLeader() {
	// Raft tells no observer of a new term.
	l.refresh()
	if p := l.leading.Load(); p != nil {
		p.look()
		p.reign.review()
		return
	}
	if l.raft.State() != raft.Follower {
		return
	}
	// The jitter keeps two followers from splitting the vote.
	overdue := l.cfg.ElectionTimeout + rand.N(l.cfg.ElectionTimeout/5+1)
	_, leader := l.raft.LeaderWithID()
	if leader != "" && time.Since(l.raft.LastContact()) > overdue || leader == "" && l.votesAlone() {
		hastenElection(l.raft)
	}
}

func (l *Log[R]) votesAlone() bool {
	servers := l.Servers()
	for _, server := range servers {
		if server.Voter != (server.ID == l.cfg.ID) {
			return false
		}
	}
	return seatOf(servers, l.cfg.ID) == voterSeat
}
