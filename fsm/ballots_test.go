package fsm

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/proof"
)

func signingKey(voter string) ed25519.PrivateKey {
	return ed25519.NewKeyFromSeed(fmt.Appendf(nil, "%32s", voter))
}

func publicKey(voter string) string {
	return base64.StdEncoding.EncodeToString(signingKey(voter)[ed25519.SeedSize:])
}

// signers is a swarm with the members ash and birch and the agent sam, who all
// have keys, and a second domain.
type signers struct{ *swarm }

func startSigners(t *testing.T) signers {
	s := startSwarm(t)
	for _, name := range []string{"ash", "birch"} {
		s.apply(AdmitMember(Member{ID: name, Name: name, PublicKey: publicKey("member:" + name), Swarm: "ours"}, ""))
	}
	s.do("owner", "agent.create", `{"name": "sam", "public_key": %q}`, publicKey("agent:sam"))
	s.do("owner", "domain.create", `{"name": "ops", "admin": "owner"}`)
	s.do("owner@ops", "role.assign", `{"account": "sam", "role": "agent"}`)
	return signers{s}
}

func (s signers) propose(who, voter string) *contracts.Proposal {
	return s.do(who, "proposal.propose", `{"value": 1, "voters": [%q, "agent:owner"]}`, voter).(*contracts.Proposal)
}

func paperOf(p *contracts.Proposal, voter string) proof.Paper {
	return proof.Paper{Swarm: p.Swarm, Domain: p.Domain, ID: p.ID, Hash: p.Hash, Voter: voter}
}

func signed(paper proof.Paper, vote contracts.Vote, signer string) string {
	return base64.StdEncoding.EncodeToString(ed25519.Sign(signingKey(signer), paper.Bytes(vote)))
}

// send gives the code of a ballot's refusal, if any.
func (s signers) send(p *contracts.Proposal, voter string, vote contracts.Vote, signature string) contracts.Code {
	kind, name, _ := strings.Cut(voter, ":")
	c := CastBallot(name, p.Domain, contracts.CastVote{ID: p.ID, Vote: vote, Signature: signature})
	if kind == "agent" {
		c = s.command(name+"@"+p.Domain, "proposal.vote", fmt.Sprintf(`{"id": %q, "vote": %q, "signature": %q}`, p.ID, vote, signature))
	}
	if refused := s.call(c).Err; refused != nil {
		return refused.Code
	}
	return ""
}

func (s signers) vote(p *contracts.Proposal, voter string, vote contracts.Vote) contracts.Code {
	return s.send(p, voter, vote, signed(paperOf(p, voter), vote, voter))
}

func (s signers) standing(who, voter string) contracts.Reputation {
	for _, r := range s.do(who, "reputation.list", "").(*contracts.Page[contracts.Reputation]).Items {
		if r.Voter == voter {
			return r
		}
	}
	s.t.Fatalf("%s is not listed", voter)
	return contracts.Reputation{}
}

func (s signers) doubleVotes() []contracts.LedgerEntry {
	return s.do("rita", "ledger.list", `{"kinds": ["double_vote"]}`).(*contracts.Page[contracts.LedgerEntry]).Items
}

