package contracts

import "cmp"

// The operations on roles. A domain keeps at least one admin.
var (
	RoleAssign = declare[AssignRole, Assignment]("role.assign", write, MayAssignRoles,
		"Give an account its role in this domain.")
	RoleRemove = declare[RemoveRole, Empty]("role.remove", write|shrinks, MayAssignRoles,
		"Take an account out of this domain, and end the calls that it has waiting here.")
	RoleList = declare[ListRoles, Page[Assignment]]("role.list", read, MayViewDomain,
		"List who has which role in this domain.")
)

// AssignRole is the input of role.assign.
type AssignRole struct {
	Account      string   `json:"account" help:"The account."`
	Role         Role     `json:"role" help:"admin, learner, reader or agent."`
	AllowedTypes []string `json:"allowed_types,omitzero" help:"The data types that it is limited to. Its tasks carry them."`
}

func (in *AssignRole) prepare() error {
	return cmp.Or(
		CheckName("account", in.Account),
		checkChoice("role", in.Role, RoleAdmin, RoleLearner, RoleReader, RoleAgent),
		checkNames("allowed_types", &in.AllowedTypes, maxNames),
	)
}

// Assignment is an account's role in a domain.
type Assignment struct {
	Domain       string   `json:"domain" help:"The domain."`
	Account      string   `json:"account" help:"The account."`
	Role         Role     `json:"role" help:"Its role there."`
	AllowedTypes []string `json:"allowed_types" help:"The data types that it is limited to; empty for all."`
	Disabled     bool     `json:"disabled,omitzero" help:"The account is disabled, so the role has no effect."`
}

// RemoveRole is the input of role.remove.
type RemoveRole struct {
	Account string `json:"account" help:"The account."`
}

func (in *RemoveRole) prepare() error { return CheckName("account", in.Account) }

// ListRoles is the input of role.list.
type ListRoles struct {
	After string `json:"after,omitzero" help:"The next of the page before."`
	Limit int    `json:"limit,omitzero" help:"The most items on the page (100, at most 1000)."`
	Stale bool   `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *ListRoles) prepare() error { return checkPage(in.After, &in.Limit) }
