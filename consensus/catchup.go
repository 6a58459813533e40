package consensus

import (
	"io"
	"slices"
	"time"

	"github.com/hashicorp/raft"
)

// installRate is the fewest bytes a second at which a peer is expected to verify and install a snapshot.
const installRate = 4 << 20

func (t *transport) InstallSnapshot(id raft.ServerID, _ raft.ServerAddress, req *raft.InstallSnapshotRequest,
	resp *raft.InstallSnapshotResponse, data io.Reader,
) error {
	r := t.reignOf(req.Term)
	if r == nil {
		return ErrNotLeader
	}
	err := t.install(r, string(id), req, resp, data.(*Stream))
	if err != nil {
		r.awaitReturn(string(id))
	}
	return err
}

func (t *transport) install(r *reign, id string, req *raft.InstallSnapshotRequest,
	resp *raft.InstallSnapshotResponse, stream *Stream,
) error {
	// Ask first: the peer may be dead, or have the snapshot from a try whose answer was lost.
	var has raft.AppendEntriesResponse
	err := t.send(r, id, &raft.AppendEntriesRequest{
		RPCHeader: req.RPCHeader, Term: req.Term, PrevLogEntry: req.LastLogIndex, PrevLogTerm: req.LastLogTerm,
	}, &has)
	if err != nil || has.Success || has.Term > req.Term {
		resp.Term, resp.Success = has.Term, has.Success
		return err
	}

	if t.vouch != nil {
		if err := t.vouch(t.layer.life.ctx); err != nil {
			t.logger.warn("a snapshot is held back", id, "error", err)
			return err
		}
	}
	if tries := r.beginSnapshot(id, req.LastLogIndex); tries > 2 {
		t.logger.warn("a member needs one snapshot after another: its disk or network may be too slow for this load",
			id, "snapshots", tries)
		poke(t.wantSnapshot)
	}
	defer func() { r.endSnapshot(id, req, resp.Success) }()
	if err := stream.prepare(); err != nil {
		return err
	}
	req.Size = stream.Size
	layer := t.layer
	layer.Listener = deafListener{layer.Listener, make(chan struct{})}
	layer.answerTimeout = 10*layer.timeout + time.Duration(req.Size/installRate)*time.Second
	patient := networkTransport(layer, t.logger)
	defer patient.Close()
	t.logger.out.Info("sending a snapshot", "member", t.logger.name(id), "index", req.LastLogIndex, "bytes", req.Size)
	return patient.InstallSnapshot(raft.ServerID(id), raft.ServerAddress(id), req, resp, stream)
}

// beginSnapshot returns how many snapshots the peer has been sent since it last took entries.
func (r *reign) beginSnapshot(id string, index uint64) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	p := r.peer(id)
	p.receiving = index
	p.snapshots++
	return p.snapshots
}

func (r *reign) endSnapshot(id string, req *raft.InstallSnapshotRequest, installed bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	p := r.peer(id)
	p.receiving = 0
	if installed {
		p.installed, p.contact = req.LastLogIndex, time.Now()
		p.match, p.matchTerm = req.LastLogIndex, req.LastLogTerm
	}
}

// awaitReturn holds a failed replication until the peer answers a heartbeat. Raft
// doubles its pause after each failure, up to 10 s; this way an outage is one failure.
func (r *reign) awaitReturn(id string) {
	r.mu.Lock()
	answered := r.peer(id).answered.next()
	r.mu.Unlock()
	for slices.ContainsFunc(r.servers(), func(s Server) bool { return s.ID == id }) {
		select {
		case <-answered:
			return
		case <-r.over:
			return
		case <-time.After(r.transport.patience):
		}
	}
}

// oldestNeeded lowers index to the oldest record that a live peer still needs.
func (r *reign) oldestNeeded(index uint64) uint64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, p := range r.peers {
		if p.receiving != 0 {
			index = min(index, p.receiving)
		} else if p.match != 0 && time.Since(p.contact) < r.transport.layer.timeout {
			index = min(index, p.match)
		}
	}
	return index
}
