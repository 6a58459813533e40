package contracts

import (
	"encoding/json"
	"time"
)

// Limits on proposals.
const (
	DefaultProposalTimeout = 10 * time.Second
	MinProposalTimeout     = 10 * time.Millisecond
	MaxProposalTimeout     = 7 * 24 * time.Hour
	MaxOpenProposals       = 10_000 // in one domain
	MaxOwnProposals        = 1000   // open, of one account in one domain
	MaxTopicProposals      = 100    // open, on one topic
)

// The codes of votes.
const (
	ErrTopicDecided Code = "topic_decided" // another value holds the topic
	ErrQuarantined  Code = "quarantined"   // the voter signed both ways, and no admin has lifted that
)

// What stands before a name in a roster. An agent is any account that may vote.
const (
	MemberPrefix = "member:"
	AgentPrefix  = "agent:"
)

// Rule says how many yes votes a proposal needs. The package proof has their table.
type Rule string

// The rules.
const (
	RuleMajority      Rule = "majority"
	RuleSupermajority Rule = "supermajority"
	RuleUnanimous     Rule = "unanimous"
	RuleWeighted      Rule = "weighted"
)

// Outcome is where a proposal stands. Only an open one can change.
type Outcome string

// The outcomes.
const (
	OutcomeOpen     Outcome = "open"
	OutcomeAccepted Outcome = "accepted"
	OutcomeRejected Outcome = "rejected"
	OutcomeTimedOut Outcome = "timed_out"
)

// Closure says why a proposal ended, when neither its votes nor its time did that.
type Closure string

// The closures.
const (
	ClosedTopicDecided Closure = "topic_decided" // rejected: a rival value won first
	ClosedWithdrawn    Closure = "withdrawn"     // rejected: its subject was settled in another way
	ClosedRestored     Closure = "restored"      // timed out: the swarm was restored or recovered
)

// Vote is yes or no.
type Vote string

// The votes.
const (
	VoteYes Vote = "yes"
	VoteNo  Vote = "no"
)

// Voter is one seat of a proposal's roster.
type Voter struct {
	Voter     string `json:"voter" help:"member:NAME or agent:NAME."`
	PublicKey string `json:"public_key,omitzero" help:"The Ed25519 key that must sign its ballot, in base64."`
	Weight    int64  `json:"weight" help:"What its vote counts: 1, or its reputation at the opening under the rule weighted."`
}

// Ballot is one voter's say.
type Ballot struct {
	Voter     string `json:"voter" help:"member:NAME or agent:NAME."`
	Vote      Vote   `json:"vote" help:"yes or no."`
	Reason    string `json:"reason,omitzero" help:"Why. It is not signed, and certificates leave it out."`
	Signature string `json:"signature,omitzero" help:"The voter's signature, in base64, if it has a key."`
}

// Proposal is a value that is put to a vote.
type Proposal struct {
	ID          string          `json:"id" help:"The proposal's id."`
	Accepted    bool            `json:"accepted" help:"Whether the outcome is accepted."`
	Outcome     Outcome         `json:"outcome" help:"open, accepted, rejected or timed_out."`
	Reason      Closure         `json:"reason,omitzero" help:"Why it ended before its votes or its time decided: topic_decided, withdrawn or restored."`
	Value       json.RawMessage `json:"value" help:"What is proposed."`
	Topic       string          `json:"topic,omitzero" help:"The question that the value answers."`
	TopicTTL    Duration        `json:"topic_ttl,omitzero" help:"How long the value holds the topic once accepted. Absent means for ever."`
	Subject     string          `json:"subject,omitzero" help:"What moot opened it for, such as a conflict."`
	Proposer    string          `json:"proposer" help:"The account that proposed it."`
	Rule        Rule            `json:"rule" help:"The rule that decides."`
	Needed      int64           `json:"needed" help:"The weight of yes votes that accepts it."`
	Roster      []Voter         `json:"roster" help:"Who may vote, by name. It is fixed at the opening."`
	Votes       []Ballot        `json:"votes" help:"The ballots that count, by voter."`
	LateVotes   []Ballot        `json:"late_votes,omitzero" help:"Ballots that came after the close, and change nothing."`
	OpenedAt    time.Time       `json:"opened_at" help:"When it opened."`
	ExpiresAt   time.Time       `json:"expires_at" help:"When it times out. An election moves that once."`
	ClosedAt    time.Time       `json:"closed_at,omitzero" help:"When it closed."`
	Swarm       string          `json:"swarm" help:"The swarm's id."`
	Domain      string          `json:"domain" help:"The domain."`
	Hash        string          `json:"hash" help:"The hash of its value, roster and terms, in hex. Ballots sign it."`
	Certificate *Certificate    `json:"certificate,omitzero" help:"The proof of its outcome, once it is closed. Lists leave it out."`
}

