package contracts

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
	"unicode"
)

// The operations on what a domain knows. Agents assert, and people judge.
var (
	KnowledgeAssert = declare[AssertKnowledge, OneKnowledgeItem]("knowledge.assert", write, MayCoordinate,
		"Say what you hold to be the value of a key: a new item, support, an update or a conflict.")
	KnowledgeGet = declare[GetKnowledge, OneKnowledgeItem]("knowledge.get", read, MayReadWork,
		"Read an item with its tier, and its conflict if that is open.")
	KnowledgeList = declare[ListKnowledge, Page[KnowledgeItem]]("knowledge.list", read, MayReadWork,
		"List knowledge items, by key.")
	KnowledgeTiers = declare[ListKnowledge, Page[KnowledgeTier]]("knowledge.tiers", read, MayViewDomain,
		"List the keys and tiers of knowledge items, without their values.")
	KnowledgeSearch = declare[SearchKnowledge, Page[KnowledgeItem]]("knowledge.search", read, MayReadWork,
		"Find the items that have all of some words in their key or value.")
	KnowledgeHistory = declare[ListKnowledgeChanges, Page[KnowledgeChange]]("knowledge.history", read, MayReadWork,
		"List all that has happened to an item, oldest or newest first.")
	KnowledgeTransition = declare[TransitionKnowledge, OneKnowledgeItem]("knowledge.transition", write, MayJudgeKnowledge,
		"Confirm, approve or reject the version of an item that you have seen, or mark it stale.")
	KnowledgeRevert = declare[RevertKnowledge, OneKnowledgeItem]("knowledge.revert", write, MayJudgeKnowledge,
		"Bring back an earlier version of an item, as a new version.")
)

// Pieces is a list of any JSON. What is not a list is read as its only piece.
type Pieces []json.RawMessage

// UnmarshalJSON takes a list, or one piece.
func (p *Pieces) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("[")) || string(data) == "null" {
		return json.Unmarshal(data, (*[]json.RawMessage)(p))
	}
	*p = Pieces{bytes.Clone(data)}
	return nil
}

// AssertKnowledge is the input of knowledge.assert.
type AssertKnowledge struct {
	Key         string          `json:"key" help:"What the value is about, such as db/primary."`
	Value       json.RawMessage `json:"value" help:"Any JSON, up to 1 MiB."`
	Evidence    Pieces          `json:"evidence,omitzero" help:"Why you hold it: one piece or a list of up to 100, each any JSON up to 16 KiB."`
	BaseVersion uint64          `json:"base_version,omitzero" help:"The version that you have read and mean to replace. Without it another value is a conflict."`
	DataTypes   DataTypes       `json:"data_types,omitzero" help:"For a new key under structure/ or meaning/: the data types that it concerns. An account that is not allowed all of them does not see it."`
}

func (in *AssertKnowledge) prepare() error {
	switch {
	case len(in.Value) == 0:
		return ErrInvalid.Errorf("value is missing: give any JSON")
	case len(in.Evidence) > MaxEvidence:
		return ErrTooLarge.Errorf("evidence has %d pieces: give at most %d", len(in.Evidence), MaxEvidence)
	}
	for i := range in.Evidence {
		if err := checkPayload("a piece of evidence", &in.Evidence[i]); err != nil {
			return err
		}
		if size := len(in.Evidence[i]); size > MaxEvidenceBytes {
			return ErrTooLarge.Errorf("a piece of evidence has %d bytes, and may have %d: store it elsewhere and pass a reference", size, MaxEvidenceBytes)
		}
	}
	return cmp.Or(CheckName("key", in.Key), checkPayload("value", &in.Value), in.DataTypes.check())
}

// GetKnowledge is the input of knowledge.get.
type GetKnowledge struct {
	Key     string `json:"key" help:"The key."`
	MinTier Tier   `json:"min_tier,omitzero" help:"Answer not_found below this tier: candidate, confirmed, approved, or usable for the domain's usable_tier."`
	Stale   bool   `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *GetKnowledge) prepare() error {
	return cmp.Or(CheckName("key", in.Key), checkMinTier(in.MinTier))
}

func checkMinTier(tier Tier) error {
	return checkChoice("min_tier", cmp.Or(tier, TierUsable), TierCandidate, TierConfirmed, TierApproved, TierUsable)
}

func checkTier(field string, tier Tier) error {
	return checkChoice(field, tier, TierCandidate, TierConfirmed, TierApproved, TierStale, TierRejected)
}

// ListKnowledge is the input of knowledge.list and knowledge.tiers.
type ListKnowledge struct {
	Prefix  string `json:"prefix,omitzero" help:"Only keys that start with this."`
	Key     string `json:"key,omitzero" help:"Another name for prefix."`
	Tier    Tier   `json:"tier,omitzero" help:"Only items of exactly this tier."`
	MinTier Tier   `json:"min_tier,omitzero" help:"Only items of at least this tier: candidate, confirmed, approved, or usable for the domain's usable_tier."`
	After   string `json:"after,omitzero" help:"The next of the page before."`
	Limit   int    `json:"limit,omitzero" help:"The most items on the page (100, at most 1000)."`
	Stale   bool   `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *ListKnowledge) prepare() error {
	if in.Key != "" && in.Prefix != "" {
		return ErrInvalid.Errorf("key is another name for prefix, and both are given: keep one")
	}
	in.Prefix, in.Key = cmp.Or(in.Prefix, in.Key), ""
	return cmp.Or(optionalName("prefix", in.Prefix), checkTier("tier", cmp.Or(in.Tier, TierCandidate)), checkMinTier(in.MinTier), checkPage(in.After, &in.Limit))
}

