package contracts

import (
	"encoding/json"
	"time"
)

// Limits on one knowledge item.
const (
	MaxSides          = 64       // rival values of one key
	MaxSupporters     = 1000     // of all its sides together
	MaxEvidence       = 100      // pieces for one side
	MaxEvidenceBytes  = 16 << 10 // of one piece
	MaxKnowledgeBytes = 3 << 20  // of all its sides' values and evidence together
)

// The tiers of a value that nobody should build on, and the one that is only a filter.
const (
	TierStale    Tier = "stale"    // it was right once
	TierRejected Tier = "rejected" // a person says that it is wrong
	TierUsable   Tier = "usable"   // as a min_tier: the domain's usable_tier
)

// KnowledgeItem is what a domain holds to be true under one key.
type KnowledgeItem struct {
	Key        string            `json:"key" help:"The key."`
	Value      json.RawMessage   `json:"value" help:"Any JSON."`
	Version    uint64            `json:"version" help:"It rises whenever the item shows another value, and with each revert."`
	Tier       Tier              `json:"tier" help:"candidate, confirmed, approved, stale or rejected."`
	Usable     bool              `json:"usable" help:"Whether the tier is at least the domain's usable_tier."`
	Disputed   bool              `json:"disputed" help:"Whether its conflict is open."`
	ConflictID string            `json:"conflict_id,omitzero" help:"Its conflict, open or resolved, while it has rival values."`
	ValueHash  string            `json:"value_hash" help:"The hash of the value's canonical JSON, in hex."`
	Supporters []string          `json:"supporters" help:"The accounts whose last assertion is this value, by name."`
	Evidence   []json.RawMessage `json:"evidence" help:"The distinct pieces of evidence for this value."`
	UpdatedAt  time.Time         `json:"updated_at" help:"When the item last changed in any way."`
}

// OneKnowledgeItem is the output of operations on an item.
type OneKnowledgeItem struct {
	Item     KnowledgeItem `json:"item" help:"The item as it is now, which may show another value than the one asserted."`
	Conflict *Conflict     `json:"conflict,omitzero" help:"Its conflict: after a write if it has rival values, and in a read only while it is open."`
}

// KnowledgeTier is an item without its content.
type KnowledgeTier struct {
	Key      string `json:"key" help:"The key."`
	Version  uint64 `json:"version" help:"The item's version."`
	Tier     Tier   `json:"tier" help:"candidate, confirmed, approved, stale or rejected."`
	Usable   bool   `json:"usable" help:"Whether the tier is at least the domain's usable_tier."`
	Disputed bool   `json:"disputed" help:"Whether its conflict is open."`
}

// Change is what somebody did to a knowledge item.
type Change string

// The changes.
const (
	ChangeCreated    Change = "created"    // the first assertion
	ChangeSupported  Change = "supported"  // support or evidence for a value that the item had already
	ChangeChallenged Change = "challenged" // a new rival value
	ChangeUpdated    Change = "updated"    // another value on the current base_version
	ChangeTransition Change = "transition" // a person changed a tier
	ChangeReverted   Change = "reverted"   // a person brought an earlier version back
	ChangeResolved   Change = "resolved"   // an admin or a vote picked a side
)

// KnowledgeChange is one step in an item's history, with the item as that left it.
type KnowledgeChange struct {
	Seq        uint64            `json:"seq" help:"Its place in the item's history, from 1."`
	Time       time.Time         `json:"time" help:"When it happened."`
	Change     Change            `json:"change" help:"created, supported, challenged, updated, transition, reverted, resolved or imported."`
	Principal  string            `json:"principal" help:"The account that acted, or system."`
	Key        string            `json:"key" help:"The key."`
	Value      json.RawMessage   `json:"value" help:"The value that the item then showed."`
	ValueHash  string            `json:"value_hash" help:"That value's hash."`
	Version    uint64            `json:"version" help:"The item's version then."`
	Tier       Tier              `json:"tier" help:"The item's tier then."`
	Rival      json.RawMessage   `json:"rival,omitzero" help:"The value that was asserted or judged, if the item then showed another."`
	RivalTier  Tier              `json:"rival_tier,omitzero" help:"That value's tier then."`
	Evidence   []json.RawMessage `json:"evidence,omitzero" help:"The evidence that an assertion added."`
	ConflictID string            `json:"conflict_id,omitzero" help:"The item's conflict then."`
	Reason     string            `json:"reason,omitzero" help:"Why a person or a vote did it."`
}

// EventKnowledgeChanged holds no value.
var EventKnowledgeChanged = declareEvent("knowledge_changed", MayReadWork, "key version tier value_hash disputed change",
	"An item has a new version or tier, or its conflict opened or closed.")

// LedgerKnowledgeTransition has an item's key as its subject.
var LedgerKnowledgeTransition = ledgerKind("knowledge_transition",
	"An item got a new version, or one of its values a new tier. The detail has change, version, value_hash, to, and any from, previous_hash or reason.")
