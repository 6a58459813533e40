package consensus

import (
	"errors"
	"fmt"
	"io/fs"
)

var (
	// ErrNotLeader means that nothing was done, and that the leader may be asked.
	ErrNotLeader = errors.New("this node is not the leader")
	// ErrOutcomeUnknown means that the change may have been, or may yet be, committed.
	ErrOutcomeUnknown = errors.New("the change was sent to the log, and its outcome is unknown")
	// ErrOverloaded means that nothing was done, because the queue of proposals is full.
	ErrOverloaded = errors.New("too many proposals are waiting")
	// ErrTooLarge means that nothing was done, because a command exceeds MaxCommandBytes.
	ErrTooLarge = errors.New("command too large for a log entry")
	// ErrClosed means that nothing was done, because the log was closed or has failed.
	ErrClosed = errors.New("the log is closed")
	// ErrNoSuccessor means that no other voter is alive to take over.
	ErrNoSuccessor = errors.New("no other voter can take over")
	// ErrBadStream marks a checkpoint stream that is cut short, altered, or of another kind.
	ErrBadStream = errors.New("bad checkpoint stream")
)

// DamageError reports stored data that is not what was written.
type DamageError struct {
	Path string
	Err  error
}

func (e *DamageError) Error() string {
	return fmt.Sprintf("%s is damaged: %v; move this node's data folder away, then join the swarm again "+
		"or, if this was its only node, restore a backup", e.Path, e.Err)
}

func (e *DamageError) Unwrap() error { return e.Err }

func isDamage(err error) bool {
	_, ok := errors.AsType[*DamageError](err)
	return ok
}

// isFileError tells a failure of this node's disk from bad data.
func isFileError(err error) bool {
	_, ok := errors.AsType[*fs.PathError](err)
	return ok
}
