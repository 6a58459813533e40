package client

import (
	"context"

	"github.com/moot/moot/contracts"
)

// AccountCreate registers a person or an agent, and gives its first token.
func (c *Client) AccountCreate(ctx context.Context, in contracts.CreateAccount, opts ...Option) (contracts.NewAccount, error) {
	return Do(ctx, c, contracts.AccountCreate, in, opts...)
}

// AccountWhoami shows the caller's account and roles.
func (c *Client) AccountWhoami(ctx context.Context, in contracts.Whoami, opts ...Option) (contracts.Identity, error) {
	return Do(ctx, c, contracts.AccountWhoami, in, opts...)
}

// AgentCreate registers an agent with the role agent in this domain, and gives
// its first token.
func (c *Client) AgentCreate(ctx context.Context, in contracts.CreateAgent, opts ...Option) (contracts.NewAccount, error) {
	return Do(ctx, c, contracts.AgentCreate, in, opts...)
}

// TokenCreate makes a token for the caller, or for an agent that it created.
func (c *Client) TokenCreate(ctx context.Context, in contracts.CreateToken, opts ...Option) (contracts.NewToken, error) {
	return Do(ctx, c, contracts.TokenCreate, in, opts...)
}

// TokenList lists an account's tokens, without their secrets.
func (c *Client) TokenList(ctx context.Context, in contracts.ListTokens, opts ...Option) (contracts.Page[contracts.Token], error) {
	return Do(ctx, c, contracts.TokenList, in, opts...)
}

// TokenRevoke ends a token, and the calls that wait under it.
func (c *Client) TokenRevoke(ctx context.Context, in contracts.RevokeToken, opts ...Option) (contracts.Empty, error) {
	return Do(ctx, c, contracts.TokenRevoke, in, opts...)
}

// DomainCreate creates a domain, and names its first admin.
func (c *Client) DomainCreate(ctx context.Context, in contracts.CreateDomain, opts ...Option) (contracts.OneDomain, error) {
	return Do(ctx, c, contracts.DomainCreate, in, opts...)
}

// DomainGet shows the domain's settings.
func (c *Client) DomainGet(ctx context.Context, in contracts.GetDomain, opts ...Option) (contracts.OneDomain, error) {
	return Do(ctx, c, contracts.DomainGet, in, opts...)
}

// DomainSet changes the domain's settings.
func (c *Client) DomainSet(ctx context.Context, in contracts.SetDomain, opts ...Option) (contracts.OneDomain, error) {
	return Do(ctx, c, contracts.DomainSet, in, opts...)
}

// RoleAssign gives an account its role in this domain.
func (c *Client) RoleAssign(ctx context.Context, in contracts.AssignRole, opts ...Option) (contracts.Assignment, error) {
	return Do(ctx, c, contracts.RoleAssign, in, opts...)
}

// RoleRemove takes an account out of this domain.
func (c *Client) RoleRemove(ctx context.Context, in contracts.RemoveRole, opts ...Option) (contracts.Empty, error) {
	return Do(ctx, c, contracts.RoleRemove, in, opts...)
}

// RoleList lists who has which role in this domain.
func (c *Client) RoleList(ctx context.Context, in contracts.ListRoles, opts ...Option) (contracts.Page[contracts.Assignment], error) {
	return Do(ctx, c, contracts.RoleList, in, opts...)
}

// DomainList lists the domains in which the caller has a role; for a server
// admin, all.
func (c *Client) DomainList(ctx context.Context, in contracts.ListDomains, opts ...Option) (contracts.Page[contracts.ListedDomain], error) {
	return Do(ctx, c, contracts.DomainList, in, opts...)
}

// AccountList lists the swarm's accounts.
func (c *Client) AccountList(ctx context.Context, in contracts.ListAccounts, opts ...Option) (contracts.Page[contracts.Account], error) {
	return Do(ctx, c, contracts.AccountList, in, opts...)
}

// AccountSetServerAdmin makes a person a server admin, or no longer one.
func (c *Client) AccountSetServerAdmin(ctx context.Context, in contracts.SetServerAdmin, opts ...Option) (contracts.OneAccount, error) {
	return Do(ctx, c, contracts.AccountSetServerAdmin, in, opts...)
}

// AccountDisable ends all tokens of an account, and lets it have no new ones.
func (c *Client) AccountDisable(ctx context.Context, in contracts.NameAccount, opts ...Option) (contracts.OneAccount, error) {
	return Do(ctx, c, contracts.AccountDisable, in, opts...)
}

// AccountEnable lets a disabled account act again, and gives it a new token.
func (c *Client) AccountEnable(ctx context.Context, in contracts.NameAccount, opts ...Option) (contracts.NewAccount, error) {
	return Do(ctx, c, contracts.AccountEnable, in, opts...)
}

// AccountReset ends all tokens of an account, and gives it a new one.
func (c *Client) AccountReset(ctx context.Context, in contracts.NameAccount, opts ...Option) (contracts.NewAccount, error) {
	return Do(ctx, c, contracts.AccountReset, in, opts...)
}

// PersonAdd registers a person with a role in this domain, and gives a sign-in link.
func (c *Client) PersonAdd(ctx context.Context, in contracts.AddPerson, opts ...Option) (contracts.SignInLink, error) {
	return Do(ctx, c, contracts.PersonAdd, in, opts...)
}

// SignInCreate makes a one-use sign-in link.
func (c *Client) SignInCreate(ctx context.Context, in contracts.CreateSignIn, opts ...Option) (contracts.SignInLink, error) {
	return Do(ctx, c, contracts.SignInCreate, in, opts...)
}

// SignInRedeem turns a sign-in link into a token, once. The client's own token
// must be the link's secret, which follows its #.
func (c *Client) SignInRedeem(ctx context.Context, in contracts.RedeemSignIn, opts ...Option) (contracts.NewAccount, error) {
	return Do(ctx, c, contracts.SignInRedeem, in, opts...)
}
