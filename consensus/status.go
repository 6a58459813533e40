package consensus

import (
	"time"

	"github.com/hashicorp/raft"
)

// Role is a node's part in the current term. A replica is a Follower without a vote.
type Role string

// The roles.
const (
	Follower  Role = "follower"
	Candidate Role = "candidate"
	Leader    Role = "leader"
	Stopped   Role = "stopped"
)

// Status is what a node knows of itself.
type Status struct {
	Role Role
	// Leader is the leader's id, or empty if none is known.
	Leader string
	Term   uint64
	// Ready is set on a leader that has committed and applied an entry of its own term.
	Ready bool
	// Commit is not saved: it is 0 after a restart, until there is a leader.
	Commit, Applied uint64
	// FirstIndex, LastIndex and LogBytes describe the log on disk.
	FirstIndex, LastIndex, LogBytes uint64
	SnapshotIndex                   uint64
	// LastContact is when a follower last heard from a leader, or a leader from a
	// majority of voters. It is zero if that never was.
	LastContact time.Time
	// Since is, on a leader, what an entry made now would carry, in Unix microseconds.
	Since int64
}

// Peer is what the leader knows of another server, from its answers in this term.
type Peer struct {
	ID    string
	Voter bool
	// Match is the last index known to be on the peer's disk.
	Match uint64
	// LastContact is zero if the peer has not answered.
	LastContact time.Time
}

// standing is the part of the status whose change closes the channel of Changed.
type standing struct {
	role   Role
	leader string
	term   uint64
}

// Status never waits for the disk or the network.
func (l *Log[R]) Status() Status {
	l.mu.Lock()
	now, p := l.standing, l.leading.Load()
	l.mu.Unlock()
	status := Status{
		Role: now.role, Leader: now.leader, Term: now.term,
		Applied: l.state.applied.Load(), Commit: l.raft.CommitIndex(),
		SnapshotIndex: l.snapshots.index(), LastContact: l.raft.LastContact(),
	}
	status.FirstIndex, status.LastIndex = l.store.bounds()
	status.LogBytes = l.store.bytesBetween(0, status.LastIndex)
	if p != nil {
		status.Ready, status.LastContact = isClosed(p.reign.ready), p.reign.quorumContact()
		status.Since = p.look()
	}
	return status
}

// Changed returns a channel that is closed at the next change of Role, Leader,
// Term or Ready. Take it before calling Status.
func (l *Log[R]) Changed() <-chan struct{} { return l.changed.next() }

// Peers lists the other servers, or nothing if this node does not lead.
func (l *Log[R]) Peers() []Peer {
	p := l.leading.Load()
	if p == nil {
		return nil
	}
	var peers []Peer
	p.reign.mu.Lock()
	defer p.reign.mu.Unlock()
	for _, server := range l.Servers() {
		if server.ID != l.cfg.ID {
			known := p.reign.peer(server.ID)
			peers = append(peers, Peer{ID: server.ID, Voter: server.Voter, Match: known.match, LastContact: known.contact})
		}
	}
	return peers
}

// observe is a filter in name only. Raft calls it on its main goroutine, which
// makes it the one place to hear of a change before Raft acts on it.
func (l *Log[R]) observe(seen *raft.Observation) bool {
	switch data := seen.Data.(type) {
	case raft.RaftState, raft.LeaderObservation:
		l.refresh()
	case raft.RequestPreVoteRequest:
		l.transport.noteRival(&data)
	}
	return false
}

// refresh follows Raft's state, and begins and ends reigns.
func (l *Log[R]) refresh() {
	l.mu.Lock()
	defer l.mu.Unlock()
	state := l.raft.State()
	_, leader := l.raft.LeaderWithID()
	now := standing{role: Follower, leader: string(leader), term: l.raft.CurrentTerm()}
	switch {
	case l.life.stopped():
		now.role, now.leader = Stopped, ""
	case state == raft.Leader:
		now.role, now.leader = Leader, l.cfg.ID
	case state == raft.Candidate:
		now.role = Candidate
	}
	if now == l.standing {
		return
	}
	if p := l.leading.Swap(nil); p != nil {
		p.end(l.notLeading())
	}
	if now.role == Leader {
		p := newProposer[R](&l.cfg, newReign(now.term, l.raft, l.transport), &l.changed)
		l.transport.reign.Store(p.reign)
		l.leading.Store(p)
		l.life.spawn(p.run)
	}
	if now.leader != "" && now.leader != l.standing.leader {
		l.cfg.Logger.Info("the swarm has a leader", "leader", l.cfg.NameOf(now.leader), "term", now.term)
	}
	l.standing = now
	l.changed.fire()
}
