package learning

import (
	"iter"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// Export yields the marked rows that p may see by calculation, from behind one or
// from the start. Nothing else here changes an answer for everybody. The caller
// has to bound the loop.
func Export(tx *store.Tx, p *ops.Principal, after string) iter.Seq2[string, []contracts.BundleRecord] {
	return func(yield func(string, []contracts.BundleRecord) bool) {
		for name, m := range calculations.rows.After(tx, nil, store.Parts(after)) {
			out := &contracts.BundleMarks{Calculation: name.Tail(), DataTypes: m.label}
			for _, r := range m.rows {
				out.Rows = append(out.Rows, contracts.MarkedRow(r))
			}
			if p.Sees(m.label) && !yield(out.Calculation, []contracts.BundleRecord{{Marks: out}}) {
				return
			}
		}
	}
}

// Import adds marked rows to a domain that no call reaches yet.
func Import(tx *store.Tx, in *contracts.BundleMarks) error {
	if calculations.rows.Get(tx, keyOf(in.Calculation)) != nil {
		return contracts.ErrInvalid.Errorf("the marks of calculation %q come twice: export the domain again", in.Calculation)
	}
	m := &calculation{label: in.DataTypes}
	if len(m.label) == 0 {
		m.label = contracts.Reach(nil)
	}
	for _, r := range in.Rows {
		m.rows = append(m.rows, markedRow(r))
	}
	calculations.put(tx, in.Calculation, m)
	count(tx, m.label, confirmedRows, m.confirmed())
	return nil
}
