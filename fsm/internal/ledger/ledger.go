// Package ledger keeps each domain's decisions, and the swarm's own, for ever:
// entries without gaps, and the Merkle tree over them. Nothing changes or deletes
// a row that Append has written.
//
// The package makes no compatibility promise.
package ledger

import (
	"cmp"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/proof"
)

var (
	sizes   = store.LocalTable[store.Count](store.LedgerSize) // one row
	entries = store.LocalTable[entry](store.LedgerEntries)    // by seq
	// index is by subject, kind and seq. Either of the first two may be anything.
	index = store.LocalTable[store.Empty](store.LedgerIndex)
)

const anything = ""

type entry struct {
	time                       int64
	kind                       contracts.LedgerKind
	principal, subject, detail string
	label                      []string
	salt                       string // if it has a label
}

func (e *entry) Fields(c *store.Codec) {
	store.Int(c, 1, &e.time)
	store.String(c, 2, &e.kind)
	store.String(c, 3, &e.principal)
	store.String(c, 4, &e.subject)
	store.String(c, 5, &e.detail)
	store.Strings(c, 6, &e.label)
	store.String(c, 7, &e.salt)
}

// Register adds the area's operations.
func Register(r *ops.Registry) {
	ops.Read(r, contracts.LedgerList, list)
	ops.Read(r, contracts.LedgerCheckpoint, checkpoint)
	ops.Read(r, contracts.LedgerProof, prove)
}

// Append records a decision in the ledger of the transaction's domain, or in the
// swarm's own. No principal means moot itself. Readers see the detail, so it
// holds ids and hashes, never a payload or a secret. One that names a table needs a Seal.
func Append(tx *store.Tx, kind contracts.LedgerKind, principal, subject string, detail ops.Object) {
	Seal{}.Append(tx, kind, principal, subject, detail)
}

func (e *entry) append(tx *store.Tx) {
	seq, kind, subject := size(tx)+1, e.kind, e.subject
	e.time, e.principal = tx.Now, cmp.Or(e.principal, contracts.SystemAccount)
	leaf, err := proof.EntryHash(e.unhashed(tx, seq))
	if err != nil {
		panic(err) // the detail names a field twice
	}
	tree{tx}.add(seq, leaf)
	entries.Insert(tx, store.K().Uint(seq), e)
	sizes.Put(tx, nil, &store.Count{N: int64(seq)})

	index.Insert(tx, indexKey(anything, string(kind)).Uint(seq), &store.Empty{})
	if subject != anything {
		index.Insert(tx, indexKey(subject, anything).Uint(seq), &store.Empty{})
		index.Insert(tx, indexKey(subject, string(kind)).Uint(seq), &store.Empty{})
	}
}

func size(tx *store.Tx) uint64 { return uint64(sizes.GetOrZero(tx, nil).N) }

func indexKey(subject, kind string) store.Key { return store.K().Str(subject).Str(kind) }

func (e *entry) unhashed(tx *store.Tx, seq uint64) contracts.LedgerEntry {
	out := contracts.LedgerEntry{Seq: seq, Time: ops.Time(e.time), Kind: e.kind, Principal: e.principal, Subject: e.subject, Detail: ops.JSON(e.detail), Salt: e.salt}
	if seq > 1 {
		out.Previous = tree{tx}.at(0, seq-1).String()
	}
	return out
}

// show also reports whether the principal got the entry's subject and detail.
func show(tx *store.Tx, p *ops.Principal, seq uint64) (out contracts.LedgerEntry, open bool) {
	e := entries.Get(tx, store.K().Uint(seq))
	out = e.unhashed(tx, seq)
	out.Hash = tree{tx}.at(0, seq).String()
	if open = p.Sees(e.label); !open {
		out, _ = proof.Seal(out) // it was hashed in this form
	}
	return out, open
}
