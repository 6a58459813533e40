package ops

import (
	"slices"

	"github.com/moot/moot/contracts"
)

// Mandate is what a built-in agent has from the task under whose fence it calls,
// beside the role and the allowed types.
type Mandate struct {
	Task, TraceID string
	Learn         bool
	// Person asked for the task, or answered its choice. Lent has the personal
	// permissions that the agent may use in that name.
	Person string
	Lent   []contracts.Permission
}

// Learns reports whether what the principal does may change what the domain knows.
func (p *Principal) Learns() bool {
	if p.Builtin {
		return p.Under != nil && p.Under.Learn
	}
	return p.Decide(contracts.MayAsk) == contracts.AllowedAndLearns
}

// Borrows reports a built-in agent that may use a personal permission.
func (p *Principal) Borrows(permission contracts.Permission) bool {
	return p.Under != nil && slices.Contains(p.Under.Lent, permission) && p.May(permission)
}

// Sees reports whether the principal may know of something with a label.
func (p *Principal) Sees(label contracts.DataTypes) bool { return label.Within(p.AllowedTypes) }

// Label gives the label of what the principal writes, from the data_types in its
// input. What a built-in agent leaves without one may tell of any table that its
// task could read.
func (p *Principal) Label(given contracts.DataTypes) (contracts.DataTypes, error) {
	switch {
	case !p.Sees(given):
		return nil, contracts.ErrDenied.Errorf("data_types has one that is not among the allowed_types %q: leave it out", p.AllowedTypes)
	case len(given) == 0 && p.Builtin:
		return contracts.Reach(p.AllowedTypes), nil
	}
	return given, nil
}
