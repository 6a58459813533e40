package structure

import (
	"context"
	"errors"
	"slices"

	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/agents/internal/writes"
	"github.com/moot/moot/contracts"
)

// joins gives the items of the table's joins, from it and to it, at any tier.
func (w *work) joins() (joins []catalog.Item[contracts.Join]) {
	for _, join := range w.items.Joins {
		if join.Says.Table == w.table.Name || join.Says.ToTable == w.table.Name {
			joins = append(joins, join)
		}
	}
	return joins
}

func (w *work) otherIn(j contracts.Join) string {
	if j.Table == w.table.Name {
		return j.ToTable
	}
	return j.Table
}

func (w *work) labelOf(j contracts.Join) contracts.DataTypes {
	return w.label().With(contracts.DataTypes{w.others[w.otherIn(j)].DataType})
}

func reversed(j contracts.Join) contracts.Join {
	return contracts.Join{Table: j.ToTable, Column: j.ToColumn, ToTable: j.Table, ToColumn: j.Column}
}

// listOthers finds the domain's other tables.
func (w *work) listOthers(ctx context.Context) error {
	tables, err := catalog.ListTables(ctx, w.client)
	w.others = map[string]contracts.TableSummary{}
	for _, t := range tables {
		if t.Name != w.table.Name {
			w.others[t.Name] = t
		}
	}
	return err
}

// rejoin checks the table's joins against a study of it, and finds new ones. It
// passes over the tables that are as they were seen before.
func (w *work) rejoin(ctx context.Context, s *study, seen map[string]contracts.TableSummary) (changed bool, err error) {
	if err := w.listOthers(ctx); err != nil {
		return false, err
	}
	own, budget := w.outline(w.table.Name, s.profile), int64(onTheChance)
	own.table = s.Table
	joined := map[string][]catalog.Item[contracts.Join]{}
	for _, join := range w.joins() {
		if catalog.Stands(join.KnowledgeItem) {
			joined[w.otherIn(join.Says)] = append(joined[w.otherIn(join.Says)], join)
		}
	}
	partners := slices.DeleteFunc(w.partners(own, joined), func(t contracts.TableSummary) bool { return seen[t.Name].Upload == t.Upload })
	outlines, err := w.outlines(ctx, partners)
	if err != nil {
		return false, err
	}
	before := len(w.batch.Calls)
	for _, other := range outlines {
		t, found := w.others[other.name], leads(other, own)
		if len(joined[t.Name]) == 0 && !slices.ContainsFunc(found, func(l lead) bool { return l.names != unrelated }) {
			if len(found) == 0 || t.Bytes > budget {
				continue
			}
			budget -= t.Bytes
		}
		if err := w.load(ctx, other); gone(err) {
			continue
		} else if err != nil {
			return false, err
		}
		for _, join := range joined[t.Name] {
			w.recheck(join, own, other)
		}
		for _, link := range verify(found) {
			w.propose(contracts.Join{Table: link.Table, Column: link.Column, ToTable: link.ToTable, ToColumn: link.ToColumn})
		}
	}
	return len(w.batch.Calls) > before, nil
}

// gone reports another table that cannot be had, which is no fault of this one's.
func gone(err error) bool {
	_, unreadable := errors.AsType[*catalog.Unreadable](err)
	return unreadable || errors.Is(err, contracts.ErrNotFound)
}

func (w *work) load(ctx context.Context, o *outline) error {
	t := w.others[o.name]
	file, err := w.catalog.Read(ctx, w.client, t.Name, t.Upload, w.items.Reading(t.Name, t.Version, byPeople))
	if err == nil {
		o.table = file.Table
	}
	return err
}

// propose asserts a join, unless people have rejected it or it stands either way round.
func (w *work) propose(j contracts.Join) {
	for _, key := range []string{j.Key(), reversed(j).Key()} {
		if item := w.items.All[key]; item.Version != 0 && item.Tier != contracts.TierStale {
			return
		}
	}
	w.assert(j.Key(), writes.Encode(j), w.labelOf(j))
}

// recheck turns a join stale that no longer holds. Of one that people confirmed it asks less.
func (w *work) recheck(join catalog.Item[contracts.Join], own, other *outline) {
	j, confirmed := join.Says, catalog.Confirmed(join.KnowledgeItem)
	from, key := own.end(j.Column), other.end(j.ToColumn)
	if j.Table != own.name {
		from, key = other.end(j.Column), own.end(j.ToColumn)
	}
	share, flaw := fit(from, key)
	switch {
	case flaw != "" || confirmed:
	case !key.Unique:
		flaw = "the column that it refers to is no key"
	case share < leastShare:
		flaw = "most of its values have no partner"
	}
	if flaw == "" {
		return
	}
	w.retire(join.Key, flaw)
	if confirmed {
		w.report(join.Key, "the join is stale, since "+flaw, w.labelOf(j))
	}
}

// fit gives the share of a column's values that a key has, or why they cannot be joined.
func fit(from, key *end) (share float64, flaw string) {
	switch {
	case from == nil || key == nil:
		return 0, "one of its columns is gone"
	case from.Type != key.Type:
		return 0, "one column is of the type " + string(from.Type) + ", and the other of the type " + string(key.Type)
	case key.repeats():
		return 0, "values repeat in the column that it refers to, so rows would be counted twice"
	case len(from.held()) == 0:
		return 1, ""
	}
	shared, _ := overlap(from.held(), key.held())
	if shared == 0 {
		return 0, "its columns have no value in common"
	}
	return float64(shared) / float64(len(from.held())), ""
}

func (w *work) announceJoins(about string) {
	event, label := w.event(), w.label()
	for _, join := range w.joins() {
		if catalog.Stands(join.KnowledgeItem) {
			event.Joins, label = append(event.Joins, join.Says), label.With(w.labelOf(join.Says))
		}
	}
	publish(w, contracts.EventConnectivityBuilt, about, event, label)
}

// joinLatecomers looks again once the table is listed. Of two tables that are
// read at the same time, at least one then sees the other.
func (w *work) joinLatecomers(ctx context.Context, s *study) error {
	changed, err := w.rejoin(ctx, s, w.others)
	if err != nil || !changed {
		return err
	}
	w.announceJoins("latecomers")
	return w.flush(ctx)
}
