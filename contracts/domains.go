package contracts

import (
	"cmp"
	"time"
)

// The operations on domains. A domain is a tenant: nothing crosses between two.
var (
	DomainCreate = declare[CreateDomain, OneDomain]("domain.create", write|swarmWide, MayCreateDomain,
		"Create a domain, and name its first admin.")
	DomainGet = declare[GetDomain, OneDomain]("domain.get", read, MayViewDomain,
		"Show the domain's settings.")
	DomainSet = declare[SetDomain, OneDomain]("domain.set", write|shrinks, MayManageDomain,
		"Change the domain's settings.")
	RoleAssign = declare[AssignRole, Assignment]("role.assign", write, MayAssignRoles,
		"Give an account its role in this domain.")
)

// Domain is a tenant and its settings.
type Domain struct {
	Name           string   `json:"name" help:"The domain's name."`
	Retention      Duration `json:"retention" help:"How long finished tasks are kept."`
	MaxDepth       int      `json:"max_depth" help:"How many levels of children a task may have below it."`
	MaxDescendants int      `json:"max_descendants" help:"How many descendants one root task may have."`
}

// OneDomain is the output of operations on a domain.
type OneDomain struct {
	Domain Domain `json:"domain" help:"The domain."`
}

// CreateDomain is the input of domain.create.
type CreateDomain struct {
	Name  string `json:"name" help:"Letters, digits and . _ - @."`
	Admin string `json:"admin" help:"The person who is its first admin."`
}

func (in *CreateDomain) prepare() error {
	return cmp.Or(checkHandle("name", in.Name), CheckName("admin", in.Admin))
}

// GetDomain is the input of domain.get.
type GetDomain struct {
	Stale bool `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (*GetDomain) prepare() error { return nil }

// SetDomain is the input of domain.set. What is left out stays as it is.
type SetDomain struct {
	Retention      *Duration `json:"retention,omitzero" help:"How long finished tasks are kept (7d at first, at least 1s). It also applies to those that are finished already."`
	MaxDepth       *int      `json:"max_depth,omitzero" help:"How many levels of children a task may have below it (8 at first, 0 to 1000)."`
	MaxDescendants *int      `json:"max_descendants,omitzero" help:"How many descendants one root task may have (1000 at first)."`
}

func (in *SetDomain) prepare() error {
	switch {
	case in.Retention != nil && time.Duration(*in.Retention) < time.Second:
		return ErrInvalid.Errorf("retention is %v: give at least 1s", *in.Retention)
	case in.MaxDepth != nil && (*in.MaxDepth < 0 || *in.MaxDepth > 1000):
		return ErrInvalid.Errorf("max_depth is %d: give 0 to 1000", *in.MaxDepth)
	case in.MaxDescendants != nil && (*in.MaxDescendants < 0 || *in.MaxDescendants > MaxUnfinishedTasks):
		return ErrInvalid.Errorf("max_descendants is %d: give 0 to %d", *in.MaxDescendants, MaxUnfinishedTasks)
	}
	return nil
}

// AssignRole is the input of role.assign. A domain keeps at least one admin.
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
}
