package leases

import (
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/timers"
)

// tolerance is how far the clock may go back before leases are pulled in. The
// clocks of successive leaders always differ a little.
const tolerance = timers.Second

// Expire is the callback of timers.LeaseExpiry. A holder that could not have
// renewed, because the swarm was away, gets a full term from when it came back:
// once for each renewal, so that a dead holder outlasts no run of elections.
func (o Owners) Expire(tx *store.Tx, id string) {
	l := (*Lease)(table.Get(tx, store.Key(id)))
	if l == nil || l.Expires > tx.Now {
		return
	}
	if back := min(tx.Since, tx.Now); l.renewed < back && !l.graced && back+l.term > tx.Now {
		l.graced = true
		l.restart(tx, back)
		return
	}
	l.End(tx)
	o[l.Kind].Ended(tx, l, true)
}

// Horizon returns the time before which the clock counts as having gone back.
func Horizon(tx *store.Tx) int64 { return fences.GetOrZero(tx, nil).latest - tolerance }

// WatchClock starts pulling leases in if the clock has gone back. Otherwise a
// dead holder would keep its lease until the clock had caught up.
func WatchClock(tx *store.Tx) {
	f := fences.GetOrZero(tx, nil)
	if tx.Now >= f.latest-tolerance {
		return
	}
	f.latest = tx.Now
	fences.Put(tx, nil, f)
	for range access.EachDomain(tx) {
		timers.Timer{Due: tx.Now, Kind: timers.LeasePullIn}.Set(tx)
	}
}

// PullIn is the callback of timers.LeasePullIn. Its id is where it left off.
func PullIn(tx *store.Tx, id string) {
	for l := range after(tx, store.Parts(id)) {
		if l.Expires > tx.Now+l.term {
			l.renewed, l.graced = tx.Now, false
			l.restart(tx, tx.Now)
		}
		if tx.Busy() {
			timers.Timer{Due: tx.Now, Kind: timers.LeasePullIn, ID: string(l.key())}.Set(tx)
			return
		}
	}
}

// StartOver releases every lease of every domain, and lifts the counter above
// any fence that an earlier incarnation can have given since this state.
func (o Owners) StartOver(tx *store.Tx) {
	for range access.EachDomain(tx) {
		for l := range All(tx) {
			o.Release(tx, l)
		}
	}
	JumpFences(tx)
}

// JumpFences lifts the counter to the time in microseconds. No swarm gives
// fences that fast, so no other incarnation has come this far.
func JumpFences(tx *store.Tx) {
	f := fences.GetOrZero(tx, nil)
	f.last = max(f.last, uint64(max(tx.Now, 0)))
	fences.Put(tx, nil, f)
}
