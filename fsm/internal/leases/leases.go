// Package leases keeps exclusive holds. Each has a fence, from one counter that
// never goes back, and names what it holds by its owner's kind and id.
//
// A lease ends only when its holder or its owner ends it, or when its timer
// fires. No handler compares its expiry with the time.
//
// The package makes no compatibility promise.
package leases

import (
	"encoding/json"
	"fmt"
	"iter"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/timers"
)

// Kind says which area owns a lease.
type Kind uint8

// The kinds are part of the stored format: add at the end, and never use one again.
const (
	OfTask Kind = iota + 1
	OfLock
)

// Owner is what an area does about its leases.
type Owner struct {
	// Ended is called for a lease that was released or has expired, and is gone.
	Ended func(tx *store.Tx, l *Lease, expired bool)
	// Progress takes a holder's report. It is nil if there is nothing to report on.
	Progress func(tx *store.Tx, l *Lease, progress json.RawMessage)
	// Knows reports whether what the lease holds names it as a hold. It is for audits.
	Knows func(tx *store.Tx, l *Lease) bool
}

// Owners has the Owner of each kind.
type Owners map[Kind]Owner

// Lease is one hold.
type Lease struct {
	Fence   uint64
	Kind    Kind
	ID      string
	Holder  string
	Expires int64

	term    int64
	renewed int64
	graced  bool // since it was renewed
}

var (
	table  = store.DomainTable[record](store.Leases) // by fence
	fences = store.SwarmTable[counter](store.Fences) // one row
)

type record Lease

func (r *record) Fields(c *store.Codec) {
	store.Uint(c, 1, &r.Fence)
	store.Uint(c, 2, &r.Kind)
	store.String(c, 3, &r.ID)
	store.String(c, 4, &r.Holder)
	store.Int(c, 5, &r.Expires)
	store.Int(c, 6, &r.term)
	store.Int(c, 7, &r.renewed)
	store.Bool(c, 8, &r.graced)
}

type counter struct {
	last uint64
	// latest is the latest time from which any lease's term was counted.
	latest int64
}

func (f *counter) Fields(c *store.Codec) {
	store.Uint(c, 1, &f.last)
	store.Int(c, 2, &f.latest)
}

func (l *Lease) key() store.Key { return store.K().Uint(l.Fence) }

func (l *Lease) timer() timers.Timer {
	return timers.Timer{Due: l.Expires, Kind: timers.LeaseExpiry, ID: string(l.key())}
}

// Show returns the lease as callers see it.
func (l *Lease) Show() *contracts.Lease {
	return &contracts.Lease{Fence: l.Fence, LeaseExpiresAt: ops.Time(l.Expires)}
}

// Grant gives the caller a new lease.
func Grant(tx *store.Tx, c *ops.Call, kind Kind, id string, term contracts.Duration) *Lease {
	f := fences.GetOrZero(tx, nil)
	if f.last >= contracts.MaxFence {
		panic("leases: the fences are used up")
	}
	f.last, f.latest = f.last+1, max(f.latest, tx.Now)
	fences.Put(tx, nil, f)

	l := &Lease{Fence: f.last, Kind: kind, ID: id, Holder: c.Caller.Account, term: ops.Micros(term), renewed: tx.Now}
	l.Expires = tx.Now + l.term
	table.Insert(tx, l.key(), (*record)(l))
	l.timer().Add(tx)
	c.Granted = append(c.Granted, l.Fence)
	return l
}

// Get returns the lease with a fence in the transaction's domain, or nil.
func Get(tx *store.Tx, fence uint64) *Lease { return (*Lease)(table.Get(tx, store.K().Uint(fence))) }

// Held returns the lease with a fence, or stale_fence unless it is the caller's.
func Held(tx *store.Tx, c *ops.Call, fence uint64) (*Lease, error) {
	if l := Get(tx, fence); l != nil && l.Holder == c.Caller.Account {
		return l, nil
	}
	return nil, Stale(fence)
}

// Stale is the refusal of a fence.
func Stale(fence uint64) error {
	return contracts.ErrStaleFence.Errorf("the lease with fence %d has ended or is not the caller's: stop that work, and claim or acquire again", fence)
}

// All yields the domain's leases, by fence.
func All(tx *store.Tx) iter.Seq[*Lease] { return after(tx, "") }

func after(tx *store.Tx, key store.Parts) iter.Seq[*Lease] {
	return func(yield func(*Lease) bool) {
		for _, r := range table.After(tx, nil, key) {
			if !yield((*Lease)(r)) {
				return
			}
		}
	}
}

// Audit checks that each lease of the domain has a fence that was given out, a
// timer, and an owner that knows it.
func (o Owners) Audit(tx *store.Tx) error {
	last := fences.GetOrZero(tx, nil).last
	for l := range All(tx) {
		if l.Fence > last || !l.timer().IsSet(tx) || !o[l.Kind].Knows(tx, l) {
			return fmt.Errorf("the lease with fence %d is ahead of the counter, or lacks its timer or its owner", l.Fence)
		}
	}
	return nil
}

// End is how an owner ends one of its leases. It calls nobody back.
func (l *Lease) End(tx *store.Tx) {
	table.Delete(tx, l.key())
	l.timer().Cancel(tx)
}

// restart gives the lease a full term, counted from a time.
func (l *Lease) restart(tx *store.Tx, from int64) {
	l.timer().Cancel(tx)
	l.Expires = from + l.term
	l.timer().Add(tx)
	table.Put(tx, l.key(), (*record)(l))
	if f := fences.GetOrZero(tx, nil); f.latest < from {
		f.latest = from
		fences.Put(tx, nil, f)
	}
}
