package consensus

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"
)

const (
	// pooledConns is one each for entries, heartbeats and prompts.
	pooledConns = 3
	// Raft reads maxAppendEntries at a time whatever their size: 32 MiB at worst.
	maxAppendEntries = 16
	// maxAppendBytes keeps one message from holding a follower's main loop for long.
	maxAppendBytes = 2 * MaxEntryBytes
)

var errDiskStalled = errors.New("this node's disk is stalled")

// transport is Raft's own, with an eye on what passes: it tells the reign what
// each peer has acknowledged, and mends what Raft would do badly.
type transport struct {
	*raft.NetworkTransport
	id     string
	layer  streamLayer
	logger *raftLogger
	// patience is the election time-out.
	patience  time.Duration
	warnAfter time.Duration
	reign     atomic.Pointer[reign]
	// muted silences a leader whose disk hangs, which would otherwise keep its seat.
	muted        atomic.Bool
	wantSnapshot chan struct{}
	vouch        func(context.Context) error

	rivalsMu sync.Mutex
	rivals   map[string]rival
	newRival signal
}

func newTransport(cfg Config, life *lifetime, logger *raftLogger) *transport {
	layer := streamLayer{
		Listener: cfg.Listener, life: life, dial: cfg.Dial, timeout: cfg.PeerTimeout, answerTimeout: cfg.PeerTimeout,
	}
	return &transport{
		NetworkTransport: networkTransport(layer, logger),
		id:               cfg.ID, layer: layer, logger: logger, patience: cfg.ElectionTimeout, warnAfter: cfg.WarnAfter,
		wantSnapshot: make(chan struct{}, 1), rivals: map[string]rival{}, vouch: cfg.Vouch,
	}
}

func networkTransport(layer streamLayer, logger *raftLogger) *raft.NetworkTransport {
	return raft.NewNetworkTransportWithConfig(&raft.NetworkTransportConfig{
		Stream: layer, Logger: logger, MaxPool: pooledConns, MsgpackUseNewTimeFormat: true,
		// Turns pipelining off: it can deadlock, and would bypass AppendEntries below.
		MaxRPCsInFlight: 1,
	})
}

func (t *transport) LocalAddr() raft.ServerAddress { return raft.ServerAddress(t.id) }

// SetHeartbeatHandler turns off the fast path, which races with the main loop and can let logs diverge.
func (t *transport) SetHeartbeatHandler(func(raft.RPC)) {}

func (t *transport) header() raft.RPCHeader {
	return raft.RPCHeader{ProtocolVersion: raft.ProtocolVersionMax, ID: []byte(t.id), Addr: []byte(t.id)}
}

// pastStaleConns repeats a call that failed at once on a pooled connection, as
// all of them do after the peer restarts. That would cost an election a round.
func (t *transport) pastStaleConns(call func() error) (err error) {
	start := time.Now()
	for range pooledConns + 1 {
		err = call()
		if _, undialled := errors.AsType[dialError](err); err == nil || undialled || time.Since(start) > t.layer.timeout/2 {
			break
		}
	}
	return err
}

// reignOf returns nil unless this node still leads in the term. Raft's senders
// outlive a reign, and would read the next leader's entries and commits under the old term.
func (t *transport) reignOf(term uint64) *reign {
	if r := t.reign.Load(); r != nil && r.term == term && !isClosed(r.over) {
		return r
	}
	return nil
}

func (t *transport) AppendEntries(id raft.ServerID, _ raft.ServerAddress, req *raft.AppendEntriesRequest,
	resp *raft.AppendEntriesResponse,
) error {
	r := t.reignOf(req.Term)
	if r == nil {
		return ErrNotLeader
	}
	if req.PrevLogEntry == 0 && len(req.Entries) == 0 {
		return t.send(r, string(id), req, resp)
	}
	size := 0
	for i, record := range req.Entries {
		if size += len(record.Data); size > maxAppendBytes {
			// Raft takes the peer's progress from the request, and sends the rest next.
			req.Entries = req.Entries[:i]
			break
		}
	}
	// A follower commits up to its own last record, even one that this request has not vouched for.
	req.LeaderCommitIndex = min(req.LeaderCommitIndex, req.PrevLogEntry+uint64(len(req.Entries)))
	err := t.send(r, string(id), req, resp)
	if err != nil {
		r.awaitReturn(string(id))
	} else if n := len(req.Entries); resp.Success && n > 0 && n < maxAppendEntries && size < MaxEntryBytes/2 {
		r.restIfSpare(string(id)) // but not one that has to catch up
	}
	return err
}

// send carries every AppendEntries, Raft's and the reign's own.
func (t *transport) send(r *reign, id string, req *raft.AppendEntriesRequest, resp *raft.AppendEntriesResponse) error {
	if t.muted.Load() {
		return errDiskStalled
	}
	round, installed, ok := r.beforeSend(id)
	if !ok {
		return ErrNotLeader
	}
	wire := req
	if installed != 0 && req.PrevLogEntry == installed {
		// The peer is known to match here. If it was asked, it would answer from an
		// uncommitted record that the snapshot replaced, and be sent the snapshot for ever.
		unchecked := *req
		unchecked.PrevLogEntry, unchecked.PrevLogTerm = 0, 0
		wire = &unchecked
	}
	err := t.pastStaleConns(func() error {
		return t.NetworkTransport.AppendEntries(raft.ServerID(id), raft.ServerAddress(id), wire, resp)
	})
	switch {
	case err != nil:
		r.noteSilence(id, err)
	case resp.Term == req.Term:
		r.noteAnswer(id, round, req, resp.Success)
	}
	return err
}
