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