// Certificate is a closed proposal in a form that can be checked offline.
type Certificate struct {
	Swarm     string          `json:"swarm" help:"The swarm's id."`
	Domain    string          `json:"domain" help:"The domain."`
	ID        string          `json:"id" help:"The proposal's id."`
	Proposer  string          `json:"proposer" help:"The account that proposed it."`
	Subject   string          `json:"subject,omitzero" help:"What moot opened it for."`
	Topic     string          `json:"topic,omitzero" help:"The question that the value answers."`
	TopicTTL  Duration        `json:"topic_ttl,omitzero" help:"How long the value holds the topic."`
	Value     json.RawMessage `json:"value" help:"What was proposed."`
	Rule      Rule            `json:"rule" help:"The rule that decided."`
	Roster    []Voter         `json:"roster" help:"Who could vote."`
	OpenedAt  time.Time       `json:"opened_at" help:"When it opened."`
	Hash      string          `json:"hash" help:"The hash of all the fields above, in hex."`
	Ballots   []Ballot        `json:"ballots" help:"The ballots that count."`
	Outcome   Outcome         `json:"outcome" help:"accepted, rejected or timed_out."`
	Reason    Closure         `json:"reason,omitzero" help:"Why it ended before its votes or its time decided."`
	ClosedAt  time.Time       `json:"closed_at" help:"When it closed."`
	Key       string          `json:"key" help:"The swarm's public key, as in its checkpoints."`
	Signature string          `json:"signature" help:"The swarm's signature over all the rest, in base64."`
}

// DoubleVote proves that one key signed both ways. It is the detail of a ledger
// entry of the kind double_vote.
type DoubleVote struct {
	Swarm     string `json:"swarm"`
	Domain    string `json:"domain"`
	ID        string `json:"id"`
	Hash      string `json:"hash"`
	Voter     string `json:"voter"`
	PublicKey string `json:"public_key"`
	Yes       string `json:"yes"`
	No        string `json:"no"`
}

const proposalFields = "id proposer topic subject hash outcome reason"

// The events of a proposal. None holds its value.
var (
	EventProposalOpened   = declareEvent("proposal.opened", MayReadWork, proposalFields, "A proposal waits for votes.")
	EventProposalAccepted = declareEvent("proposal.accepted", MayReadWork, proposalFields, "A proposal has the yes votes that it needs.")
	EventProposalRejected = declareEvent("proposal.rejected", MayReadWork, proposalFields, "A proposal can no longer be accepted.")
	EventProposalTimedOut = declareEvent("proposal.timed_out", MayReadWork, proposalFields, "A proposal's time ran out before its outcome was certain.")
)

// The ledger's entries about a proposal. Their subject is its id.
var (
	LedgerProposalOpened = ledgerKind("proposal_opened", "A proposal opened. The detail has hash, value_hash, rule, voters and any topic or subject.")
	LedgerVote           = ledgerKind("vote", "A ballot was cast in time. The detail has hash, voter, vote and any signature.")
	LedgerProposalClosed = ledgerKind("proposal_closed", "A proposal closed. The detail has hash, value_hash, outcome, the weights yes, no and needed, and any topic or reason.")
	LedgerDoubleVote     = ledgerKind("double_vote", "A voter signed both ways, and is quarantined. The detail is the proof.")
)
