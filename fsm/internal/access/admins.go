package access

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/store"
)

// AdminLost is the type of the event whose subject can no longer act as an admin
// of the domain. It is for other areas, and is not recorded.
const AdminLost = "admin.lost"

// lose takes a role, or nil, under which an account acts no more.
func (r *role) lose(tx *store.Tx, by, account string) {
	if r != nil && r.role == contracts.RoleAdmin {
		tx.Emit(store.Event{Type: AdminLost, Subject: account, Principal: by})
	}
}

func loseRoles(tx *store.Tx, by, account string) {
	defer tx.Bind(tx.Domain())
	for domain := range memberships.Scan(tx, store.K().Str(account)) {
		Enter(tx, domain.Tail())
		roles.Get(tx, store.K().Tail(account)).lose(tx, by, account)
	}
}

// CountAdmins counts the domain's admins who are not disabled, up to most.
func CountAdmins(tx *store.Tx, most int) (n int) {
	for name, r := range roles.Scan(tx, nil) {
		if r.role == contracts.RoleAdmin && !accountOf(tx, name.Tail()).disabled {
			if n++; n == most {
				break
			}
		}
	}
	return n
}

// Creator names the person who created an agent. For a person it gives "".
func Creator(tx *store.Tx, name string) string {
	if a := accountOf(tx, name); a != nil && a.kind == contracts.KindAgent {
		return a.createdBy
	}
	return ""
}
