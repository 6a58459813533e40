package invariants

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/faults/history"
)

// checkHashes compares all members that any status showed at the same index.
func checkHashes(h history.History, report Report) {
	first := map[uint64]contracts.Member{}
	for _, c := range history.Of(h, contracts.SwarmStatus) {
		for _, m := range c.Out.Members {
			switch other, ok := first[m.AppliedIndex]; {
			case m.StateHash == "":
			case !ok:
				first[m.AppliedIndex] = m
			case other.StateHash != m.StateHash:
				report("at index %d, %s has the hash %s and %s has %s", m.AppliedIndex, other.Name, other.StateHash, m.Name, m.StateHash)
			}
		}
	}
}
