package node

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/moot/moot/consensus"
	"github.com/moot/moot/fsm"
	"github.com/moot/moot/node/internal/backup"
	"github.com/moot/moot/node/internal/datadir"
	"github.com/moot/moot/node/internal/identity"
	"github.com/moot/moot/node/internal/keyring"
)

// Incarnation is what a restore or a recovery made. The root package's
// documents the fields.
type Incarnation struct {
	DataDir  string
	Index    uint64
	Kept     string
	Warnings []string
}

// Restore founds a new incarnation in an empty folder. If it fails, the folder
// is as it was.
func Restore(ctx context.Context, source io.Reader, dataDir string) (made Incarnation, err error) {
	r, err := backup.Open(interruptible{ctx, source})
	if err != nil {
		return made, err
	}
	if r.EntryVersion > fsm.Version {
		return made, fmt.Errorf("the backup is of a swarm at entry format %d, and this release knows up to %d: run moot %.40q, which wrote it, or a later one",
			r.EntryVersion, fsm.Version, r.Release)
	}
	secret, err := identity.ParseSecret(r.Secret)
	if err != nil {
		return made, fmt.Errorf("the backup is damaged: %w", err)
	}
	dir, err := datadir.Open(dataDir)
	if err != nil {
		return made, err
	}
	if name, err := dir.Occupant(); err != nil || name != "" {
		err = errors.Join(err, fmt.Errorf("%s is not empty (it holds %q), and a restore replaces nothing: give --data a new folder, or move this one away", dir.Path(), name))
		return made, errors.Join(err, dir.Close())
	}
	err = dir.Rebuild("before-restore", func(draft *datadir.Dir) error {
		return withState(draft, func(state *fsm.Machine, scratch string) error {
			if err := unpack(r, state, filepath.Join(scratch, "backup")); err != nil {
				return err
			}
			return reincarnate(draft, state, scratch, secret, "")
		})
	})
	if err != nil {
		return made, errors.Join(err, dir.Discard())
	}
	made = Incarnation{DataDir: dir.Path(), Index: r.Index}
	if behind := time.Until(r.Time); behind > maxClockSkew {
		made.Warnings = append(made.Warnings, fmt.Sprintf(
			"this machine's clock is %v before the time of the backup: set it right before the node starts, or a fence may be given twice", behind.Round(time.Second)))
	}
	return made, dir.Close()
}

func unpack(r *backup.Reader, state *fsm.Machine, checkpoint string) error {
	err := consensus.ReadCheckpoint(r, checkpoint)
	if err != nil && !errors.Is(err, consensus.ErrBadStream) {
		return fmt.Errorf("unpack the backup: %w", err)
	}
	// The backup's own verdict is the plainer one.
	if err := r.Finish(); err != nil {
		return err
	}
	if err == nil {
		err = state.Verify(checkpoint)
	}
	if err != nil {
		return fmt.Errorf("the state in the backup cannot be read (moot %.40q wrote it): %w", r.Release, err)
	}
	return state.Replace(checkpoint)
}

// withState lends use the draft's empty state, and a folder beside it.
func withState(draft *datadir.Dir, use func(state *fsm.Machine, scratch string) error) error {
	scratch, err := os.MkdirTemp(draft.Path(), "scratch-")
	if err != nil {
		return err
	}
	state, err := fsm.Open(fsm.Config{Dir: draft.StatePath()})
	if err != nil {
		return err
	}
	return errors.Join(use(state, scratch), state.Close(), os.RemoveAll(scratch))
}

// reincarnate makes draft the folder of a new node, the one voter of a swarm
// that goes on from state. Without a name it takes one when it starts.
func reincarnate(draft *datadir.Dir, state *fsm.Machine, scratch string, secret identity.Secret, name string) error {
	if !state.Founded() {
		return errors.New("it holds no swarm's data: use another member's folder, or a backup")
	}
	key, err := identity.OpenKey(draft)
	if err != nil {
		return err
	}
	var members []fsm.Member
	if name != "" {
		members = []fsm.Member{{ID: key.ID(), Name: name, Version: fsm.Version, PublicKey: key.Public(), Swarm: secret.SwarmID()}}
	}
	token := identity.NewSecret().OwnerToken()
	if err := applyOffline(state, fsm.NewIncarnation(members...), fsm.AddOwnerToken(sha256.Sum256([]byte(token)))); err != nil {
		return err
	}
	checkpoint := filepath.Join(scratch, "founding")
	applied, err := state.Checkpoint(checkpoint)
	if err != nil {
		return err
	}
	return errors.Join(
		consensus.Found(draft.RaftPath(), key.ID(), checkpoint, applied),
		identity.Swarm{Secret: secret, Incarnation: identity.NewIncarnation()}.Save(draft),
		lifeRecord.Save(draft, life{Started: true, Restored: true}),
		keyring.StartAnew(draft),
		draft.SavePeers(nil),
		draft.SaveOwnerToken(token),
	)
}

func applyOffline(state *fsm.Machine, commands ...fsm.Command) error {
	now := time.Now().UnixMicro()
	entry := fsm.Entry{Index: state.Applied() + 1, Version: state.SwarmVersion(), Time: now, Since: now}
	for _, command := range commands {
		encoded, err := command.Encode()
		if err != nil {
			return err
		}
		entry.Commands = append(entry.Commands, encoded)
	}
	commit, err := state.Apply(entry, true)
	for _, result := range commit.Results {
		if result.Err != nil {
			return fmt.Errorf("found the new incarnation: %w", result.Err)
		}
	}
	return err
}

// jumpCounters reports whether the leader may serve. A restored folder can lie
// unused while another incarnation gives fences, so they jump again when it
// first runs.
func (m *member) jumpCounters(ctx context.Context) bool {
	n := m.node
	for n.restored.Load() {
		if _, err := m.desk.System(ctx, fsm.JumpCounters()); err == nil {
			n.restored.Store(false)
			if err := lifeRecord.Save(n.dir, life{Started: true}); err != nil {
				n.cfg.Logger.Warn("cannot record the first start; fences will jump again at the next", "error", err)
			}
		} else if !sleep(ctx, helloEvery) {
			return false
		}
	}
	return true
}

type interruptible struct {
	ctx    context.Context
	source io.Reader
}

func (i interruptible) Read(into []byte) (int, error) {
	if err := i.ctx.Err(); err != nil {
		return 0, err
	}
	return i.source.Read(into)
}
