package knowledge

import (
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

const (
	pageItems = 50
	// searchCalls bounds one page of a search. Each call looks through 2,000 items.
	searchCalls = 10
)

type itemsView struct {
	contracts.Page[contracts.KnowledgeItem]
	// Values is false for a visitor who sees only keys and tiers.
	Values bool
	Tiers  []contracts.Tier
}

var tiers = []contracts.Tier{contracts.TierCandidate, contracts.TierConfirmed, contracts.TierApproved, contracts.TierStale, contracts.TierRejected}

func listItems(v *site.Visit) (err error) {
	view := itemsView{Values: v.Can(contracts.KnowledgeList.Operation), Tiers: tiers}
	in := contracts.ListKnowledge{Prefix: v.Query("prefix"), Tier: contracts.Tier(v.Query("tier")), After: v.Query("after"), Limit: pageItems}
	switch words := strings.TrimSpace(v.Query("q")); {
	case !view.Values:
		view.Page, err = withoutValues(v, in)
	case words != "":
		view.Page, err = search(v, words, in)
	default:
		view.Page, err = v.Client.KnowledgeList(v.Context(), in)
	}
	if err != nil {
		return err
	}
	return site.Render(v, "knowledge", view)
}

func withoutValues(v *site.Visit, in contracts.ListKnowledge) (page contracts.Page[contracts.KnowledgeItem], _ error) {
	bare, err := v.Client.KnowledgeTiers(v.Context(), in)
	for _, item := range bare.Items {
		page.Items = append(page.Items, contracts.KnowledgeItem{Key: item.Key, Version: item.Version, Tier: item.Tier, Usable: item.Usable, Disputed: item.Disputed})
	}
	page.Next = bare.Next
	return page, err
}

// search goes on past calls that find little, so that a page is seldom empty and has a next.
func search(v *site.Visit, words string, in contracts.ListKnowledge) (page contracts.Page[contracts.KnowledgeItem], _ error) {
	page.Next = in.After
	for range searchCalls {
		found, err := v.Client.KnowledgeSearch(v.Context(), contracts.SearchKnowledge{Query: words, Prefix: in.Prefix, After: page.Next, Limit: in.Limit - len(page.Items)})
		if err != nil {
			return page, err
		}
		for _, item := range found.Items {
			if in.Tier == "" || item.Tier == in.Tier {
				page.Items = append(page.Items, item)
			}
		}
		if page.Next = found.Next; page.Next == "" || len(page.Items) >= in.Limit {
			break
		}
	}
	return page, nil
}
