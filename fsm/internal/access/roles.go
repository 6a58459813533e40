package access

import (
	"slices"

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

// HasRole reports whether an account has a role in the transaction's domain.
func HasRole(tx *store.Tx, account string) bool { return roles.Get(tx, store.K().Tail(account)) != nil }

func (r *role) Fields(c *store.Codec) {
	store.String(c, 1, &r.role)
	store.Strings(c, 2, &r.allowedTypes)
}

// giveRole is setRole by an admin of the domain. A repeat leaves no trace.
func giveRole(tx *store.Tx, c *ops.Call, account string, r *role) {
	if old := roles.Get(tx, store.K().Tail(account)); old == nil || old.role != r.role || !slices.Equal(old.allowedTypes, r.allowedTypes) {
		setRole(tx, c.Caller.Account, c.Caller.Domain, account, r)
		tx.Emit(store.Event{Type: "role.assigned", Subject: account, Principal: c.Caller.Account})
		if r.role != contracts.RoleAdmin {
			old.lose(tx, c.Caller.Account, account)
		}
	}
}

func setRole(tx *store.Tx, by, domain, account string, r *role) {
	roles.Put(tx, store.K().Tail(account), r)
	memberships.Put(tx, store.K().Str(account).Tail(domain), &store.Empty{})
	tx.WakeAll(WaitKey(account))
	recordRole(tx, contracts.LedgerRoleAssigned, by, account, r)
}

func canHold(tx *store.Tx, name string, r contracts.Role) error {
	a, err := findAccount(tx, name)
	if err == nil && a.kind == contracts.KindAgent && r != contracts.RoleAgent {
		return contracts.ErrInvalid.Errorf("%q is an agent, and can hold no role but agent: name a person", name)
	}
	return err
}

// hidden reports that an account is an agent which a domain made for itself,
// and which the caller has no way to know of.
func hidden(tx *store.Tx, c *ops.Call, name string) bool {
	a := accountOf(tx, name)
	return a != nil && a.home != "" && !c.Caller.ServerAdmin && a.createdBy != c.Caller.Account &&
		roles.Get(tx, store.K().Tail(name)) == nil && assignment(tx, a.home, c.Caller.Account).Role == ""
}

func assignRole(tx *store.Tx, c *ops.Call, in *contracts.AssignRole) (*store.Empty, error) {
	if hidden(tx, c, in.Account) {
		return nil, noAccount(in.Account)
	}
	if err := canHold(tx, in.Account, in.Role); err != nil {
		return nil, err
	}
	giveRole(tx, c, in.Account, &role{in.Role, in.AllowedTypes})
	return &store.Empty{}, keepsAdmin(tx, c, in.Account)
}

func removeRole(tx *store.Tx, c *ops.Call, in *contracts.RemoveRole) (*store.Empty, error) {
	key := store.K().Tail(in.Account)
	r := roles.Get(tx, key)
	if r == nil {
		return nil, contracts.ErrNotFound.Errorf("%q has no role in domain %q: role.list gives those who do", in.Account, c.Caller.Domain)
	}
	roles.Delete(tx, key)
	memberships.Delete(tx, store.K().Str(in.Account).Tail(c.Caller.Domain))
	tx.WakeAll(WaitKey(in.Account))
	recordRole(tx, contracts.LedgerRoleRemoved, c.Caller.Account, in.Account, r)
	r.lose(tx, c.Caller.Account, in.Account)
	return &store.Empty{}, keepsAdmin(tx, c, in.Account)
}

// keepsAdmin checks the domain after a change to an account's role. The caller
// is an admin, so only a change of its own can leave none.
func keepsAdmin(tx *store.Tx, c *ops.Call, changed string) error {
	if changed != c.Caller.Account {
		return nil
	}
	for name, r := range roles.Scan(tx, nil) {
		if r.role == contracts.RoleAdmin && !accountOf(tx, name.Tail()).disabled {
			return nil
		}
	}
	return contracts.ErrConflict.Errorf("%q is the last admin of domain %q: make someone else an admin first", changed, c.Caller.Domain)
}

func listRoles(tx *store.Tx, c *ops.Call, in *contracts.ListRoles) (*contracts.Page[contracts.Assignment], error) {
	pager := ops.NewPager[contracts.Assignment](in.Limit)
	for name, r := range roles.After(tx, nil, store.Parts(in.After)) {
		if !pager.Add(r.show(tx, c.Caller.Domain, name.Tail()), name.Tail(), ops.TextSize(r.allowedTypes...)) {
			break
		}
	}
	return pager.Page(), nil
}

func (r *role) show(tx *store.Tx, domain, account string) contracts.Assignment {
	return contracts.Assignment{
		Domain: domain, Account: account, Role: r.role, AllowedTypes: ops.List(r.allowedTypes), Disabled: accountOf(tx, account).disabled,
	}
}

func showAssignment(tx *store.Tx, c *ops.Call, in *contracts.AssignRole, _ *store.Empty) (*contracts.Assignment, error) {
	r := role{in.Role, in.AllowedTypes}
	return new(r.show(tx, c.Caller.Domain, in.Account)), nil
}

// assignment returns an account's role in a domain that exists. It may be none.
func assignment(tx *store.Tx, domain, account string) contracts.Assignment {
	defer tx.Bind(tx.Domain())
	Enter(tx, domain)
	return roles.GetOrZero(tx, store.K().Tail(account)).show(tx, domain, account)
}

func assignments(tx *store.Tx, account string) []contracts.Assignment {
	all := []contracts.Assignment{}
	for domain := range memberships.Scan(tx, store.K().Str(account)) {
		all = append(all, assignment(tx, domain.Tail(), account))
	}
	return all
}
