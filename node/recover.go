package node

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/moot/moot/consensus"
	"github.com/moot/moot/fsm"
	"github.com/moot/moot/node/internal/datadir"
	"github.com/moot/moot/node/internal/roster"
)

// Survivor is how far a stopped member's log goes. The root package's documents
// the fields.
type Survivor struct{ Term, Index uint64 }

// Examine reads the folder of a stopped member, and changes nothing.
func Examine(dataDir string) (found Survivor, err error) {
	dir, err := lockSurvivor(dataDir)
	if err != nil {
		return found, err
	}
	found.Term, found.Index, err = consensus.LastEntry(dir.RaftPath())
	return found, errors.Join(err, dir.Close())
}

func lockSurvivor(dataDir string) (*datadir.Dir, error) {
	if _, err := datadir.Peek(dataDir); err != nil {
		return nil, err
	}
	dir, err := datadir.Open(dataDir)
	if errors.Is(err, datadir.ErrLocked) {
		return nil, fmt.Errorf("the node in %s is running: stop it first", dataDir)
	}
	if err != nil {
		return nil, err
	}
	past, _, err := lifeRecord.Load(dir)
	if err == nil && !past.Started {
		err = fmt.Errorf("the node in %s never was a member of a swarm: use another member's folder, or a backup", dir.Path())
	}
	if err == nil && checkDivergence(dir) != nil {
		err = fmt.Errorf("the state in %s was found to differ from the other members': use another member's folder, or a backup", dir.Path())
	}
	if err != nil {
		return nil, errors.Join(err, dir.Close())
	}
	return dir, nil
}

// Recover founds a new incarnation from all that a stopped member has. It works
// on a copy, so if it fails the member is as it was.
func Recover(ctx context.Context, dataDir string) (made Incarnation, err error) {
	dir, err := lockSurvivor(dataDir)
	if err != nil {
		return made, err
	}
	defer func() { err = errors.Join(err, dir.Close()) }()
	old, err := holderOf(dir)
	if err != nil {
		return made, err
	}
	if addr := old.findLeader(ctx); addr != "" {
		return made, fmt.Errorf("the swarm still has a quorum, led from %s, and a recovery would split it in two: start this node again, or stop all members first", addr)
	}
	keep := "before-recovery-" + time.Now().UTC().Format("20060102T150405.000")
	made = Incarnation{DataDir: dir.Path(), Kept: filepath.Join(dir.Path(), keep)}
	err = dir.Rebuild(keep, func(draft *datadir.Dir) error {
		return withState(draft, func(state *fsm.Machine, scratch string) (err error) {
			if made.Warnings, err = salvage(ctx, dir, state, scratch); err != nil {
				return err
			}
			made.Index = state.Applied()
			name := ""
			if listed := roster.Find(state.Roster(), old.credentials.ID); listed != nil {
				name = listed.Name
			}
			return reincarnate(draft, state, scratch, old.secret, name)
		})
	})
	if err != nil {
		return Incarnation{}, fmt.Errorf("recover %s: %w", dir.Path(), err)
	}
	return made, nil
}

// salvage brings state to the end of the folder's log. A node does not know how
// much of that was committed, and any of it may have been acknowledged.
func salvage(ctx context.Context, dir *datadir.Dir, state *fsm.Machine, scratch string) (warnings []string, err error) {
	if err := copyState(dir, state, filepath.Join(scratch, "survivor")); err != nil {
		if state.Err() != nil {
			return nil, err
		}
		warnings = append(warnings, fmt.Sprintf("the state could not be read, and was rebuilt from the log: %v", err))
	}
	snapshot, index, err := consensus.NewestSnapshot(dir.RaftPath())
	if err == nil && index > state.Applied() {
		if err = state.Verify(snapshot); err == nil {
			err = state.Replace(snapshot)
		}
	}
	if err != nil {
		return nil, err
	}
	return warnings, consensus.ReadEntries(dir.RaftPath(), state.Applied(), func(e consensus.Entry) error {
		_, err := state.Apply(fsm.Entry(e), false)
		return errors.Join(err, ctx.Err())
	})
}

func copyState(dir *datadir.Dir, into *fsm.Machine, checkpoint string) error {
	old, err := fsm.Open(fsm.Config{Dir: dir.StatePath()})
	if err != nil {
		return err
	}
	_, err = old.Checkpoint(checkpoint)
	if err = errors.Join(err, old.Close()); err != nil {
		return err
	}
	if err := into.Verify(checkpoint); err != nil {
		return err
	}
	return into.Replace(checkpoint)
}
