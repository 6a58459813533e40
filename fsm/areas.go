package fsm

import (
	"log/slog"

	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/idempotency"
	"github.com/moot/moot/fsm/internal/leases"
	"github.com/moot/moot/fsm/internal/locks"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/roster"
	"github.com/moot/moot/fsm/internal/state"
	"github.com/moot/moot/fsm/internal/tasks"
	"github.com/moot/moot/fsm/internal/timers"
)

// wireAreas is the one place that knows all areas. A lower area reaches a
// higher one only through what is handed to it here.
func wireAreas(log *slog.Logger, l limits) *ops.Registry {
	owners := leases.Owners{
		leases.OfTask: {Ended: tasks.LeaseEnded, Progress: tasks.SaveProgress},
		leases.OfLock: {Ended: locks.LeaseEnded},
	}
	callbacks := map[timers.Kind]timers.Callback{
		timers.LeaseExpiry:   owners.Expire,
		timers.LeasePullIn:   leases.PullIn,
		timers.TokenExpiry:   access.ExpireToken,
		timers.InviteRemoval: roster.RemoveInvite,
		timers.KeyGeneration: idempotency.TurnGeneration,
		timers.KeyExpiry:     idempotency.ExpireKey,
		timers.TaskReady:     tasks.Ready,
		timers.TaskDeadline:  tasks.Overdue,
		timers.TaskCascade:   tasks.Cascade,
		timers.TaskRetention: tasks.Sweep,
	}

	r := ops.NewRegistry(log)
	access.Register(r)
	roster.Register(r)
	owners.Register(r)
	tasks.Register(r, l.unfinishedTasks)
	locks.Register(r)
	state.Register(r)
	registerSystem(r, owners, callbacks)

	// The order of reactions is part of the entry format.
	r.React(tasks.FollowRetention)
	return r
}
