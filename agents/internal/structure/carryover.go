package structure

import (
	"context"
	"maps"
	"slices"

	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/agents/internal/writes"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// takeSource matches the source that an admin has chosen after a reset to the
// tables that are there. Each later upload tries what is left.
func (w *work) takeSource(ctx context.Context) error {
	var event struct {
		Payload struct {
			Name string `json:"name"`
		} `json:"payload"`
	}
	if err := w.job.Decode(&event); err != nil {
		return err
	}
	heirlooms, err := w.pending(ctx)
	if err != nil {
		return err
	}
	if err := w.listOthers(ctx); err != nil {
		return err
	}
	tables := w.others
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		if slices.ContainsFunc(heirlooms, func(h *heirloom) bool { return slices.Contains(h.tables, name) }) {
			if err := w.carryInto(ctx, name); err != nil && !gone(err) {
				return err
			}
		}
	}
	for _, h := range heirlooms {
		if missing := slices.IndexFunc(h.tables, func(name string) bool { return tables[name].Version == 0 }); missing >= 0 {
			w.settle(h, noSuchTable(h.tables[missing]), nil)
		} else if len(h.tables) == 0 {
			w.settle(h, h.unknown, nil)
		}
	}
	writes.Add(&w.batch, contracts.CarryoverSettle, contracts.SettleCarryover{Source: event.Payload.Name})
	return w.flush(ctx)
}

func (w *work) pending(ctx context.Context) (all []*heirloom, _ error) {
	for item, err := range client.All(ctx, w.client, contracts.CarryoverPending, contracts.ListPendingCarryover{Limit: contracts.MaxPageItems}) {
		if err != nil {
			return nil, err
		}
		all = append(all, heirloomOf(item))
	}
	return all, nil
}

// carryInto brings back what fits the newest version of a table that is ready.
func (w *work) carryInto(ctx context.Context, table string) error {
	if err := w.open(ctx, contracts.GetTable{Name: table}); err != nil {
		return err
	}
	restructured, err := w.bringBack(ctx)
	if err != nil {
		return err
	}
	if !restructured {
		return w.flush(ctx)
	}
	s, err := w.carryOver(ctx, nil)
	if err != nil {
		w.batch.Calls = nil
		return err
	}
	return w.applied(ctx, s, "")
}

// carryLate is for an upload that is ready now. While it was read, an admin may have
// chosen a source, or the other table of a join may have come.
func (w *work) carryLate(ctx context.Context) error {
	heirlooms, err := w.pending(ctx)
	if err != nil || !slices.ContainsFunc(heirlooms, func(h *heirloom) bool { return slices.Contains(h.tables, w.table.Name) }) {
		return err
	}
	if err := w.carryInto(ctx, w.table.Name); !gone(err) {
		return err
	}
	return nil
}

// bringBack queues the verdict on each waiting item that is about the table at hand,
// and reports whether that changes the table's structure.
func (w *work) bringBack(ctx context.Context) (restructured bool, err error) {
	heirlooms, err := w.pending(ctx)
	heirlooms = slices.DeleteFunc(heirlooms, func(h *heirloom) bool { return !slices.Contains(h.tables, w.table.Name) })
	if err != nil || len(heirlooms) == 0 {
		return false, err
	}
	if err := w.listOthers(ctx); err != nil {
		return false, err
	}
	// The table's own item says how its file is read, and so which columns it has.
	key := contracts.TableKey(w.table.Name)
	if i := slices.IndexFunc(heirlooms, func(h *heirloom) bool { return h.Key == key }); i > 0 {
		heirlooms[0], heirlooms[i] = heirlooms[i], heirlooms[0]
	}
	for _, h := range heirlooms {
		misfit, label, err := w.judge(ctx, h)
		if err != nil {
			return false, err
		}
		if w.settle(h, misfit, label); misfit == "" && h.structural {
			restructured = w.expect(h) || restructured
		}
	}
	return restructured, nil
}

func (w *work) settle(h *heirloom, misfit string, label contracts.DataTypes) {
	if misfit == "" || misfit != h.Reason {
		writes.Add(&w.batch, contracts.CarryoverSettle, contracts.SettleCarryover{Source: h.Source, Key: h.Key, Misfit: misfit, DataTypes: label})
	}
}

// expect notes an item as it will be once it is back, unless what people have said since holds.
func (w *work) expect(h *heirloom) bool {
	now := w.items.All[h.Key]
	if catalog.Confirmed(now) || now.Tier == contracts.TierRejected || now.Disputed {
		return false
	}
	w.items.Put(contracts.KnowledgeItem{Key: h.Key, Value: h.Value, Version: now.Version + 1, Tier: contracts.TierConfirmed})
	return true
}