// SearchKnowledge is the input of knowledge.search. One call looks at a bounded
// number of items, so a page that is short or empty may still have a next.
type SearchKnowledge struct {
	Query   string `json:"query,omitzero" help:"Words, or parts of words, in any case and order."`
	Key     string `json:"key,omitzero" help:"Another name for query. One of the two is needed."`
	Prefix  string `json:"prefix,omitzero" help:"Only keys that start with this."`
	MinTier Tier   `json:"min_tier,omitzero" help:"Only items of at least this tier: candidate, confirmed, approved, or usable for the domain's usable_tier."`
	After   string `json:"after,omitzero" help:"The next of the page before, which even an empty page may have."`
	Limit   int    `json:"limit,omitzero" help:"The most items on the page (100, at most 1000)."`
	Stale   bool   `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *SearchKnowledge) prepare() error {
	if in.Key != "" && in.Query != "" {
		return ErrInvalid.Errorf("key is another name for query, and both are given: keep one, or narrow the search with prefix")
	}
	in.Query, in.Key = cmp.Or(in.Query, in.Key), ""
	if !strings.ContainsFunc(in.Query, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }) {
		return ErrInvalid.Errorf("query has no letter or digit: give words to look for, or use knowledge.list")
	}
	return cmp.Or(CheckName("query", in.Query), optionalName("prefix", in.Prefix), checkMinTier(in.MinTier), checkPage(in.After, &in.Limit))
}

// ListKnowledgeChanges is the input of knowledge.history.
type ListKnowledgeChanges struct {
	Key         string `json:"key" help:"The key."`
	MinTier     Tier   `json:"min_tier,omitzero" help:"Only changes that left the item at this tier or above. A page may then be empty, and still have a next."`
	NewestFirst bool   `json:"newest_first,omitzero" help:"Begin with the latest change, or with the one before after, and go back."`
	After       string `json:"after,omitzero" help:"A change's seq, or the next of the page before."`
	Limit       int    `json:"limit,omitzero" help:"The most items on the page (100, at most 1000)."`
	Stale       bool   `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *ListKnowledgeChanges) prepare() error {
	return cmp.Or(CheckName("key", in.Key), checkMinTier(in.MinTier), checkPage(in.After, &in.Limit))
}

// TransitionKnowledge is the input of knowledge.transition.
type TransitionKnowledge struct {
	Key     string          `json:"key" help:"The key."`
	Version uint64          `json:"version" help:"The version that you have seen. It must still be the current one."`
	To      Tier            `json:"to" help:"candidate, confirmed, approved, stale or rejected."`
	Side    json.RawMessage `json:"side,omitzero" help:"Which of its rival values to judge: the value, or 8 or more digits of its value_hash (the one that it shows)."`
	Reason  string          `json:"reason,omitzero" help:"Why. It goes in the ledger."`
}

func (in *TransitionKnowledge) prepare() error {
	if in.Version == 0 {
		return ErrInvalid.Errorf("version is missing: read the item with knowledge.get, and give the version that you judge")
	}
	return cmp.Or(CheckName("key", in.Key), checkTier("to", in.To), checkPayload("side", &in.Side), checkText("reason", in.Reason))
}

// RevertKnowledge is the input of knowledge.revert.
type RevertKnowledge struct {
	Key     string `json:"key" help:"The key."`
	Version uint64 `json:"version" help:"The version to bring back. With to, it is the current version that you have seen."`
	To      uint64 `json:"to,omitzero" help:"The version to bring back, only if the item is still at version."`
	Reason  string `json:"reason,omitzero" help:"Why. It goes in the ledger."`
}

func (in *RevertKnowledge) prepare() error {
	if in.Version == 0 {
		return ErrInvalid.Errorf("version is missing: knowledge.history shows the versions that can be brought back")
	}
	return cmp.Or(CheckName("key", in.Key), checkText("reason", in.Reason))
}

func (in *AssertKnowledge) names() []string      { return []string{in.Key} }
func (in *GetKnowledge) names() []string         { return []string{in.Key} }
func (in *ListKnowledgeChanges) names() []string { return []string{in.Key} }
func (in *TransitionKnowledge) names() []string  { return []string{in.Key} }
func (in *RevertKnowledge) names() []string      { return []string{in.Key} }
