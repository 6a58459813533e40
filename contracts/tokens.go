package contracts

import (
	"cmp"
	"time"
)

// MaxTokens is how many tokens and sign-in links one account may have at a time.
const MaxTokens = 10_000

// The operations on tokens. An account manages the tokens of itself and of the
// agents that it created.
var (
	TokenCreate = declare[CreateToken, NewToken]("token.create", write|swarmWide, MayUseSwarm,
		"Make a token for the caller, or for an agent that it created.")
	TokenList = declare[ListTokens, Page[Token]]("token.list", read|swarmWide, MayUseSwarm,
		"List an account's tokens, without their secrets.")
	TokenRevoke = declare[RevokeToken, Empty]("token.revoke", write|swarmWide|shrinks, MayUseSwarm,
		"End a token or a sign-in link, and the calls that wait under it.")
)

// Token describes a token without its secret.
type Token struct {
	ID         string    `json:"id" help:"The token's id."`
	Account    string    `json:"account" help:"The account that it acts as."`
	CreatedAt  time.Time `json:"created_at" help:"When it was made."`
	ExpiresAt  time.Time `json:"expires_at,omitzero" help:"When it ends, if ever."`
	Only       []string  `json:"only,omitzero" help:"What it is narrowed to, if anything."`
	SignInLink bool      `json:"sign_in_link,omitzero" help:"It is a sign-in link that has not been used."`
}

// CreateToken is the input of token.create.
type CreateToken struct {
	Account string   `json:"account,omitzero" help:"The account that it acts as (the caller)."`
	Expires When     `json:"expires,omitzero" help:"A time or a duration. It never outlasts the caller's own token."`
	Only    []string `json:"only,omitzero" help:"The only operations that it may call, each with an optional name, such as lock.acquire:deploy (those of the caller's token)."`
}

func (in *CreateToken) prepare() error {
	return cmp.Or(optionalName("account", in.Account), checkOnly(&in.Only))
}

// NewToken is the output of token.create.
type NewToken struct {
	ID        string    `json:"id" help:"The token's id, for token.revoke."`
	Token     string    `json:"token" help:"The token. The swarm keeps only its hash."`
	ExpiresAt time.Time `json:"expires_at,omitzero" help:"When it ends, if ever."`
	Only      []string  `json:"only,omitzero" help:"What it is narrowed to, if anything."`
}

func (out *NewToken) secretField() *string { return &out.Token }

// ListTokens is the input of token.list.
type ListTokens struct {
	Account string `json:"account,omitzero" help:"Whose tokens (the caller's)."`
	After   string `json:"after,omitzero" help:"The next of the page before."`
	Limit   int    `json:"limit,omitzero" help:"The most items on the page (100, at most 1000)."`
	Stale   bool   `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *ListTokens) prepare() error {
	return cmp.Or(optionalName("account", in.Account), checkPage(in.After, &in.Limit))
}

// RevokeToken is the input of token.revoke.
type RevokeToken struct {
	ID string `json:"id" help:"The token's id."`
}

func (in *RevokeToken) prepare() error { return CheckName("id", in.ID) }
