package knowledge

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

func listConflicts(v *site.Visit) error {
	in := contracts.ListConflicts{
		Status: contracts.ConflictStatus(v.Query("status")), Key: v.Query("key"), NewestFirst: true, After: v.Query("after"), Limit: pageItems,
	}
	if in.Status == "" && in.Key == "" {
		in.Status = contracts.ConflictOpen
	}
	page, err := v.Client.ConflictList(v.Context(), in)
	if err != nil {
		return err
	}
	return site.Render(v, "conflicts", page)
}

type conflictView struct {
	contracts.Conflict
	Item   contracts.KnowledgeItem
	Voting bool
}

func showConflict(v *site.Visit) error {
	one, err := v.Client.ConflictGet(v.Context(), contracts.GetConflict{ID: v.Query("id")})
	if err != nil {
		return err
	}
	v.Title = "Conflict over " + one.Conflict.Key
	return site.Render(v, "conflict", conflictView{one.Conflict, one.Item, voting(one.Conflict)})
}

func picked(c contracts.Conflict) bool {
	return c.Rule == contracts.ByAdmin || c.Rule == contracts.ByVote
}

func voting(c contracts.Conflict) bool {
	return c.Vote != nil && c.Vote.Outcome == contracts.OutcomeOpen
}
