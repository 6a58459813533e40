// Package locks keeps named locks. A lock has a row only while it is held, and
// never more holders than slots.
//
// The package makes no compatibility promise.
package locks

import (
	"slices"
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/leases"
	"github.com/moot/moot/fsm/internal/ledger"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// separator joins the names of one lease into its id. No name holds it.
const separator = "\x00"

var table = store.DomainTable[lock](store.Locks) // by name

type lock struct {
	slots  int
	fences []uint64
}

func (l *lock) Fields(c *store.Codec) {
	store.Int(c, 1, &l.slots)
	store.Uints(c, 2, &l.fences)
}

// holders is a lock with its leases looked up, and the receipt of lock.break.
type holders struct {
	slots int
	holds []hold
}

func (h *holders) Fields(c *store.Codec) {
	store.Int(c, 1, &h.slots)
	store.List(c, 2, &h.holds)
}

type hold struct {
	fence   uint64
	expires int64
	holder  string
}

func (h *hold) Fields(c *store.Codec) {
	store.Uint(c, 1, &h.fence)
	store.Int(c, 2, &h.expires)
	store.String(c, 3, &h.holder)
}

// Register adds the area's operations.
func Register(r *ops.Registry) {
	ops.Write(r, contracts.LockAcquire, acquire, showAcquired)
	ops.Read(r, contracts.LockList, list)
	ops.Write(r, contracts.LockBreak, breakLock, showBroken)
}

// waitKeys gives the key of those who want just this lock, and the key of those
// who want others too. The second sort are all woken: one of them may still have
// to wait, and must not use up the turn of somebody who would not.
func waitKeys(tx *store.Tx, name string) (alone, withOthers store.WaitKey) {
	return tx.Domain().WaitKey(store.Locks, name), tx.Domain().WaitKey(store.Locks, name+separator)
}

func acquire(tx *store.Tx, c *ops.Call, in *contracts.AcquireLock) (*hold, error) {
	found := make([]*lock, len(in.Names))
	for i, name := range in.Names {
		l := table.GetOrZero(tx, store.K().Tail(name))
		if found[i] = l; l.slots != 0 && l.slots != in.Slots {
			return nil, contracts.ErrConflict.Errorf("lock %q is held with %d slots, not %d: all its users must give the same number", name, l.slots, in.Slots)
		}
	}
	for i, name := range in.Names {
		if len(found[i].fences) < in.Slots {
			continue
		}
		key, withOthers := waitKeys(tx, name)
		if len(in.Names) > 1 {
			key = withOthers
		}
		c.WaitOn = []store.WaitKey{key}
		return nil, held(tx, c, name, found[i])
	}
	lease := leases.Grant(tx, c, leases.OfLock, strings.Join(in.Names, separator), in.Lease)
	for i, name := range in.Names {
		save := table.Put
		if found[i].slots == 0 {
			save = table.Insert
		}
		save(tx, store.K().Tail(name), &lock{in.Slots, append(found[i].fences, lease.Fence)})
	}
	return &hold{fence: lease.Fence, expires: lease.Expires}, nil
}

func held(tx *store.Tx, c *ops.Call, name string, l *lock) error {
	holds := l.holders(tx).holds
	own := slices.IndexFunc(holds, func(h hold) bool { return h.holder == c.Caller.Account })
	h := holds[max(own, 0)]
	err := contracts.ErrLockHeld.Errorf("lock %q is held by %q: try again later, or give wait", name, h.holder)
	if err.Holder = h.holder; own >= 0 {
		err.Fence = h.fence
	}
	return err
}

// showAcquired never tells a caller that it holds a lock which it has lost.
func showAcquired(tx *store.Tx, c *ops.Call, _ *contracts.AcquireLock, h *hold) (*contracts.Lease, error) {
	_, err := leases.Held(tx, c, h.fence)
	return &contracts.Lease{Fence: h.fence, LeaseExpiresAt: ops.Time(h.expires)}, err
}

// LeaseEnded frees a slot of each lock that the lease held.
func LeaseEnded(tx *store.Tx, lease *leases.Lease, expired bool) {
	if expired {
		tx.Note(store.LockLeaseLost)
	}
	for name := range strings.SplitSeq(lease.ID, separator) {
		if expired {
			tx.Emit(store.Event{Type: "lock.expired", Subject: name, Principal: lease.Holder})
		}
		key := store.K().Tail(name)
		l := table.Get(tx, key)
		l.fences = slices.DeleteFunc(l.fences, func(fence uint64) bool { return fence == lease.Fence })
		if len(l.fences) == 0 {
			table.Delete(tx, key)
		} else {
			table.Put(tx, key, l)
		}
		alone, withOthers := waitKeys(tx, name)
		tx.WakeOne(alone)
		tx.WakeAll(withOthers)
	}
}

func (l *lock) holders(tx *store.Tx) *holders {
	h := &holders{slots: l.slots}
	for _, fence := range l.fences {
		lease := leases.Get(tx, fence)
		h.holds = append(h.holds, hold{fence, lease.Expires, lease.Holder})
	}
	return h
}

func (h *holders) show(name string) (out contracts.Lock, size int) {
	out, size = contracts.Lock{Name: name, Slots: h.slots}, ops.TextSize(name)+64
	for _, hold := range h.holds {
		out.Holders = append(out.Holders, contracts.LockHolder{Holder: hold.holder, Fence: hold.fence, LeaseExpiresAt: ops.Time(hold.expires)})
		size += ops.TextSize(hold.holder) + 128
	}
	return out, size
}

func list(tx *store.Tx, _ *ops.Call, in *contracts.ListLocks) (*contracts.Page[contracts.Lock], error) {
	pager := ops.NewPager[contracts.Lock](in.Limit)
	add := func(name string, l *lock) bool {
		item, size := l.holders(tx).show(name)
		return pager.Add(item, name, size)
	}
	if in.Name != "" {
		if l := table.Get(tx, store.K().Tail(in.Name)); l != nil && in.Name > in.After {
			add(in.Name, l)
		}
		return pager.Page(), nil
	}
	for name, l := range table.After(tx, nil, store.Parts(in.After)) {
		if !add(name.Tail(), l) {
			break
		}
	}
	return pager.Page(), nil
}

func breakLock(tx *store.Tx, c *ops.Call, in *contracts.BreakLock) (*holders, error) {
	l := table.Get(tx, store.K().Tail(in.Name))
	if l == nil {
		return nil, contracts.ErrNotFound.Errorf("nobody holds a lock %q: lock.list gives those that are held", in.Name)
	}
	before := l.holders(tx)
	var accounts []string
	for _, fence := range l.fences {
		lease := leases.Get(tx, fence)
		accounts = append(accounts, lease.Holder)
		lease.End(tx)
		LeaseEnded(tx, lease, false)
	}
	ledger.Append(tx, contracts.LedgerLockBroken, c.Caller.Account, in.Name, ops.Object{}.Texts("holders", accounts))
	tx.Emit(store.Event{Type: "lock.broken", Subject: in.Name, Principal: c.Caller.Account})
	return before, nil
}

func showBroken(_ *store.Tx, _ *ops.Call, in *contracts.BreakLock, before *holders) (*contracts.Lock, error) {
	out, _ := before.show(in.Name)
	return &out, nil
}

// Reset ends the leases of the domain's locks until the command is busy, and
// reports whether none is left.
func Reset(tx *store.Tx) bool {
	for _, l := range table.Scan(tx, nil) {
		for _, fence := range l.fences {
			if tx.Busy() {
				return false
			}
			lease := leases.Get(tx, fence)
			lease.End(tx)
			LeaseEnded(tx, lease, false)
		}
	}
	return true
}
