package contracts

import (
	"cmp"
	"time"
)

// The operations on accounts and tokens. An account manages the tokens of
// itself and of the agents that it created.
var (
	AccountCreate = declare[CreateAccount, NewAccount]("account.create", write|swarmWide, MayManageAccounts,
		"Register a person or an agent, and give its first token.")
	AccountWhoami = declare[Whoami, Identity]("account.whoami", read|swarmWide, MayUseSwarm,
		"Show the caller's account and roles.")
	AgentCreate = declare[CreateAgent, NewAccount]("agent.create", write, MayManageDomain,
		"Register an agent with the role agent in this domain, and give its first token.")
	TokenCreate = declare[CreateToken, NewToken]("token.create", write|swarmWide, MayUseSwarm,
		"Make a token for the caller, or for an agent that it created.")
	TokenList = declare[ListTokens, Page[Token]]("token.list", read|swarmWide, MayUseSwarm,
		"List an account's tokens, without their secrets.")
	TokenRevoke = declare[RevokeToken, Empty]("token.revoke", write|swarmWide|shrinks, MayUseSwarm,
		"End a token, and the calls that wait under it.")
)

// AccountKind tells people from programs.
type AccountKind string

// The kinds.
const (
	KindPerson AccountKind = "person"
	KindAgent  AccountKind = "agent"
)

// Account is a person or an agent. Its name is unique in the swarm.
type Account struct {
	Name        string      `json:"name" help:"The account's name."`
	Kind        AccountKind `json:"kind" help:"person or agent."`
	ServerAdmin bool        `json:"server_admin" help:"Whether it runs the swarm."`
	CreatedBy   string      `json:"created_by,omitzero" help:"The account that registered it."`
	CreatedAt   time.Time   `json:"created_at" help:"When it was registered."`
}

// CreateAccount is the input of account.create. A name in use gives conflict.
type CreateAccount struct {
	Name string      `json:"name" help:"Letters, digits and . _ - @."`
	Kind AccountKind `json:"kind" help:"person or agent."`
}

func (in *CreateAccount) prepare() error {
	return cmp.Or(checkAccountName(in.Name), checkChoice("kind", in.Kind, KindPerson, KindAgent))
}

// CreateAgent is the input of agent.create. A name in use gives conflict.
type CreateAgent struct {
	Name string `json:"name" help:"Letters, digits and . _ - @."`
}

func (in *CreateAgent) prepare() error { return checkAccountName(in.Name) }

func checkAccountName(name string) error {
	if name == SystemAccount {
		return ErrInvalid.Errorf(`"system" is the name under which moot itself acts: pick another`)
	}
	return checkHandle("name", name)
}

// NewAccount is the output of account.create and agent.create.
type NewAccount struct {
	Account Account `json:"account" help:"The account."`
	TokenID string  `json:"token_id" help:"The token's id, for token.revoke."`
	Token   string  `json:"token" help:"The token. The swarm keeps only its hash."`
}

func (out *NewAccount) secretField() *string { return &out.Token }

// Whoami is the input of account.whoami.
type Whoami struct {
	Stale bool `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (*Whoami) prepare() error { return nil }

// Identity is the output of account.whoami.
type Identity struct {
	Account Account      `json:"account" help:"The caller's account."`
	TokenID string       `json:"token_id" help:"The id of the token in use."`
	Roles   []Assignment `json:"roles" help:"Its role in each domain that it belongs to."`
}

// Token describes a token without its secret.
type Token struct {
	ID        string    `json:"id" help:"The token's id."`
	Account   string    `json:"account" help:"The account that it acts as."`
	CreatedAt time.Time `json:"created_at" help:"When it was made."`
	ExpiresAt time.Time `json:"expires_at,omitzero" help:"When it ends, if ever."`
}

// CreateToken is the input of token.create.
type CreateToken struct {
	Account string `json:"account,omitzero" help:"The account that it acts as (the caller)."`
	Expires When   `json:"expires,omitzero" help:"A time or a duration. It never outlasts the caller's own token."`
}

func (in *CreateToken) prepare() error { return optionalName("account", in.Account) }

// NewToken is the output of token.create.
type NewToken struct {
	ID        string    `json:"id" help:"The token's id, for token.revoke."`
	Token     string    `json:"token" help:"The token. The swarm keeps only its hash."`
	ExpiresAt time.Time `json:"expires_at,omitzero" help:"When it ends, if ever."`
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
