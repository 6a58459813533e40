package knowledge

import "github.com/moot/moot/contracts"

const pageSteps = 25

// Step is a change of an item, as its history shows it.
type Step struct {
	contracts.KnowledgeChange
	// Reverts marks the one step of an earlier version from which it is brought back.
	Reverts bool
}

// history gives the steps of a page of changes, which has the newest first.
func history(changes contracts.Page[contracts.KnowledgeChange], current uint64) contracts.Page[Step] {
	page := contracts.Page[Step]{Next: changes.Next}
	for i, change := range changes.Items {
		reverts := change.Version != current && (i == 0 || changes.Items[i-1].Version != change.Version)
		page.Items = append(page.Items, Step{change, reverts})
	}
	return page
}
