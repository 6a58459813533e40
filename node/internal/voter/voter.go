// Package voter casts a member's ballots. Its own commits wake it, and it finds
// what it owes in its own state.
//
// A vote is on disk before it is signed, and stays there until the state shows
// that it is no longer owed. So no crash, replay or change of policy can make a
// member sign both ways. The package makes no compatibility promise.
package voter

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"sync/atomic"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm"
	"github.com/moot/moot/node/internal/datadir"
	"github.com/moot/moot/node/internal/identity"
	"github.com/moot/moot/proof"
)

const (
	// A round shares one write to disk and one request. It is cut short so that a
	// slow policy does not hold back the votes that it has made.
	roundBallots = 256
	roundTime    = 100 * time.Millisecond
	firstPause   = 50 * time.Millisecond
	longestPause = 2 * time.Second
)

// State is the part of the state machine that a voter reads.
type State interface {
	BallotsDue(member string) (all []fsm.BallotDue, applied uint64, err error)
	OpenProposal(fsm.BallotDue) (*contracts.Proposal, error)
}

// Config is what a voter needs of its node.
type Config struct {
	State       State
	Dir         *datadir.Dir
	Key         *identity.Key
	Incarnation string
	Decide      func(contracts.Proposal) (vote contracts.Vote, reason string)
	// Send has the leader apply the commands, and gives each one's refusal or nil.
	Send   func(context.Context, []fsm.Command) ([]*contracts.Error, error)
	Logger *slog.Logger
}

// journal is the votes that may have been signed, by their proposal's hash.
type journal struct {
	Incarnation string `json:"incarnation"`
	// Applied is the index by which all that the journal has dropped was settled.
	// After a crash the state may be older, and show such a ballot as owed.
	Applied uint64            `json:"applied"`
	Votes   map[string]choice `json:"votes"`
}

type choice struct {
	Vote   contracts.Vote `json:"vote"`
	Reason string         `json:"reason,omitempty"`
}

var journalRecord = datadir.Record[journal]{
	File: "ballots", Remedy: "delete it, and start the node with the vote policy that it had last, so that it signs as it did before",
}

// Voter votes for one member.
type Voter struct {
	Config
	journal  journal
	answered map[string]bool // by the leader, though this node's state may not show that yet
	wake     chan struct{}
	behind   atomic.Bool // the state is older than the journal
}

// Open reads the folder's journal.
func Open(cfg Config) (*Voter, error) {
	kept, _, err := journalRecord.Load(cfg.Dir)
	if kept.Incarnation != cfg.Incarnation { // which closed all that was open
		kept = journal{Incarnation: cfg.Incarnation}
	}
	v := &Voter{Config: cfg, journal: kept, answered: map[string]bool{}, wake: make(chan struct{}, 1)}
	v.behind.Store(true)
	return v, err
}

// Committed is told of each change of the state, and whether that may have
// opened a proposal.
func (v *Voter) Committed(proposed bool) {
	if proposed || v.behind.Load() {
		select {
		case v.wake <- struct{}{}:
		default:
		}
	}
}

// Run votes until ctx ends. It sets a timer only while a ballot is stuck.
func (v *Voter) Run(ctx context.Context) {
	for pause := firstPause; ctx.Err() == nil; {
		wake, retry := v.wake, (<-chan time.Time)(nil)
		switch more, err := v.round(ctx); {
		case err != nil:
			if pause == firstPause && ctx.Err() == nil {
				v.Logger.Warn("cannot vote just now, and will try again", "error", err)
			}
			wake, retry, pause = nil, time.After(pause), min(2*pause, longestPause)
		case more:
			pause = firstPause
			continue
		default:
			pause = firstPause
		}
		select {
		case <-wake:
		case <-retry:
		case <-ctx.Done():
		}
	}
}

// round casts some of what is owed, and reports whether there was any.
func (v *Voter) round(ctx context.Context) (more bool, err error) {
	due, applied, err := v.State.BallotsDue(v.Key.ID())
	if err != nil || applied < v.journal.Applied {
		return false, err
	}
	v.behind.Store(false)
	next := journal{Incarnation: v.Incarnation, Applied: applied, Votes: map[string]choice{}}
	for _, d := range due {
		if made, ok := v.journal.Votes[d.Hash]; ok {
			next.Votes[d.Hash] = made
		}
	}
	maps.DeleteFunc(v.answered, func(hash string, _ bool) bool { return next.Votes[hash].Vote == "" })
	papers, err := v.decide(due, next.Votes)
	if err != nil || len(papers) == 0 {
		return false, err
	}
	if !maps.Equal(next.Votes, v.journal.Votes) {
		if err := journalRecord.Save(v.Dir, next); err != nil {
			return false, fmt.Errorf("record the votes: %w", err)
		}
		v.journal = next
	}
	return true, v.cast(ctx, papers)
}

// decide adds to votes, and gives the papers that are to be sent.
func (v *Voter) decide(due []fsm.BallotDue, votes map[string]choice) (papers []proof.Paper, _ error) {
	began := time.Now()
	for _, d := range due {
		if v.answered[d.Hash] {
			continue
		}
		p, err := v.State.OpenProposal(d)
		if err != nil {
			return nil, err
		}
		if p == nil {
			continue
		}
		if _, made := votes[d.Hash]; !made {
			vote, reason := v.Decide(*p)
			votes[d.Hash] = choice{vote, reason}
		}
		papers = append(papers, proof.Paper{Swarm: p.Swarm, Domain: d.Domain, ID: d.ID, Hash: d.Hash, Voter: d.Voter})
		if len(papers) == roundBallots || time.Since(began) > roundTime {
			break
		}
	}
	return papers, nil
}

func (v *Voter) cast(ctx context.Context, papers []proof.Paper) error {
	var commands []fsm.Command
	for _, p := range papers {
		made := v.journal.Votes[p.Hash]
		ballot := contracts.CastVote{ID: p.ID, Vote: made.Vote, Reason: made.Reason, Signature: v.Key.Sign(p.Bytes(made.Vote))}
		commands = append(commands, fsm.CastBallot(v.Key.ID(), p.Domain, ballot))
	}
	refusals, err := v.Send(ctx, commands)
	for i, refusal := range refusals {
		if refusal != nil && (refusal.Code == contracts.ErrOverloaded || refusal.Code == contracts.ErrOutcomeUnknown) {
			err = refusal
			continue
		}
		if v.answered[papers[i].Hash] = true; refusal != nil {
			v.Logger.Warn("a ballot was refused", "domain", papers[i].Domain, "proposal", papers[i].ID, "error", refusal)
		}
	}
	return err
}
