package contracts

import (
	"cmp"
	"time"
)

// FullReputation is the score of one with no recent lapse.
const FullReputation = 1000

// The operations on how far members and agents can be relied on in a domain.
var (
	ReputationList = declare[ListReputations, Page[Reputation]]("reputation.list", read, MayReadWork,
		"List the reputation of each agent and member in the domain.")
	QuarantineLift = declare[LiftQuarantine, Reputation]("quarantine.lift", write, MayManageDomain,
		"Let a member or an agent that signed both ways take part again.")
)

// Reputation is what the log says of a member or an account, in one domain.
type Reputation struct {
	Voter              string    `json:"voter" help:"member:NAME or agent:NAME."`
	Score              int64     `json:"score" help:"From 1 to 1000, and 0 in quarantine. It recovers by a point a minute."`
	LeasesLost         int64     `json:"leases_lost" help:"How many of its leases have run out."`
	VotesMissed        int64     `json:"votes_missed" help:"How many proposals timed out without its vote."`
	AssertionsRejected int64     `json:"assertions_rejected" help:"How many of its assertions were rejected."`
	DoubleVotes        int64     `json:"double_votes" help:"How often it has signed both ways."`
	Quarantined        bool      `json:"quarantined" help:"Whether it is in quarantine."`
	QuarantinedAt      time.Time `json:"quarantined_at,omitzero" help:"Since when."`
	QuarantinedFor     string    `json:"quarantined_for,omitzero" help:"The proposal on which it signed both ways: the subject of the proof in the ledger."`
}

// ListReputations is the input of reputation.list.
type ListReputations struct {
	After string `json:"after,omitzero" help:"The next of the page before."`
	Limit int    `json:"limit,omitzero" help:"The most items on the page (100, at most 1000)."`
	Stale bool   `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *ListReputations) prepare() error { return checkPage(in.After, &in.Limit) }

// LiftQuarantine is the input of quarantine.lift.
type LiftQuarantine struct {
	Voter  string `json:"voter" help:"member:NAME or agent:NAME."`
	Reason string `json:"reason,omitzero" help:"Why, for the ledger."`
}

func (in *LiftQuarantine) prepare() error {
	return cmp.Or(checkVoter("voter", in.Voter), checkText("reason", in.Reason))
}

// The records of a quarantine. The proof that starts one is a [LedgerDoubleVote].
var (
	EventQuarantineImposed = declareEvent("quarantine.imposed", MayReadWork, "voter proposal_id", "A member or an agent signed both ways.")
	EventQuarantineLifted  = declareEvent("quarantine.lifted", MayReadWork, "voter proposal_id", "An admin lifted a quarantine.")
	LedgerQuarantineLifted = ledgerKind("quarantine_lifted", "An admin lifted the quarantine of the voter that is the subject. The detail has proposal_id and any reason.")
)
