package showcase

import (
	"encoding/json"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

func (s *script) knowledge() {
	assert := func(agent *client.Client, key, value, source string, base uint64) contracts.KnowledgeItem {
		return do(s, agent, contracts.KnowledgeAssert, contracts.AssertKnowledge{
			Key: key, Value: json.RawMessage(value), Evidence: contracts.Pieces{raw("%q", source)}, BaseVersion: base,
		}).Item
	}
	judge := func(person *client.Client, item contracts.KnowledgeItem, to contracts.Tier, reason string) {
		do(s, person, contracts.KnowledgeTransition, contracts.TransitionKnowledge{Key: item.Key, Version: item.Version, To: to, Reason: reason})
	}

	returns := assert(s.support, "policy/returns", `{"days":14,"opened_packs":false}`, "the help page", 0)
	returns = assert(s.support, returns.Key, `{"days":30,"opened_packs":false}`, "terms of sale, section 5", returns.Version)
	judge(s.analyst, returns, contracts.TierConfirmed, "It matches the terms of sale.")
	judge(s.manager, returns, contracts.TierApproved, "Agents may promise this to customers.")
	judge(s.analyst, assert(s.deployer, "deploy/quiet-hours", `{"from":"22:00","to":"05:00"}`, "a month of access logs", 0), contracts.TierConfirmed, "Few orders come then.")
	judge(s.analyst, assert(s.support, "shipping/carrier", `"Northern Post"`, "last year's invoices", 0), contracts.TierStale, "The contract has ended.")
	judge(s.manager, assert(s.coder, "tests/may-skip", `["checkout"]`, "they failed twice without a change", 0), contracts.TierRejected, "They found a real fault.")
	assert(s.researcher, "gift-cards/valid-years", `3`, "terms of sale, section 7", 0)

	// Two supporters against one: the rules settle it.
	assert(s.coder, "database/primary", `"db-1"`, "the README", 0)
	assert(s.deployer, "database/primary", `"db-2"`, "the failover log", 0)
	assert(s.housekeeper, "database/primary", `"db-2"`, "last night's backup", 0)
	// A tie, which waits for an admin.
	assert(s.support, "shipping/free-above", `{"amount":50,"currency":"EUR"}`, "the banner on the home page", 0)
	assert(s.coder, "shipping/free-above", `{"amount":60,"currency":"EUR"}`, "the checkout's settings", 0)
}

func (s *script) proposals() {
	propose := func(topic, value string, rule contracts.Rule) string {
		return do(s, s.planner, contracts.ProposalPropose, contracts.Propose{
			Topic: topic, Value: json.RawMessage(value), Rule: rule, Timeout: day, Wait: new(contracts.Duration(0)),
			Voters: []string{"agent:coder", "agent:reviewer", "agent:deployer"},
		}).ID
	}
	vote := func(id string, agent *client.Client, vote contracts.Vote, reason string) {
		do(s, agent, contracts.ProposalVote, contracts.CastVote{ID: id, Vote: vote, Reason: reason})
	}
	// With no roster the members vote, each by its own policy.
	do(s, s.housekeeper, contracts.ProposalPropose, contracts.Propose{Topic: "maintenance-window", Value: raw(`{"day":"Sunday","from":"03:00"}`), Timeout: patience})

	id := propose("gift-card-codes", `{"length":16,"check_digit":true}`, contracts.RuleMajority)
	vote(id, s.coder, contracts.VoteYes, "A check digit catches typing errors.")
	vote(id, s.deployer, contracts.VoteNo, "The column holds 12 characters.")
	vote(id, s.reviewer, contracts.VoteYes, "Shorter codes can be guessed.")

	id = propose("release-without-staging", `{"version":"2.14.0"}`, contracts.RuleUnanimous)
	vote(id, s.coder, contracts.VoteYes, "The change is small.")
	vote(id, s.reviewer, contracts.VoteNo, "It has a migration.")

	id = propose("release-day", `{"version":"2.14.0","day":"Tuesday"}`, contracts.RuleMajority)
	vote(id, s.deployer, contracts.VoteYes, "Tuesdays are quiet.")
}
