package consensus

import (
	"time"

	"github.com/hashicorp/raft"
)

// maxRivals is far above the number of voters, and bounds what departed ones leave behind.
const maxRivals = 64

// rival is a peer's last request for a pre-vote.
type rival struct {
	asked               time.Time
	lastTerm, lastIndex uint64
}

func (t *transport) RequestVote(id raft.ServerID, target raft.ServerAddress, req *raft.RequestVoteRequest,
	resp *raft.RequestVoteResponse,
) error {
	return t.pastStaleConns(func() error { return t.NetworkTransport.RequestVote(id, target, req, resp) })
}

// RequestPreVote asks a second time if a peer that refused, because it had not yet
// missed the leader, then stands itself with a shorter log. It cannot win, and Raft
// would leave the seat empty for another time-out. A pre-vote binds nobody.
func (t *transport) RequestPreVote(id raft.ServerID, target raft.ServerAddress, req *raft.RequestPreVoteRequest,
	resp *raft.RequestPreVoteResponse,
) error {
	ask := func() error { return t.NetworkTransport.RequestPreVote(id, target, req, resp) }
	start := time.Now()
	if err := t.pastStaleConns(ask); err != nil || resp.Granted || resp.Term > req.Term {
		return err
	}
	giveUp := time.After(t.patience)
	for {
		next := t.newRival.next()
		t.rivalsMu.Lock()
		peer := t.rivals[string(id)]
		t.rivalsMu.Unlock()
		behind := peer.lastTerm < req.LastLogTerm || peer.lastTerm == req.LastLogTerm && peer.lastIndex < req.LastLogIndex
		if peer.asked.After(start) && behind {
			return t.pastStaleConns(ask)
		}
		select {
		case <-next:
		case <-giveUp:
			return nil
		case <-t.layer.life.ctx.Done():
			return nil
		}
	}
}

func (t *transport) noteRival(req *raft.RequestPreVoteRequest) {
	t.rivalsMu.Lock()
	if len(t.rivals) >= maxRivals {
		clear(t.rivals)
	}
	t.rivals[string(req.ID)] = rival{time.Now(), req.LastLogTerm, req.LastLogIndex}
	t.rivalsMu.Unlock()
	t.newRival.fire()
}

// hastenElection has a follower check now whether its leader is overdue. Left
// alone it looks so seldom that it may take three time-outs to notice. Raft's only
// handle for this is that it looks whenever its time-out is lowered.
func hastenElection(node *raft.Raft) {
	usual := node.ReloadableConfig()
	longer := usual
	longer.HeartbeatTimeout++
	longer.ElectionTimeout++
	// Neither can be refused: they differ by a nanosecond from what is running.
	_ = node.ReloadConfig(longer)
	_ = node.ReloadConfig(usual)
}
