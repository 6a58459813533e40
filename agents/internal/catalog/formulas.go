package catalog

import (
	"context"
	"errors"
	"slices"

	"github.com/moot/moot/agents/internal/definitions"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// Adopt adds to loaded tables the swarm's formulas that a text names and that fit
// them, and gives a view that knows of those. The domain's own word goes first: a
// concept of that name, also one that is not in use, or a column.
func (v *View) Adopt(ctx context.Context, l *Loaded, text string) (*View, error) {
	adopted, err := client.Do(ctx, v.client, contracts.AssetFormulas, contracts.Empty{})
	if err != nil || len(adopted.Assets) == 0 {
		return v, err
	}
	with, said := *v, sheet.Words(text)
	with.meant = slices.DeleteFunc(slices.Clone(v.meant), func(m Meaning) bool { return m.Source != "" })
	var fitting []Meaning
	for _, formula := range adopted.Assets {
		name := sheet.Words(formula.Name)
		if !slices.ContainsFunc(name, func(word string) bool { return !slices.Contains(said, word) }) && !with.uses(name) {
			fitting = append(fitting, fits(l.Catalog, formula)...)
		}
	}
	for _, m := range fitting {
		l.Concepts, with.meant = append(l.Concepts, m.Concept), append(with.meant, m)
	}
	return &with, nil
}

func (v *View) uses(name []string) bool {
	same := func(other string) bool { return slices.Equal(sheet.Words(other), name) }
	return slices.ContainsFunc(v.meant, func(m Meaning) bool { return slices.ContainsFunc(m.Names, same) }) ||
		slices.ContainsFunc(v.Tables, func(t contracts.TableSummary) bool {
			return slices.ContainsFunc(t.Columns, func(c contracts.TableColumn) bool { return same(c.Name) })
		})
}

// fits gives a formula in each table where its words have one meaning. It is approved,
// since a server admin has adopted it, and the domain's concepts in it keep their tiers.
func fits(tables *sheet.Catalog, formula contracts.Asset) (all []Meaning) {
	places := []string{""}
	_, err := definitions.Resolve(tables, "", formula.Text)
	if problem, ok := errors.AsType[*definitions.Problem](err); ok {
		places = problem.Tables
	}
	for _, table := range places {
		resolved, err := definitions.Resolve(tables, table, formula.Text)
		if err != nil {
			continue
		}
		key := contracts.AssetPrefix + formula.Name
		m := Meaning{
			Concept: sheet.Concept{Names: []string{formula.Name}, Table: resolved.Table, Value: resolved.Value, Key: key},
			Item:    contracts.KnowledgeItem{Key: key, Version: formula.Version, Tier: contracts.TierApproved, Usable: true},
			Source:  "adopted for all domains by " + formula.AdoptedBy + ": " + formula.Text,
		}
		for _, c := range tables.Concepts {
			if len(c.Names) > 0 && slices.Contains(resolved.Uses, c.Names[0]) {
				m.Uses = append(m.Uses, c.Key)
			}
		}
		all = append(all, m)
	}
	return all
}
