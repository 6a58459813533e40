package ops

import (
	"encoding/json"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/store"
)

// Call is what a handler knows beside its input, and what it reports beside its
// receipt.
type Call struct {
	Caller Principal
	// Fence is a lease that has been checked to be the caller's, or zero.
	Fence uint64
	// Seed is the proposer's randomness.
	Seed [16]byte
	// Nonce and SecretHash stand for the secret that the operation mints.
	Nonce      [16]byte
	SecretHash [32]byte
	// Trace is the span of the call, if it has one.
	Trace contracts.TraceParent
	// Verdict is the leader's, for Settle.
	Verdict Verdict
	// NoTerms says that the domain is known to have no contract, and not to be strict.
	NoTerms bool
	// OnBehalf says that the swarm makes the call in the caller's name.
	OnBehalf bool

	// WaitOn is set by a handler that could not do its job yet. Its output or
	// error is the answer if the wait runs out, and is not stored.
	WaitOn []store.WaitKey
	// Granted lists the fences of the leases that the call was given.
	Granted []uint64
	// Unchecked is set by Settle when the call lacks a verdict.
	Unchecked bool
	// CheckDue is set by a read that found cadence misses yet to be reported.
	CheckDue bool
}

// Principal is an account, as it acts through one token in one domain or on
// the swarm as a whole.
type Principal struct {
	Account      string
	Kind         contracts.AccountKind
	TokenID      string
	TokenExpires int64 // zero for never
	Only         contracts.Narrowing
	ServerAdmin  bool
	Builtin      bool // an agent inside the nodes, which has no account

	Domain       string // empty on the swarm as a whole
	Role         contracts.Role
	AllowedTypes []string
	Under        *Mandate // of a built-in agent that calls under a fence
}

// Decide is the one reader of the permission matrix. In a domain only the role
// there counts: a server admin sees no domain's content.
func (p *Principal) Decide(permission contracts.Permission) contracts.Decision {
	switch {
	case p.Domain != "":
		return contracts.Decide(p.Role, permission)
	case p.ServerAdmin:
		return contracts.Decide(contracts.RoleServerAdmin, permission)
	case permission == contracts.MayUseSwarm:
		return contracts.Allowed
	default:
		return contracts.Denied
	}
}

// OnSwarm gives the same account outside any domain.
func (p Principal) OnSwarm() *Principal {
	p.Domain, p.Role, p.AllowedTypes = "", "", nil
	return &p
}

// May reports whether the matrix allows something.
func (p *Principal) May(permission contracts.Permission) bool {
	return p.Decide(permission) != contracts.Denied
}

// NoAnswer is the answer of a write whose output is empty.
func NoAnswer[In, R any](*store.Tx, *Call, *In, *R) (*contracts.Empty, error) {
	return &contracts.Empty{}, nil
}

// Time turns a stored time into an output's. Zero stays the zero time.
func Time(micros int64) time.Time {
	if micros == 0 {
		return time.Time{}
	}
	return time.UnixMicro(micros).UTC()
}

// Past turns a time from another swarm into a stored one, which is not ahead of this swarm's.
func Past(tx *store.Tx, t time.Time) int64 { return max(0, min(t.UnixMicro(), tx.Now)) }

// Micros turns an input's duration into a stored one.
func Micros(d contracts.Duration) int64 { return time.Duration(d).Microseconds() }

// Moment turns an input's moment into a stored time, or zero if there is none.
func Moment(tx *store.Tx, w contracts.When) int64 {
	if w.IsZero() {
		return 0
	}
	return w.From(time.UnixMicro(tx.Now)).UnixMicro()
}

// JSON turns a stored payload into an output's. None is nil.
func JSON(stored string) json.RawMessage {
	if stored == "" {
		return nil
	}
	return json.RawMessage(stored)
}

// List returns items, but never nil, which JSON would show as null.
func List[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
