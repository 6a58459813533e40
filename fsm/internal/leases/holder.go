package leases

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// Register adds the operations by which a holder keeps its lease or gives it up.
func (o Owners) Register(r *ops.Registry) {
	ops.Write(r, contracts.LeaseRenew, o.renew, showRenewed)
	ops.Write(r, contracts.LeaseRelease, o.release, ops.NoAnswer)
	ops.Read(r, contracts.LeaseCheck, check)
}

func (o Owners) renew(tx *store.Tx, c *ops.Call, in *contracts.RenewLease) (*store.Count, error) {
	l, err := Held(tx, c, in.Fence)
	if err != nil {
		return nil, err
	}
	if len(in.Progress) > 0 {
		report := o[l.Kind].Progress
		if report == nil {
			return nil, contracts.ErrInvalid.Errorf("progress is for the lease of a task, and fence %d is none: leave it out", in.Fence)
		}
		report(tx, l, in.Progress)
	}
	l.renewed, l.graced = tx.Now, false
	l.restart(tx, tx.Now)
	return &store.Count{N: l.Expires}, nil
}

// showRenewed refuses a repeat that comes after the lease has ended: its holder
// would take the first answer for a new term.
func showRenewed(tx *store.Tx, c *ops.Call, in *contracts.RenewLease, expires *store.Count) (*contracts.Lease, error) {
	_, err := Held(tx, c, in.Fence)
	return &contracts.Lease{Fence: in.Fence, LeaseExpiresAt: ops.Time(expires.N)}, err
}

func (o Owners) release(tx *store.Tx, c *ops.Call, in *contracts.ReleaseLease) (*store.Empty, error) {
	l, err := Held(tx, c, in.Fence)
	if err != nil {
		return nil, err
	}
	o.Release(tx, l)
	return &store.Empty{}, nil
}

// Release ends a lease as if its holder had given it up.
func (o Owners) Release(tx *store.Tx, l *Lease) {
	l.End(tx)
	o[l.Kind].Ended(tx, l, false)
}

func check(tx *store.Tx, c *ops.Call, in *contracts.CheckLease) (*contracts.Lease, error) {
	l, err := Held(tx, c, in.Fence)
	if err != nil {
		return nil, err
	}
	return l.Show(), nil
}
