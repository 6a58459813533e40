package consensus

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/raft"
)

func TestReadsAndIdlenessWriteNothing(t *testing.T) {
	s := newSwarm(t, 3)
	leader := s.all[0]
	s.write("a")
	before := leader.Status().LastIndex
	var readers sync.WaitGroup
	for range 8 {
		readers.Go(func() {
			for range 50 {
				if err := leader.ReadBarrier(t.Context()); err != nil {
					t.Error(err)
				}
			}
		})
	}
	readers.Wait()
	for range 5 {
		heard := time.Now()
		eventually(t, "the followers are heard from", func() bool { return leader.Status().LastContact.After(heard) })
	}
	wantError(t, s.all[1].ReadBarrier(t.Context()), ErrNotLeader)
	if after := leader.Status().LastIndex; after != before {
		t.Errorf("the log grew from %d to %d", before, after)
	}
}

// readAside starts a barrier, and returns once it has opened its round.
func (m *member) readAside(ctx context.Context) (outcome <-chan error, confirmed func() bool) {
	r := m.leading.Load().reign
	round := func() uint64 {
		r.mu.Lock()
		defer r.mu.Unlock()
		return r.round
	}
	before, done := round(), make(chan error, 1)
	go func() { done <- m.ReadBarrier(ctx) }()
	eventually(m.swarm.t, "the read has arrived", func() bool { return round() > before })
	return done, func() bool { return r.isConfirmed(before + 1) }
}

// callToStand starts an election that no time-out would.
func (m *member) callToStand(other *member) {
	req := &raft.TimeoutNowRequest{RPCHeader: m.transport.header()}
	must(m.swarm.t, m.transport.TimeoutNow(raft.ServerID(other.id), raft.ServerAddress(other.id), req, &raft.TimeoutNowResponse{}))
}

func TestDeposedLeaderCannotReadWithReplicasOnItsSide(t *testing.T) {
	s := newSwarm(t, 3, func(c *Config) { c.ElectionTimeout, c.PeerTimeout = time.Hour, time.Hour })
	old := s.all[0]
	replicas := []*member{s.addReplica(), s.addReplica()}
	s.settle()
	for _, m := range append(replicas, old) {
		m.side.Store(1)
	}
	// The old leader's lease is far from over when the others elect a new one.
	s.all[2].callToStand(s.all[1])
	s.write("unseen")

	ctx, cancel := context.WithCancel(t.Context())
	outcome, confirmed := old.readAside(ctx)
	for range 2 {
		heard := time.Now()
		eventually(t, "the replicas answer the old leader", func() bool {
			peers := old.Peers()
			return peers[2].LastContact.After(heard) && peers[3].LastContact.After(heard)
		})
	}
	if confirmed() || old.Status().Role != Leader {
		t.Errorf("the read was confirmed: %v, on a %s", confirmed(), old.Status().Role)
	}
	cancel()
	wantError(t, <-outcome, context.Canceled)
}

func TestAnswerToAnEarlierMessageConfirmsNoRead(t *testing.T) {
	s := newSwarm(t, 2, func(c *Config) { c.ElectionTimeout, c.PeerTimeout, c.BreakAfter = time.Hour, time.Hour, time.Hour })
	leader := s.all[0]
	r := leader.leading.Load().reign
	eventually(t, "nothing is on its way", func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		p := r.peer("n1")
		return !p.prompting && p.told == leader.raft.LastIndex()
	})
	leader.answers.shut()
	earlier, _ := leader.readAside(t.Context())
	eventually(t, "the earlier read's answer is on its way", func() bool { return leader.answers.waiting.Load() > 0 })
	leader.side.Store(1)
	ctx, cancel := context.WithCancel(t.Context())
	outcome, confirmed := leader.readAside(ctx)
	leader.answers.open()
	must(t, <-earlier)
	if confirmed() {
		t.Error("the read was confirmed")
	}
	cancel()
	wantError(t, <-outcome, context.Canceled)
}
