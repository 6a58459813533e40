package dialogue

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/moot/moot/agents/internal/calculator"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/agents/internal/wording"
	"github.com/moot/moot/contracts"
)

// calculate is step 4. Every plan is checked here, whoever made it.
func (t *turn) calculate(ctx context.Context) error {
	plan, tables := t.reading.Plan, t.loaded.Catalog
	steps, err := help(ctx, t.Agent, unitCalculator, func(context.Context) ([]string, error) {
		if err := calculator.Check(tables, plan); err != nil {
			return nil, err
		}
		return wording.Steps(plan), nil
	})
	if err != nil {
		return t.refuse(err)
	}
	t.answer.Plan, t.answer.Steps, t.answer.Knowledge = plan, steps, t.knowledge()
	named := tablesOf(plan)
	t.answer.Tables = slices.DeleteFunc(slices.Clone(t.loaded.Readings), func(r contracts.TableReading) bool { return !slices.Contains(named, r.Table) })
	t.progress.reach(t.unfinished("calculate", overdue))

	if err := t.heedMarks(ctx); err != nil {
		return err
	}
	result, err := t.runOnce(ctx)
	if err != nil {
		return t.refuse(err)
	}
	if err := t.askIfItMatters(ctx, result); err != nil || t.out.Status != "" {
		return err
	}
	t.result, t.answer.TotalRows, t.out.Notes = result, result.Total, append(t.out.Notes, result.Notes...)
	for _, column := range result.Columns {
		t.answer.Columns = append(t.answer.Columns, column.Name)
	}
	for _, values := range result.Rows {
		row := make([]json.RawMessage, len(values))
		for i, value := range values {
			if row[i], err = value.MarshalJSON(); err != nil {
				return err
			}
		}
		t.answer.Rows = append(t.answer.Rows, row)
	}
	t.noteTrust()
	t.weighRival(ctx)
	return nil
}

// knowledge has the tiers of now. A plan that is run again still rests on the
// concepts that have not changed since.
func (t *turn) knowledge() []contracts.KnowledgeUsed {
	keys := slices.Clone(t.reading.Keys)
	if t.origin != nil {
		for _, then := range t.origin.Knowledge {
			if now := t.view.Knowledge(nil, then.Key); len(now) == 1 && now[0].Version == then.Version {
				keys = append(keys, then.Key)
			}
		}
	}
	return t.view.Knowledge(t.reading.Plan, keys...)
}

// runOnce runs the turn's plan, unless this node has its result.
func (t *turn) runOnce(ctx context.Context) (*calculator.Result, error) {
	tables := t.loaded.Catalog
	key, cacheable := t.cacheKey()
	if result := t.results.get(key, tables); cacheable && result != nil {
		t.answer.Cached = true
		return result, nil
	}
	result, err := t.run(ctx, tables, t.reading.Plan)
	if cacheable && err == nil {
		t.results.put(derive(key, t.job.Request.DomainID, &t.answer, result, tables))
	}
	return result, err
}

func (t *turn) run(ctx context.Context, tables *sheet.Catalog, plan *contracts.QueryPlan) (*calculator.Result, error) {
	moved := t.moved
	return help(ctx, t.Agent, unitCalculator, func(ctx context.Context) (*calculator.Result, error) {
		result, err := runMoved(ctx, tables, plan, moved)
		if _, refused := errors.AsType[*contracts.Error](err); err != nil && !refused && ctx.Err() == nil {
			err = &failure{unit: unitCalculator} // another attempt would fare no better
		}
		return result, err
	})
}

// refuse turns what the calculator has against a plan into the answer.
func (t *turn) refuse(err error) error {
	refusal, refused := errors.AsType[*contracts.Error](err)
	switch {
	case !refused:
		return err
	case t.query.ReplayOf != "" && t.answer.Plan == nil:
		t.decline(contracts.ReasonDataGone, "I cannot run the plan again, as the tables have changed: %s.", refusal.Detail)
	default:
		t.decline(contracts.ReasonDeclined, "I cannot calculate this: %s.", refusal.Detail)
	}
	t.outline()
	return nil
}

// noteTrust says where the knowledge under an answer is less than it seems.
func (t *turn) noteTrust() {
	for _, item := range t.answer.Knowledge {
		if item.Disputed {
			t.note("The knowledge item %q is disputed.", item.Key)
		}
	}
	if t.query.Plan == nil {
		// The grammar may have found another sense for the name of a concept that is not used.
		t.out.Notes = append(t.out.Notes, t.view.Unused(t.query.Text)...)
		return
	}
	for _, join := range t.query.Plan.Joins {
		ends := [4]string{cmp.Or(join.On.Table, t.query.Plan.Table), join.On.Column, join.Table, join.Column}
		if !slices.ContainsFunc(t.view.Links, func(l sheet.Link) bool {
			return ends == [4]string{l.Table, l.Column, l.ToTable, l.ToColumn} || ends == [4]string{l.ToTable, l.ToColumn, l.Table, l.Column}
		}) {
			t.note("The plan joins %q to %q by %q, which is not among the joins that the domain knows now.", ends[0], join.Table, join.Column)
		}
	}
}
