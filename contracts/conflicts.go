package contracts

import (
	"cmp"
	"encoding/json"
	"time"
)

// The operations on conflicts between the values of a knowledge item.
var (
	ConflictGet = declare[GetConflict, OneConflict]("conflict.get", read, MayReadWork,
		"Read a conflict with all its sides, or wait until it is resolved.")
	ConflictList = declare[ListConflicts, Page[Conflict]]("conflict.list", read, MayReadWork,
		"List conflicts, oldest or newest first.")
	ConflictResolve = declare[ResolveConflict, OneConflict]("conflict.resolve", write|lingers, MayResolveConflict,
		"Pick the side that wins a conflict, or put one to a vote.")
)

// ConflictStatus says whether a conflict waits for an admin or a vote.
type ConflictStatus string

// The statuses. A change of support can open a resolved conflict again.
const (
	ConflictOpen     ConflictStatus = "open"
	ConflictResolved ConflictStatus = "resolved"
)

// ConflictRule is what decided a conflict.
type ConflictRule string

// The fixed rules, in the order in which they are tried, and then those of people.
const (
	ByTier       ConflictRule = "tier"
	BySupporters ConflictRule = "supporters"
	ByEvidence   ConflictRule = "evidence"
	ByAdmin      ConflictRule = "admin"
	ByVote       ConflictRule = "vote"
	ByRevert     ConflictRule = "revert"
)

// Side is one of the rival values of a key.
type Side struct {
	Value      json.RawMessage   `json:"value" help:"Any JSON."`
	ValueHash  string            `json:"value_hash" help:"The hash of the value's canonical JSON, in hex."`
	Tier       Tier              `json:"tier" help:"candidate, confirmed, approved, stale or rejected."`
	Supporters []string          `json:"supporters" help:"The accounts whose last assertion is this value, by name."`
	Evidence   []json.RawMessage `json:"evidence" help:"The distinct pieces of evidence for it."`
	Overruled  bool              `json:"overruled,omitzero" help:"An admin or a vote decided against it, so no support makes it win."`
}

// Conflict is a disagreement about one key. It keeps the sides that lost.
type Conflict struct {
	ID         string         `json:"id" help:"The conflict's id."`
	Key        string         `json:"key" help:"The item's key."`
	Status     ConflictStatus `json:"status" help:"open or resolved."`
	Rule       ConflictRule   `json:"rule,omitzero" help:"What resolved it: tier, supporters, evidence, admin, vote or revert."`
	Reason     string         `json:"reason" help:"Why it is open, or why the winner won."`
	Winner     string         `json:"winner,omitzero" help:"The value_hash that won, once it is resolved."`
	Sides      []Side         `json:"sides" help:"The rival values: the one that the item shows, and then the strongest first."`
	Superseded bool           `json:"superseded,omitzero" help:"The item has been updated or reverted since, so this conflict is history."`
	Vote       *ConflictVote  `json:"vote,omitzero" help:"The last vote on it."`
	OpenedAt   time.Time      `json:"opened_at" help:"When a second value was first asserted."`
	ResolvedAt time.Time      `json:"resolved_at,omitzero" help:"When it was last resolved."`
	ResolvedBy string         `json:"resolved_by,omitzero" help:"The person who resolved it, or system for the rules and for a vote."`
}

// ConflictVote is a proposal to let one side win.
type ConflictVote struct {
	ProposalID string  `json:"proposal_id" help:"The proposal."`
	ValueHash  string  `json:"value_hash" help:"The side that wins if it is accepted."`
	Outcome    Outcome `json:"outcome" help:"open, accepted, rejected or timed_out."`
	Reason     Closure `json:"reason,omitzero" help:"Why it ended before its votes or its time decided: withdrawn or restored."`
}

// OneConflict is the output of operations on a conflict.
type OneConflict struct {
	Conflict Conflict      `json:"conflict" help:"The conflict."`
	Item     KnowledgeItem `json:"item" help:"Its item, as that is now."`
}

