package invariants

import (
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/faults/history"
)

// mutex is a lock with one slot, whose leases outlast the round.
//
// A try whose answer was lost leaves a hold that no acquire shows, and the swarm
// may take that back by itself. Such an unseen hold may begin whenever the lock
// is free, and end at any time. Every other hold lasts until a call ends it.
type mutex struct {
	fence  uint64 // the highest so far
	held   bool
	unseen bool
	breaks int // the unanswered ones that were drawn on
}

func (m mutex) mayBeFree() bool { return !m.held || m.unseen }

func (m mutex) freed() mutex { return mutex{fence: m.fence, breaks: m.breaks} }

// lockModel knows each fence's lock, and which fences an acquire showed.
type lockModel struct {
	objects[mutex]
	lockOf   map[uint64]string
	acquired map[uint64]bool

	releases map[uint64]time.Duration // the start of the first without an answer
	breaks   unanswered
}

func (l lockModel) excuse(name string, m mutex, by time.Duration) []mutex {
	if start, ok := l.releases[m.fence]; ok && start <= by {
		return []mutex{m.freed()}
	}
	if m.breaks++; m.breaks <= l.breaks.begun(name, by) {
		return []mutex{m.freed()}
	}
	return nil
}

func (l lockModel) heldBy(m mutex, fence uint64) (mutex, bool) {
	if m.held && m.fence == fence {
		return m, true
	}
	return mutex{fence, true, true, m.breaks}, !l.acquired[fence] && m.mayBeFree() && fence > m.fence
}

func (l lockModel) notHeldBy(m mutex, fence uint64) (mutex, bool) {
	if m.held && m.fence == fence {
		return m.freed(), m.unseen
	}
	return m, true
}

// saw adds a call that found the lock held under fence, or free if that is 0.
func (l lockModel) saw(name string, call history.Call, fence uint64, thenFree bool) {
	if fence != 0 {
		l.lockOf[fence] = name
	}
	l.add(name, call, func(m mutex) (mutex, bool) {
		if fence == 0 {
			return m.freed(), m.mayBeFree()
		}
		m, ok := l.heldBy(m, fence)
		if thenFree {
			m = m.freed()
		}
		return m, ok
	})
}

// used adds a call that needs the lease with this fence, if that is a lock's.
func (l lockModel) used(call history.Call, fence uint64, releases bool) {
	switch name, ok := l.lockOf[fence]; {
	case !ok:
	case call.Code() == contracts.ErrStaleFence:
		l.add(name, call, func(m mutex) (mutex, bool) { return l.notHeldBy(m, fence) })
	case call.Outcome() == history.Done:
		l.saw(name, call, fence, releases)
	case call.Outcome() == history.Unknown && releases:
		if start, ok := l.releases[fence]; !ok || call.Start < start {
			l.releases[fence] = call.Start
		}
	}
}

func checkLocks(h history.History, report Report) {
	l := lockModel{objects[mutex]{}, map[uint64]string{}, map[uint64]bool{}, map[uint64]time.Duration{}, unanswered{}}
	for _, c := range history.Of(h, contracts.LockAcquire) {
		if fence := c.Out.Fence; c.Outcome() == history.Done {
			l.lockOf[fence], l.acquired[fence] = c.In.Name, true
			l.add(c.In.Name, c.Call, func(m mutex) (mutex, bool) {
				return mutex{fence, true, false, m.breaks}, m.mayBeFree() && fence > m.fence
			})
		} else if c.Code() == contracts.ErrLockHeld {
			l.saw(c.In.Name, c.Call, c.Err.Fence, false)
		}
	}
	for _, c := range history.Of(h, contracts.LockList) {
		if c.Outcome() != history.Done || c.In.Stale {
			continue
		}
		var holders []contracts.LockHolder
		for _, lock := range c.Out.Items {
			holders = append(holders, lock.Holders...)
		}
		l.saw(c.In.Name, c.Call, onlyFence(holders, c.Call, report), false)
	}
	for _, c := range history.Of(h, contracts.LockBreak) {
		if c.Outcome() == history.Unknown {
			l.breaks[c.In.Name] = append(l.breaks[c.In.Name], c.Start)
		} else if c.Outcome() != history.NotDone {
			l.saw(c.In.Name, c.Call, onlyFence(c.Out.Holders, c.Call, report), true)
		}
	}
	for _, c := range history.Of(h, contracts.LeaseRelease) {
		l.used(c.Call, c.In.Fence, true)
	}
	for _, c := range history.Of(h, contracts.LeaseRenew) {
		l.used(c.Call, c.In.Fence, false)
	}
	for _, c := range history.Of(h, contracts.LeaseCheck) {
		if !c.In.Stale {
			l.used(c.Call, c.In.Fence, false)
		}
	}
	for _, c := range h {
		l.used(c, c.Fence, false)
	}
	l.linearize(l.excuse, report)
}

func onlyFence(holders []contracts.LockHolder, call history.Call, report Report) uint64 {
	if len(holders) > 1 {
		report("%v shows %d holders", call, len(holders))
	}
	if len(holders) == 0 {
		return 0
	}
	return holders[0].Fence
}
