package proposals

import (
	"cmp"
	"encoding/json"
	"iter"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// Cause gives the id and trace of the task that the call's fence holds, if any.
type Cause func(tx *store.Tx, c *ops.Call, causeRef string) (task, traceID string)

// Register adds the area's operations.
func Register(r *ops.Registry, causeOf Cause) {
	ops.Write(r, contracts.ProposalPropose, causeOf.propose, func(tx *store.Tx, _ *ops.Call, _ *contracts.Propose, p *store.Ref) (*contracts.Proposal, error) {
		return showByID(tx, p.ID)
	})
	ops.Linger(r, contracts.ProposalPropose, func(tx *store.Tx, p *store.Ref) []store.WaitKey { return whileOpen(tx, p.ID) })
	ops.Write(r, contracts.ProposalVote, vote, showVote)
	ops.Read(r, contracts.ProposalGet, func(tx *store.Tx, c *ops.Call, in *contracts.GetProposal) (*contracts.Proposal, error) {
		c.WaitOn = whileOpen(tx, in.ID)
		return showByID(tx, in.ID)
	})
	ops.Read(r, contracts.ProposalList, list)
}

func (causeOf Cause) propose(tx *store.Tx, c *ops.Call, in *contracts.Propose) (*store.Ref, error) {
	m := Motion{Value: in.Value, Rule: in.Rule, Voters: in.Voters, Timeout: in.Timeout, Topic: in.Topic, TopicTTL: in.TopicTTL}
	m.Task, m.TraceID = causeOf(tx, c, "")
	id, err := Open(tx, c, m)
	return &store.Ref{ID: id}, err
}

func whileOpen(tx *store.Tx, id string) []store.WaitKey {
	if p := lookUp(tx, id); p != nil && p.isOpen() {
		return []store.WaitKey{waitKey(tx, id)}
	}
	return nil
}

// terms gives what is fixed at the opening.
func (p *proposal) terms(tx *store.Tx, value json.RawMessage) contracts.Proposal {
	out := contracts.Proposal{
		Swarm: p.swarm, Domain: access.Settings(tx).Name, ID: p.id, Proposer: p.proposer, Subject: p.subject, Topic: p.topic,
		TopicTTL: contracts.Duration(p.topicTTL * 1000), Value: value, Rule: p.rule, OpenedAt: ops.Time(p.openedAt),
	}
	for _, s := range p.seats {
		out.Roster = append(out.Roster, contracts.Voter{Voter: s.name, PublicKey: s.publicKey, Weight: s.weight})
	}
	return out
}

// show leaves the certificate to the node, which has the swarm's key.
func (p *proposal) show(tx *store.Tx) (out contracts.Proposal, size int) {
	const proposalSize, seatSize = 600, 260 // as JSON, but for their texts
	out = p.terms(tx, ops.JSON(texts.Get(tx, p.textKey("")).ID))
	rule, t := p.count()
	out.Hash, out.Needed, out.Votes = p.hash, rule.Needed(t.Total()), []contracts.Ballot{}
	out.Outcome, out.Accepted, out.Reason = p.outcome, p.outcome == contracts.OutcomeAccepted, p.closure
	out.ExpiresAt, out.ClosedAt = ops.Time(p.expiresAt), ops.Time(p.closedAt)
	for _, s := range p.seats {
		if size += seatSize + ops.TextSize(s.name, s.name); s.vote == "" {
			continue
		}
		b := contracts.Ballot{Voter: s.name, Vote: s.vote, Reason: texts.GetOrZero(tx, p.textKey(s.name)).ID, Signature: s.signature}
		if size += ops.TextSize(b.Reason); s.late {
			out.LateVotes = append(out.LateVotes, b)
		} else {
			out.Votes = append(out.Votes, b)
		}
	}
	return out, size + proposalSize + len(out.Value) + ops.TextSize(p.topic, p.subject, p.proposer, out.Domain)
}

func showByID(tx *store.Tx, id string) (*contracts.Proposal, error) {
	p, err := find(tx, id)
	if err != nil {
		return nil, err
	}
	out, _ := p.show(tx)
	return &out, nil
}

func list(tx *store.Tx, c *ops.Call, in *contracts.ListProposals) (*contracts.Page[contracts.Proposal], error) {
	after, err := ops.NumberIn(cmp.Or(in.After, "0"))
	if err != nil {
		return nil, contracts.ErrInvalid.Errorf("after is %.200q, which is no proposal's id: pass the next of a page unchanged, or leave after out", in.After)
	}
	topic, state := in.Topic, string(in.Outcome)
	if in.ToVote {
		topic, state = anything, contracts.AgentPrefix+c.Caller.Account
	}
	pager := ops.NewPager[contracts.Proposal](in.Limit)
	for p := range matching(tx, topic, state, after, in.NewestFirst) {
		if in.Topic != "" && p.topic != in.Topic {
			continue
		}
		if item, size := p.show(tx); !pager.Add(item, p.id, size) {
			break
		}
	}
	if len(pager.Page().Items) == 0 {
		c.WaitOn = []store.WaitKey{waitKey(tx, state)}
	}
	return pager.Page(), nil
}

func matching(tx *store.Tx, topic, state string, after uint64, back bool) iter.Seq[*proposal] {
	if topic == anything && state == anything {
		return indexed(tx, proposals.Beyond(tx, nil, after, back))
	}
	return indexed(tx, index.Beyond(tx, indexKey(topic, state), after, back))
}
