package tables

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// Any reports whether the domain has a table.
func Any(tx *store.Tx) bool { return tally.Get(tx, nil) != nil }

// Newest gives the newest version of a table that p may see, or zero.
func Newest(tx *store.Tx, p *ops.Principal, name string) uint64 {
	if h := visible(tx, p, name); h != nil {
		return h.newest(tx).version
	}
	return 0
}

// LabelOf gives the label of a version of a table, or ifGone.
func LabelOf(tx *store.Tx, name string, version uint64, ifGone contracts.DataTypes) contracts.DataTypes {
	for _, id := range heads.GetOrZero(tx, keyOf(name)).uploads {
		if u := load(tx, id); u.version == version {
			return contracts.DataTypes{u.dataType}
		}
	}
	return ifGone
}
