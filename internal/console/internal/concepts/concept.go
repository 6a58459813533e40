package concepts

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/knowledge"
	"github.com/moot/moot/internal/console/internal/site"
)

// all gives the domain's concepts, of which there are at most [contracts.MaxConcepts].
func all(v *site.Visit) (concepts []contracts.KnownConcept, _ error) {
	for concept, err := range client.All(v.Context(), v.Client, contracts.ConceptList, contracts.ListConcepts{Limit: contracts.MaxPageItems}) {
		if err != nil {
			return nil, err
		}
		concepts = append(concepts, concept)
	}
	return concepts, nil
}

// tableNames gives what a form's field offers. A name that it lacks can be typed.
func tableNames(v *site.Visit) (names []string, _ error) {
	if !v.Can(contracts.TableList.Operation) {
		return nil, nil
	}
	page, err := v.Client.TableList(v.Context(), contracts.ListTables{})
	for _, table := range page.Items {
		names = append(names, table.Name)
	}
	return names, err
}

type listView struct {
	contracts.Page[contracts.KnownConcept]
	Tables []string
}

func list(v *site.Visit) (err error) {
	var view listView
	if view.Tables, err = tableNames(v); err != nil {
		return err
	}
	concepts, err := all(v)
	if err != nil {
		return err
	}
	words := strings.Fields(strings.ToLower(v.Query("q")))
	slices.SortFunc(concepts, func(a, b contracts.KnownConcept) int { return cmp.Compare(a.Key, b.Key) })
	for _, c := range concepts {
		text := strings.ToLower(strings.Join(c.Names(), " ") + " " + c.Means)
		if c.Key <= v.Query("after") || cmp.Or(v.Query("table"), c.Table) != c.Table || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) }) {
			continue
		}
		if len(view.Items) == pageItems {
			view.Next = view.Items[pageItems-1].Key
			break
		}
		view.Items = append(view.Items, c)
	}
	return site.Render(v, "concepts", view)
}

type conceptView struct {
	knowledge.Standing
	Concept         contracts.KnownConcept
	BuiltOn, UsedBy []contracts.KnownConcept
	// Namesakes share a name with it.
	Namesakes []contracts.KnownConcept
	Said      []contracts.ConceptEvidence
	// Replaces reports that the visitor's definition may take the place of this one.
	Replaces bool
}

// show reads the concept's item. The operation concept.get would make a task at each drawing.
func show(v *site.Visit) error {
	concepts, err := all(v)
	if err != nil {
		return err
	}
	name := cmp.Or(v.Query("key"), v.Query("name"))
	at := slices.IndexFunc(concepts, func(c contracts.KnownConcept) bool {
		return c.Key == name || called(c, name) && cmp.Or(v.Query("table"), c.Table) == c.Table
	})
	if at < 0 {
		return contracts.ErrNotFound.Errorf("there is no concept %.200q: the page Concepts lists those that there are, and defines new ones", name)
	}
	view := conceptView{Concept: concepts[at]}
	if view.Standing, err = knowledge.Read(v, view.Concept.Key); err != nil {
		return err
	}
	view.relate(concepts)
	for _, raw := range view.Item.Evidence {
		var piece contracts.ConceptEvidence
		if json.Unmarshal(raw, &piece) == nil && piece.Source != "" {
			view.Said = append(view.Said, piece)
		}
	}
	view.Replaces = v.May(contracts.MayResolveConflict) || !view.Settled && view.Concept.Tier != contracts.TierApproved
	v.Title = view.Concept.Name
	return site.Render(v, "concept", view)
}

func (view *conceptView) relate(concepts []contracts.KnownConcept) {
	own := view.Concept
	for _, other := range concepts {
		if slices.Contains(own.Uses, other.Key) {
			view.BuiltOn = append(view.BuiltOn, other)
		}
		if slices.Contains(other.Uses, own.Key) {
			view.UsedBy = append(view.UsedBy, other)
		}
		if other.Key != own.Key && slices.ContainsFunc(own.Names(), func(name string) bool { return called(other, name) }) {
			view.Namesakes = append(view.Namesakes, other)
		}
	}
}

func called(c contracts.KnownConcept, name string) bool {
	return slices.ContainsFunc(c.Names(), func(own string) bool { return strings.EqualFold(own, name) })
}
