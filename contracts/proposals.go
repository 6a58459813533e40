package contracts

import (
	"cmp"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"strings"
	"time"
)

// The operations on proposals. The package proof signs ballots, and checks
// certificates offline.
var (
	ProposalPropose = declare[Propose, Proposal]("proposal.propose", write|lingers|signed, MayCoordinate,
		"Put a value to a vote of members or agents, and wait for the outcome.")
	ProposalVote = declare[CastVote, Proposal]("proposal.vote", write|shrinks|signed, MayCoordinate,
		"Vote on a proposal whose roster names you.")
	ProposalGet = declare[GetProposal, Proposal]("proposal.get", read|signed, MayReadWork,
		"Read a proposal with its certificate, or wait until it is closed.")
	ProposalList = declare[ListProposals, Page[Proposal]]("proposal.list", read, MayReadWork,
		"List proposals, oldest or newest first, or wait for one.")
)

// Propose is the input of proposal.propose.
type Propose struct {
	Value    json.RawMessage `json:"value" help:"What is proposed, as any JSON up to 1 MiB."`
	Topic    string          `json:"topic,omitzero" help:"The question that the value answers. Only one value is accepted for it."`
	TopicTTL Duration        `json:"topic_ttl,omitzero" nonzero:"at least 1ms" help:"How long an accepted value holds the topic (for ever)."`
	Timeout  Duration        `json:"timeout,omitzero" help:"How long the voters have (10s; 10ms to 7d)."`
	Voters   []string        `json:"voters,omitzero" help:"Who votes, as member:NAME or agent:NAME (all members)."`
	Rule     Rule            `json:"rule,omitzero" help:"majority (the default), supermajority, unanimous or weighted."`
	Wait     *Duration       `json:"wait,omitzero" help:"How long to wait for the outcome, at most 5m (until it closes). With 0 it is given as it opens."`
}

func (in *Propose) prepare() error {
	switch {
	case len(in.Value) == 0:
		return ErrInvalid.Errorf(`value is missing: say what is proposed, such as {"version": "1.4.2"}`)
	case in.TopicTTL != 0 && in.Topic == "":
		return ErrInvalid.Errorf("topic_ttl is given without a topic: name the topic, or leave topic_ttl out")
	case in.TopicTTL != 0 && in.TopicTTL < Duration(time.Millisecond):
		return ErrInvalid.Errorf("topic_ttl is %v: give at least 1ms, or leave it out for ever", in.TopicTTL)
	}
	if err := checkVoting(&in.Rule, &in.Voters, &in.Timeout); err != nil {
		return err
	}
	in.Wait = cmp.Or(in.Wait, new(untilClosed(in.Timeout)))
	return cmp.Or(checkPayload("value", &in.Value), optionalName("topic", in.Topic), checkWait("wait", *in.Wait))
}

func (in *Propose) waitField() *Duration { return in.Wait }
func (in *Propose) names() []string      { return []string{in.Topic} }

// untilClosed is a wait that outlasts a vote, also when an election gives the
// voters their time again.
func untilClosed(timeout Duration) Duration {
	return min(2*timeout+Duration(30*time.Second), Duration(MaxWait))
}

// checkVoting is for any input that opens a proposal.
func checkVoting(rule *Rule, voters *[]string, timeout *Duration) error {
	*rule, *timeout = cmp.Or(*rule, RuleMajority), cmp.Or(*timeout, Duration(DefaultProposalTimeout))
	switch d := time.Duration(*timeout); {
	case d < MinProposalTimeout || d > MaxProposalTimeout:
		return ErrInvalid.Errorf("timeout is %v: give 10ms to 7d", *timeout)
	case *voters != nil && len(*voters) == 0:
		return ErrInvalid.Errorf("voters is empty: name some as member:NAME or agent:NAME, or leave it out for all members")
	case len(*voters) > maxNames:
		return ErrInvalid.Errorf("voters has %d names: give at most %d", len(*voters), maxNames)
	}
	for _, voter := range *voters {
		if err := checkVoter("a name in voters", voter); err != nil {
			return err
		}
	}
	return CheckName("rule", string(*rule))
}

func checkVoter(field, voter string) error {
	for _, prefix := range []string{MemberPrefix, AgentPrefix} {
		if name, ok := strings.CutPrefix(voter, prefix); ok {
			return CheckName(field, name)
		}
	}
	return ErrInvalid.Errorf("%s is %s: write member:NAME or agent:NAME", field, quote(voter))
}

// CastVote is the input of proposal.vote. The same vote again is harmless.
type CastVote struct {
	ID        string `json:"id" help:"The proposal."`
	Vote      Vote   `json:"vote" help:"yes or no. It cannot be changed."`
	Reason    string `json:"reason,omitzero" help:"Why."`
	Signature string `json:"signature,omitzero" help:"The ballot's Ed25519 signature, in base64 or hex. An agent that has a public_key must give it."`
}

func (in *CastVote) prepare() error {
	if in.Signature != "" {
		signature := keyBytes(strings.TrimSpace(in.Signature))
		if len(signature) != ed25519.SignatureSize {
			return ErrInvalid.Errorf("signature is not an Ed25519 signature: give its 64 bytes as base64 or hex")
		}
		in.Signature = base64.StdEncoding.EncodeToString(signature)
	}
	return cmp.Or(CheckName("id", in.ID), checkChoice("vote", in.Vote, VoteYes, VoteNo), checkText("reason", in.Reason))
}

// GetProposal is the input of proposal.get.
type GetProposal struct {
	ID    string   `json:"id" help:"The proposal."`
	Wait  Duration `json:"wait,omitzero" help:"How long to wait while it is open, at most 5m. After that it is given as it is."`
	Stale bool     `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *GetProposal) prepare() error {
	return cmp.Or(CheckName("id", in.ID), checkWait("wait", in.Wait))
}

func (in *GetProposal) waitField() *Duration { return &in.Wait }

// ListProposals is the input of proposal.list.
type ListProposals struct {
	Outcome     Outcome  `json:"outcome,omitzero" help:"Only proposals with this outcome."`
	Topic       string   `json:"topic,omitzero" help:"Only proposals on this topic."`
	ToVote      bool     `json:"to_vote,omitzero" help:"Only open proposals that wait for your vote."`
	NewestFirst bool     `json:"newest_first,omitzero" help:"Begin with the latest proposal, or with the one before after, and go back."`
	After       string   `json:"after,omitzero" help:"A proposal's id, or the next of the page before."`
	Limit       int      `json:"limit,omitzero" help:"The most items on the page (100, at most 1000)."`
	Wait        Duration `json:"wait,omitzero" help:"How long to wait while the page would be empty, at most 5m."`
	Stale       bool     `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *ListProposals) prepare() error {
	outcome := cmp.Or(in.Outcome, OutcomeOpen)
	if in.ToVote && outcome != OutcomeOpen {
		return ErrInvalid.Errorf("to_vote lists open proposals only: leave outcome out")
	}
	return cmp.Or(
		checkChoice("outcome", outcome, OutcomeOpen, OutcomeAccepted, OutcomeRejected, OutcomeTimedOut),
		optionalName("topic", in.Topic), checkPage(in.After, &in.Limit), checkWait("wait", in.Wait),
	)
}

func (in *ListProposals) waitField() *Duration { return &in.Wait }
func (in *ListProposals) names() []string      { return []string{in.Topic} }
