package proof

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/moot/moot/contracts"
)

// ValueHash gives the hash by which proposed values are told apart, in hex. As
// in [PlanHash], spaces, escapes and the order of keys do not count.
func ValueHash(value json.RawMessage) (string, error) {
	canonical, err := Canonical(value)
	if err != nil {
		return "", err
	}
	return hashOf("moot value 1", string(canonical)), nil
}

// ProposalHash gives the hash of all that is fixed when a proposal opens, in hex.
func ProposalHash(p contracts.Proposal) (string, error) {
	value, err := ValueHash(p.Value)
	if err != nil {
		return "", err
	}
	fields := []string{
		"moot proposal 1", p.Swarm, p.Domain, p.ID, p.Proposer, p.Subject, p.Topic,
		decimal(time.Duration(p.TopicTTL).Microseconds()), value, string(p.Rule), decimal(p.OpenedAt.UnixMicro()),
	}
	for _, seat := range p.Roster {
		fields = append(fields, seat.Voter, seat.PublicKey, decimal(seat.Weight))
	}
	return hashOf(fields...), nil
}

func hashOf(fields ...string) string {
	sum := sha256.Sum256(framed(fields...))
	return hex.EncodeToString(sum[:])
}

func decimal(n int64) string { return strconv.FormatInt(n, 10) }

// Paper is a ballot before its vote: who votes on which proposal, and where.
type Paper struct{ Swarm, Domain, ID, Hash, Voter string }

// Bytes gives what a voter signs.
func (p Paper) Bytes(vote contracts.Vote) []byte {
	return framed("moot ballot 1", p.Swarm, p.Domain, p.ID, p.Hash, p.Voter, string(vote))
}

// Verify reports whether a key has signed this vote. Both are in base64.
func (p Paper) Verify(vote contracts.Vote, publicKey, signature string) bool {
	key, err := base64.StdEncoding.DecodeString(publicKey)
	return err == nil && verify(key, p.Bytes(vote), signature)
}

func verify(key ed25519.PublicKey, message []byte, signature string) bool {
	raw, err := base64.StdEncoding.Strict().DecodeString(signature)
	return err == nil && len(key) == ed25519.PublicKeySize && ed25519.Verify(key, message, raw)
}

// SignBallot gives the signature for proposal.vote. It signs only if the
// proposal's hash is that of the value and terms that it shows. Signing the
// other vote on the same proposal too is what gets a voter quarantined.
func SignBallot(p contracts.Proposal, voter string, vote contracts.Vote, key ed25519.PrivateKey) (string, error) {
	if len(key) != ed25519.PrivateKeySize {
		return "", errors.New("the key is not an Ed25519 private key: ed25519.NewKeyFromSeed makes one from 32 bytes")
	}
	if hash, err := ProposalHash(p); err != nil || hash != p.Hash {
		return "", errors.New("the proposal's hash is not that of its value, roster and terms: sign it as proposal.get gave it")
	}
	seat := slices.IndexFunc(p.Roster, func(v contracts.Voter) bool { return v.Voter == voter })
	if seat < 0 {
		return "", fmt.Errorf("%q is not on the roster of proposal %q: only those that it names vote", voter, p.ID)
	}
	paper := Paper{p.Swarm, p.Domain, p.ID, p.Hash, voter}
	signature := base64.StdEncoding.EncodeToString(ed25519.Sign(key, paper.Bytes(vote)))
	switch public := p.Roster[seat].PublicKey; {
	case public == "":
		return "", fmt.Errorf("%q has no public_key: vote without a signature", voter)
	case !paper.Verify(vote, public, signature):
		return "", fmt.Errorf("this is not the key of %q: give the one whose public key is %q", voter, public)
	}
	return signature, nil
}

// VerifyDoubleVote checks that the key which a proof names has signed both ways.
// Whose key that is, the proposal's roster says.
func VerifyDoubleVote(d contracts.DoubleVote) error {
	paper := Paper{d.Swarm, d.Domain, d.ID, d.Hash, d.Voter}
	if !paper.Verify(contracts.VoteYes, d.PublicKey, d.Yes) || !paper.Verify(contracts.VoteNo, d.PublicKey, d.No) {
		return errors.New("this proves nothing: the two signatures are not a yes and a no by that key on that proposal")
	}
	return nil
}
