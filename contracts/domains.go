package contracts

import (
	"cmp"
	"strings"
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
	DomainList = declare[ListDomains, Page[ListedDomain]]("domain.list", read|swarmWide, MayUseSwarm,
		"List the domains in which the caller has a role; for a server admin, all.")
)

// Tier is how far a piece of knowledge is trusted.
type Tier string

// The tiers, from the lowest.
const (
	TierCandidate Tier = "candidate"
	TierConfirmed Tier = "confirmed"
	TierApproved  Tier = "approved"
)

// Domain is a tenant and its settings.
type Domain struct {
	Name           string   `json:"name" help:"The domain's name."`
	Retention      Duration `json:"retention" help:"How long finished tasks are kept."`
	MaxDepth       int      `json:"max_depth" help:"How many levels of children a task may have below it."`
	MaxDescendants int      `json:"max_descendants" help:"How many descendants one root task may have."`
	Strict         bool     `json:"strict" help:"Whether it refuses request types and event types that no contract declares."`
	UsableTier     Tier     `json:"usable_tier" help:"The lowest tier of knowledge that agents build on."`
}

// OneDomain is the output of operations on a domain.
type OneDomain struct {
	Domain Domain `json:"domain" help:"The domain."`
}

// CreateDomain is the input of domain.create.
type CreateDomain struct {
	Name  string `json:"name" help:"Letters, digits and . _ -."`
	Admin string `json:"admin" help:"The person who is its first admin."`
}

func (in *CreateDomain) prepare() error {
	// What follows the last @ in an agent's name must be a whole domain's name.
	if strings.Contains(in.Name, "@") {
		return ErrInvalid.Errorf("name %s has '@': use letters and digits, and after the first also . _ -", quote(in.Name))
	}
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
	Strict         *bool     `json:"strict,omitzero" help:"Refuse tasks and events of types that no contract declares (false at first)."`
	UsableTier     Tier      `json:"usable_tier,omitzero" help:"The lowest tier of knowledge that agents build on: candidate (at first), confirmed or approved."`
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
	return checkChoice("usable_tier", cmp.Or(in.UsableTier, TierCandidate), TierCandidate, TierConfirmed, TierApproved)
}

// ListDomains is the input of domain.list.
type ListDomains struct {
	After string `json:"after,omitzero" help:"The next of the page before."`
	Limit int    `json:"limit,omitzero" help:"The most items on the page (100, at most 1000)."`
	Stale bool   `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *ListDomains) prepare() error { return checkPage(in.After, &in.Limit) }

// ListedDomain is a domain as it is seen from outside.
type ListedDomain struct {
	Name string `json:"name" help:"The domain's name."`
	Role Role   `json:"role,omitzero" help:"The caller's role there, if it has one."`
}
