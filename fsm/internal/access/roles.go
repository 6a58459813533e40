package access

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

var (
	roles       = store.DomainTable[role](store.Roles)             // by account
	memberships = store.SwarmTable[store.Empty](store.Memberships) // by account and domain name
)

type role struct {
	role         contracts.Role
	allowedTypes []string
}

func (r *role) Fields(c *store.Codec) {
	store.String(c, 1, &r.role)
	store.Strings(c, 2, &r.allowedTypes)
}

func setRole(tx *store.Tx, domain, account string, r *role) {
	roles.Put(tx, store.K().Tail(account), r)
	memberships.Put(tx, store.K().Str(account).Tail(domain), &store.Empty{})
	tx.WakeAll(WaitKey(account))
}

func canHold(tx *store.Tx, name string, r contracts.Role) error {
	a, err := findAccount(tx, name)
	if err == nil && a.kind == contracts.KindAgent && r != contracts.RoleAgent {
		return contracts.ErrInvalid.Errorf("%q is an agent, and can hold no role but agent: name a person", name)
	}
	return err
}

func assignRole(tx *store.Tx, c *ops.Call, in *contracts.AssignRole) (*store.Empty, error) {
	if err := canHold(tx, in.Account, in.Role); err != nil {
		return nil, err
	}
	setRole(tx, c.Caller.Domain, in.Account, &role{in.Role, in.AllowedTypes})
	// The caller is an admin, so only a change of its own role can leave none.
	if in.Account == c.Caller.Account && !hasAdmin(tx) {
		return nil, contracts.ErrConflict.Errorf("%q is the last admin of domain %q: make someone else an admin first", in.Account, c.Caller.Domain)
	}
	tx.Emit(store.Event{Type: "role.assigned", Subject: in.Account, Principal: c.Caller.Account})
	return &store.Empty{}, nil
}

func hasAdmin(tx *store.Tx) bool {
	for _, r := range roles.Scan(tx, nil) {
		if r.role == contracts.RoleAdmin {
			return true
		}
	}
	return false
}

func showAssignment(_ *store.Tx, c *ops.Call, in *contracts.AssignRole, _ *store.Empty) (*contracts.Assignment, error) {
	return &contracts.Assignment{Domain: c.Caller.Domain, Account: in.Account, Role: in.Role, AllowedTypes: ops.List(in.AllowedTypes)}, nil
}

// assignment returns an account's role in a domain that exists. It may be none.
func assignment(tx *store.Tx, domain, account string) contracts.Assignment {
	defer tx.Bind(tx.Domain())
	Enter(tx, domain)
	r := roles.GetOrZero(tx, store.K().Tail(account))
	return contracts.Assignment{Domain: domain, Account: account, Role: r.role, AllowedTypes: ops.List(r.allowedTypes)}
}

func assignments(tx *store.Tx, account string) []contracts.Assignment {
	all := []contracts.Assignment{}
	for domain := range memberships.Scan(tx, store.K().Str(account)) {
		all = append(all, assignment(tx, domain.Tail(), account))
	}
	return all
}
