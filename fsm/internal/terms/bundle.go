package terms

import (
	"iter"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// Export yields the versions of the domain's contracts, from behind a cursor that
// it gave or from the start. The caller has to bound the loop.
func Export(tx *store.Tx, _ *ops.Principal, after string) iter.Seq2[string, []contracts.BundleRecord] {
	return func(yield func(string, []contracts.BundleRecord) bool) {
		for key, v := range versions.After(tx, nil, store.Parts(after)) {
			cursor := string(key)
			out := &contracts.PutContract{
				Kind: contracts.ContractKind(key.Str()), Name: key.Str(), FormatVersion: int(key.Uint()),
				Schema: Schema(tx, v.schema), ResultSchema: Schema(tx, v.resultSchema), Senders: v.senders, Receivers: v.receivers,
			}
			if !yield(cursor, []contracts.BundleRecord{{Contract: out}}) {
				return
			}
		}
	}
}

// AskImport gives the question that Import settles.
func AskImport(tx *store.Tx, c *ops.Call, in *contracts.PutContract) *ops.Question {
	return askPut(tx, c, in)
}

// Import declares a bundle's contract as contract.put would.
func Import(tx *store.Tx, c *ops.Call, in *contracts.PutContract) error {
	_, err := put(tx, c, in)
	return err
}
