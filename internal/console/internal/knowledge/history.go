package knowledge

import (
	"slices"
	"strconv"

	"github.com/moot/moot/contracts"
)

const pageSteps = 25

// Step is a change of an item, as its history shows it.
type Step struct {
	contracts.KnowledgeChange
	// Reverts marks the one step of an earlier version from which it is brought back.
	Reverts bool
}

// changes lists an item's changes behind a seq, oldest first.
type changes func(after uint64, limit int) (contracts.Page[contracts.KnowledgeChange], error)

// history gives the steps up to a cursor, or the last ones, newest first.
func history(list changes, cursor string, current uint64) (page contracts.Page[Step], err error) {
	var last uint64
	if cursor == "" {
		last, err = lastSeq(list)
	} else if last, err = strconv.ParseUint(cursor, 10, 64); err != nil {
		err = contracts.ErrInvalid.Errorf("the address names no page of the history: open the item again")
	}
	if err != nil {
		return page, err
	}
	before := last - min(last, pageSteps)
	// Large values fill a call before its limit does.
	for at, more := before, true; more && at < last; {
		part, err := list(at, int(last-at))
		if err != nil {
			return page, err
		}
		for _, change := range part.Items {
			if at = change.Seq; at <= last {
				page.Items = append(page.Items, Step{KnowledgeChange: change})
			}
		}
		more = part.Next != "" && len(part.Items) > 0
	}
	// A history begins later if its item was once about other data types.
	if before > 0 && len(page.Items) > 0 && page.Items[0].Seq == before+1 {
		page.Next = strconv.FormatUint(before, 10)
	}
	slices.Reverse(page.Items)
	for i := range page.Items {
		step := &page.Items[i]
		step.Reverts = step.Version != current && (i == 0 || page.Items[i-1].Version != step.Version)
	}
	return page, nil
}

// lastSeq finds the end of a history by doubling and halving, since it is listed
// only from its start, and may be long.
func lastSeq(list changes) (uint64, error) {
	var known, beyond uint64 // the end is at or above the first, and at or below the second unless that is 0
	for probe := uint64(0); ; {
		page, err := list(probe, pageSteps)
		switch {
		case err != nil:
			return 0, err
		case len(page.Items) == 0:
			beyond = probe
		default:
			if known = page.Items[len(page.Items)-1].Seq; page.Next == "" {
				return known, nil
			}
		}
		switch {
		case known == 0, beyond != 0 && known >= beyond:
			return known, nil
		case beyond == 0:
			probe = 2 * known
		default:
			probe = known + (beyond-known)/2
		}
	}
}
