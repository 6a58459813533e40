package knowledge

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

// Standing is an item with its rivals and its latest changes.
type Standing struct {
	Item contracts.KnowledgeItem
	// Conflict is nil unless the item has rival values.
	Conflict *contracts.Conflict
	History  contracts.Page[Step]
	// Settled reports that only an admin may change which value it shows.
	Settled bool
}

// Read gives an item's standing, with the page of its history that the visit asks for.
func Read(v *site.Visit, key string) (s Standing, _ error) {
	one, err := v.Client.KnowledgeGet(v.Context(), contracts.GetKnowledge{Key: key})
	if err != nil {
		return s, err
	}
	s.Item, s.Conflict = one.Item, one.Conflict
	if s.Conflict == nil && s.Item.ConflictID != "" && v.Can(contracts.ConflictGet.Operation) {
		resolved, err := v.Client.ConflictGet(v.Context(), contracts.GetConflict{ID: s.Item.ConflictID})
		if err != nil {
			return s, err
		}
		s.Conflict = &resolved.Conflict
	}
	s.Settled = s.Conflict != nil && (s.Item.Disputed || picked(*s.Conflict) || voting(*s.Conflict))
	if v.Can(contracts.KnowledgeHistory.Operation) {
		var changes contracts.Page[contracts.KnowledgeChange]
		changes, err = v.Client.KnowledgeHistory(v.Context(), contracts.ListKnowledgeChanges{Key: key, NewestFirst: true, After: v.Query("after"), Limit: pageSteps})
		s.History = history(changes, s.Item.Version)
	}
	return s, err
}

func showItem(v *site.Visit) error {
	standing, err := Read(v, v.Query("key"))
	if err != nil {
		return err
	}
	v.Title = standing.Item.Key
	return site.Render(v, "item", standing)
}

func assert(v *site.Visit) error {
	if err := v.ParseForm(); err != nil {
		return err
	}
	in := contracts.AssertKnowledge{Key: v.Field("key")}
	in.BaseVersion, _ = strconv.ParseUint(v.Field("base_version"), 10, 64) // without one, nothing is replaced
	var err error
	if in.Value, err = typed(v.Field("value")); err != nil {
		return err
	}
	if why := strings.TrimSpace(v.Field("evidence")); why != "" {
		piece, _ := json.Marshal(why) // any text fits
		in.Evidence = contracts.Pieces{piece}
	}
	if _, err := v.Client.KnowledgeAssert(v.Context(), in, v.Key()); err != nil {
		return err
	}
	return v.Done(v.Link("item", "key", in.Key))
}
