package contracts

import (
	"cmp"
	"time"
)

// SignInPath is the path of a sign-in link. The secret follows as the fragment,
// which browsers do not send and so no proxy logs.
const SignInPath = "/signin"

// The operations on sign-in links. A link gives a person one token, which is no
// wider than that of the link's maker, and ends no later.
var (
	PersonAdd = declare[AddPerson, SignInLink]("person.add", write, MayAssignRoles,
		"Register a person with a role in this domain, and give a sign-in link. It is for an admin who is also a server admin.")
	SignInCreate = declare[CreateSignIn, SignInLink]("signin.create", write|swarmWide, MayUseSwarm,
		"Make a one-use sign-in link for the caller.")
	SignInRedeem = declare[RedeemSignIn, NewAccount]("signin.redeem", write|swarmWide|shrinks, MayUseSwarm,
		"Turn a sign-in link into a token, once. The link's secret, which follows its #, is the call's bearer token.")
)

// AddPerson is the input of person.add. A name in use gives conflict.
type AddPerson struct {
	Name         string   `json:"name" help:"Letters, digits and . _ - @."`
	Role         Role     `json:"role" help:"admin, learner, reader or agent."`
	AllowedTypes []string `json:"allowed_types,omitzero" help:"The data types that the person is limited to."`
	Expires      When     `json:"expires,omitzero" help:"A time or a duration, at which the link ends if it is not used (3d)."`
}

func (in *AddPerson) prepare() error {
	if in.Expires.IsZero() {
		in.Expires.In = Duration(3 * 24 * time.Hour)
	}
	return cmp.Or(
		checkAccountName(in.Name),
		checkChoice("role", in.Role, RoleAdmin, RoleLearner, RoleReader, RoleAgent),
		checkNames("allowed_types", &in.AllowedTypes, maxNames),
	)
}

// CreateSignIn is the input of signin.create.
type CreateSignIn struct {
	Account string `json:"account,omitzero" help:"Who signs in (the caller). A server admin may name a person who has no token."`
	Expires When   `json:"expires,omitzero" help:"A time or a duration, at which the link ends if it is not used (15m)."`
}

func (in *CreateSignIn) prepare() error {
	if in.Expires.IsZero() {
		in.Expires.In = Duration(15 * time.Minute)
	}
	return optionalName("account", in.Account)
}

// SignInLink is the output of person.add and signin.create.
type SignInLink struct {
	Link      string    `json:"link" help:"The argument of moot login. It is a secret."`
	ID        string    `json:"id" help:"The link's id, for token.revoke."`
	Account   string    `json:"account" help:"The person whom it signs in."`
	ExpiresAt time.Time `json:"expires_at" help:"When it ends."`
	Warnings  []string  `json:"warnings" help:"What will keep other machines from using it."`
}

func (out *SignInLink) secretField() *string { return &out.Link }

// RedeemSignIn is the input of signin.redeem. For 10 minutes, a repeat under
// the same idempotency key gives the same token.
type RedeemSignIn struct {
	Expires When `json:"expires,omitzero" help:"A time or a duration, at which the token ends (when that of the link's maker does)."`
}

func (*RedeemSignIn) prepare() error { return nil }
