package contracts

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"time"
)

// The operations on a domain's ledger, which holds its decisions for ever. None
// edits it. The package proof checks what they give, offline.
var (
	LedgerList = declare[ListLedger, Page[LedgerEntry]]("ledger.list", read|onLedger, MayViewDomain,
		"List the ledger's entries, oldest or newest first.")
	LedgerCheckpoint = declare[GetCheckpoint, Checkpoint]("ledger.checkpoint", read|onLedger|signed, MayViewDomain,
		"Give the signed head of the ledger's tree, against which any later rewriting fails.")
	LedgerProof = declare[ProveLedger, Proof]("ledger.proof", read|onLedger, MayViewDomain,
		"Prove that an entry is in the ledger, or that the ledger has only grown since it had a size.")
)

// SwarmLedger stands in the place of a domain's name for the swarm's own ledger:
// accounts, tokens, domains and members. Server admins can read it.
const SwarmLedger = "_swarm"

// SystemAccount is the principal of what moot does by itself.
const SystemAccount = "system"

// LedgerKind says what sort of decision an entry records.
type LedgerKind string

// ledgerKinds is complete once the package is initialized, and never changes.
var ledgerKinds = map[LedgerKind]string{}

// ledgerKind declares a kind, beside the operations that record it:
//
//	var LedgerLockBroken = ledgerKind("lock_broken", "An admin ended the holds on the lock that is the subject.")
func ledgerKind(name LedgerKind, help string) LedgerKind {
	ledgerKinds[name] = help
	return name
}

// LedgerKinds lists every kind, by name.
func LedgerKinds() []LedgerKind { return slices.Sorted(maps.Keys(ledgerKinds)) }

// Help says in one sentence what an entry of this kind records.
func (k LedgerKind) Help() string { return ledgerKinds[k] }

// LedgerEntry is one decision.
type LedgerEntry struct {
	Seq       uint64          `json:"seq" help:"Its place in the ledger, from 1 and without gaps."`
	Time      time.Time       `json:"time" help:"When it was decided."`
	Kind      LedgerKind      `json:"kind" help:"What sort of decision it is."`
	Principal string          `json:"principal" help:"The account that acted, or system."`
	Subject   string          `json:"subject" help:"The name or id of what it is about."`
	Detail    json.RawMessage `json:"detail" help:"An object, whose fields depend on the kind. It holds no payload or secret."`
	Salt      string          `json:"salt,omitzero" help:"Of an entry about tables. An account that is not allowed their data types gets a hash of salt, subject and detail as the subject, and no detail."`
	Previous  string          `json:"previous" help:"The hash of the entry before it; empty for the first."`
	Hash      string          `json:"hash" help:"The hash of all the other fields, in base64: its leaf in the tree."`
}

// ListLedger is the input of ledger.list.
type ListLedger struct {
	Kinds       []string     `json:"kinds,omitzero" help:"Only entries of these kinds."`
	Subject     string       `json:"subject,omitzero" help:"Only entries about this."`
	NewestFirst bool         `json:"newest_first,omitzero" help:"Begin with the latest entry, or with the one before after, and go back."`
	After       LedgerCursor `json:"after,omitzero" help:"A seq, or the next of the page before."`
	Limit       int          `json:"limit,omitzero" help:"The most items on the page (100, at most 1000)."`
	Stale       bool         `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

// LedgerCursor is an entry's seq, or a page's next. In JSON it may be a number.
type LedgerCursor string

// UnmarshalJSON reads a number or a string.
func (c *LedgerCursor) UnmarshalJSON(data []byte) error { return (*EventCursor)(c).UnmarshalJSON(data) }

func (in *ListLedger) prepare() error {
	in.Kinds = splitAtCommas(in.Kinds)
	if err := checkNames("kinds", &in.Kinds, maxNames); err != nil {
		return err
	}
	for _, kind := range in.Kinds {
		if LedgerKind(kind).Help() == "" {
			var known []string
			for other := range ledgerKinds {
				known = append(known, string(other))
			}
			return ErrInvalid.Errorf("the ledger has no kind %s: the nearest is %q", quote(kind), Nearest(kind, known))
		}
	}
	return cmp.Or(optionalName("subject", in.Subject), checkPage(string(in.After), &in.Limit))
}

// GetCheckpoint is the input of ledger.checkpoint.
type GetCheckpoint struct {
	Stale bool `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (*GetCheckpoint) prepare() error { return nil }

// Checkpoint is the head of a ledger's tree at one size. The note says all that
// the other fields do, under the swarm's signature.
type Checkpoint struct {
	Origin   string   `json:"origin" help:"Whose ledger it is: moot/SWARM/DOMAIN."`
	Size     uint64   `json:"size" help:"How many entries it covers."`
	RootHash string   `json:"root_hash" help:"The RFC 6962 hash of their tree, in base64."`
	Edge     []string `json:"edge" help:"The hashes of the full subtrees before the last entry, largest first. They tell where a rewriting starts."`
	Key      string   `json:"key" help:"The public key that checks the signature. It is the same for all of a swarm's ledgers."`
	Note     string   `json:"note" help:"The checkpoint as a signed note."`
}

// ProveLedger is the input of ledger.proof.
type ProveLedger struct {
	Seq   uint64 `json:"seq,omitzero" help:"The entry whose inclusion to prove."`
	From  uint64 `json:"from,omitzero" help:"The size of an earlier checkpoint, with which to prove consistency."`
	Size  uint64 `json:"size,omitzero" help:"The size of the checkpoint against which the proof will be checked (the ledger's size now)."`
	Stale bool   `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *ProveLedger) prepare() error {
	if in.Seq == 0 && in.From == 0 {
		return ErrInvalid.Errorf("give seq, to prove that an entry is in the ledger, or from, to prove that it has only grown since that size")
	}
	return nil
}

// Proof is the output of ledger.proof. Its hashes are in base64, in the order of RFC 6962.
type Proof struct {
	Size        uint64       `json:"size" help:"The size of the tree that it is for."`
	RootHash    string       `json:"root_hash" help:"That tree's hash."`
	Entry       *LedgerEntry `json:"entry,omitzero" help:"With seq: the entry."`
	Inclusion   []string     `json:"inclusion" help:"With seq: the path from the entry to the root."`
	From        uint64       `json:"from,omitzero" help:"As asked."`
	Consistency []string     `json:"consistency" help:"With from: the hashes that lead from that tree to this one."`
}
