package leader

import (
	"context"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm"
	"github.com/moot/moot/node/internal/forward"
)

// maxChecks bounds the entries that one read waits for. The next read goes on.
const maxChecks = 400

// lookAndCheck runs a read, after reporting the misses that it finds to be due.
// A clock that is not trusted reports none, just as it expires nothing.
func (d *Desk) lookAndCheck(ctx context.Context, call forward.Call) fsm.Result {
	result, _ := d.look(call, false)
	for checks := 0; result.CheckDue && checks < maxChecks && d.Trusted(); checks++ {
		noted, err := d.noteAbsence(ctx)
		if err == nil && !noted { // a note may have excused the silence
			command, _ := fsm.DecodeCommand(call.Command) // look has read it
			_, err = d.System(ctx, fsm.CheckCadence(command.Domain))
		}
		if err != nil {
			return fsm.Result{Err: contracts.AsError(err)}
		}
		result, _ = d.look(call, false)
	}
	return result
}

// noteAbsence tells the state how long the swarm was away, if that is owed.
func (d *Desk) noteAbsence(ctx context.Context) (noted bool, err error) {
	known := d.State.Presence()
	if !known.Kept {
		return false, nil
	}
	// Read before the status, it cannot be from after the absence that is noted.
	served := d.Served()
	status := d.Log.Status()
	if status.Since == known.Since && status.Term == known.Term {
		return false, nil
	}
	if _, err := d.System(ctx, fsm.NoteAbsence(served, status.Term)); err != nil {
		return false, err
	}
	if away := time.Duration(status.Since-max(served, known.Since)) * time.Microsecond; away > 0 {
		d.Logger.Info("the swarm was away, which does not count against schedules", "for", away.Round(time.Millisecond))
	}
	return true, nil
}
