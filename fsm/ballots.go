package fsm

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/proposals"
	"github.com/moot/moot/fsm/internal/store"
)

// BallotDue is a ballot that a member owes.
type BallotDue = proposals.Due

// RecentProposals is how many proposals the swarm has opened, and the last few.
type RecentProposals = proposals.Recent

type memberBallot struct {
	contracts.Empty
	Member string             `json:"member"`
	Domain string             `json:"domain"`
	Ballot contracts.CastVote `json:"ballot"`
}

// CastBallot is the vote of the member with this id. Its signature is checked as
// an agent's is, and the opposite vote on the same proposal gets it quarantined.
func CastBallot(member, domain string, ballot contracts.CastVote) Command {
	return system(opBallot, &memberBallot{Member: member, Domain: domain, Ballot: ballot})
}

// BallotsDue gives all that a member owes, oldest first, and the index of the
// last entry that it saw. A ballot that is gone by then is never owed again.
func (m *Machine) BallotsDue(member string) (all []BallotDue, applied uint64, err error) {
	err = m.store.View(func(tx *store.Tx) error {
		all, applied = proposals.DueFrom(tx, member), tx.Applied()
		return nil
	})
	return all, applied, err
}

// OpenProposal gives the proposal of a ballot, or nil if that is closed by now.
func (m *Machine) OpenProposal(d BallotDue) (p *contracts.Proposal, err error) {
	err = m.store.View(func(tx *store.Tx) error {
		p = proposals.StillOpen(tx, d)
		return nil
	})
	return p, err
}

// RecentProposals is for gossip. Its hashes are shared, and must not be changed.
func (m *Machine) RecentProposals() RecentProposals { return m.summary.Load().proposals }
