package consensus

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/raft"
)

// Server is a node that the log is replicated to.
type Server struct {
	ID    string `json:"id"`
	Voter bool   `json:"voter"`
}

func serversOf(configuration raft.Configuration) []Server {
	servers := make([]Server, len(configuration.Servers))
	for i, server := range configuration.Servers {
		servers[i] = Server{ID: string(server.ID), Voter: server.Suffrage == raft.Voter}
	}
	return servers
}

func configurationOf(servers []Server) (configuration raft.Configuration) {
	for _, server := range servers {
		suffrage := raft.Nonvoter
		if server.Voter {
			suffrage = raft.Voter
		}
		configuration.Servers = append(configuration.Servers,
			raft.Server{ID: raft.ServerID(server.ID), Address: raft.ServerAddress(server.ID), Suffrage: suffrage})
	}
	return configuration
}

// Servers lists the nodes as this node's log last names them, which may be not yet committed.
func (l *Log[R]) Servers() []Server { return serversOf(l.raft.GetConfiguration().Configuration()) }

// HasState reports whether this node has founded a swarm, or heard from one.
func (l *Log[R]) HasState() bool {
	return l.raft.CurrentTerm() > 0 || l.raft.LastIndex() > 0
}

// Bootstrap founds a swarm of these voters, of which this node is one. Each
// founder may call it, with the same ids in any order. If the node has state, for
// instance because another founder reached it first, it does nothing.
func (l *Log[R]) Bootstrap(voterIDs []string) error {
	var servers []Server
	for _, id := range slices.Sorted(slices.Values(voterIDs)) {
		servers = append(servers, Server{ID: id, Voter: true})
	}
	err := l.raft.BootstrapCluster(configurationOf(servers)).Error()
	if l.life.stopped() {
		return l.life.closedError()
	}
	if err != nil && !errors.Is(err, raft.ErrCantBootstrap) {
		return fmt.Errorf("found swarm: %w", err)
	}
	return nil
}

type seat int

const (
	noSeat seat = iota
	replicaSeat
	voterSeat
)

func seatOf(servers []Server, id string) seat {
	switch {
	case slices.Contains(servers, Server{ID: id, Voter: true}):
		return voterSeat
	case slices.Contains(servers, Server{ID: id}):
		return replicaSeat
	default:
		return noSeat
	}
}

// AddReplica starts replicating to a node, without a vote. Like the other changes
// it returns once committed, does nothing if there is nothing to do, and fails as Propose does.
func (l *Log[R]) AddReplica(ctx context.Context, id string) error {
	return l.reseat(ctx, id, func(now seat) seat { return max(now, replicaSeat) })
}

// Promote gives a replica a vote. It counts at once, so it should have caught up: see Peers.
func (l *Log[R]) Promote(ctx context.Context, id string) error {
	return l.reseat(ctx, id, func(seat) seat { return voterSeat })
}

// Demote takes a voter's vote. A leader that demotes itself steps down.
func (l *Log[R]) Demote(ctx context.Context, id string) error {
	return l.reseat(ctx, id, func(now seat) seat { return min(now, replicaSeat) })
}

// Remove stops replicating to a node. A leader that removes itself steps down.
func (l *Log[R]) Remove(ctx context.Context, id string) error {
	return l.reseat(ctx, id, func(seat) seat { return noSeat })
}

func (l *Log[R]) reseat(ctx context.Context, id string, choose func(now seat) seat) error {
	if id == "" {
		return errors.New("a node's id cannot be empty")
	}
	return l.inTurn(ctx, func(p *proposer[R]) error {
		servers := l.Servers()
		now := seatOf(servers, id)
		next := choose(now)
		after := l.raft.LastIndex()
		serverID, address := raft.ServerID(id), raft.ServerAddress(id)
		// Raft's answer is not read, so whatever it would refuse is refused here.
		switch {
		case next == now:
			return nil
		case now == noSeat && next == voterSeat:
			return fmt.Errorf("node %s is not a replica: add it, and let it catch up, first", id)
		case !slices.ContainsFunc(servers, func(s Server) bool { return s.Voter && s.ID != id }):
			return fmt.Errorf("node %s is the only voter: promote another first", id)
		case next == noSeat:
			l.raft.RemoveServer(serverID, 0, 0)
		case next == voterSeat:
			l.raft.AddVoter(serverID, address, 0, 0)
		case now == voterSeat:
			l.raft.DemoteVoter(serverID, 0, 0)
		default:
			l.raft.AddNonvoter(serverID, address, 0, 0)
		}
		return l.awaitSeat(p.reign, after, id, next)
	})
}

func (l *Log[R]) awaitSeat(r *reign, after uint64, id string, want seat) error {
	over := r.over
	var giveUp <-chan time.Time
	for {
		progress := l.state.progress.next()
		if change := l.state.lastChange.Load(); change != nil && change.index > after && seatOf(change.servers, id) == want {
			return nil
		}
		select {
		case <-progress:
		case <-over:
			// A leader that gives up its own vote steps down just before that is applied.
			over, giveUp = nil, time.After(l.cfg.ElectionTimeout)
		case <-giveUp:
			return ErrOutcomeUnknown
		case <-l.life.ctx.Done():
			return ErrOutcomeUnknown
		}
	}
}

// inTurn runs a change on the one goroutine that makes them. Raft does not give
// out the index that would let a change depend on the servers that it saw.
func (l *Log[R]) inTurn(ctx context.Context, change func(*proposer[R]) error) error {
	p, err := l.readyLeader(ctx)
	if err != nil {
		return err
	}
	done := make(chan error, 1)
	turn := func() {
		if isClosed(p.reign.over) {
			done <- l.notLeading()
			return
		}
		done <- change(p)
	}
	select {
	case l.changes <- turn:
	case <-p.reign.over:
		return l.notLeading()
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return fmt.Errorf("%w: %w", ErrOutcomeUnknown, ctx.Err())
	}
}

func (l *Log[R]) makeChanges() {
	for {
		select {
		case turn := <-l.changes:
			turn()
		case <-l.life.ctx.Done():
			return
		}
	}
}
