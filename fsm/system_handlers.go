package fsm

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/approvals"
	"github.com/moot/moot/fsm/internal/idempotency"
	"github.com/moot/moot/fsm/internal/leases"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/proposals"
	"github.com/moot/moot/fsm/internal/roster"
	"github.com/moot/moot/fsm/internal/state"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/tasks"
	"github.com/moot/moot/fsm/internal/timers"
)

func registerSystem(r *ops.Registry, owners leases.Owners, callbacks map[timers.Kind]timers.Callback) {
	ops.System(r, opFound, found, nil)
	ops.System(r, opFireTimers, func(tx *store.Tx, _ *contracts.Empty) error {
		timers.Fire(tx, callbacks, r.Atomically)
		return nil
	}, nil)
	ops.System(r, opAdmit, func(tx *store.Tx, in *admission) error {
		return roster.Admit(tx, in.Member, in.Replaces)
	}, showMember)
	ops.System(r, opUpdate, func(tx *store.Tx, in *admission) error {
		return roster.Update(tx, in.Member)
	}, showMember)
	ops.System(r, opRedeem, func(tx *store.Tx, in *admission) error {
		return roster.Redeem(tx, in.Invite, in.Member, in.Replaces)
	}, showMember)
	ops.System(r, opAdvance, func(tx *store.Tx, in *departure) error {
		roster.Advance(tx, in.ID, in.State)
		return nil
	}, nil)
	ops.System(r, opRaiseVersion, raiseVersion, nil)
	ops.System(r, opUndeliver, func(tx *store.Tx, in *lostAnswer) error {
		undeliver(tx, &in.Call, owners)
		return nil
	}, nil)
	ops.System(r, opOwnerToken, func(tx *store.Tx, in *founding) error {
		return access.ReplaceOwnerToken(tx, in.OwnerToken)
	}, nil)
	ops.System(r, opAddToken, func(tx *store.Tx, in *founding) error {
		return access.AddOwnerToken(tx, in.OwnerToken)
	}, nil)
	ops.System(r, opBallot, func(tx *store.Tx, in *memberBallot) error {
		return proposals.VoteAsMember(tx, in.Member, in.Domain, &in.Ballot)
	}, nil)
	ops.System(r, opGossipKey, func(tx *store.Tx, in *rotation) error {
		roster.RecordGossipKey(tx, in.Account, in.KeyID)
		return nil
	}, nil)
	ops.System(r, opJump, func(tx *store.Tx, _ *contracts.Empty) error {
		leases.JumpFences(tx)
		state.JumpVersions(tx)
		return nil
	}, nil)
	ops.System(r, opIncarnation, func(tx *store.Tx, in *founding) error {
		owners.StartOver(tx)
		roster.Clear(tx)
		access.RecordRestore(tx)
		approvals.StartOver(tx)
		proposals.StartOver(tx)
		return admitAll(tx, in.Members)
	}, nil)
}

func found(tx *store.Tx, in *founding) error {
	if roster.Version(tx) != 0 {
		return nil
	}
	roster.RaiseVersion(tx, tx.Version)
	if err := access.Found(tx, in.OwnerToken); err != nil {
		return err
	}
	return admitAll(tx, in.Members)
}

func admitAll(tx *store.Tx, members []Member) error {
	for _, m := range members {
		if err := roster.Admit(tx, m, ""); err != nil {
			return err
		}
	}
	return nil
}

func showMember(tx *store.Tx, in *admission) contracts.Output { return roster.Find(tx, in.Member.ID) }

func raiseVersion(tx *store.Tx, in *upgrade) error {
	if roster.Version(tx) == 0 {
		return contracts.ErrConflict.Errorf("the swarm is not founded yet")
	}
	roster.RaiseVersion(tx, in.Version)
	return nil
}

// undeliver leaves the leases to expire if it cannot tell that they are unseen.
func undeliver(tx *store.Tx, c *Command, owners leases.Owners) {
	op, err := contracts.Lookup(c.Op)
	if err != nil {
		return
	}
	caller, err := authorize(tx, nil, c, op)
	if err != nil {
		return
	}
	slot := idempotency.Find(tx, caller.Account, c.Key, c.KeyMadeUp)
	outcome := slot.Outcome()
	if outcome == nil || len(outcome.Granted) == 0 || outcome.Try != tryOf(c.Seed) {
		return
	}
	domain := tx.Domain()
	for _, fence := range outcome.Granted {
		if inDomain := tasks.EnterHold(tx, fence) || domain != store.Swarm; !inDomain {
			continue
		}
		if l := leases.Get(tx, fence); l != nil {
			owners.Release(tx, l)
		}
		tx.Bind(domain)
	}
	slot.Forget(tx)
}
