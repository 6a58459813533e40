package contracts

import (
	"cmp"
	"time"
)

// The operations on accounts. A token that one of them gives is no wider than
// the caller's own, and ends no later.
var (
	AccountCreate = declare[CreateAccount, NewAccount]("account.create", write|swarmWide, MayManageAccounts,
		"Register a person or an agent, and give its first token.")
	AccountWhoami = declare[Whoami, Identity]("account.whoami", read|swarmWide, MayUseSwarm,
		"Show the caller's account and roles.")
	AccountList = declare[ListAccounts, Page[Account]]("account.list", read|swarmWide, MayManageAccounts,
		"List the swarm's accounts.")
	AccountSetServerAdmin = declare[SetServerAdmin, OneAccount]("account.set_server_admin", write|swarmWide|shrinks, MayMakeServerAdmin,
		"Make a person a server admin, or no longer one.")
	AccountDisable = declare[NameAccount, OneAccount]("account.disable", write|swarmWide|shrinks, MayManageAccounts,
		"End all tokens of an account, and let it have no new ones. It keeps its roles.")
	AccountEnable = declare[NameAccount, NewAccount]("account.enable", write|swarmWide, MayManageAccounts,
		"Let a disabled account act again, and give it a new token.")
	AccountReset = declare[NameAccount, NewAccount]("account.reset", write|swarmWide|shrinks, MayManageAccounts,
		"End all tokens of an account, and give it a new one.")
	AgentCreate = declare[CreateAgent, NewAccount]("agent.create", write, MayManageDomain,
		"Register an agent with the role agent in this domain, and give its first token.")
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
	Disabled    bool        `json:"disabled" help:"Whether it is kept from acting."`
	PublicKey   string      `json:"public_key,omitzero" help:"An agent's Ed25519 key, as base64."`
	CreatedBy   string      `json:"created_by,omitzero" help:"The account that registered it."`
	CreatedAt   time.Time   `json:"created_at" help:"When it was registered."`
}

// OneAccount is the output of operations on an account.
type OneAccount struct {
	Account Account `json:"account" help:"The account."`
}

// CreateAccount is the input of account.create. A name in use gives conflict.
type CreateAccount struct {
	Name string      `json:"name" help:"Letters, digits and . _ - @."`
	Kind AccountKind `json:"kind" help:"person or agent."`
}

func (in *CreateAccount) prepare() error {
	return cmp.Or(checkAccountName(in.Name), checkChoice("kind", in.Kind, KindPerson, KindAgent))
}

// CreateAgent is the input of agent.create. A name in use gives conflict. Once
// checked, PublicKey is base64.
type CreateAgent struct {
	Name      string `json:"name" help:"Letters, digits and . _ -. It may end in @ and the domain's name, which no other domain can use."`
	PublicKey string `json:"public_key,omitzero" help:"The Ed25519 key with which it signs: PEM, an OpenSSH line, base64 or hex."`
}

func (in *CreateAgent) prepare() error {
	return cmp.Or(checkAccountName(in.Name), checkPublicKey("public_key", &in.PublicKey))
}

func checkAccountName(name string) error {
	if name == SystemAccount {
		return ErrInvalid.Errorf(`"system" is the name under which moot itself acts: pick another`)
	}
	return checkHandle("name", name)
}

// NewAccount is the output of operations that give an account its only token.
type NewAccount struct {
	Account   Account   `json:"account" help:"The account."`
	TokenID   string    `json:"token_id" help:"The token's id, for token.revoke."`
	Token     string    `json:"token" help:"The token. The swarm keeps only its hash."`
	ExpiresAt time.Time `json:"expires_at,omitzero" help:"When the token ends, which is when the caller's does."`
	Only      []string  `json:"only,omitzero" help:"What the token is narrowed to, as the caller's is."`
}

func (out *NewAccount) secretField() *string { return &out.Token }

// Whoami is the input of account.whoami.
type Whoami struct {
	Stale bool `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (*Whoami) prepare() error { return nil }

// Identity is the output of account.whoami.
type Identity struct {
	Account   Account      `json:"account" help:"The caller's account."`
	TokenID   string       `json:"token_id" help:"The id of the token in use."`
	ExpiresAt time.Time    `json:"expires_at,omitzero" help:"When that token ends, if ever."`
	Only      []string     `json:"only,omitzero" help:"What that token is narrowed to, if anything."`
	Roles     []Assignment `json:"roles" help:"Its role in each domain that it belongs to."`
}

// ListAccounts is the input of account.list.
type ListAccounts struct {
	After string `json:"after,omitzero" help:"The next of the page before."`
	Limit int    `json:"limit,omitzero" help:"The most items on the page (100, at most 1000)."`
	Stale bool   `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *ListAccounts) prepare() error { return checkPage(in.After, &in.Limit) }

// NameAccount is the input of account.disable, account.enable and account.reset.
type NameAccount struct {
	Name string `json:"name" help:"The account."`
}

func (in *NameAccount) prepare() error { return CheckName("name", in.Name) }

// SetServerAdmin is the input of account.set_server_admin. A swarm keeps at
// least one server admin.
type SetServerAdmin struct {
	Name        string `json:"name" help:"The person."`
	ServerAdmin *bool  `json:"server_admin,omitzero" help:"False takes it away (true)."`
}

func (in *SetServerAdmin) prepare() error {
	in.ServerAdmin = cmp.Or(in.ServerAdmin, new(true))
	return CheckName("name", in.Name)
}
