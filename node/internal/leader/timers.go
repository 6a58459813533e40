package leader

import (
	"context"
	"time"

	"github.com/moot/moot/fsm"
)

const (
	// A longer sleep would hide a jump of the wall clock.
	lookEvery = 500 * time.Millisecond
	// Timers that fall due within this time of a round share the next one.
	betweenRounds = 5 * time.Millisecond
	jump          = 2 * time.Second
	// After a jump, gossip needs a few rounds to compare the clocks.
	holdAfterJump = 5 * time.Second
)

// FireTimers proposes each timer when it is due, until ctx ends. changed tells
// it of a new first timer. While the clock is not trusted, or has just
// jumped, nothing expires.
func (d *Desk) FireTimers(ctx context.Context, changed <-chan struct{}) {
	sleep := time.NewTimer(0)
	defer sleep.Stop()
	wasWall, was, hold := d.Clock().Round(0), time.Now(), time.Time{}
	for {
		_, _ = d.noteAbsence(ctx) // or else in the next round
		wall, now := d.Clock().Round(0), time.Now()
		if (wall.Sub(wasWall) - now.Sub(was)).Abs() > jump {
			hold = now.Add(holdAfterJump)
		}
		wasWall, was = wall, now

		pause, interrupt := lookEvery, changed
		due, ok := d.State.NextTimer()
		if d.State.ClockWentBack(wall.UnixMicro()) {
			due, ok = 0, true
		}
		if ok {
			if until := time.UnixMicro(due).Sub(wall); until > 0 {
				pause = min(pause, until)
			} else if interrupt = nil; now.After(hold) && d.Trusted() && d.fire(ctx) {
				pause = betweenRounds
			}
		}
		sleep.Reset(pause)
		select {
		case <-sleep.C:
		case <-interrupt:
		case <-ctx.Done():
			return
		}
	}
}

func (d *Desk) fire(ctx context.Context) bool {
	_, err := d.System(ctx, fsm.FireTimers())
	return err == nil
}
