package access_test

import (
	"crypto/sha256"
	"slices"

	"github.com/moot/moot/contracts"
)

const bundleHeader = `{"moot_bundle":1,"domain":{"name":"old","retention":"1d"}}`

func emptyBundle() string {
	sum := sha256.Sum256([]byte(bundleHeader + "\n"))
	return bundleHeader + "\n" + string(contracts.BundleEnd(0, sum[:]))
}

func (c *cast) makeForLifeCycle(word, name string) string {
	switch word {
	case "$asset":
		c.owner.do("asset.adopt", `{"kind": "formula", "name": %q, "text": "a times b"}`, name)
		return name
	case "$import":
		// Only the first caller may go on with one, and the swarm takes few at a time.
		if c.importing != "" {
			c.users[0].try("domain.cancel_import", `{"id": %q}`, c.importing)
		}
		c.importing = c.users[0].do("domain.begin_import", `{"name": %q, "admin": "owner"}`, name).ID
		return c.importing
	}
	if !c.hasSource {
		c.hasSource = true
		c.owner.do("knowledge.assert", `{"key": %q, "value": 1}`, name)
		c.owner.do("knowledge.transition", `{"key": %q, "version": 1, "to": "confirmed"}`, name)
		c.owner.do("domain.reset", "")
	}
	return contracts.LatestCarryover
}

// resetsLast spares the other operations a domain whose versions do not start at 1.
func resetsLast(all []*contracts.Operation) []*contracts.Operation {
	last := []*contracts.Operation{contracts.DomainGetCarryover.Operation, contracts.DomainReset.Operation}
	return append(slices.DeleteFunc(all, func(op *contracts.Operation) bool { return slices.Contains(last, op) }), last...)
}
