package schedules

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/approvals"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/subscriptions"
	"github.com/moot/moot/fsm/internal/tasks"
)

// subjects has a row for each name that a schedule has as its subject. An edge
// writes to it, and so costs the same however many schedules share the name.
var subjects = store.DomainTable[subject](store.ScheduleSubjects)

type subject struct {
	schedules int
	seen      int64
}

func (r *subject) Fields(c *store.Codec) {
	store.Int(c, 1, &r.schedules)
	store.Int(c, 2, &r.seen)
}

func countSubject(tx *store.Tx, name string, by int) {
	row := subjects.GetOrZero(tx, named(name))
	if row.schedules += by; row.schedules == 0 {
		subjects.Delete(tx, named(name))
	} else {
		subjects.Put(tx, named(name), row)
	}
}

// SawEdge takes an edge from a name, which acted at a time, as activity of the
// schedules with that subject.
func SawEdge(tx *store.Tx, from string, at int64) {
	if row := subjects.Get(tx, named(from)); row != nil && at > row.seen {
		row.seen = at
		subjects.Put(tx, named(from), row)
		ResolveMany(tx, from)
	}
}

// catchUp takes in the last edge from the schedule's subject. It writes nothing.
func (s *schedule) catchUp(tx *store.Tx) {
	seen := subjects.Get(tx, named(s.subject)).seen
	if seen <= s.seen {
		return
	}
	if s.seen = seen; seen > s.quietFrom {
		s.quietFrom, s.excused = seen, false
	}
}

// see notes activity at this moment. The caller has the schedule watched again.
func (s *schedule) see(tx *store.Tx, by string) {
	s.seen, s.quietFrom, s.excused = tx.Now, tx.Now, false
	resolve(tx, &s.missed, by, contracts.ResolvedSeen)
}

func (s *schedule) fail(tx *store.Tx, by string, f finding) {
	if f.kind = contracts.FindingRunFailed; s.status != contracts.ScheduleRetired {
		s.report(tx, &s.failed, by, f)
	}
}

// Ping takes a call of the ping URL with an id.
func Ping(tx *store.Tx, id string, p contracts.Ping) error {
	var ref *store.Ref
	if access.Enter(tx, p.Domain) {
		ref = pings.Get(tx, named(id))
	}
	if ref == nil {
		return contracts.UnknownPing()
	}
	s := load(tx, ref.ID)
	s.see(tx, "")
	if p.Failed {
		s.fail(tx, "", finding{exitStatus: p.ExitStatus})
	} else if !p.Started {
		resolve(tx, &s.failed, "", contracts.ResolvedSucceeded)
	}
	s.rewatch(tx)
	return nil
}

// Follow is the reaction to a schedule's own tasks, and to changes of the gate
// and of subscriptions.
func Follow(tx *store.Tx, e store.Event) error {
	switch e.Type {
	case tasks.RunSeen:
		s := load(tx, e.Subject)
		s.see(tx, e.Principal)
		s.rewatch(tx)
	case tasks.RunFailed:
		s := load(tx, e.Subject)
		s.fail(tx, e.Principal, finding{request: e.Task, traceID: e.TraceID})
		s.save(tx)
	case tasks.RunSucceeded:
		s := load(tx, e.Subject)
		resolve(tx, &s.failed, e.Principal, contracts.ResolvedSucceeded)
		s.save(tx)
	case subscriptions.Changed:
		planCheck(tx, 0)
	case gateChanged:
		if approvals.HasGate(tx) {
			ResolveMany(tx, "")
		}
	}
	return nil
}

// gateChanged is a constant, since every event of every task is compared with it.
const gateChanged = "gate.changed"
