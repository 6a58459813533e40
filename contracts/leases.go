package contracts

import (
	"cmp"
	"encoding/json"
	"time"
)

// The operations on the lease of a task or a lock. Each is for its holder
// only, and gives stale_fence once the lease has ended.
var (
	LeaseRenew = declare[RenewLease, Lease]("lease.renew", write|shrinks, MayCoordinate,
		"Give a lease a full term again.")
	LeaseRelease = declare[ReleaseLease, Empty]("lease.release", write|shrinks, MayCoordinate,
		"Give up a lock, or hand a task back at no cost of an attempt.")
	LeaseCheck = declare[CheckLease, Lease]("lease.check", read, MayCoordinate,
		"Ask whether a lease is still the caller's.")
)

// Lease is an exclusive hold.
type Lease struct {
	Fence          uint64    `json:"fence" help:"Higher than that of every earlier lease in the swarm."`
	LeaseExpiresAt time.Time `json:"lease_expires_at" help:"When the lease ends unless it is renewed."`
}

// RenewLease is the input of lease.renew.
type RenewLease struct {
	Fence    uint64          `json:"fence" help:"The lease."`
	Progress json.RawMessage `json:"progress,omitzero" help:"For a task: any JSON, which is its result if the deadline comes first."`
}

func (in *RenewLease) prepare() error {
	return cmp.Or(checkFence(in.Fence), checkPayload("progress", &in.Progress))
}

// ReleaseLease is the input of lease.release.
type ReleaseLease struct {
	Fence uint64 `json:"fence" help:"The lease."`
}

func (in *ReleaseLease) prepare() error { return checkFence(in.Fence) }

// CheckLease is the input of lease.check.
type CheckLease struct {
	Fence uint64 `json:"fence" help:"The lease."`
	Stale bool   `json:"stale,omitzero" help:"Answer from this node's copy, which may not know yet that the lease has ended."`
}

func (in *CheckLease) prepare() error { return checkFence(in.Fence) }
