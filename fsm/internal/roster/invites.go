package roster

import (
	"encoding/hex"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/ledger"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/timers"
)

// endedInviteKept is how long the holder of a dead invite can be told why.
const endedInviteKept = 7 * 24 * 3600 * timers.Second

var invites = store.SwarmTable[invite](store.Invites) // by id

type invite struct {
	hash      string
	createdBy string
	expires   int64
	revokedAt int64
	used      int
}

func (v *invite) Fields(c *store.Codec) {
	store.String(c, 1, &v.hash)
	store.String(c, 2, &v.createdBy)
	store.Int(c, 3, &v.expires)
	store.Int(c, 4, &v.revokedAt)
	store.Int(c, 5, &v.used)
}

type inviteReceipt struct {
	id, nonce string
	expires   int64
}

func (r *inviteReceipt) Fields(c *store.Codec) {
	store.String(c, 1, &r.id)
	store.String(c, 2, &r.nonce)
	store.Int(c, 3, &r.expires)
}

// Register adds the area's operations.
func Register(r *ops.Registry) {
	ops.Write(r, contracts.InviteCreate, createInvite, showNewInvite)
	ops.Read(r, contracts.InviteList, listInvites)
	ops.Write(r, contracts.InviteRevoke, revokeInvite, showRevoked)
}

func (v *invite) removal(id string) timers.Timer {
	ended := v.expires
	if v.revokedAt != 0 {
		ended = min(ended, v.revokedAt)
	}
	return timers.Timer{Due: ended + endedInviteKept, Kind: timers.InviteRemoval, ID: id}
}

func (v *invite) show(id string) contracts.Invite {
	return contracts.Invite{ID: id, CreatedBy: v.createdBy, ExpiresAt: ops.Time(v.expires), Revoked: v.revokedAt != 0, Used: v.used}
}

func createInvite(tx *store.Tx, c *ops.Call, in *contracts.CreateInvite) (*inviteReceipt, error) {
	id := access.SecretID(c.SecretHash)
	expires, err := access.Sooner(tx, in.Expires, c.Caller.TokenExpires)
	if err != nil {
		return nil, err
	}
	v := &invite{hash: string(c.SecretHash[:]), createdBy: c.Caller.Account, expires: expires}
	if c.SecretHash == [32]byte{} || invites.Get(tx, store.K().Tail(id)) != nil {
		return nil, contracts.ErrConflict.Errorf("the new invite is empty or in use already: try again")
	}
	invites.Put(tx, store.K().Tail(id), v)
	v.removal(id).Set(tx)
	ledger.Append(tx, contracts.LedgerInviteCreated, c.Caller.Account, id, ops.Object{}.Time("expires_at", v.expires))
	return &inviteReceipt{id, string(c.Nonce[:]), v.expires}, nil
}

func showNewInvite(_ *store.Tx, _ *ops.Call, _ *contracts.CreateInvite, r *inviteReceipt) (*contracts.NewInvite, error) {
	return &contracts.NewInvite{Invite: hex.EncodeToString([]byte(r.nonce)), ID: r.id, ExpiresAt: ops.Time(r.expires), Warnings: []string{}}, nil
}

func listInvites(tx *store.Tx, _ *ops.Call, in *contracts.ListInvites) (*contracts.Page[contracts.Invite], error) {
	pager := ops.NewPager[contracts.Invite](in.Limit)
	for id, v := range invites.After(tx, nil, store.Parts(in.After)) {
		if !pager.Add(v.show(id.Tail()), id.Tail(), 0) {
			break
		}
	}
	return pager.Page(), nil
}

func revokeInvite(tx *store.Tx, c *ops.Call, in *contracts.RevokeInvite) (*invite, error) {
	v := invites.Get(tx, store.K().Tail(in.ID))
	if v == nil {
		return nil, contracts.ErrNotFound.Errorf("there is no invite %q: invite.list gives the ids", in.ID)
	}
	if v.revokedAt == 0 {
		v.removal(in.ID).Cancel(tx)
		v.revokedAt = tx.Now
		v.removal(in.ID).Set(tx)
		invites.Put(tx, store.K().Tail(in.ID), v)
		ledger.Append(tx, contracts.LedgerInviteRevoked, c.Caller.Account, in.ID, nil)
	}
	v.hash = ""
	return v, nil
}

func showRevoked(_ *store.Tx, _ *ops.Call, in *contracts.RevokeInvite, v *invite) (*contracts.Invite, error) {
	out := v.show(in.ID)
	return &out, nil
}

// RemoveInvite is the callback of timers.InviteRemoval.
func RemoveInvite(tx *store.Tx, id string) {
	if v := invites.Get(tx, store.K().Tail(id)); v != nil && v.removal(id).Due <= tx.Now {
		invites.Delete(tx, store.K().Tail(id))
	}
}

// Redeem admits a member that shows an invite's secret.
func Redeem(tx *store.Tx, hash [32]byte, in Member, replaces string) error {
	const remedy = `run "moot invite" on a member for a new one`
	key := store.K().Tail(access.SecretID(hash))
	v := invites.Get(tx, key)
	switch {
	case v == nil || v.hash != string(hash[:]):
		return contracts.ErrUnauthenticated.Errorf("the invite is not known to this swarm: %s", remedy)
	case v.revokedAt != 0:
		return contracts.ErrUnauthenticated.Errorf("the invite was revoked: %s", remedy)
	case v.expires <= tx.Now:
		return contracts.ErrUnauthenticated.Errorf("the invite expired at %s: %s", ops.Time(v.expires).Format(time.RFC3339), remedy)
	}
	if Find(tx, in.ID) == nil {
		ledger.Append(tx, contracts.LedgerInviteUsed, "", access.SecretID(hash), ops.Object{}.Text("member_id", in.ID))
		v.used++
		invites.Put(tx, key, v)
	}
	return Admit(tx, in, replaces)
}
