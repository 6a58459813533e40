package structure

import (
	"context"

	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/agents/internal/writes"
	"github.com/moot/moot/contracts"
)

func (w *work) addJoin(ctx context.Context, j contracts.Join, reason string) error {
	from, key, err := w.ends(ctx, j)
	if err != nil {
		return err
	}
	share, flaw := fit(from, key)
	if _, otherWay := fit(key, from); flaw != "" && otherWay == "" {
		return refuse("the join cannot hold, since %s: give it the other way round, from %q to %q", flaw, j.ToTable, j.Table)
	} else if flaw != "" {
		return refuse("the join cannot hold, since %s: pick other columns, or edit these first", flaw)
	}
	if share < 1 {
		w.note("%d%% of the values of %q have a partner. The other rows have empty cells in the columns of %q.", int(100*share), j.Column, j.ToTable)
	}
	stood := catalog.Stands(w.items.All[j.Key()])
	if err := w.decide(j.Key(), writes.Encode(j), w.labelOf(j), reason); err != nil {
		return err
	}
	w.retire(reversed(j).Key(), "a person gave the join the other way round")
	if stood && w.job.Attempt == 1 {
		return w.flush(ctx)
	}
	return w.joinEdited(ctx, j)
}

// ends loads both columns of a join from the table at hand.
func (w *work) ends(ctx context.Context, j contracts.Join) (from, key *end, _ error) {
	if err := w.listOthers(ctx); err != nil {
		return nil, nil, err
	}
	if _, listed := w.others[j.ToTable]; !listed {
		return nil, nil, contracts.ErrNotFound.Errorf(`there is no table %q in this domain: "moot table list" shows the tables`, j.ToTable)
	}
	file, err := w.read(ctx, w.decided())
	if err != nil {
		return nil, nil, err
	}
	own, other := &outline{name: j.Table, table: file.Table}, &outline{name: j.ToTable}
	if err := w.load(ctx, other); err != nil {
		return nil, nil, err
	}
	if from, err = own.endInRows(j.Column); err == nil {
		key, err = other.endInRows(j.ToColumn)
	}
	return from, key, err
}

func (o *outline) endInRows(column string) (*end, error) {
	c := o.table.Column(column)
	if c == nil {
		return nil, noColumn(o.table, column)
	}
	return &end{ColumnProfile: contracts.ColumnProfile{Name: c.Name, Type: c.Type}, of: o}, nil
}

// known finds a join's item, whichever way round it was named.
func (w *work) known(j contracts.Join) (contracts.Join, error) {
	switch back := w.items.All[reversed(j).Key()]; {
	case catalog.Stands(back) || back.Version != 0 && w.items.All[j.Key()].Version == 0:
		return reversed(j), nil
	case w.items.All[j.Key()].Version == 0:
		return j, contracts.ErrNotFound.Errorf(`no join is known from %q of %q to %q of %q: "moot structure get" lists the joins, and "moot structure edit" adds one`,
			j.Column, j.Table, j.ToColumn, j.ToTable)
	}
	return j, nil
}

func (w *work) removeJoin(ctx context.Context, j contracts.Join, reason string) error {
	j, err := w.known(j)
	if err != nil {
		return err
	}
	if err := w.mayReplace(j.Key(), nil); err != nil {
		return err
	}
	if err := w.listOthers(ctx); err != nil {
		return err
	}
	w.move(j.Key(), contracts.TierRejected, reason)
	w.judged = append(w.judged, j.Key())
	return w.joinEdited(ctx, j)
}

func (w *work) joinEdited(ctx context.Context, j contracts.Join) error {
	if err := w.flush(ctx); err != nil {
		return err
	}
	event := w.event()
	event.JoinsChanged = true
	publish(w, contracts.EventStructureChanged, "", event, w.labelOf(j))
	w.announceJoins("")
	return w.flush(ctx)
}
