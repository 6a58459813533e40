package proof

import (
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"

	"golang.org/x/mod/sumdb/note"

	"github.com/moot/moot/contracts"
)

// Certify gives the certificate of a closed proposal, under the key that also
// signs the swarm's checkpoints.
// It is for moot's own packages, and promises nothing.
func Certify(p contracts.Proposal, key ed25519.PrivateKey) (c contracts.Certificate, err error) {
	c = contracts.Certificate{
		Swarm: p.Swarm, Domain: p.Domain, ID: p.ID, Proposer: p.Proposer, Subject: p.Subject, Topic: p.Topic, TopicTTL: p.TopicTTL,
		Value: p.Value, Rule: p.Rule, Roster: p.Roster, OpenedAt: p.OpenedAt, Hash: p.Hash,
		Ballots: []contracts.Ballot{}, Outcome: p.Outcome, Reason: p.Reason, ClosedAt: p.ClosedAt,
	}
	for _, b := range p.Votes {
		c.Ballots = append(c.Ballots, contracts.Ballot{Voter: b.Voter, Vote: b.Vote, Signature: b.Signature})
	}
	public, _ := key.Public().(ed25519.PublicKey)
	c.Key, err = note.NewEd25519VerifierKey(signerOf(c.Swarm), public)
	c.Signature = base64.StdEncoding.EncodeToString(ed25519.Sign(key, certificateBytes(c)))
	return c, err
}

func signerOf(swarm string) string { return "moot/" + swarm }

// certificateBytes gives what the swarm signs.
func certificateBytes(c contracts.Certificate) []byte {
	fields := []string{"moot certificate 1", c.Hash, string(c.Outcome), string(c.Reason), decimal(c.ClosedAt.UnixMicro())}
	for _, b := range c.Ballots {
		fields = append(fields, b.Voter, string(b.Vote), b.Signature)
	}
	return framed(fields...)
}

// VerifyCertificate checks a certificate's hash, each ballot, the count, and the
// signature of the key that it names. Whether that is the swarm's key is for the
// caller to know: compare Key with that of a checkpoint which it trusts.
func VerifyCertificate(c contracts.Certificate) (Tally, error) {
	hash, err := ProposalHash(contracts.Proposal{
		Swarm: c.Swarm, Domain: c.Domain, ID: c.ID, Proposer: c.Proposer, Subject: c.Subject, Topic: c.Topic, TopicTTL: c.TopicTTL,
		Value: c.Value, Rule: c.Rule, Roster: c.Roster, OpenedAt: c.OpenedAt,
	})
	if err != nil || hash != c.Hash {
		return Tally{}, errors.New("the value, roster or terms are not those that were voted on: they do not have the certificate's hash")
	}
	rule, err := LookupRule(c.Rule)
	if err != nil {
		return Tally{}, err
	}
	tally, err := count(c, rule)
	if err != nil {
		return Tally{}, err
	}
	if counted := rule.Decide(tally); !follows(c, counted) {
		return Tally{}, fmt.Errorf("the outcome is given as %.20q, but the ballots leave it %s, with %d yes and %d no of %d: a ballot is missing, or the outcome was changed",
			c.Outcome, counted, tally.Yes, tally.No, tally.Total())
	}
	verifier, err := note.NewVerifier(c.Key)
	if err != nil || verifier.Name() != signerOf(c.Swarm) {
		return Tally{}, errors.New("the certificate's key is missing, or is not of the swarm that it names")
	}
	signature, err := base64.StdEncoding.Strict().DecodeString(c.Signature)
	if err != nil || !verifier.Verify(certificateBytes(c), signature) {
		return Tally{}, errors.New("the swarm's signature does not hold: a ballot is missing or was added, or the certificate was changed after it was signed")
	}
	return tally, nil
}

// follows reports whether a proposal with this count can have ended as the
// certificate says. One that closed for any other cause was still undecided.
func follows(c contracts.Certificate, counted contracts.Outcome) bool {
	if c.Outcome == contracts.OutcomeTimedOut || c.Outcome == contracts.OutcomeRejected && c.Reason != "" {
		return counted == contracts.OutcomeOpen
	}
	return counted == c.Outcome && counted != contracts.OutcomeOpen
}

func count(c contracts.Certificate, rule Rule) (tally Tally, err error) {
	seats, votes := map[string]contracts.Voter{}, map[string]contracts.Vote{}
	for _, seat := range c.Roster {
		if _, twice := seats[seat.Voter]; twice || seat.Weight < 1 || seat.Weight > contracts.FullReputation || seat.Weight != 1 && !rule.ByReputation {
			return tally, fmt.Errorf("the roster names %.250q twice, or gives it a weight that the rule does not", seat.Voter)
		}
		seats[seat.Voter] = seat
	}
	for _, b := range c.Ballots {
		seat, seated := seats[b.Voter]
		switch paper := (Paper{c.Swarm, c.Domain, c.ID, c.Hash, b.Voter}); {
		case !seated:
			return tally, fmt.Errorf("%.250q has a ballot, and is not on the roster", b.Voter)
		case votes[b.Voter] != "":
			return tally, fmt.Errorf("the ballot of %.250q is repeated", b.Voter)
		case b.Vote != contracts.VoteYes && b.Vote != contracts.VoteNo || b.Reason != "":
			return tally, fmt.Errorf("the ballot of %.250q is not a plain yes or no", b.Voter)
		case (seat.PublicKey != "" || b.Signature != "") && !paper.Verify(b.Vote, seat.PublicKey, b.Signature):
			return tally, fmt.Errorf("the signature of %.250q does not hold: its ballot was changed, or is from another proposal", b.Voter)
		}
		votes[b.Voter] = b.Vote
	}
	for _, seat := range c.Roster {
		tally.Add(votes[seat.Voter], seat.Weight)
	}
	return tally, nil
}
