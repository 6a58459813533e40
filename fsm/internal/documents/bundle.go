package documents

import (
	"iter"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// Export yields the documents that p may see by name, from behind one or from the
// start. The caller has to bound the loop.
func Export(tx *store.Tx, p *ops.Principal, after string) iter.Seq2[string, []contracts.BundleRecord] {
	return func(yield func(string, []contracts.BundleRecord) bool) {
		for key, h := range heads.After(tx, nil, store.Parts(after)) {
			name := key.Tail()
			if p.Sees(h.label()) && !yield(name, []contracts.BundleRecord{{Document: &contracts.BundleDocument{
				Name: name, Version: h.version, DataType: h.dataType, RegisteredBy: h.account, RegisteredAt: ops.Time(h.time), Text: texts.GetOrZero(tx, keyOf(name)).ID,
			}}}) {
				return
			}
		}
	}
}

// Import adds a document to a domain that no call reaches yet. No agent reads it
// again: what was learned from it comes with the knowledge.
func Import(tx *store.Tx, in *contracts.BundleDocument) error {
	key := keyOf(in.Name)
	if heads.Get(tx, key) != nil || heads.Len(tx) >= contracts.MaxDocuments {
		return contracts.ErrInvalid.Errorf("the document %q comes twice, or after %d others: export the domain again", in.Name, contracts.MaxDocuments)
	}
	heads.Put(tx, key, &head{version: in.Version, dataType: in.DataType, account: in.RegisteredBy, bytes: int64(len(in.Text)), time: ops.Past(tx, in.RegisteredAt)})
	texts.Put(tx, key, &store.Ref{ID: in.Text})
	numbers.Put(tx, key, &store.Count{N: int64(in.Version)})
	return nil
}
