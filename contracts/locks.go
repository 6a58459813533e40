package contracts

import (
	"cmp"
	"time"
)

// The operations on locks. A lock is given up with lease.release.
var (
	LockAcquire = declare[AcquireLock, Lease]("lock.acquire", write, MayCoordinate,
		"Take a named lock, or wait for it.")
	LockList = declare[ListLocks, Page[Lock]]("lock.list", read, MayReadWork,
		"List the locks that are held.")
	LockBreak = declare[BreakLock, Lock]("lock.break", write|shrinks, MayManageDomain,
		"End the leases of all holders of a lock.")
)

// AcquireLock is the input of lock.acquire. Locks are not re-entrant: a holder
// that asks again needs another slot. Once checked, Names has all the names and
// Name is empty.
type AcquireLock struct {
	Name  string   `json:"name,omitzero" help:"The lock."`
	Names []string `json:"names,omitzero" help:"Several locks, taken all or none under one lease."`
	Lease Duration `json:"lease,omitzero" help:"How long it is held without a renewal (30s; 1s to 1h)."`
	Wait  Duration `json:"wait,omitzero" help:"How long to wait for it, at most 5m."`
	Slots int      `json:"slots,omitzero" help:"How many may hold it at once (1). While it is held, another number gives conflict."`
}

func (in *AcquireLock) prepare() error {
	if (in.Name == "") == (len(in.Names) == 0) {
		return ErrInvalid.Errorf("give either name, for one lock, or names, for several")
	}
	if in.Name != "" {
		if err := CheckName("name", in.Name); err != nil {
			return err
		}
		in.Name, in.Names = "", []string{in.Name}
	}
	return cmp.Or(
		checkNames("names", &in.Names, maxNames),
		checkLease("lease", &in.Lease),
		checkWait("wait", in.Wait),
		checkCount("slots", &in.Slots, 1, 1000),
	)
}

func (in *AcquireLock) waitField() *Duration { return &in.Wait }

// Lock is a lock and who holds it.
type Lock struct {
	Name    string       `json:"name" help:"The lock."`
	Slots   int          `json:"slots" help:"How many may hold it at once."`
	Holders []LockHolder `json:"holders" help:"Who holds it; from lock.break, who held it."`
}

// LockHolder is one hold on a lock.
type LockHolder struct {
	Holder         string    `json:"holder" help:"The account."`
	Fence          uint64    `json:"fence" help:"Its fence."`
	LeaseExpiresAt time.Time `json:"lease_expires_at" help:"When its lease ends unless it is renewed."`
}

// ListLocks is the input of lock.list.
type ListLocks struct {
	Name  string `json:"name,omitzero" help:"Only this lock."`
	After string `json:"after,omitzero" help:"The next of the page before."`
	Limit int    `json:"limit,omitzero" help:"The most items on the page (100, at most 1000)."`
	Stale bool   `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *ListLocks) prepare() error {
	return cmp.Or(optionalName("name", in.Name), checkPage(in.After, &in.Limit))
}

// BreakLock is the input of lock.break. A lock that nobody holds is not_found.
type BreakLock struct {
	Name string `json:"name" help:"The lock."`
}

func (in *BreakLock) prepare() error { return CheckName("name", in.Name) }
