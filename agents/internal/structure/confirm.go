package structure

import (
	"context"

	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/agents/internal/writes"
	"github.com/moot/moot/contracts"
)

// confirm raises to confirmed what a person has seen.
func (w *work) confirm(ctx context.Context, in *contracts.ConfirmStructure) error {
	if err := w.open(ctx, contracts.GetTable{Name: in.Table}); err != nil {
		return err
	}
	if in.Version != 0 && in.Version != w.table.Version {
		return contracts.ErrConflict.Errorf("table %q is at version %d, not %d: look at it again, and confirm what it shows now", in.Table, w.table.Version, in.Version)
	}
	if in.ToTable != "" {
		return w.confirmJoin(ctx, in)
	}
	s, err := w.study(ctx, w.items.Reading(in.Table, w.table.Version, catalog.Stands))
	if err != nil {
		return err
	}
	if in.Column != "" {
		return w.confirmColumn(ctx, s, in)
	}
	return w.confirmTable(ctx, s, in.Reason)
}

func (w *work) confirmJoin(ctx context.Context, in *contracts.ConfirmStructure) error {
	j, err := w.known(contracts.Join{Table: in.Table, Column: in.Column, ToTable: in.ToTable, ToColumn: in.ToColumn})
	if err == nil && j.Table != in.Table {
		err = w.open(ctx, contracts.GetTable{Name: j.Table})
	}
	if err != nil {
		return err
	}
	return w.addJoin(ctx, j, in.Reason)
}

func (w *work) confirmColumn(ctx context.Context, s *study, in *contracts.ConfirmStructure) error {
	i := s.place(in.Column)
	if i < 0 {
		return noColumn(s.Table, in.Column)
	}
	if err := w.decideColumn(s.sure(i), s.how.Column(in.Column).Over(s.Columns[i]).Over(s.sure(i)), in.Reason); err != nil {
		return err
	}
	if s.Table.Columns[i].Unsure == "" {
		writes.Add(&w.batch, contracts.TableSettle, w.description(s, nil))
		return w.flush(ctx)
	}
	s, err := w.study(ctx, w.decided())
	if err != nil {
		return err
	}
	return w.applied(ctx, s, in.Column)
}

func (w *work) confirmTable(ctx context.Context, s *study, reason string) error {
	w.settleContradictions("")
	key := contracts.TableKey(w.table.Name)
	value := w.items.All[key].Value
	if !catalog.Confirmed(w.items.Table(w.table.Name).KnowledgeItem) {
		value = writes.Encode(w.structureOf(s))
	}
	if err := w.decide(key, value, w.label(), reason); err != nil {
		return err
	}
	for _, other := range w.keys() {
		if w.items.All[other].Tier == contracts.TierCandidate {
			w.move(other, contracts.TierConfirmed, reason)
			w.judged = append(w.judged, other)
		}
	}
	for _, doubt := range w.doubts(s) {
		w.note("Still open: %s", doubt)
	}
	writes.Add(&w.batch, contracts.TableSettle, w.description(s, nil))
	return w.flush(ctx)
}
