package govern

import (
	"cmp"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

type findingsView struct {
	contracts.Page[contracts.Finding]
	Tabs []tab
}

func listFindings(v *site.Visit) error {
	page, err := v.Client.FindingList(v.Context(), contracts.ListFindings{
		Open: v.Query("open") != "", Kind: contracts.FindingKind(v.Query("kind")), Schedule: v.Query("schedule"), After: v.Query("after"), Limit: pageSize,
	})
	if err != nil {
		return err
	}
	return site.Render(v, "findings", findingsView{page, tabsOf(v, "open", "", "All", "true", "Open")})
}

func findingTitle(kind contracts.FindingKind) string {
	return cmp.Or(map[contracts.FindingKind]string{
		contracts.FindingCadenceMiss:    "Missed its cadence",
		contracts.FindingUngovernedFire: "Fired with no gate",
		contracts.FindingRunFailed:      "A run failed",
	}[kind], string(kind))
}

func findingEnd(by contracts.Resolution) string {
	return cmp.Or(map[contracts.Resolution]string{
		contracts.ResolvedSeen:      "it was seen again",
		contracts.ResolvedSucceeded: "a later run went well",
		contracts.ResolvedGateSet:   "a gate was set",
		contracts.ResolvedChanged:   "the schedule changed",
	}[by], string(by))
}