// GetConflict is the input of conflict.get.
type GetConflict struct {
	ID    string   `json:"id" help:"The conflict."`
	Wait  Duration `json:"wait,omitzero" help:"How long to wait while it is open or under a vote, at most 5m. After that it is given as it is."`
	Stale bool     `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *GetConflict) prepare() error {
	return cmp.Or(CheckName("id", in.ID), checkWait("wait", in.Wait))
}

func (in *GetConflict) waitField() *Duration { return &in.Wait }

// ListConflicts is the input of conflict.list.
type ListConflicts struct {
	Status      ConflictStatus `json:"status,omitzero" help:"Only conflicts that are open, or resolved."`
	Key         string         `json:"key,omitzero" help:"Only conflicts about this key."`
	NewestFirst bool           `json:"newest_first,omitzero" help:"Begin with the latest conflict, or with the one before after, and go back."`
	After       string         `json:"after,omitzero" help:"A conflict's id, or the next of the page before."`
	Limit       int            `json:"limit,omitzero" help:"The most items on the page (100, at most 1000)."`
	Stale       bool           `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *ListConflicts) prepare() error {
	return cmp.Or(checkChoice("status", cmp.Or(in.Status, ConflictOpen), ConflictOpen, ConflictResolved), optionalName("key", in.Key), checkPage(in.After, &in.Limit))
}

func (in *ListConflicts) names() []string { return []string{in.Key} }

// Voting is how a conflict is put to a vote.
type Voting struct {
	Rule    Rule     `json:"rule,omitzero" help:"majority (the default), supermajority, unanimous or weighted."`
	Voters  []string `json:"voters,omitzero" help:"Who votes, as member:NAME or agent:NAME (all members)."`
	Timeout Duration `json:"timeout,omitzero" help:"How long the voters have (10s; 10ms to 7d)."`
}

// ResolveConflict is the input of conflict.resolve.
type ResolveConflict struct {
	ID     string          `json:"id" help:"The conflict."`
	Pick   json.RawMessage `json:"pick,omitzero" help:"The side that wins: its value, or 8 or more digits of its value_hash."`
	Vote   *Voting         `json:"vote,omitzero" help:"Have voters accept the pick, or else the value that the item shows: {rule, voters, timeout}, or {} for a majority of all members."`
	Reason string          `json:"reason,omitzero" help:"Why. It goes in the ledger."`
	Wait   *Duration       `json:"wait,omitzero" help:"How long to wait for the vote, at most 5m (until it closes)."`
}

func (in *ResolveConflict) prepare() error {
	var wait Duration
	if in.Vote != nil {
		if err := checkVoting(&in.Vote.Rule, &in.Vote.Voters, &in.Vote.Timeout); err != nil {
			return err
		}
		wait = untilClosed(in.Vote.Timeout)
	} else if len(in.Pick) == 0 {
		return ErrInvalid.Errorf("give pick, a side's value or value_hash, or vote, such as {} for a majority of all members")
	}
	in.Wait = cmp.Or(in.Wait, &wait)
	return cmp.Or(CheckName("id", in.ID), checkPayload("pick", &in.Pick), checkText("reason", in.Reason), checkWait("wait", *in.Wait))
}

func (in *ResolveConflict) waitField() *Duration { return in.Wait }

// The events of a conflict. None holds a value.
var (
	EventConflictOpened = declareEvent("conflict.opened", MayReadWork, "id key status",
		"A key has rival values, or its conflict is open again. The status is resolved if the rules settled it at once.")
	EventConflictResolved = declareEvent("conflict.resolved", MayReadWork, "id key status rule winner",
		"The rules, an admin or a vote settled a conflict, or settled it anew.")
)

// The ledger's entries about a conflict. Their subject is its item's key.
var (
	LedgerConflictOpened   = ledgerKind("conflict_opened", "A conflict was left for an admin or a vote. The detail has id, reason and up to four sides.")
	LedgerConflictResolved = ledgerKind("conflict_resolved", "A conflict was settled. The detail has id, rule, reason, winner, up to four sides and any proposal_id.")
)
