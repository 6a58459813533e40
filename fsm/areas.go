package fsm

import (
	"errors"
	"fmt"
	"log/slog"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/approvals"
	"github.com/moot/moot/fsm/internal/assets"
	"github.com/moot/moot/fsm/internal/bookings"
	"github.com/moot/moot/fsm/internal/documents"
	"github.com/moot/moot/fsm/internal/evaluations"
	"github.com/moot/moot/fsm/internal/events"
	"github.com/moot/moot/fsm/internal/graph"
	"github.com/moot/moot/fsm/internal/idempotency"
	"github.com/moot/moot/fsm/internal/investigations"
	"github.com/moot/moot/fsm/internal/knowledge"
	"github.com/moot/moot/fsm/internal/learning"
	"github.com/moot/moot/fsm/internal/leases"
	"github.com/moot/moot/fsm/internal/ledger"
	"github.com/moot/moot/fsm/internal/lifecycle"
	"github.com/moot/moot/fsm/internal/llm"
	"github.com/moot/moot/fsm/internal/locks"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/proposals"
	"github.com/moot/moot/fsm/internal/reputation"
	"github.com/moot/moot/fsm/internal/retention"
	"github.com/moot/moot/fsm/internal/roster"
	"github.com/moot/moot/fsm/internal/runs"
	"github.com/moot/moot/fsm/internal/schedules"
	"github.com/moot/moot/fsm/internal/state"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/subscriptions"
	"github.com/moot/moot/fsm/internal/tables"
	"github.com/moot/moot/fsm/internal/tasks"
	"github.com/moot/moot/fsm/internal/terms"
	"github.com/moot/moot/fsm/internal/timers"
)

func leaseOwners() leases.Owners {
	return leases.Owners{
		leases.OfTask: {Ended: charged(tasks.LeaseEnded), Progress: tasks.SaveProgress, Knows: tasks.KnowsLease},
		leases.OfLock: {Ended: charged(locks.LeaseEnded), Knows: locks.KnowsLease},
	}
}

// charged makes a lease that runs out cost its holder reputation. A built-in
// agent has none.
func charged(ended func(*store.Tx, *leases.Lease, bool)) func(*store.Tx, *leases.Lease, bool) {
	return func(tx *store.Tx, l *leases.Lease, expired bool) {
		if expired && access.HasRole(tx, l.Holder) {
			reputation.Record(tx, reputation.Account(l.Holder), reputation.LeaseLost)
		}
		ended(tx, l, expired)
	}
}

// concerns reports whether an event is worth a task to one of its receivers.
func concerns(tx *store.Tx, agent contracts.BuiltinAgent, e events.Recorded) bool {
	return evaluations.Concerns(tx, agent, e) && learning.Concerns(tx, agent, e)
}

// wireAreas knows all areas. A lower area reaches a higher one only through
// what is handed to it here.
func wireAreas(log *slog.Logger, l limits) *ops.Registry {
	owners := leaseOwners()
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
		timers.TaskAuction:   tasks.AuctionDue,
		timers.EarmarkLapse:  bookings.Lapse,

		timers.ApprovalExpiry: approvals.Expire,

		timers.ProposalTimeout: proposals.TimeOut,
		timers.TopicExpiry:     proposals.FreeTopic,

		timers.CadenceCheck:      schedules.CheckOnTime,
		timers.CadencePullIn:     schedules.PullIn,
		timers.FindingResolution: schedules.ResolveMany,
		timers.FindingRemoval:    schedules.RemoveFinding,
		timers.SlotRemoval:       schedules.ForgetSlot,

		timers.UploadCheck:  tables.Check,
		timers.ChunkRemoval: tables.Free,

		timers.DomainReset: lifecycle.GoOn,
		timers.ImportCheck: lifecycle.CheckImport,
	}
	r := ops.NewRegistry(log)
	// The order of followers is part of the entry format.
	feed := &events.Area{Cause: tasks.Cause, Followers: []events.Follower{
		subscriptions.Follower(r, tasks.Submitter(l.unfinishedTasks)),
		tasks.Submitter(l.unfinishedTasks).Router(concerns),
	}}
	edges := &graph.Area{Feed: feed, Limits: l.graph, Watchers: []graph.Watcher{schedules.SawEdge}}
	feed.Followers = append(feed.Followers, edges.Follow)
	callbacks[timers.TraceExpiry], callbacks[timers.TraceEdges] = edges.ExpireTraces, edges.SettleTrace

	access.Register(r)
	roster.Register(r)
	owners.Register(r)
	tasks.Register(r, l.unfinishedTasks)
	locks.Register(r)
	state.Register(r)
	terms.Register(r, tasks.WakeClaims)
	ledger.Register(r)
	feed.Register(r)
	subscriptions.Register(r)
	edges.Register(r)
	approvals.Register(r, tasks.Cause)
	reputation.Register(r)
	proposals.Register(r, tasks.Cause)
	schedules.Register(r, tasks.Submitter(l.unfinishedTasks))
	registerWatch(r)
	knowledge.Register(r, tasks.Cause)
	tables.Register(r)
	documents.Register(r)
	llm.Register(r)
	learning.Register(r)
	runs.Register(r)
	investigations.Register(r, tasks.Submitter(l.unfinishedTasks))
	evaluations.Register(r, tasks.Submitter(l.unfinishedTasks))
	assets.Register(r)
	lifecycle.Register(r)
	registerSystem(r, owners, callbacks)

	// The order of reactions is part of the entry format.
	for _, sweeper := range []retention.Sweeper{tasks.Sweeper, events.Sweeper, approvals.Sweeper, proposals.Sweeper} {
		callbacks[sweeper.Kind] = sweeper.Sweep
		r.React(sweeper.Follow)
	}
	r.React(approvals.FollowAdmins)
	r.React(knowledge.FollowVotes)
	r.React(feed.Record)
	r.React(edges.FollowTasks)
	r.React(schedules.Follow)
	return r
}

// Audit checks that the state agrees with itself: each hold with its lease, and
// indexes, counts and timers with their records. It reads all tasks while Apply
// waits, so it is for tests and for a node that is not serving.
func (m *Machine) Audit() error {
	return m.store.View(func(tx *store.Tx) error {
		var held []bookings.Booking
		for name := range access.EachDomain(tx) {
			held = append(held, tasks.Bookings(tx)...)
			if err := errors.Join(leaseOwners().Audit(tx), tasks.Audit(tx), locks.Audit(tx), events.Audit(tx), graph.Audit(tx), approvals.Audit(tx), proposals.Audit(tx), schedules.Audit(tx), knowledge.Audit(tx), tables.Audit(tx)); err != nil {
				return fmt.Errorf("domain %q: %w", name, err)
			}
		}
		return bookings.Audit(tx, held)
	})
}