func TestABallotThatIsSignedForAnythingElseIsRefused(t *testing.T) {
	s := startSigners(t)
	for _, voter := range []string{"agent:sam", "member:ash"} {
		p := s.propose("owner", voter)
		paper, foreign := paperOf(p, voter), paperOf(p, voter)
		foreign.Swarm = "theirs"
		for what, signature := range map[string]string{
			"nothing":          "",
			"another key":      signed(paper, contracts.VoteYes, "member:birch"),
			"the other vote":   signed(paper, contracts.VoteNo, voter),
			"another proposal": signed(paperOf(s.propose("owner", voter), voter), contracts.VoteYes, voter),
			"another domain":   signed(paperOf(s.propose("owner@ops", voter), voter), contracts.VoteYes, voter),
			"another swarm":    signed(foreign, contracts.VoteYes, voter),
		} {
			if code := s.send(p, voter, contracts.VoteYes, signature); code != contracts.ErrInvalid {
				t.Errorf("%s, signed with or for %s, gave %q", voter, what, code)
			}
		}
		// Nothing of that was counted, and a forged opposite convicts nobody.
		if s.vote(p, voter, contracts.VoteNo) != "" || s.send(p, voter, contracts.VoteYes, signed(paper, contracts.VoteYes, "member:birch")) != contracts.ErrInvalid ||
			p.Swarm != "ours" || s.standing("owner", voter).Score != contracts.FullReputation {
			t.Errorf("%s was harmed by ballots that were refused", voter)
		}
		if code := s.vote(p, "agent:owner", contracts.VoteYes); code != contracts.ErrInvalid {
			t.Errorf("a signature without a key gave %q", code)
		}
	}
}

func TestSigningBothWaysIsProvedAndQuarantines(t *testing.T) {
	for _, voter := range []string{"agent:sam", "member:ash"} {
		for closedAfter := range 3 { // ballots: with 2 it is still open at the second
			t.Run(fmt.Sprint(voter, closedAfter), func(t *testing.T) {
				s := startSigners(t)
				p, other := s.propose("owner", voter), s.propose("owner", voter)
				for i, vote := range []contracts.Vote{contracts.VoteYes, contracts.VoteNo} {
					if i == closedAfter {
						_ = s.send(p, "agent:owner", contracts.VoteNo, "")
					}
					for range 2 {
						_ = s.vote(p, voter, vote) // the ledger shows what came of it
					}
					if got := len(s.doubleVotes()); got != i {
						t.Fatalf("the ledger has %d proofs after the vote %s", got, vote)
					}
				}
				var d contracts.DoubleVote
				must(t, json.Unmarshal(s.doubleVotes()[0].Detail, &d))
				must(t, proof.VerifyDoubleVote(d))
				if r := s.standing("owner", voter); !r.Quarantined || r.Score != 0 || r.QuarantinedFor != p.ID || d.PublicKey != publicKey(voter) {
					t.Fatalf("it stands as %+v, by %+v", r, d)
				}
				s.checkQuarantine(t, voter, other)

				lifted := s.do("owner", "quarantine.lift", `{"voter": %q}`, voter).(*contracts.Reputation)
				if lifted.Score != 500 || s.vote(p, voter, contracts.VoteNo) != contracts.ErrConflict || s.vote(other, voter, contracts.VoteYes) != "" || len(s.doubleVotes()) != 1 {
					t.Errorf("after the lifting it stands as %+v", s.standing("owner", voter))
				}
				s.windDown("owner", "owner@ops")
			})
		}
	}
}

func (s signers) checkQuarantine(t *testing.T, voter string, open *contracts.Proposal) {
	if code := s.vote(open, voter, contracts.VoteYes); code != contracts.ErrQuarantined {
		t.Errorf("its vote gave %q", code)
	}
	if r := s.call(s.command("ann", "proposal.propose", fmt.Sprintf(`{"value": 1, "voters": [%q]}`, voter))); r.Err == nil || r.Err.Code != contracts.ErrQuarantined {
		t.Errorf("a roster with it gave %v", r.Err)
	}
	switch r := s.call(s.command("sam", "proposal.propose", `{"value": 1}`)); {
	case voter == "agent:sam" && (r.Err == nil || r.Err.Code != contracts.ErrQuarantined):
		t.Errorf("its proposal gave %v", r.Err)
	case voter == "member:ash" && len(r.Output.(*contracts.Proposal).Roster) != 1:
		t.Errorf("all members are %+v", r.Output)
	}
	if s.standing("owner@ops", voter).Quarantined || s.vote(s.propose("owner@ops", voter), voter, contracts.VoteYes) != "" {
		t.Error("the quarantine reaches into another domain")
	}
}
