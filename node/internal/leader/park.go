package leader

import (
	"context"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm"
	"github.com/moot/moot/node/internal/forward"
)

// park runs a call again each time that it is woken, until it has no more need
// to wait or its time is up.
func (d *Desk) park(ctx context.Context, now *reign, req forward.Request) ([]fsm.Result, error) {
	ticket := d.Room.Enter()
	if ticket == nil {
		return d.turnAway(ctx, now, req, "the swarm has all the waiting calls that it can hold")
	}
	defer ticket.Leave()
	waiting, stop := context.WithTimeout(ctx, req.Wait)
	defer stop()
	defer context.AfterFunc(now.ctx, stop)()

	for last := false; ; {
		results, seen, err := d.attempt(ctx, now, req, last)
		if err != nil || last || len(results[0].WaitOn) == 0 {
			return results, err
		}
		if keys := results[0].WaitOn; !ticket.Sit(keys[len(keys)-1]) {
			return d.turnAway(ctx, now, req, "this account has its share of the swarm's waiting calls")
		}
		last = ticket.Wait(waiting, results[0].WaitOn, seen) != nil
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
}

// turnAway still serves a call that has no need to wait.
func (d *Desk) turnAway(ctx context.Context, now *reign, req forward.Request, why string) ([]fsm.Result, error) {
	results, _, err := d.attempt(ctx, now, req, true)
	if err == nil && len(results[0].WaitOn) > 0 {
		results[0] = fsm.Result{Err: contracts.ErrOverloaded.Errorf("%s: try again shortly, or wait with fewer calls at once", why)}
	}
	return results, err
}

// attempt also gives the index of a state in which a call that has to wait had
// to. To go on waiting needs no barrier, as a later commit wakes the call; any
// answer does.
func (d *Desk) attempt(ctx context.Context, now *reign, req forward.Request, last bool) ([]fsm.Result, uint64, error) {
	call := req.Calls[0]
	result, seen := d.look(call, req.Write)
	if blocked := len(result.WaitOn) > 0; blocked && last || !blocked && !req.Write {
		if err := d.Log.ReadBarrier(ctx); err != nil {
			return nil, 0, err
		}
		result, seen = d.look(call, req.Write)
	}
	if !req.Write || len(result.WaitOn) > 0 {
		return []fsm.Result{result}, seen, nil
	}
	results, index, err := d.proposeChecked(now, req.Calls)
	// A later command of the same entry may have freed what it waits for.
	return results, index - 1, err
}
