package workloads

import (
	"time"

	"github.com/moot/moot/contracts"
)

const (
	locks = 3
	// lockLease outlasts a round and any jump of the clock, so only calls end a hold.
	lockLease = contracts.Duration(time.Hour)
)

// lock takes a lock, and writes under its fence, also after it has let go.
func lock(c *Caller) {
	number := c.IntN(locks)
	name := c.Name("lock", number)
	write := func(fence uint64) {
		_, _ = Under(c, fence, contracts.StatePut, contracts.PutState{Key: c.Name("guarded", number), Value: c.Payload()})
	}
	lease, problem := Do(c, contracts.LockAcquire, contracts.AcquireLock{Name: name, Lease: lockLease, Wait: c.Wait()})
	if problem != nil {
		// Taking it away makes stale fences, and frees a lock whose holder never heard.
		switch luck := c.IntN(8); {
		case problem.Code != contracts.ErrLockHeld:
		case luck == 0:
			_, _ = Do(c, contracts.LockBreak, contracts.BreakLock{Name: name})
		case luck < 3:
			_, _ = Do(c, contracts.LeaseRelease, contracts.ReleaseLease{Fence: problem.Fence})
		default:
			_, _ = Do(c, contracts.LockList, contracts.ListLocks{Name: name})
		}
		return
	}
	for range 2 {
		switch c.Rest(20 * time.Millisecond); c.IntN(4) {
		case 0:
			_, _ = Do(c, contracts.LeaseRenew, contracts.RenewLease{Fence: lease.Fence})
		case 1:
			_, _ = Do(c, contracts.LeaseCheck, contracts.CheckLease{Fence: lease.Fence})
		default:
			write(lease.Fence)
		}
	}
	_, _ = Do(c, contracts.LeaseRelease, contracts.ReleaseLease{Fence: lease.Fence})
	if c.OneIn(4) {
		write(lease.Fence)
	}
}

func settleLocks(c *Caller) error {
	for number := range locks {
		if _, problem := Do(c, contracts.LockList, contracts.ListLocks{Name: c.Name("lock", number)}); problem != nil {
			return problem
		}
		if err := readKey(c, c.Name("guarded", number)); err != nil {
			return err
		}
	}
	return nil
}
