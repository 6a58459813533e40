package consensus

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/raft"
)

const (
	// announceDelay is how long news of a commit waits for the next entry to carry it.
	announceDelay = 5 * time.Millisecond
	// spareRest is how long entries gather for a peer that no commit is waiting for.
	spareRest = 8 * time.Millisecond
)

// reign is one term as leader, and what the peers have acknowledged in it. It ends
// on Raft's main goroutine, before the node does anything in a later term.
type reign struct {
	term      uint64
	raft      *raft.Raft
	transport *transport
	// ready is closed once an entry of this term is applied, and with it all earlier ones.
	ready, over chan struct{}
	announcer   *time.Timer

	mu    sync.Mutex
	peers map[string]*peer
	// Each read opens a round. A message belongs to the round that was open when
	// it was sent, and confirmed is the last that a majority of voters has answered.
	round, confirmed uint64
	confirmation     signal
}

type peer struct {
	contact          time.Time
	round            uint64
	match, matchTerm uint64
	// told is the commit index that the peer knows of.
	told      uint64
	answered  signal
	prompting bool
	// spare is set when a majority had the peer's last entries before it did.
	spare bool
	// asked is the last round in which the peer had a vote.
	asked uint64
	// failing is set when the last message failed, missed when the log has said so,
	// and reported when it has warned.
	failing, missed, reported bool
	failingSince              time.Time
	// receiving and installed are the indexes of snapshots.
	receiving, installed uint64
	snapshots            int
}

func newReign(term uint64, node *raft.Raft, t *transport) *reign {
	r := &reign{
		term: term, raft: node, transport: t,
		ready: make(chan struct{}), over: make(chan struct{}), peers: map[string]*peer{},
	}
	r.announcer = time.AfterFunc(announceDelay, r.announce)
	return r
}

func (r *reign) end() {
	close(r.over)
	r.announcer.Stop()
}

func (r *reign) servers() []Server { return serversOf(r.raft.GetConfiguration().Configuration()) }

// peer needs mu.
func (r *reign) peer(id string) *peer {
	p := r.peers[id]
	if p == nil {
		p = &peer{}
		r.peers[id] = p
	}
	return p
}

func (r *reign) beforeSend(id string) (round, installed uint64, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.round, r.peer(id).installed, !isClosed(r.over)
}

// noteAnswer takes an answer in this term. Even a refusal shows that the peer has voted in no later one.
func (r *reign) noteAnswer(id string, round uint64, req *raft.AppendEntriesRequest, accepted bool) {
	r.mu.Lock()
	p := r.peer(id)
	p.contact = time.Now()
	returned := p.missed
	p.failing, p.missed, p.reported = false, false, false
	if accepted {
		index, term := req.PrevLogEntry, req.PrevLogTerm
		if n := len(req.Entries); n > 0 {
			index, term, p.snapshots = req.Entries[n-1].Index, req.Entries[n-1].Term, 0
			p.spare = r.agreed(index, func(other *peer) uint64 { return other.match }) >= index
			r.announceSoon()
		}
		if index > p.match {
			p.match, p.matchTerm = index, term
		}
		p.told = max(p.told, req.LeaderCommitIndex)
	}
	if round > p.round {
		p.round = round
		r.tally()
	}
	r.mu.Unlock()
	p.answered.fire()
	if returned {
		r.transport.logger.out.Info("a member answers again", "member", r.transport.logger.name(id), "id", id)
	}
}

// restIfSpare lets a peer that the last commit did not need take its next entries
// in one message and one sync. The first to answer never rest, so a majority is
// always being served, and a peer rests no more once one of those falls behind.
func (r *reign) restIfSpare(id string) {
	r.mu.Lock()
	spare := r.peer(id).spare
	r.mu.Unlock()
	if spare {
		select {
		case <-time.After(spareRest):
		case <-r.over:
		}
	}
}

