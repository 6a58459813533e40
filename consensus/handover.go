package consensus

import (
	"context"
	"fmt"
	"time"

	"github.com/hashicorp/raft"
)

// HandOver passes the lead to a voter that has the whole log, and returns once
// another node leads. Proposals in flight finish first, and later ones wait and
// then get ErrNotLeader. If it fails, they go ahead.
//
// Raft's own transfer may pick a dead peer, and can wedge when interrupted, so
// only its message is used.
func (l *Log[R]) HandOver(ctx context.Context) error {
	return l.inTurn(ctx, func(p *proposer[R]) error {
		ctx, cancel := context.WithTimeout(ctx, 4*l.cfg.ElectionTimeout)
		defer cancel()
		p.hold(true)
		defer p.hold(false)
		if err := l.await(ctx, p.reign, &l.state.progress, p.drained); err != nil {
			return fmt.Errorf("finish proposals: %w", err)
		}
		if err := l.callSuccessor(ctx, p.reign); err != nil {
			return err
		}
		for {
			changed := l.changed.next()
			if _, leader := l.raft.LeaderWithID(); leader != "" && string(leader) != l.cfg.ID {
				return nil
			}
			select {
			case <-changed:
			case <-l.life.ctx.Done():
				return l.life.closedError()
			case <-ctx.Done():
				return fmt.Errorf("wait for the next leader: %w", ctx.Err())
			}
		}
	})
}

// callSuccessor tells a voter to stand for election at once.
func (l *Log[R]) callSuccessor(ctx context.Context, r *reign) error {
	// Only a voter that answers from now on is known to be alive.
	start := time.Now()
	r.openRound()
	for {
		voters := 0
		for _, peer := range l.Peers() {
			if !peer.Voter {
				continue
			}
			voters++
			if peer.LastContact.Before(start) || peer.Match < l.raft.LastIndex() {
				continue
			}
			req := &raft.TimeoutNowRequest{RPCHeader: l.transport.header()}
			if l.transport.TimeoutNow(raft.ServerID(peer.ID), raft.ServerAddress(peer.ID), req, &raft.TimeoutNowResponse{}) == nil {
				return nil
			}
		}
		if isClosed(r.over) {
			return l.notLeading()
		}
		if voters == 0 {
			return ErrNoSuccessor
		}
		select {
		case <-time.After(announceDelay):
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", ErrNoSuccessor, ctx.Err())
		}
	}
}
