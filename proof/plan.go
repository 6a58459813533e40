package proof

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
)

// PlanHash gives the hash to which an approval is bound, in hex. The plan's
// spaces, escapes and order of keys do not count; how it writes numbers does.
func PlanHash(domain, action string, plan json.RawMessage) (string, error) {
	canonical, err := Canonical(plan)
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256(framed("moot plan 1", domain, action, string(canonical)))
	return hex.EncodeToString(sum[:]), nil
}
