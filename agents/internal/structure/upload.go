package structure

import (
	"context"
	"errors"
	"slices"

	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/agents/internal/writes"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// takeUpload makes a file the newest version of its table, or refuses it.
func (w *work) takeUpload(ctx context.Context, n notice) error {
	err := w.open(ctx, contracts.GetTable{Name: n.Table, Upload: n.Upload})
	if errors.Is(err, contracts.ErrNotFound) || err == nil && slices.ContainsFunc(w.table.Versions, func(v uint64) bool { return v > w.table.Version }) {
		return nil // it has been refused, deleted or followed by another
	} else if err != nil {
		return err
	}
	ready := slices.Contains(w.table.Versions, w.table.Version)
	before, err := w.previous(ctx)
	if err != nil {
		return err
	}
	if !ready && before.Version == 0 {
		w.retireAll("its table was deleted")
	} else if !ready && before.DataType != w.table.DataType {
		w.retireAll("its table has another data type")
		w.note("the table has another data type now, so what people confirmed or edited is stale")
	}
	if err := w.recheckDocumented(ctx); err != nil {
		return err
	}
	if _, err := w.bringBack(ctx); err != nil {
		return err
	}
	s, err := w.carryOver(ctx, before.Columns)
	if unreadable, ok := errors.AsType[*catalog.Unreadable](err); ok && !ready {
		return w.refuseFile(ctx, unreadable.Reason)
	} else if err != nil {
		return err
	}
	s, stated, err := w.heedDocuments(ctx, s)
	if err != nil {
		return err
	}
	description := w.description(s, w.notes)
	if len(writes.Encode(description)) > contracts.MaxPayloadBytes {
		return w.refuseFile(ctx, "the names of the file's columns are too long to describe the table in 1 MiB: shorten them, or leave out columns")
	}
	joinsChanged, err := w.rejoin(ctx, s, nil)
	if err != nil {
		return err
	}
	writes.Add(&w.batch, contracts.TableSettle, description)
	w.announce(before, s, joinsChanged || stated)
	if err := w.flush(ctx); err != nil {
		return err
	}
	if err := w.joinLatecomers(ctx, s); err != nil {
		return err
	}
	return w.carryLate(ctx)
}

// previous gives the version before the one at hand, or zero.
func (w *work) previous(ctx context.Context) (contracts.Table, error) {
	i, _ := slices.BinarySearch(w.table.Versions, w.table.Version)
	if i == 0 {
		return contracts.Table{}, nil
	}
	got, err := client.Do(ctx, w.client, contracts.TableGet, contracts.GetTable{Name: w.table.Name, Version: w.table.Versions[i-1]})
	return got.Table, err
}

// refuseFile drops the writes that were gathered, so that a bad file changes no knowledge.
func (w *work) refuseFile(ctx context.Context, cause string) error {
	_, err := client.Do(ctx, w.client, contracts.TableSettle, contracts.SettleTable{Name: w.table.Name, Upload: w.table.Upload, Refusal: cause})
	return err
}

func (w *work) announce(before contracts.Table, s *study, joinsChanged bool) {
	updated := w.event()
	updated.Rows = int64(s.Table.Rows())
	publish(w, contracts.EventDataUpdated, "", updated, w.label())
	if changes := w.changes(before.Columns, s); before.Version != 0 {
		if changes.JoinsChanged = joinsChanged; joinsChanged || len(changes.AddedColumns)+len(changes.LostColumns)+len(changes.ChangedColumns) > 0 {
			publish(w, contracts.EventStructureChanged, "", changes, w.label().With(contracts.DataTypes{before.DataType}))
		}
	}
	w.announceJoins("")

	reused, label := w.event(), w.label()
	contradicted := w.items.Contradictions(w.table.Name, w.table.Version)
	for _, key := range w.keys() {
		if catalog.Confirmed(w.items.All[key]) && !slices.ContainsFunc(contradicted, func(c contracts.Contradiction) bool { return c.Key == key }) {
			reused.Keys = append(reused.Keys, key)
		}
	}
	for _, join := range w.joins() {
		if catalog.Confirmed(join.KnowledgeItem) {
			label = label.With(w.labelOf(join.Says))
		}
	}
	if len(reused.Keys) > 0 {
		publish(w, contracts.EventConfirmedReuse, "", reused, label)
	}
}

// keys gives those of the items of the table, its columns and its joins.
func (w *work) keys() []string {
	keys := []string{contracts.TableKey(w.table.Name)}
	for _, column := range w.items.Columns(w.table.Name) {
		keys = append(keys, column.Key)
	}
	for _, join := range w.joins() {
		keys = append(keys, join.Key)
	}
	return keys
}

func (w *work) retireAll(reason string) {
	for _, key := range append(w.keys(), contracts.ContradictionsKey(w.table.Name)) {
		w.retire(key, reason)
	}
}

// forget turns the items of a deleted table stale.
func (w *work) forget(ctx context.Context, n notice) (err error) {
	// An upload under the same name gives every item a new version before the table
	// is back. So either the table is found here, or these writes are refused.
	if w.items, err = catalog.ReadItems(ctx, w.client); err != nil {
		return err
	}
	if _, err := client.Do(ctx, w.client, contracts.TableGet, contracts.GetTable{Name: n.Table}); !errors.Is(err, contracts.ErrNotFound) {
		return err
	}
	w.table = contracts.Table{Name: n.Table, Version: n.Version, DataType: n.DataType}
	event := w.event()
	event.Deleted = true
	w.retireAll("its table was deleted")
	publish(w, contracts.EventDataUpdated, "", event, w.label())
	publish(w, contracts.EventStructureChanged, "", event, w.label())
	return w.flush(ctx)
}
