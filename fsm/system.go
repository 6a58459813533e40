package fsm

import (
	"reflect"

	"github.com/moot/moot/contracts"
)

// The system commands. Each is harmless to repeat, and its output is
// *contracts.Empty unless its function says otherwise.
const (
	opFound        = "system.found"
	opFireTimers   = "system.fire_timers"
	opAdmit        = "system.admit_member"
	opUpdate       = "system.update_member"
	opRedeem       = "system.redeem_invite"
	opAdvance      = "system.advance_member"
	opRaiseVersion = "system.raise_version"
	opUndeliver    = "system.undeliver"
	opOwnerToken   = "system.replace_owner_token"
	opIncarnation  = "system.new_incarnation"
	opAddToken     = "system.add_owner_token"
	opJump         = "system.jump_counters"
	opBallot       = "system.cast_ballot"
	opGossipKey    = "system.record_gossip_key"
)

// Embedding contracts.Empty makes a struct an input.
type (
	founding struct {
		contracts.Empty
		OwnerToken [32]byte `json:"owner_token"`
		Members    []Member `json:"members"`
	}
	admission struct {
		contracts.Empty
		Member   Member   `json:"member"`
		Replaces string   `json:"replaces"`
		Invite   [32]byte `json:"invite"`
	}
	departure struct {
		contracts.Empty
		ID    string      `json:"id"`
		State MemberState `json:"state"`
	}
	upgrade struct {
		contracts.Empty
		Version uint16 `json:"version"`
	}
	rotation struct {
		contracts.Empty
		Account string `json:"account"`
		KeyID   string `json:"key_id"`
	}
	lostAnswer struct {
		contracts.Empty
		Call Command `json:"call"`
	}
)

var systemInputs = map[string]reflect.Type{
	opFound:        reflect.TypeFor[founding](),
	opFireTimers:   reflect.TypeFor[contracts.Empty](),
	opAdmit:        reflect.TypeFor[admission](),
	opUpdate:       reflect.TypeFor[admission](),
	opRedeem:       reflect.TypeFor[admission](),
	opAdvance:      reflect.TypeFor[departure](),
	opRaiseVersion: reflect.TypeFor[upgrade](),
	opUndeliver:    reflect.TypeFor[lostAnswer](),
	opOwnerToken:   reflect.TypeFor[founding](),
	opIncarnation:  reflect.TypeFor[founding](),
	opAddToken:     reflect.TypeFor[founding](),
	opBallot:       reflect.TypeFor[memberBallot](),
	opGossipKey:    reflect.TypeFor[rotation](),
	opJump:         reflect.TypeFor[contracts.Empty](),
	opPing:         reflect.TypeFor[ping](),
	opCheckCadence: reflect.TypeFor[cadenceCheck](),
	opNoteAbsence:  reflect.TypeFor[absenceNote](),
}

func system(op string, in contracts.Input) Command { return Command{Op: op, System: true, Input: in} }

// Found creates the domain "default" and the person "owner", whose token has
// this SHA-256, and admits the first members. Only the first Found does anything.
func Found(ownerToken [32]byte, members ...Member) Command {
	return system(opFound, &founding{OwnerToken: ownerToken, Members: members})
}

// FireTimers runs the timers that are due at the entry's time, or as many of
// them as one entry should.
func FireTimers() Command { return system(opFireTimers, &contracts.Empty{}) }

// AdmitMember adds a member, or updates the one with its id; one that is
// leaving or removed is denied. If replaces is the id of a dead namesake, that
// one starts leaving. A name that is still taken gets a number. The output is
// the *Member as admitted.
func AdmitMember(m Member, replaces string) Command {
	return system(opAdmit, &admission{Member: m, Replaces: replaces})
}

// UpdateMember is AdmitMember for one that is in the roster, and not_found for
// another. A member that asks for a name that is taken keeps the one it has.
func UpdateMember(m Member) Command { return system(opUpdate, &admission{Member: m}) }

// RedeemInvite is AdmitMember for the holder of the invite whose secret has this
// SHA-256. One that is unknown, expired or revoked is unauthenticated, with the
// reason. Probe tells that without a write to the log.
func RedeemInvite(secretHash [32]byte, m Member, replaces string) Command {
	return system(opRedeem, &admission{Member: m, Replaces: replaces, Invite: secretHash})
}

// MarkLeaving starts a member on its way out, and frees its name.
func MarkLeaving(id string) Command {
	return system(opAdvance, &departure{ID: id, State: MemberLeaving})
}

// MarkRemoved ends a membership for good.
func MarkRemoved(id string) Command {
	return system(opAdvance, &departure{ID: id, State: MemberRemoved})
}

// RaiseVersion raises SwarmVersion. It is for when all voters know that version.
func RaiseVersion(version uint16) Command { return system(opRaiseVersion, &upgrade{Version: version}) }

// Undeliver takes back a command whose Granted result could not be delivered:
// its leases are released, and its key is free to be used again. It does nothing
// if the command has no key, or if a repeat has been answered in between.
func Undeliver(c Command) Command {
	call := Command{Op: c.Op, Domain: c.Domain, Token: c.Token, Key: c.Key, KeyMadeUp: c.KeyMadeUp, Fence: c.Fence, Seed: c.Seed}
	return system(opUndeliver, &lostAnswer{Call: call})
}

// ReplaceOwnerToken revokes all the owner's tokens, and adds one with this SHA-256.
func ReplaceOwnerToken(hash [32]byte) Command {
	return system(opOwnerToken, &founding{OwnerToken: hash})
}

// NewIncarnation cuts a restored state off from the swarm that it came from.
// All leases are released, fences jump to at least the entry's time in
// microseconds, invites are forgotten, and the roster is just these members.
// Offline, Apply it as the entry after Applied, and Flush.
func NewIncarnation(members ...Member) Command {
	return system(opIncarnation, &founding{Members: members})
}

// AddOwnerToken gives the owner one more token, with this SHA-256.
func AddOwnerToken(hash [32]byte) Command { return system(opAddToken, &founding{OwnerToken: hash}) }

// RecordGossipKey puts a rotation of the gossip key in the swarm's ledger. The
// key itself stays out of the log.
func RecordGossipKey(account, keyID string) Command {
	return system(opGossipKey, &rotation{Account: account, KeyID: keyID})
}

// JumpCounters lifts fences and state versions to at least the entry's time in
// microseconds, and so above all that another incarnation has given until then.
func JumpCounters() Command { return system(opJump, &contracts.Empty{}) }
