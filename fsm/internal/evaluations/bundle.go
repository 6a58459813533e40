package evaluations

import (
	"iter"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// Export yields the question sets that p may see by name, from behind one or from
// the start. The caller has to bound the loop.
func Export(tx *store.Tx, p *ops.Principal, after string) iter.Seq2[string, []contracts.BundleRecord] {
	return func(yield func(string, []contracts.BundleRecord) bool) {
		for _, s := range sets.After(tx, nil, store.Parts(after)) {
			if p.Sees(s.label()) && !yield(s.name, []contracts.BundleRecord{{QuestionSet: s.export(tx)}}) {
				return
			}
		}
	}
}

func (s *set) export(tx *store.Tx) *contracts.BundleQuestionSet {
	return &contracts.BundleQuestionSet{
		Name: s.name, Version: s.version, DataTypes: s.label(), Questions: s.show(tx).Questions,
		UpdatedBy: s.updatedBy, UpdatedAt: ops.Time(s.updatedAt), ConfirmedBy: s.confirmedBy, ConfirmedAt: ops.Time(s.confirmedAt),
	}
}

// Import adds a question set to a domain that no call reaches yet, and runs nothing.
func Import(tx *store.Tx, in *contracts.BundleQuestionSet) error {
	if sets.Get(tx, keyOf(in.Name)) != nil || sets.Len(tx) >= contracts.MaxQuestionSets {
		return contracts.ErrInvalid.Errorf("the question set %q comes twice, or after %d others: export the domain again", in.Name, contracts.MaxQuestionSets)
	}
	s := &set{
		name: in.Name, version: in.Version, count: len(in.Questions), given: in.DataTypes,
		updatedBy: in.UpdatedBy, updatedAt: ops.Past(tx, in.UpdatedAt), confirmedBy: in.ConfirmedBy, confirmedAt: ops.Past(tx, in.ConfirmedAt),
	}
	if len(s.given) == 0 {
		s.given = contracts.Reach(nil)
	}
	sets.Put(tx, keyOf(s.name), s)
	t := &text{stored(in.Questions), stored(in.Questions)}
	for i, q := range t.given {
		if q.taken {
			t.given[i] = question{text: q.text, table: q.table}
		}
	}
	texts.Put(tx, keyOf(s.name), t)
	return nil
}
