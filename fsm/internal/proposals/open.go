package proposals

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/ledger"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/reputation"
	"github.com/moot/moot/fsm/internal/roster"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/proof"
)

// Motion is what a proposal is opened with. The function checkVoting in
// contracts gives an input's Rule, Voters and Timeout their checks and defaults.
type Motion struct {
	Value   json.RawMessage
	Rule    contracts.Rule
	Voters  []string // none means all members
	Timeout contracts.Duration
	// Subject is how a higher area knows its own proposal, such as "conflict:12".
	// No caller can set it.
	Subject       string
	Topic         string
	TopicTTL      contracts.Duration
	Task, TraceID string // what caused it, if anything
}

// Open opens a proposal in the caller's name, and gives its id. It never closes
// in the same transaction.
func Open(tx *store.Tx, c *ops.Call, m Motion) (string, error) {
	rule, err := proof.LookupRule(m.Rule)
	if err != nil {
		return "", contracts.ErrInvalid.Errorf("%v", err)
	}
	y := tallies.GetOrZero(tx, nil)
	y.last++
	p := &proposal{
		seq: y.last, id: ops.NumberedID(y.last, c.Seed), swarm: roster.SwarmID(tx), proposer: c.Caller.Account, subject: m.Subject,
		topic: m.Topic, topicTTL: ops.Micros(m.TopicTTL), rule: m.Rule, outcome: contracts.OutcomeOpen, task: m.Task, traceID: m.TraceID,
		openedAt: tx.Now, timeout: ops.Micros(m.Timeout), expiresAt: tx.Now + ops.Micros(m.Timeout),
	}
	if p.valueHash, err = proof.ValueHash(m.Value); err != nil {
		return "", contracts.ErrInvalid.Errorf("the value cannot be hashed (%v): send JSON with Unicode text and no repeated key", err)
	}
	if err := p.admit(tx, y); err != nil {
		return "", err
	}
	if p.seats, err = seatAll(tx, m.Voters, rule); err != nil {
		return "", err
	}
	if p.hash, err = proof.ProposalHash(p.terms(tx, m.Value)); err != nil {
		return "", err
	}
	tallies.Put(tx, nil, y)
	p.countOpen(tx, 1)
	texts.Put(tx, p.textKey(""), &store.Ref{ID: string(m.Value)})
	p.timer().Set(tx)
	var names []string
	for i := range p.seats {
		p.await(tx, &p.seats[i])
		names = append(names, p.seats[i].name)
	}
	noteRecent(tx, p.hash)
	ledger.Append(tx, contracts.LedgerProposalOpened, p.proposer, p.id, p.detail().Text("rule", string(p.rule)).Texts("voters", names).TextIfAny("subject", p.subject))
	p.enter(tx, contracts.EventProposalOpened, p.proposer)
	tx.WakeAll(waitKey(tx, anything))
	return p.id, nil
}

func (p *proposal) detail() ops.Object {
	return ops.Object{}.Text("hash", p.hash).Text("value_hash", p.valueHash).TextIfAny("topic", p.topic)
}

func (p *proposal) admit(tx *store.Tx, y *tally) error {
	if err := reputation.Admit(tx, p.proposer); err != nil {
		return err
	}
	if err := p.admitOnTopic(tx); err != nil {
		return err
	}
	switch {
	case owned.GetOrZero(tx, store.K().Tail(p.proposer)).N >= contracts.MaxOwnProposals:
		return contracts.ErrOverloaded.Errorf("%q has %d proposals open: wait until some close", p.proposer, contracts.MaxOwnProposals)
	case y.open >= contracts.MaxOpenProposals:
		return contracts.ErrOverloaded.Errorf("the domain has %d proposals open: wait until some close", y.open)
	}
	return nil
}

func (p *proposal) countOpen(tx *store.Tx, by int64) {
	y, key := tallies.Get(tx, nil), store.K().Tail(p.proposer)
	y.open += by
	tallies.Put(tx, nil, y)
	if n := owned.GetOrZero(tx, key).N + by; n > 0 {
		owned.Put(tx, key, &store.Count{N: n})
	} else {
		owned.Delete(tx, key)
	}
}

// seatAll fixes a roster. A member in quarantine is left out of "all members",
// but a roster that was named is never changed in silence.
func seatAll(tx *store.Tx, voters []string, rule proof.Rule) (seats []seat, err error) {
	members := roster.Present(tx)
	if len(voters) == 0 {
		for _, m := range members {
			if !reputation.Quarantined(tx, reputation.Member(m.ID)) {
				voters = append(voters, contracts.MemberPrefix+m.Name)
			}
		}
	}
	if len(voters) == 0 {
		return nil, contracts.ErrInvalid.Errorf("the roster would be empty, as no member is out of quarantine: name agents in voters, or have an admin lift a quarantine")
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(voters))) {
		s, err := seatOf(tx, name, members)
		if err != nil {
			return nil, err
		}
		if reputation.Quarantined(tx, s.who) {
			return nil, reputation.Refusal(name)
		}
		if s.weight = 1; rule.ByReputation {
			s.weight = reputation.Score(tx, s.who)
		}
		seats = append(seats, s)
	}
	return seats, nil
}

func seatOf(tx *store.Tx, voter string, members []roster.Member) (seat, error) {
	if name, isAgent := strings.CutPrefix(voter, contracts.AgentPrefix); isAgent {
		key, ok := access.Voter(tx, name)
		if !ok {
			return seat{}, contracts.ErrInvalid.Errorf("voters has %q, which is no account that may vote in this domain: reputation.list shows those that may", voter)
		}
		return seat{name: voter, who: reputation.Account(name), publicKey: key}, nil
	}
	var known []string
	for _, m := range members {
		if known = append(known, contracts.MemberPrefix+m.Name); contracts.MemberPrefix+m.Name == voter {
			return seat{name: voter, who: reputation.Member(m.ID), publicKey: m.PublicKey}, nil
		}
	}
	return seat{}, contracts.ErrInvalid.Errorf("voters has %q, which is no member: the nearest is %q", voter, contracts.Nearest(voter, known))
}
