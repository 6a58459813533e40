// Package knowledge keeps what a domain holds to be true, and settles rival views.
//
// An item has one or more sides, each a value with its tier, supporters and
// evidence, and shows one of them. An account supports at most one side. Every
// write goes through an edit, which runs the fixed rules again. They look at the
// sides and never at the order in which those came.
//
// Values, evidence, history and conflicts are never deleted, except by Reset.
//
// The package makes no compatibility promise.
package knowledge

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/proof"
)

var (
	items  = store.DomainTable[item](store.KnowledgeItems)         // by key
	byTier = store.DomainTable[store.Empty](store.KnowledgeByTier) // by tier and key
	// texts has each value and piece of evidence once, as it was first spelled.
	texts = store.DomainTable[store.Ref](store.KnowledgeTexts) // by key and hash
	// versions has the side that each earlier version showed last.
	versions = store.DomainTable[side](store.KnowledgeVersions) // by key and version
	// rejections outlast sides, so that no update makes a rejected value a candidate.
	rejections = store.DomainTable[store.Empty](store.KnowledgeRejections) // by key and hash
)

// tiers rise. Those from candidate on stand: they can win a conflict.
var tiers = []contracts.Tier{contracts.TierRejected, contracts.TierStale, contracts.TierCandidate, contracts.TierConfirmed, contracts.TierApproved}

func rank(tier contracts.Tier) int { return slices.Index(tiers, tier) }

type item struct {
	key       string
	version   uint64
	sides     []side // oldest first
	shown     string // a side's hash
	picked    bool   // an admin or a vote chose that side
	conflict  uint64 // a seq, while it has rival sides
	disputed  bool   // that conflict is open
	changes   uint64 // rows of history
	updatedAt int64

	label contracts.DataTypes
	seed  string // seals its ledger entries
	// If it had another label before: its changes until then, and its first version since.
	labelledAt, firstVersion uint64
}

func (it *item) Fields(c *store.Codec) {
	store.String(c, 1, &it.key)
	store.Uint(c, 2, &it.version)
	store.List(c, 3, &it.sides)
	store.String(c, 4, &it.shown)
	store.Bool(c, 5, &it.picked)
	store.Uint(c, 6, &it.conflict)
	store.Bool(c, 7, &it.disputed)
	store.Uint(c, 8, &it.changes)
	store.Int(c, 9, &it.updatedAt)
	store.Strings(c, 10, (*[]string)(&it.label))
	store.String(c, 11, &it.seed)
	store.Uint(c, 12, &it.labelledAt)
	store.Uint(c, 13, &it.firstVersion)
}

type side struct {
	hash       string
	tier       contracts.Tier
	supporters []string // sorted
	evidence   []string // hashes, oldest first
	bytes      int      // of its value and evidence
	overruled  bool
	challenges bool // it gained a supporter while the item was protected
}

func (s *side) Fields(c *store.Codec) {
	store.String(c, 1, &s.hash)
	store.String(c, 2, &s.tier)
	store.Strings(c, 3, &s.supporters)
	store.Strings(c, 4, &s.evidence)
	store.Int(c, 5, &s.bytes)
	store.Bool(c, 6, &s.overruled)
	store.Bool(c, 7, &s.challenges)
}

func (s *side) stands() bool { return rank(s.tier) >= rank(contracts.TierCandidate) }

func (s *side) contends() bool { return s.stands() && !s.overruled }

func keyOf(key string) store.Key { return store.K().Tail(key) }

func under(key string) store.Key { return store.K().Str(key) }

func tierKey(tier contracts.Tier, key string) store.Key { return under(string(tier)).Tail(key) }

// find passes over an item whose label hides it from the caller.
func find(tx *store.Tx, c *ops.Call, key string) (*item, error) {
	if it := items.Get(tx, keyOf(key)); it != nil && c.Caller.Sees(it.label) {
		return it, nil
	}
	return nil, contracts.ErrNotFound.Errorf("nobody has asserted %q in this domain: knowledge.search finds keys by their words", key)
}

func (it *item) side(hash string) *side {
	if i := slices.IndexFunc(it.sides, func(s side) bool { return s.hash == hash }); i >= 0 {
		return &it.sides[i]
	}
	return nil
}

func (it *item) current() *side { return it.side(it.shown) }

// protected reports that only an admin or a vote can put a rival in the shown side's place.
func (it *item) protected() bool { return it.picked || it.current().tier == contracts.TierApproved }

// choose finds the side that a person names by its value or by its hash. An
// agent can assert a value that looks like its rival's hash, so a name that fits
// both is refused, unless it is the whole hash.
func (it *item) choose(field string, name json.RawMessage) (*side, error) {
	const fewestDigits = 8
	digits := strings.ToLower(strings.Trim(string(name), `"`))
	if s := it.side(digits); s != nil {
		return s, nil
	}
	hash, err := hashOf(field, name)
	if err != nil {
		return nil, err
	}
	var found []*side
	for i, s := range it.sides {
		if s.hash == hash || len(digits) >= fewestDigits && strings.HasPrefix(s.hash, digits) {
			found = append(found, &it.sides[i])
		}
	}
	if len(found) != 1 {
		return nil, contracts.ErrInvalid.Errorf("%s %.80s fits %d of the values of %q: give a whole value_hash from conflict.get", field, name, len(found), it.key)
	}
	return found[0], nil
}

func hashOf(field string, value json.RawMessage) (string, error) {
	hash, err := proof.ValueHash(value)
	if err != nil {
		return "", contracts.ErrInvalid.Errorf("%s cannot be hashed (%v): send JSON with Unicode text and no repeated key", field, err)
	}
	return hash, nil
}

func textOf(tx *store.Tx, key, hash string) string { return texts.Get(tx, under(key).Tail(hash)).ID }

// keepText stores a text unless the key has it, and gives its stored size.
func keepText(tx *store.Tx, key, hash string, text json.RawMessage) int {
	if old := texts.Get(tx, under(key).Tail(hash)); old != nil {
		return len(old.ID)
	}
	texts.Put(tx, under(key).Tail(hash), &store.Ref{ID: string(text)})
	return len(text)
}

func isRejected(tx *store.Tx, key, hash string) bool {
	return rejections.Get(tx, under(key).Tail(hash)) != nil
}
