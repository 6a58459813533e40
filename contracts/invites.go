package contracts

import "time"

// The operations on invites, by which nodes join.
var (
	InviteCreate = declare[CreateInvite, NewInvite]("invite.create", write|swarmWide|shrinks, MayManageSwarm,
		"Make an invite with which other nodes can join.")
	InviteList = declare[ListInvites, Page[Invite]]("invite.list", read|swarmWide, MayManageSwarm,
		"List the invites, without their secrets.")
	InviteRevoke = declare[RevokeInvite, Invite]("invite.revoke", write|swarmWide|shrinks, MayManageSwarm,
		"End an invite. Nodes that joined with it stay.")
)

// Invite describes an invite without its secret. One that has expired or was
// revoked is kept for 7 days, so that its holder can be told why it fails.
type Invite struct {
	ID        string    `json:"id" help:"The invite's id."`
	CreatedBy string    `json:"created_by" help:"The account that made it."`
	ExpiresAt time.Time `json:"expires_at" help:"When it ends."`
	Revoked   bool      `json:"revoked" help:"Whether it was revoked."`
	Used      int       `json:"used" help:"How many nodes have joined with it."`
}

// CreateInvite is the input of invite.create.
type CreateInvite struct {
	Expires When `json:"expires,omitzero" help:"A time or a duration (1h). Until then any number of nodes can join with it."`
}

func (in *CreateInvite) prepare() error {
	if in.Expires.IsZero() {
		in.Expires.In = Duration(time.Hour)
	}
	return nil
}

// NewInvite is the output of invite.create.
type NewInvite struct {
	Invite    string    `json:"invite" help:"The argument of moot join. It is a secret."`
	ID        string    `json:"id" help:"The invite's id, for invite.revoke."`
	ExpiresAt time.Time `json:"expires_at" help:"When it ends."`
	Warnings  []string  `json:"warnings" help:"What will keep other machines from using it."`
}

func (out *NewInvite) secretField() *string { return &out.Invite }

// ListInvites is the input of invite.list.
type ListInvites struct {
	After string `json:"after,omitzero" help:"The next of the page before."`
	Limit int    `json:"limit,omitzero" help:"The most items on the page (100, at most 1000)."`
	Stale bool   `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *ListInvites) prepare() error { return checkPage(in.After, &in.Limit) }

// RevokeInvite is the input of invite.revoke.
type RevokeInvite struct {
	ID string `json:"id" help:"The invite's id."`
}

func (in *RevokeInvite) prepare() error { return CheckName("id", in.ID) }
