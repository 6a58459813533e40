// Package proposals puts values to a vote of members and agents.
//
// A proposal's roster and weights are fixed when it opens. It closes once, in
// the transaction of the ballot or the timer that makes its outcome certain. A
// topic is held by at most one value, and no open proposal on it has another.
//
// A higher area calls Open, and learns of the end from Ended in a reaction.
//
// The package makes no compatibility promise.
package proposals

import (
	"iter"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/reputation"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/timers"
	"github.com/moot/moot/proof"
)

var (
	proposals = store.DomainTable[proposal](store.Proposals) // by seq
	// texts has the value, and each voter's reason, so that they are written once.
	texts = store.DomainTable[store.Ref](store.ProposalTexts) // by seq and voter
	// index is by topic, state and seq. A state is an outcome, or an agent whose
	// vote is awaited. Either of the first two may be anything.
	index   = store.DomainTable[store.Empty](store.ProposalIndex)
	tallies = store.DomainTable[tally](store.ProposalTally)       // one row
	owned   = store.DomainTable[store.Count](store.ProposalsOpen) // by proposer
)

const anything = ""

type proposal struct {
	seq               uint64
	id, swarm         string
	proposer, subject string
	topic             string
	topicTTL          int64
	valueHash, hash   string
	rule              contracts.Rule
	seats             []seat // by name
	openedAt          int64
	timeout           int64
	expiresAt         int64
	outcome           contracts.Outcome
	closure           contracts.Closure
	closedAt          int64
	task, traceID     string
}

func (p *proposal) Fields(c *store.Codec) {
	store.Uint(c, 1, &p.seq)
	store.String(c, 2, &p.id)
	store.String(c, 3, &p.swarm)
	store.String(c, 4, &p.proposer)
	store.String(c, 5, &p.subject)
	store.String(c, 6, &p.topic)
	store.Int(c, 7, &p.topicTTL)
	store.String(c, 8, &p.valueHash)
	store.String(c, 9, &p.hash)
	store.String(c, 10, &p.rule)
	store.List(c, 11, &p.seats)
	store.Int(c, 12, &p.openedAt)
	store.Int(c, 13, &p.timeout)
	store.Int(c, 14, &p.expiresAt)
	store.String(c, 15, &p.outcome)
	store.String(c, 16, &p.closure)
	store.Int(c, 17, &p.closedAt)
	store.String(c, 18, &p.task)
	store.String(c, 19, &p.traceID)
}

// seat is one voter, and its first ballot.
type seat struct {
	name      string // as in the roster
	who       reputation.Who
	publicKey string
	weight    int64
	vote      contracts.Vote
	signature string
	late      bool // the ballot came after the close
	doubled   bool // the ledger has the proof that it signed both ways
}

func (s *seat) Fields(c *store.Codec) {
	store.String(c, 1, &s.name)
	store.String(c, 2, &s.who)
	store.String(c, 3, &s.publicKey)
	store.Int(c, 4, &s.weight)
	store.String(c, 5, &s.vote)
	store.String(c, 6, &s.signature)
	store.Bool(c, 7, &s.late)
	store.Bool(c, 8, &s.doubled)
}

type tally struct {
	last uint64
	open int64
}

func (y *tally) Fields(c *store.Codec) {
	store.Uint(c, 1, &y.last)
	store.Int(c, 2, &y.open)
}

// CountOpen counts the domain's open proposals.
func CountOpen(tx *store.Tx) int64 { return tallies.GetOrZero(tx, nil).open }

func keyOf(seq uint64) store.Key { return store.K().Uint(seq) }

func indexKey(topic, state string) store.Key { return store.K().Str(topic).Str(state) }

func (p *proposal) textKey(voter string) store.Key { return keyOf(p.seq).Tail(voter) }

func (p *proposal) isOpen() bool { return p.outcome == contracts.OutcomeOpen }

func (p *proposal) save(tx *store.Tx) { proposals.Put(tx, keyOf(p.seq), p) }

func (p *proposal) timer() timers.Timer {
	return timers.Timer{Due: p.expiresAt, Kind: timers.ProposalTimeout, ID: p.id}
}

// count weighs the ballots that came in time.
func (p *proposal) count() (rule proof.Rule, t proof.Tally) {
	rule, _ = proof.LookupRule(p.rule) // as at the opening
	for _, s := range p.seats {
		if s.late {
			s.vote = ""
		}
		t.Add(s.vote, s.weight)
	}
	return rule, t
}

// indexKeys gives the proposal's rows in the index, but for those of awaited votes.
func (p *proposal) indexKeys() []store.Key {
	keys := []store.Key{indexKey(anything, string(p.outcome)).Uint(p.seq)}
	if p.topic != "" {
		keys = append(keys, indexKey(p.topic, string(p.outcome)).Uint(p.seq), indexKey(p.topic, anything).Uint(p.seq))
	}
	return keys
}

// enter saves the proposal under its outcome, and tells who listens.
func (p *proposal) enter(tx *store.Tx, event *contracts.EventType, by string) {
	p.save(tx)
	for _, key := range p.indexKeys() {
		index.Put(tx, key, &store.Empty{})
	}
	tx.WakeAll(waitKey(tx, string(p.outcome)))
	payload := ops.Object{}.Text("id", p.id).Text("proposer", p.proposer).TextIfAny("topic", p.topic).TextIfAny("subject", p.subject).
		Text("hash", p.hash).Text("outcome", string(p.outcome)).TextIfAny("reason", string(p.closure))
	switch event {
	case contracts.EventProposalAccepted:
		tx.Note(store.ProposalAccepted)
	case contracts.EventProposalRejected:
		tx.Note(store.ProposalRejected)
	case contracts.EventProposalTimedOut:
		tx.Note(store.ProposalTimedOut)
	}
	tx.Emit(store.Event{Type: event.Name(), Subject: p.id, Principal: by, TraceID: p.traceID, CauseRef: p.task, Task: p.task, Payload: payload.String()})
}

// waitKey is for a proposal's id, or for a state of the index.
func waitKey(tx *store.Tx, name string) store.WaitKey {
	return tx.Domain().WaitKey(store.Proposals, name)
}

func lookUp(tx *store.Tx, id string) *proposal {
	if seq, err := ops.NumberIn(id); err == nil {
		if p := proposals.Get(tx, keyOf(seq)); p != nil && p.id == id {
			return p
		}
	}
	return nil
}

func find(tx *store.Tx, id string) (*proposal, error) {
	if p := lookUp(tx, id); p != nil {
		return p, nil
	}
	return nil, contracts.ErrNotFound.Errorf("this domain has no proposal %q: check the id against proposal.list; closed ones go when their retention ends", id)
}

// indexed yields the proposals of rows whose keys end in a seq.
func indexed[R any](tx *store.Tx, rows iter.Seq2[store.Parts, *R]) iter.Seq[*proposal] {
	return func(yield func(*proposal) bool) {
		for key := range rows {
			if !yield(proposals.Get(tx, store.Key(key[len(key)-8:]))) {
				return
			}
		}
	}
}

// openOn yields the open proposals on a topic, which may be anything.
func openOn(tx *store.Tx, topic string) iter.Seq[*proposal] {
	return indexed(tx, index.Scan(tx, indexKey(topic, string(contracts.OutcomeOpen))))
}
