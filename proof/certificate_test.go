package proof_test

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/proof"
)

func keyOf(name string) ed25519.PrivateKey {
	return ed25519.NewKeyFromSeed(fmt.Appendf(nil, "%32s", name))
}

func publicOf(name string) string {
	return base64.StdEncoding.EncodeToString(keyOf(name)[ed25519.SeedSize:])
}

// decided is accepted by three of five, one of them without a key. One said no.
func decided(t *testing.T, id string) contracts.Proposal {
	p := contracts.Proposal{
		Swarm: "swarm", Domain: "default", ID: id, Proposer: "owner", Topic: "release", Value: json.RawMessage(`{"a":1}`), Rule: contracts.RuleMajority,
		OpenedAt: time.Unix(1, 0), ClosedAt: time.Unix(2, 0), Outcome: contracts.OutcomeAccepted,
		Roster: []contracts.Voter{{Voter: "agent:ann", Weight: 1}}, Votes: []contracts.Ballot{{Voter: "agent:ann", Vote: contracts.VoteYes, Reason: "unsigned"}},
	}
	for _, name := range []string{"member:a", "member:b", "member:c", "member:d"} {
		p.Roster = append(p.Roster, contracts.Voter{Voter: name, PublicKey: publicOf(name), Weight: 1})
	}
	var err error
	if p.Hash, err = proof.ProposalHash(p); err != nil {
		t.Fatal(err)
	}
	for i, vote := range []contracts.Vote{contracts.VoteYes, contracts.VoteYes, contracts.VoteNo} {
		p.Votes = append(p.Votes, ballot(t, p, p.Roster[i+1].Voter, vote))
	}
	return p
}

func ballot(t *testing.T, p contracts.Proposal, voter string, vote contracts.Vote) contracts.Ballot {
	signature, err := proof.SignBallot(p, voter, vote, keyOf(voter))
	if err != nil {
		t.Fatal(err)
	}
	return contracts.Ballot{Voter: voter, Vote: vote, Signature: signature}
}

func certified(t *testing.T, p contracts.Proposal) contracts.Certificate {
	c, err := proof.Certify(p, keyOf("swarm"))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestACertificateFailsAfterAnyChange(t *testing.T) {
	if tally, err := proof.VerifyCertificate(certified(t, decided(t, "1"))); err != nil || tally != (proof.Tally{Yes: 3, No: 1, Silent: 1}) {
		t.Fatalf("a true certificate gave %+v, %v", tally, err)
	}
	type cert = contracts.Certificate
	for i, c := range []struct {
		says   string
		change func(*cert)
	}{
		{"not those that were voted on", func(c *cert) { c.Value = json.RawMessage(`{"a":2}`) }},
		{"not those that were voted on", func(c *cert) { c.Roster = c.Roster[:4] }},
		{"not those that were voted on", func(c *cert) { c.Roster[4].PublicKey = publicOf("other") }},
		{"not those that were voted on", func(c *cert) { c.Roster[0].Weight = 9 }},
		{"not those that were voted on", func(c *cert) { c.Rule = contracts.RuleUnanimous }},
		{"not those that were voted on", func(c *cert) { c.Topic = "" }},
		{"not those that were voted on", func(c *cert) { c.Domain = "ops" }},
		{"is repeated", func(c *cert) { c.Ballots[2] = c.Ballots[1] }},
		{"a ballot is missing", func(c *cert) { c.Ballots = c.Ballots[1:] }},
		{"a ballot is missing", func(c *cert) { c.Ballots = c.Ballots[:3] }}, // the no, without which the count still holds
		{"not on the roster", func(c *cert) { c.Ballots[0].Voter = "agent:eve" }},
		{"not a plain yes or no", func(c *cert) { c.Ballots[0].Reason = "put in its mouth" }},
		{`of "member:c" does not hold`, func(c *cert) { c.Ballots[3].Vote = contracts.VoteYes }},
		{`of "member:a" does not hold`, func(c *cert) { c.Ballots[1].Signature = "" }},
		{`of "member:a" does not hold`, func(c *cert) { c.Ballots[1] = decided(t, "2").Votes[1] }},
		{"outcome was changed", func(c *cert) { c.Outcome = contracts.OutcomeTimedOut }},
		{"outcome was changed", func(c *cert) { c.Outcome, c.Reason = contracts.OutcomeRejected, contracts.ClosedWithdrawn }},
		{"swarm's signature", func(c *cert) { c.ClosedAt = time.Unix(3, 0) }},
		{"swarm's signature", func(c *cert) { c.Signature = "" }},
		{"key is missing", func(c *cert) { c.Key = "" }},
	} {
		changed := certified(t, decided(t, "1"))
		c.change(&changed)
		if _, err := proof.VerifyCertificate(changed); err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("change %d gave %v, want %q", i, err, c.says)
		}
	}
}

func TestNotEvenTheSwarmsKeyMovesSignedBallotsToAnotherValue(t *testing.T) {
	p := decided(t, "1")
	p.Value = json.RawMessage(`{"a":2}`)
	p.Hash, _ = proof.ProposalHash(p)
	if _, err := proof.VerifyCertificate(certified(t, p)); err == nil || !strings.Contains(err.Error(), "member:a") {
		t.Error(err)
	}
}

func TestOnlyAYesAndANoOnOneProposalProveADoubleVote(t *testing.T) {
	p := decided(t, "1")
	d := contracts.DoubleVote{Swarm: p.Swarm, Domain: p.Domain, ID: p.ID, Hash: p.Hash, Voter: "member:a", PublicKey: publicOf("member:a"), Yes: p.Votes[1].Signature}
	for no, proves := range map[string]bool{
		ballot(t, p, "member:a", contracts.VoteNo).Signature:               true,
		ballot(t, decided(t, "2"), "member:a", contracts.VoteNo).Signature: false,
		p.Votes[3].Signature: false,
		d.Yes:                false,
	} {
		if d.No = no; (proof.VerifyDoubleVote(d) == nil) != proves {
			t.Errorf("%+v: want a proof: %v", d, proves)
		}
	}
}
