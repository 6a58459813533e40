package dialogue

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"
)

// unit is a helper, as failed_units_list names it.
type unit string

const (
	unitRetrieval   unit = "retrieval"
	unitInterpreter unit = "interpreter"
	unitCalculator  unit = "calculator"
	unitWording     unit = "wording"
	unitModel       unit = "model"
	unitMeaning     unit = "meaning"
)

// limits are the helpers' own deadlines, which hold also for a task without one.
var limits = map[unit]time.Duration{
	unitRetrieval: 10 * time.Minute, unitInterpreter: 30 * time.Second, unitCalculator: 5 * time.Minute,
	unitWording: 10 * time.Second, unitModel: 5 * time.Minute,
}

// failure is a helper's. Its cause may quote a cell, and so stays out of the answer.
type failure struct {
	unit unit
	late bool
}

func (f *failure) Error() string {
	if f.late {
		return fmt.Sprintf("the %s ran past its deadline", f.unit)
	}
	return fmt.Sprintf("the %s failed", f.unit)
}

// help runs a helper, and gives a [*failure] if that panics or is late. One that
// does not heed its context is left to finish, so it must not touch the turn.
func help[T any](ctx context.Context, a *Agent, u unit, do func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, limits[u])
	defer cancel()
	type outcome struct {
		value T
		err   error
	}
	done := make(chan outcome, 1)
	a.helpers.Go(func() {
		defer func() {
			if value := recover(); value != nil {
				a.Logger.Error("a helper of the dialogue agent panicked", "unit", u, "panic", value, "stack", string(debug.Stack()))
				done <- outcome{err: &failure{unit: u}}
			}
		}()
		value, err := do(ctx)
		done <- outcome{value, err}
	})
	var got outcome
	select {
	case got = <-done:
	case <-ctx.Done():
		got.err = ctx.Err()
	}
	if got.err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		got.err = &failure{unit: u, late: true}
	}
	return got.value, got.err
}

// within ends ahead of ctx's deadline, by a part of the time that is left.
func within(ctx context.Context, spare func(left time.Duration) time.Duration) (context.Context, context.CancelFunc) {
	deadline, bounded := ctx.Deadline()
	if !bounded {
		return context.WithCancel(ctx)
	}
	return context.WithDeadline(ctx, deadline.Add(-spare(time.Until(deadline))))
}

// toDeliver is the time in which a partial answer gets to the swarm.
func toDeliver(left time.Duration) time.Duration { return min(left/5, time.Second) }

// toDoWithout is the time that a slow model leaves to the built-in way.
func toDoWithout(left time.Duration) time.Duration { return left / 2 }
