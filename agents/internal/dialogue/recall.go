package dialogue

import (
	"cmp"
	"context"
	"errors"

	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// recall gives the tables of an earlier answer as they were read then, whatever
// is known now. Its error names a version that is gone.
func recall(ctx context.Context, tables *catalog.Catalog, c *client.Client, plan *contracts.QueryPlan, readings []contracts.TableReading) (*catalog.Loaded, error) {
	all := &catalog.Loaded{Catalog: &sheet.Catalog{}}
	for _, reading := range readings {
		if all.Table(reading.Table) != nil {
			continue
		}
		one, err := tables.Recall(ctx, c, []contracts.TableReading{reading})
		if errors.Is(err, contracts.ErrNotFound) {
			err = contracts.ErrNotFound.Errorf("version %d of table %q is gone, since the table was deleted or has had %d uploads after it; replay the question on the newest data",
				reading.Version, reading.Table, contracts.MaxTableVersions)
		}
		if err != nil {
			return nil, err
		}
		all.Tables, all.Readings = append(all.Tables, one.Tables...), append(all.Readings, one.Readings...)
	}
	relink(all.Catalog, plan)
	walk(plan, func(_ *contracts.QueryPlan, e *contracts.Expression) {
		if e.Query != nil {
			relink(all.Catalog, e.Query)
		}
	})
	return all, nil
}

// relink finds the links of a plan's joins again. The cells say which side is the key.
func relink(tables *sheet.Catalog, plan *contracts.QueryPlan) {
	for _, join := range plan.Joins {
		on := cmp.Or(join.On.Table, plan.Table)
		for _, link := range []sheet.Link{
			{Table: on, Column: join.On.Column, ToTable: join.Table, ToColumn: join.Column},
			{Table: join.Table, Column: join.Column, ToTable: on, ToColumn: join.On.Column},
		} {
			if to := tables.Table(link.ToTable); to != nil && catalog.Unique(to.Column(link.ToColumn)) {
				tables.Links = append(tables.Links, link)
				break
			}
		}
	}
}
