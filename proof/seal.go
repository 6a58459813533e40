package proof

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	"github.com/moot/moot/contracts"
)

// Seal gives an entry as those see it from whom its subject and detail are
// withheld: with a salted hash in their place. It is that form which the ledger's
// tree has, so both verify. An entry without a salt stays as it is.
// It is for moot's own packages, and promises nothing.
func Seal(e contracts.LedgerEntry) (contracts.LedgerEntry, error) {
	if e.Salt == "" {
		return e, nil
	}
	detail, err := Canonical(e.Detail)
	if err != nil {
		return contracts.LedgerEntry{}, err
	}
	sum := sha256.Sum256(framed("moot ledger seal 1", e.Salt, e.Subject, string(detail)))
	e.Subject, e.Detail, e.Salt = "sealed:"+hex.EncodeToString(sum[:]), json.RawMessage("{}"), ""
	return e, nil
}
