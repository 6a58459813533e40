package access_test

import (
	"crypto/ed25519"
	"encoding/json"
	"testing"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/proof"
)

// signBothWays makes an agent, and gets it quarantined. Its receiver is an admin.
func (u user) signBothWays(name string) {
	public, private, err := ed25519.GenerateKey(nil)
	check(u.t, err)
	agent := u.as(name, u.do("agent.create", `{"name": %q, "public_key": "%x"}`, name, []byte(public)).Token)
	var p contracts.Proposal
	check(u.t, json.Unmarshal([]byte(u.do("proposal.propose", `{"value": 1, "voters": ["agent:%s"], "wait": 0}`, name).body), &p))
	var last answer
	for _, vote := range []contracts.Vote{contracts.VoteYes, contracts.VoteNo} {
		signature, err := proof.SignBallot(p, "agent:"+name, vote, private)
		check(u.t, err)
		last = agent.try("proposal.vote", `{"id": %q, "vote": %q, "signature": %q}`, p.ID, vote, signature)
	}
	if last.Code != contracts.ErrQuarantined {
		u.t.Fatalf("the second ballot gave %s", last.body)
	}
}

func TestATokenForOneTopicWaitsForItsOutcome(t *testing.T) {
	owner := ownerOf(t, start(t, ""))
	narrowed := owner.as("a narrowed token", owner.do("token.create", `{"only": ["proposal.propose:release"]}`).Token)
	var p contracts.Proposal
	check(t, json.Unmarshal([]byte(narrowed.do("proposal.propose", `{"value": 1, "topic": "release"}`).body), &p))
	if other := narrowed.try("proposal.propose", `{"value": 1, "topic": "other"}`); !p.Accepted || other.Code != contracts.ErrDenied {
		t.Errorf("its own topic gave %+v, and another %s", p, other.body)
	}
}
