package consensus

import (
	"context"

	"github.com/hashicorp/raft"
)

// ReadBarrier returns once the machine holds everything that was acknowledged,
// by any leader, before the call. It writes nothing, and calls that overlap share
// their messages. It fails with ErrNotLeader, ErrClosed or the context's error.
//
// Raft's VerifyLeader would not do: it counts replicas, and answers to messages
// sent before the read arrived. Its Barrier writes an entry.
func (l *Log[R]) ReadBarrier(ctx context.Context) error {
	p, err := l.readyLeader(ctx)
	if err != nil {
		return err
	}
	r := p.reign
	commit := l.raft.CommitIndex()
	round := r.openRound()
	if err := l.await(ctx, r, &r.confirmation, func() bool { return r.isConfirmed(round) }); err != nil {
		return err
	}
	return l.await(ctx, r, &l.state.progress, func() bool { return l.state.applied.Load() >= commit })
}

// readyLeader waits, if this node leads, until it has applied an entry of its own term.
func (l *Log[R]) readyLeader(ctx context.Context) (*proposer[R], error) {
	p := l.leading.Load()
	if p == nil {
		return nil, l.notLeading()
	}
	return p, l.await(ctx, p.reign, &l.changed, func() bool { return isClosed(p.reign.ready) })
}

// await returns nil only if the condition held while the reign lasted.
func (l *Log[R]) await(ctx context.Context, r *reign, change *signal, condition func() bool) error {
	for !condition() {
		next := change.next()
		if condition() {
			break
		}
		select {
		case <-next:
		case <-r.over:
			return l.notLeading()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if isClosed(r.over) || l.life.stopped() {
		return l.notLeading()
	}
	return nil
}

func (l *Log[R]) notLeading() error {
	if l.life.stopped() {
		return l.life.closedError()
	}
	return ErrNotLeader
}

func (r *reign) openRound() uint64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.round++
	alone := true
	for _, server := range r.raft.GetConfiguration().Configuration().Servers {
		if id := string(server.ID); server.Suffrage == raft.Voter && id != r.transport.id {
			alone = false
			// A peer that is down is not dialled for each read: heartbeats find it again.
			if p := r.peer(id); !p.failing {
				p.asked = r.round
				r.prompt(id, p)
			}
		}
	}
	if alone {
		r.tally()
	}
	return r.round
}

// tally needs mu.
func (r *reign) tally() {
	if r.confirmed == r.round {
		return
	}
	if round := r.agreed(r.round, func(p *peer) uint64 { return p.round }); round > r.confirmed {
		r.confirmed = round
		r.confirmation.fire()
	}
}

func (r *reign) isConfirmed(round uint64) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.confirmed >= round
}
