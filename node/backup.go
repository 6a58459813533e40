package node

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/node/internal/backup"
	"github.com/moot/moot/node/internal/exchange"
)

const (
	// maxBackups bounds the checkpoints that backups hold on one node's disk.
	maxBackups     = 2
	catchUpTimeout = 10 * time.Second
)

// askBarrier gives an index at or below which is all that was acknowledged
// before the question. Only a leader with a quorum answers.
var askBarrier = exchange.Kind[struct{}, uint64]("barrier")

func answerBarrier(ctx context.Context, m *member, _ string, _ struct{}) (uint64, error) {
	if err := m.log.ReadBarrier(ctx); err != nil {
		return 0, contracts.ErrNoQuorum.Errorf("this node does not lead just now: try again")
	}
	return m.node.state.Applied(), nil
}

// catchUp waits until this node's state has all that was acknowledged before.
func (m *member) catchUp(ctx context.Context) error {
	ctx, stop := context.WithTimeout(ctx, catchUpTimeout)
	defer stop()
	behind := contracts.ErrNoQuorum.Errorf(`this node cannot catch up with a leader just now: call another, or see "moot status"`)
	goal, err := m.barrier(ctx)
	for ; err != nil; goal, err = m.barrier(ctx) {
		if !sleep(ctx, askAgainAfter) {
			return behind
		}
	}
	for m.node.state.Applied() < goal {
		if !sleep(ctx, 5*time.Millisecond) {
			return behind
		}
	}
	return nil
}

func (m *member) barrier(ctx context.Context) (uint64, error) {
	if m.router.Leader() == m.node.ID() {
		return answerBarrier(ctx, m, "", struct{}{})
	}
	conn, err := m.dialLeader(ctx)
	if err != nil {
		return 0, err
	}
	return askBarrier.Ask(ctx, conn, struct{}{})
}

// backUp reads from this node's own disk, and so spares the leader.
func (m *member) backUp(ctx context.Context, _ *contracts.Empty) (_ *contracts.Stream, err error) {
	n := m.node
	release := sync.OnceFunc(func() { m.backups.Add(-1) })
	defer func() {
		if err != nil {
			release()
		}
	}()
	if m.backups.Add(1) > maxBackups {
		return nil, contracts.ErrOverloaded.Errorf("this node is sending %d backups already: wait for one to end, or call another node", maxBackups)
	}
	began := n.cfg.Clock()
	if err := m.catchUp(ctx); err != nil {
		return nil, err
	}
	if err := m.vouch(ctx); err != nil {
		return nil, contracts.ErrNoQuorum.Errorf("no backup is taken here: %v", err)
	}
	state, err := m.log.Export()
	if err != nil {
		return nil, contracts.ErrNoQuorum.Errorf("this node cannot take a backup (%v): call another", err)
	}
	encoded, err := backup.Encode(backup.Header{
		Version: backup.Version, Release: n.cfg.Release, EntryVersion: n.state.SwarmVersion(),
		Time: began.UTC(), Index: state.Index, Secret: n.swarm.Load().Secret.Text(), Size: state.Size,
	}, state)
	if err != nil {
		return nil, errors.Join(err, state.Close())
	}
	n.cfg.Logger.Info("sending a backup", "index", state.Index, "bytes", state.Size)
	return &contracts.Stream{ReadCloser: closing{encoded, func() error {
		defer release()
		return state.Close()
	}}}, nil
}

type closing struct {
	io.Reader
	close func() error
}

func (c closing) Close() error { return c.close() }

// Backup describes a backup. The root package's documents the fields.
type Backup struct {
	Format  int
	Release string
	Time    time.Time
	Index   uint64
}

func described(h backup.Header, err error) (Backup, error) {
	return Backup{Format: h.Version, Release: h.Release, Time: h.Time, Index: h.Index}, err
}

// SaveBackup writes a backup to a new file, whole and checked or not at all.
func SaveBackup(path string, source io.Reader) (Backup, error) {
	return described(backup.Save(path, source))
}

// CheckBackup reads a backup whole.
func CheckBackup(source io.Reader) (Backup, error) { return described(backup.Check(source)) }