// noteSilence notes each outage once, and warns once if it outlasts a restart.
func (r *reign) noteSilence(id string, err error) {
	r.mu.Lock()
	p := r.peer(id)
	if !p.failing {
		p.failing, p.failingSince = true, time.Now()
	}
	away := time.Since(p.contact) > r.transport.patience && p.receiving == 0
	note, report := away && !p.missed, away && !p.reported && time.Since(p.failingSince) > r.transport.warnAfter
	p.missed = p.missed || away
	r.mu.Unlock()
	if note && !r.transport.logger.life.stopped() {
		r.transport.logger.out.Info("a member is away", "member", r.transport.logger.name(id), "id", id)
	}
	if report && r.transport.logger.warn("a member does not answer", id, "error", err) {
		r.mu.Lock()
		p.reported = true
		r.mu.Unlock()
	}
}

// agreed returns the greatest value that a majority of voters has reached. It needs mu.
func (r *reign) agreed(own uint64, of func(*peer) uint64) uint64 {
	values := make([]uint64, 0, 8)
	for _, server := range r.raft.GetConfiguration().Configuration().Servers {
		switch {
		case server.Suffrage != raft.Voter:
		case string(server.ID) == r.transport.id:
			values = append(values, own)
		default:
			values = append(values, of(r.peer(string(server.ID))))
		}
	}
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[(len(values)-1)/2]
}

// quorumContact is when a majority of voters had last been heard from, or zero.
func (r *reign) quorumContact() time.Time {
	r.mu.Lock()
	defer r.mu.Unlock()
	const horizon = 24 * time.Hour
	start := time.Now().Add(-horizon)
	heard := r.agreed(uint64(horizon), func(p *peer) uint64 { return uint64(max(p.contact.Sub(start), 0)) })
	if heard == 0 {
		return time.Time{}
	}
	return start.Add(time.Duration(heard))
}

// review catches up with changes of the servers.
func (r *reign) review() {
	servers := r.servers()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.tally()
	maps.DeleteFunc(r.peers, func(id string, p *peer) bool {
		return time.Since(p.contact) > time.Minute && !slices.ContainsFunc(servers, func(s Server) bool { return s.ID == id })
	})
}

func (r *reign) announceSoon() { r.announcer.Reset(announceDelay) }

// announce tells the peers of a commit that no later entry has. Raft would wait for its CommitTimeout.
func (r *reign) announce() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for id, p := range r.peers {
		if !p.failing && p.told < min(p.match, r.raft.CommitIndex()) {
			r.prompt(id, p)
		}
	}
}

// prompt sends a peer empty appends, one at a time, while a read or a commit
// waits for one. After a failure Raft's heartbeats do the same job. It needs mu.
func (r *reign) prompt(id string, p *peer) {
	if p.prompting {
		return
	}
	p.prompting = r.transport.layer.life.spawn(func() {
		for req := r.nextPrompt(p, true, true); req != nil; {
			var resp raft.AppendEntriesResponse
			err := r.transport.send(r, id, req, &resp)
			req = r.nextPrompt(p, false, err == nil && resp.Success)
		}
	})
}

func (r *reign) nextPrompt(p *peer, first, goOn bool) *raft.AppendEntriesRequest {
	r.mu.Lock()
	defer r.mu.Unlock()
	commit := min(p.match, r.raft.CommitIndex())
	// Only reads keep the loop going: under load it would repeat what the entries say.
	if !goOn || max(p.round, r.confirmed) >= p.asked && (!first || commit <= p.told) {
		p.prompting = false
		if goOn && commit > p.told {
			r.announceSoon()
		}
		return nil
	}
	req := &raft.AppendEntriesRequest{RPCHeader: r.transport.header(), Term: r.term}
	if commit > p.told {
		req.PrevLogEntry, req.PrevLogTerm, req.LeaderCommitIndex = p.match, p.matchTerm, commit
	}
	return req
}
