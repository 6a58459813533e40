package ledger

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// Seal is what an entry about tables needs beside its fields.
type Seal struct {
	// DataTypes is its label. Without one, the entry is not sealed.
	DataTypes contracts.DataTypes
	// Seed is randomness that only those within the label can know, such as the
	// seed of the call. It keeps the others from trying names against the hash.
	Seed string
}

// Append is the function of that name, for an entry whose subject and detail are
// withheld from the accounts that its label excludes. Both forms have one hash.
func (s Seal) Append(tx *store.Tx, kind contracts.LedgerKind, principal, subject string, detail ops.Object) {
	e := &entry{kind: kind, principal: principal, subject: subject, detail: detail.String(), label: s.DataTypes}
	if len(e.label) > 0 {
		sum := sha256.Sum256(store.K().Uint(size(tx)).Tail(s.Seed))
		e.salt = hex.EncodeToString(sum[:16])
	}
	e.append(tx)
}
