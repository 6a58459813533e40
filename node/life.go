package node

import (
	"errors"
	"fmt"
	"os"

	"github.com/moot/moot/node/internal/datadir"
)

// rejoin is the remedy for a folder that cannot be used again.
const rejoin = `move the folder away, and join as a new member with "moot join", or by the node's --peers and --secret-file`

// ErrMustRejoin is in the error of a node that no restart will bring back.
var ErrMustRejoin = errors.New(rejoin)

// life is how far the folder's node has come. It is kept apart from the log, so
// that a lost log is noticed: a voter that forgot its votes must not come back.
type life struct {
	Started bool `json:"started"` // its Raft folder was made
	Removed bool `json:"removed"`
	// Restored is set from a restore or a recovery until the node first leads.
	Restored bool `json:"restored,omitempty"`
}

var lifeRecord = datadir.Record[life]{File: "life", Remedy: rejoin}

func (n *Node) checkLife() error {
	past, _, err := lifeRecord.Load(n.dir)
	if err != nil {
		return err
	}
	if past.Removed {
		return n.removedError()
	}
	if err := checkDivergence(n.dir); err != nil {
		return err
	}
	if entries, _ := os.ReadDir(n.dir.RaftPath()); past.Started && len(entries) == 0 {
		return fmt.Errorf("the log in %s is gone: %w", n.dir.RaftPath(), ErrMustRejoin)
	}
	n.started.Store(past.Started)
	n.restored.Store(past.Restored)
	return nil
}

func (n *Node) markStarted() error {
	if n.started.Swap(true) {
		return nil
	}
	return lifeRecord.Save(n.dir, life{Started: true})
}

// markRemoved stops a node that has learnt that it is no member any more.
func (n *Node) markRemoved() {
	if n.gone.Swap(true) {
		return
	}
	if err := lifeRecord.Save(n.dir, life{Started: true, Removed: true}); err != nil {
		n.cfg.Logger.Warn("cannot record the removal", "error", err)
	}
	if n.leaving.Load() {
		n.fail(nil)
	} else {
		n.fail(n.removedError())
	}
}

func (n *Node) removedError() error {
	return fmt.Errorf("the node in %s was removed from the swarm: %w", n.dir.Path(), ErrMustRejoin)
}
