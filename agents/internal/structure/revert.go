package structure

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/agents/internal/writes"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// subject is what the value of any item under structure/ says that it is about.
type subject struct {
	join   contracts.Join
	table  string
	column string
}

func subjectOf(item contracts.KnowledgeItem) (s subject, ok bool) {
	var column contracts.ColumnStructure
	if json.Unmarshal(item.Value, &s.join) == nil && s.join.Key() == item.Key {
		return subject{join: s.join, table: s.join.Table}, true
	} else if json.Unmarshal(item.Value, &column) != nil {
		return subject{}, false
	}
	s = subject{table: column.Table, column: column.Column.Name}
	return s, item.Key == contracts.TableKey(s.table) || item.Key == contracts.ColumnKey(s.table, s.column)
}

// revert brings back an earlier version of an item, if the table can be read in that way.
func (w *work) revert(ctx context.Context, in *contracts.RevertStructure) error {
	got, err := client.Do(ctx, w.client, contracts.KnowledgeGet, contracts.GetKnowledge{Key: in.Key})
	if err != nil {
		return err
	}
	item := got.Item
	version := cmp.Or(in.To, in.Version, item.Version-1)
	earlier := contracts.KnowledgeItem{Key: in.Key}
	for change, err := range client.All(ctx, w.client, contracts.KnowledgeHistory, contracts.ListKnowledgeChanges{Key: in.Key, Limit: contracts.MaxPageItems}) {
		if err != nil {
			return err
		}
		if change.Version > version {
			break
		} else if change.Version == version {
			earlier.Value, earlier.Version, earlier.Tier = change.Value, version, change.Tier
		}
	}
	about, ok := subjectOf(earlier)
	switch {
	case earlier.Version == 0:
		return contracts.ErrNotFound.Errorf(`%q is at version %d, and has no such earlier one: "moot knowledge history" shows its versions`, in.Key, item.Version)
	case !ok:
		return refuse("version %d of %q is not about a table, a column or a join: pick another", version, in.Key)
	}
	if err := w.open(ctx, contracts.GetTable{Name: about.table}); err != nil {
		return err
	}
	w.items.Put(earlier)
	if _, err := w.study(ctx, w.decided()); err != nil {
		return err
	}
	w.items.Put(item)
	revert := contracts.RevertKnowledge{Key: in.Key, Version: version, Reason: in.Reason}
	if in.To != 0 {
		revert.Version, revert.To = in.Version, in.To
	}
	writes.AddOnce(&w.batch, contracts.KnowledgeRevert, revert)
	if err := w.flush(ctx); err != nil {
		return err
	}
	w.judged = append(w.judged, in.Key)
	return w.bringInLine(ctx, about, true)
}

// follow takes up what a person did to an item without this agent.
func (w *work) follow(ctx context.Context, n notice) error {
	if !strings.HasPrefix(n.Key, contracts.StructurePrefix) || n.ownWork || !w.job.Authorization.Learn {
		return nil
	}
	got, err := client.Do(ctx, w.client, contracts.KnowledgeGet, contracts.GetKnowledge{Key: n.Key})
	if about, ok := subjectOf(got.Item); err == nil && ok {
		if err = w.open(ctx, contracts.GetTable{Name: about.table}); err == nil {
			err = w.bringInLine(ctx, about, false)
		}
	}
	if gone(err) {
		return nil
	}
	return err
}

// bringInLine has the description and the joins agree with the items. Unless it is
// told to, it announces nothing if the description does already.
func (w *work) bringInLine(ctx context.Context, about subject, announce bool) error {
	s, err := w.study(ctx, w.decided())
	switch {
	case err != nil:
		return err
	case about.join != contracts.Join{}:
		if _, err := w.rejoin(ctx, s, nil); err != nil {
			return err
		}
		if announce && !catalog.Stands(w.items.All[about.join.Key()]) {
			w.note("The join is not in use: it is rejected, or the data no longer bears it out.")
		}
		return w.joinEdited(ctx, about.join)
	case announce || w.outdated(s):
		return w.applied(ctx, s, about.column)
	}
	return nil
}

// outdated reports whether table.get says something else than a study.
func (w *work) outdated(s *study) bool {
	d := w.description(s, nil)
	return d.Rows != w.table.Rows || !sameJSON(d.Report, w.table.Report) || !slices.Equal(d.Doubts, w.table.Doubts)
}
