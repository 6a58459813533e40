package proposals

import (
	"slices"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/ledger"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/reputation"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/proof"
)

// cast is the receipt of a vote. The refusal of a double vote commits, to be on record.
type cast struct{ doubled bool }

func (r *cast) Fields(c *store.Codec) { store.Bool(c, 1, &r.doubled) }

func vote(tx *store.Tx, c *ops.Call, in *contracts.CastVote) (*cast, error) {
	return take(tx, reputation.Account(c.Caller.Account), c.Caller.Account, in)
}

func showVote(tx *store.Tx, c *ops.Call, in *contracts.CastVote, r *cast) (*contracts.Proposal, error) {
	if r.doubled {
		return nil, reputation.Refusal(contracts.AgentPrefix + c.Caller.Account)
	}
	return showByID(tx, in.ID)
}

// VoteAsMember takes the ballot of the member with this id.
func VoteAsMember(tx *store.Tx, member, domain string, in *contracts.CastVote) error {
	if !access.Enter(tx, domain) || in.Vote != contracts.VoteYes && in.Vote != contracts.VoteNo {
		return contracts.ErrInvalid.Errorf("a member's ballot needs a domain that exists, and a vote of yes or no")
	}
	_, err := take(tx, reputation.Member(member), "", in)
	return err
}

// take handles a ballot. account is empty for a member's.
func take(tx *store.Tx, who reputation.Who, account string, in *contracts.CastVote) (*cast, error) {
	p, err := find(tx, in.ID)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(p.seats, func(s seat) bool { return s.who == who })
	if at < 0 {
		return nil, contracts.ErrDenied.Errorf("%q is not on the roster of proposal %s, which was fixed when it opened: only those that it names vote", who, p.id)
	}
	s := &p.seats[at]
	if err := p.checkSignature(tx, s, in); err != nil {
		return nil, err
	}
	changed := s.vote != "" && s.vote != in.Vote
	switch {
	case changed && s.publicKey != "" && !s.doubled:
		p.convict(tx, s, account, in)
		return &cast{doubled: true}, nil
	case reputation.Quarantined(tx, who):
		return nil, reputation.Refusal(s.name)
	case changed:
		return nil, contracts.ErrConflict.Errorf("%q has voted %s on proposal %s, and a vote cannot be changed: propose again", s.name, s.vote, p.id)
	case s.vote == "":
		p.record(tx, s, account, in)
	}
	return &cast{}, nil
}

func (p *proposal) paper(tx *store.Tx, s *seat) proof.Paper {
	return proof.Paper{Swarm: p.swarm, Domain: access.Settings(tx).Name, ID: p.id, Hash: p.hash, Voter: s.name}
}

func (p *proposal) checkSignature(tx *store.Tx, s *seat, in *contracts.CastVote) error {
	switch {
	case s.publicKey == "" && in.Signature != "":
		return contracts.ErrInvalid.Errorf("%q has no public_key, so its signature cannot be checked: leave signature out", s.name)
	case s.publicKey == "":
		return nil
	case in.Signature == "":
		return contracts.ErrInvalid.Errorf(`%q has a public_key, so its ballot needs a signature: "moot proposal vote --key-file" makes one`, s.name)
	case !p.paper(tx, s).Verify(in.Vote, s.publicKey, in.Signature):
		return contracts.ErrInvalid.Errorf(
			"the signature is not that of %q for %s on proposal %s: sign this proposal's swarm, domain, id and hash with the key that its roster gives", s.name, in.Vote, p.id)
	}
	return nil
}

// record keeps a late ballot too, or its opposite could be signed unnoticed.
func (p *proposal) record(tx *store.Tx, s *seat, account string, in *contracts.CastVote) {
	s.vote, s.signature, s.late = in.Vote, in.Signature, !p.isOpen()
	if in.Reason != "" {
		texts.Put(tx, p.textKey(s.name), &store.Ref{ID: in.Reason})
	}
	if !s.late {
		p.stopAwaiting(tx, s)
		ledger.Append(tx, contracts.LedgerVote, s.principal(account), p.id,
			ops.Object{}.Text("hash", p.hash).Text("voter", s.name).Text("vote", string(s.vote)).TextIfAny("signature", s.signature))
		if rule, t := p.count(); rule.Decide(t) != contracts.OutcomeOpen {
			p.close(tx, rule.Decide(t), "")
			return
		}
	}
	p.save(tx)
}

func (s *seat) principal(account string) string {
	if account == "" {
		return s.name
	}
	return account
}

// convict leaves the first ballot standing: others may have acted on it.
func (p *proposal) convict(tx *store.Tx, s *seat, account string, in *contracts.CastVote) {
	yes, no := s.signature, in.Signature
	if in.Vote == contracts.VoteYes {
		yes, no = no, yes
	}
	paper := p.paper(tx, s)
	ledger.Append(tx, contracts.LedgerDoubleVote, s.principal(account), p.id, ops.Object{}.
		Text("swarm", paper.Swarm).Text("domain", paper.Domain).Text("id", p.id).Text("hash", p.hash).
		Text("voter", s.name).Text("public_key", s.publicKey).Text("yes", yes).Text("no", no))
	s.doubled = true
	p.save(tx)
	reputation.Quarantine(tx, s.who, s.name, p.id)
}
