package access

import (
	"encoding/base64"
	"iter"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/store"
)

// Voter reports whether an account may vote in the transaction's domain, and
// gives its public key in base64 if it has one.
func Voter(tx *store.Tx, name string) (publicKey string, ok bool) {
	r := roles.Get(tx, store.K().Tail(name))
	if r == nil || !r.votes() {
		return "", false
	}
	a := accountOf(tx, name)
	return base64.StdEncoding.EncodeToString([]byte(a.publicKey)), !a.disabled
}

// Voters yields the accounts behind a name whose role lets them vote.
func Voters(tx *store.Tx, after string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for name, r := range roles.After(tx, nil, store.Parts(after)) {
			if r.votes() && !yield(name.Tail()) {
				return
			}
		}
	}
}

func (r *role) votes() bool {
	return contracts.Decide(r.role, contracts.MayCoordinate) != contracts.Denied
}
