package bookings

import (
	"fmt"

	"github.com/moot/moot/fsm/internal/roster"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/timers"
)

// An earmark keeps what becomes free on a member for one queue of tasks, so that
// small tasks cannot starve a large one. Only a claim that would take such a task
// there makes one, and it lapses unless such claims go on.
var earmarks = store.SwarmTable[earmark](store.Earmarks) // by the member's name

const (
	// Patience is how long a task waits before the first member is earmarked for it.
	Patience = 10 * timers.Second
	// earmarkTerm is how long an earmark lasts. In the last part of that, its notice,
	// the member's claims are woken, and one of them may renew it.
	earmarkTerm   = 20 * timers.Second
	earmarkNotice = 5 * timers.Second
)

type earmark struct {
	needs  Needs
	domain store.Domain
	queue  string
	since  int64 // when the task became ready
	due    int64
	onLast bool // its notice has begun
}

func (e *earmark) Fields(c *store.Codec) {
	e.needs.Fields(c)
	store.Uint(c, 10, &e.domain)
	store.String(c, 11, &e.queue)
	store.Int(c, 12, &e.since)
	store.Int(c, 13, &e.due)
	store.Bool(c, 14, &e.onLast)
}

func (e *earmark) isFor(tx *store.Tx, queue string) bool {
	return e.domain == tx.Domain() && e.queue == queue
}

func (e *earmark) timer(member string) timers.Timer {
	return timers.Timer{Due: e.due, Kind: timers.EarmarkLapse, ID: member}
}

// runUntil saves the earmark with a new due time, or with zero removes it.
func (e *earmark) runUntil(tx *store.Tx, member string, due int64, last bool) {
	defer tx.Bind(tx.Domain())
	tx.Bind(store.Swarm)
	if e.due != 0 {
		e.timer(member).Cancel(tx)
	}
	if last {
		tx.WakeAllOnce(roster.WaitKey(member))
	}
	if e.due, e.onLast = due, last; due == 0 {
		earmarks.Delete(tx, store.K().Tail(member))
		return
	}
	e.timer(member).Set(tx)
	earmarks.Put(tx, store.K().Tail(member), e)
}

func (e *earmark) renew(tx *store.Tx, member string) {
	e.runUntil(tx, member, tx.Now+earmarkTerm-earmarkNotice, false)
}

func (e *earmark) remove(tx *store.Tx, member string) { e.runUntil(tx, member, 0, true) }

// earmark ignores one that the member can no longer meet.
func (m *Member) earmark(tx *store.Tx) *earmark {
	if e := earmarks.Get(tx, store.K().Tail(m.Name)); e != nil && m.Suits(&e.needs) {
		return e
	}
	return nil
}

// Earmarked reports whether the member is kept for a queue of the transaction's domain.
func (m *Member) Earmarked(tx *store.Tx, queue string) bool {
	e := m.earmark(tx)
	return e != nil && e.isFor(tx, queue)
}

// RenewEarmark is for a claim that found no room for a queue's first task.
func (m *Member) RenewEarmark(tx *store.Tx, queue string) {
	if e := m.earmark(tx); e != nil && e.isFor(tx, queue) && e.onLast {
		e.renew(tx, m.Name)
	}
}

// Earmark keeps the member for a queue whose first task has been ready since a
// time, unless it is kept for one that has waited as long. Each further member
// takes four times the wait, so that one task does not drain the swarm at once.
func (m *Member) Earmark(tx *store.Tx, n *Needs, queue string, since, patience int64) {
	if e := m.earmark(tx); e != nil && (e.since <= since || e.isFor(tx, queue)) {
		return
	}
	for _, e := range earmarks.Scan(tx, nil) {
		if e.isFor(tx, queue) {
			patience = min(4*patience, 3600*timers.Second)
		}
	}
	if tx.Now-since < patience {
		return
	}
	if old := earmarks.Get(tx, store.K().Tail(m.Name)); old != nil {
		old.remove(tx, m.Name)
	}
	(&earmark{needs: *n, domain: tx.Domain(), queue: queue, since: since}).renew(tx, m.Name)
}

// hastenEarmark gives notice once there is room, which a worker that is still there takes at once.
func (m *Member) hastenEarmark(tx *store.Tx) {
	if e := m.earmark(tx); e != nil && !e.onLast && m.fits(&e.needs, new(Needs)) {
		e.runUntil(tx, m.Name, tx.Now+earmarkNotice, true)
	}
}

// Unmark removes the earmarks for a queue of the transaction's domain.
func Unmark(tx *store.Tx, queue string) {
	for member, e := range earmarks.Scan(tx, nil) {
		if e.isFor(tx, queue) {
			e.remove(tx, member.Tail())
		}
	}
}

// Lapse is the callback of timers.EarmarkLapse.
func Lapse(tx *store.Tx, member string) {
	switch e := earmarks.Get(tx, store.K().Tail(member)); {
	case e == nil || e.due > tx.Now:
	case e.onLast:
		e.remove(tx, member)
	default:
		e.runUntil(tx, member, tx.Now+earmarkNotice, true)
	}
}

func auditEarmarks(tx *store.Tx) error {
	defer tx.Bind(tx.Domain())
	tx.Bind(store.Swarm)
	for member, e := range earmarks.Scan(tx, nil) {
		if !e.timer(member.Tail()).IsSet(tx) {
			return fmt.Errorf("the earmark on %q has no timer", member)
		}
	}
	return nil
}
