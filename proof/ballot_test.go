package proof_test

import (
	"crypto/ed25519"
	"encoding/hex"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/proof"
)

// The values were computed with Python's hashlib and cryptography, from the
// format in docs/votes.md. The key is the first of RFC 8032.
func TestABallotHasTheDocumentedBytes(t *testing.T) {
	seed, _ := hex.DecodeString("9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60")
	key := ed25519.NewKeyFromSeed(seed)
	p := contracts.Proposal{
		Swarm: "swarm", Domain: "default", ID: "1-0a0b0c0d", Proposer: "owner", Topic: "release", TopicTTL: contracts.Duration(time.Hour),
		Value: json.RawMessage(`{"b": "\u00e9", "a": 1.50}`), Rule: contracts.RuleMajority, OpenedAt: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC),
		Roster: []contracts.Voter{{Voter: "agent:ann", PublicKey: "11qYAYKxCrfVS/7TyWQHOg7hcvPapiMlrwIaaPcHURo=", Weight: 1}, {Voter: "agent:bob", Weight: 1}},
		Hash:   "e4e425fe4e67fc365babdb3b3bea010ca621052fbc4a5c0858d06da3579838d1",
	}
	if got, err := proof.ValueHash(p.Value); got != "2ecf8549bd381947659fcf57006e6a0c363cc055e27c8422babbed2d108271ec" {
		t.Errorf("the value's hash is %s, %v", got, err)
	}
	if got, err := proof.SignBallot(p, "agent:ann", contracts.VoteYes, key); got != "MTeawb0vqEFKUP5C8KWU1wfcrK6HQQbQ7VuO0twA1D6/9w5Cod+pNnymSKCKsrwvtn+yUkLLEA3pLrSB1DI6DA==" {
		t.Errorf("the signature is %s, %v", got, err)
	}

	refuses := func(says string, p contracts.Proposal, voter string, key ed25519.PrivateKey) {
		if _, err := proof.SignBallot(p, voter, contracts.VoteYes, key); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
	refuses("not the key of", p, "agent:ann", keyOf("other"))
	refuses("not an Ed25519 private key", p, "agent:ann", seed)
	refuses("no public_key", p, "agent:bob", key)
	refuses("not on the roster", p, "agent:eve", key)
	p.Value = json.RawMessage(`"what the voter is shown"`)
	refuses("hash is not that of its value", p, "agent:ann", key)
}

func TestARuleDecidesJustWhenTheSilentNoLongerMatter(t *testing.T) {
	for name, accepts := range map[contracts.Rule]func(yes, all int64) bool{
		contracts.RuleMajority:      func(yes, all int64) bool { return 2*yes > all },
		contracts.RuleWeighted:      func(yes, all int64) bool { return 2*yes > all },
		contracts.RuleSupermajority: func(yes, all int64) bool { return 3*yes > 2*all },
		contracts.RuleUnanimous:     func(yes, all int64) bool { return yes == all },
	} {
		rule, err := proof.LookupRule(name)
		if err != nil {
			t.Fatal(err)
		}
		for n := int64(1); n < 1000; n++ {
			tally, want := proof.Tally{Yes: n % 10, No: n / 10 % 10, Silent: n / 100}, contracts.OutcomeOpen
			if accepts(tally.Yes, tally.Total()) {
				want = contracts.OutcomeAccepted
			} else if !accepts(tally.Yes+tally.Silent, tally.Total()) {
				want = contracts.OutcomeRejected
			}
			if got := rule.Decide(tally); got != want {
				t.Errorf("%s makes %+v %s, want %s", name, tally, got, want)
			}
		}
	}
}
