package consensus

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/raft"
)

func TestFoundersAgreeWhateverTheOrderOfIDs(t *testing.T) {
	s := newSwarm(t, 0, quickElections)
	for range 3 {
		s.newMember().start()
	}
	if s.all[0].HasState() {
		t.Fatal("a new node has state")
	}
	if err := s.all[0].Bootstrap([]string{"n1", "n2"}); err == nil {
		t.Fatal("a node founded a swarm without itself")
	}
	must(t, s.all[0].Bootstrap([]string{"n0", "n1", "n2"}))
	must(t, s.all[1].Bootstrap([]string{"n2", "n1", "n0"}))
	s.write("a")
	s.expect("a")
	must(t, s.all[2].Bootstrap([]string{"n0", "n1", "n2"}))
	for _, m := range s.all {
		if got := m.Servers(); !m.HasState() || !slices.Equal(got, []Server{{"n0", true}, {"n1", true}, {"n2", true}}) {
			t.Errorf("%s has the servers %v", m.id, got)
		}
	}
}

func TestFoundingGoesOnAfterACrashHalfWay(t *testing.T) {
	s := newSwarm(t, 0)
	m := s.newMember()
	m.start()
	must(t, m.store.SetUint64([]byte(termKey), 1))
	m.stop()
	m.start()
	must(t, m.Bootstrap([]string{m.id}))
	s.write("a")
	s.expect("a")
}

func TestFailoverKeepsWritesAndMovesSince(t *testing.T) {
	s := newSwarm(t, 3, quickElections)
	s.write("before")
	old := s.leader()
	changed := s.all[(slices.Index(s.all, old)+1)%3].Changed()
	stopped := time.Now().UnixMicro()
	old.stop()
	s.write("after")
	old.start()
	s.expect("before", "after")
	if entries := old.machine.seen(); entries[len(entries)-1].Since < stopped || !isClosed(changed) {
		t.Error("the election did not show in Since and Changed")
	}
}

func TestMinorityRefuses(t *testing.T) {
	s := newSwarm(t, 3, quickElections)
	old := s.leader()
	old.side.Store(1)
	if err := <-old.proposeAside(t.Context(), "lost"); !errors.Is(err, ErrOutcomeUnknown) && !errors.Is(err, ErrNotLeader) {
		t.Fatalf("a leader that is cut off answered %v", err)
	}
	wantError(t, <-old.proposeAside(t.Context(), "refused"), ErrNotLeader)
	wantError(t, old.ReadBarrier(t.Context()), ErrNotLeader)
	s.write("kept")
	old.side.Store(0)
	s.expect("kept")
}

func TestWholeSwarmRestarts(t *testing.T) {
	s := newSwarm(t, 3, quickElections, shortTrail)
	s.write("a", "b")
	s.settle()
	must(t, s.all[0].Snapshot())
	s.write("c")
	s.settle()
	// An export flushes the state, which is then ahead of the snapshot.
	stream, err := s.all[0].Export()
	must(t, err)
	must(t, stream.Close())
	s.write("d")
	for _, m := range s.all {
		m.stop()
	}
	for _, m := range s.all {
		m.start()
	}
	s.write("e")
	s.expect("a", "b", "c", "d", "e")
}

func TestRefusedPreVoteIsAskedAgainOfARivalThatIsBehind(t *testing.T) {
	s := newSwarm(t, 0, func(c *Config) { c.ElectionTimeout = time.Hour })
	asker, rival := s.newMember(), s.newMember()
	asker.start()
	rival.start()
	// The rival refuses while it has a leader, and forgets it at a heartbeat that names none.
	heartbeat := &raft.AppendEntriesRequest{RPCHeader: asker.transport.header(), Term: 2}
	heartbeat.ID, heartbeat.Addr = []byte("gone"), []byte("gone")
	must(t, asker.transport.NetworkTransport.AppendEntries("n1", "n1", heartbeat, &raft.AppendEntriesResponse{}))
	var resp raft.RequestPreVoteResponse
	done := make(chan error, 1)
	go func() {
		req := &raft.RequestPreVoteRequest{RPCHeader: asker.transport.header(), Term: 3, LastLogTerm: 2, LastLogIndex: 9}
		done <- asker.transport.RequestPreVote("n1", "n1", req, &resp)
	}()
	eventually(t, "the refusal is held", func() bool { return hasWaiter(&asker.transport.newRival) })
	heartbeat.ID, heartbeat.Addr = nil, nil
	must(t, asker.transport.NetworkTransport.AppendEntries("n1", "n1", heartbeat, &raft.AppendEntriesResponse{}))
	shorter := &raft.RequestPreVoteRequest{RPCHeader: rival.transport.header(), Term: 3, LastLogTerm: 2, LastLogIndex: 8}
	must(t, rival.transport.RequestPreVote("n0", "n0", shorter, &raft.RequestPreVoteResponse{}))
	must(t, <-done)
	if !resp.Granted {
		t.Error("the pre-vote was not asked for again")
	}
}

func hasWaiter(s *signal) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ch != nil
}

func TestOutageIsOneFailureAndOneWarning(t *testing.T) {
	s := newSwarm(t, 1, quickElections)
	leader, replica := s.all[0], s.addReplica()
	s.settle()
	replica.stop()
	eventually(t, "the leader warns", func() bool { return strings.Contains(leader.output.String(), "does not answer") })
	s.write(numbered("w", 20)...)
	r := leader.leading.Load().reign
	eventually(t, "replication is held, and not backing off", func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		return hasWaiter(&r.peer(replica.id).answered)
	})
	replica.start()
	s.expect(numbered("w", 20)...)
	if warnings := strings.Count(leader.output.String(), "WARN"); warnings != 1 {
		t.Errorf("got %d warnings", warnings)
	}
}

func TestEachLossOfTheMajorityIsLogged(t *testing.T) {
	s := newSwarm(t, 1, quickElections)
	leader := s.leader()
	for range 2 {
		leader.leading.Load().reign.transport.logger.Warn("failed to contact quorum of nodes, stepping down")
	}
	if losses := strings.Count(leader.output.String(), "no majority of voters answers"); losses != 2 {
		t.Errorf("%d of 2 are logged", losses)
	}
}

func TestHandOverPassesADeadVoterBy(t *testing.T) {
	s := newSwarm(t, 3)
	old := s.all[0]
	s.write("a")
	s.settle()
	s.all[1].stop()
	must(t, old.HandOver(t.Context()))
	if leader := old.Status().Leader; leader != "n2" {
		t.Fatalf("the leader is %q", leader)
	}
	s.write("b")
	s.expect("a", "b")
}

func TestFailedHandOverLetsWritesGoOn(t *testing.T) {
	s := newSwarm(t, 1)
	s.addReplica()
	wantError(t, s.all[0].HandOver(t.Context()), ErrNoSuccessor)
	s.write("a")
	s.expect("a")
}

func TestMembershipChanges(t *testing.T) {
	s := newSwarm(t, 1, quickElections)
	first, ctx := s.all[0], t.Context()
	for _, err := range []error{first.Remove(ctx, "n0"), first.Demote(ctx, "n0"), first.Promote(ctx, "stranger"), first.AddReplica(ctx, "")} {
		if err == nil || errors.Is(err, ErrOutcomeUnknown) {
			t.Errorf("an impossible change got %v", err)
		}
	}
	must(t, errors.Join(first.AddReplica(ctx, "n0"), first.Remove(ctx, "stranger"), first.Demote(ctx, "stranger")))
	second := s.addReplica()
	wantError(t, second.AddReplica(ctx, "n2"), ErrNotLeader)
	eventually(t, "the replica has caught up", func() bool {
		peers := first.Peers()
		return len(peers) == 1 && !peers[0].Voter && peers[0].Match == first.Status().LastIndex && !peers[0].LastContact.IsZero()
	})
	s.onLeader(func(ctx context.Context, leader *member) error { return leader.Promote(ctx, "n1") })
	s.onLeader(func(ctx context.Context, leader *member) error { return leader.Demote(ctx, "n0") })
	s.write("a")
	s.expect("a")
	if got := first.Servers(); s.leader() != second || !slices.Equal(got, []Server{{"n0", false}, {"n1", true}}) {
		t.Fatalf("the servers are %v", got)
	}
	must(t, second.Remove(ctx, "n0"))
	if got := second.Servers(); !slices.Equal(got, []Server{{"n1", true}}) || first.Status().Role == Stopped {
		t.Errorf("the servers are %v, and the removed node is %s", got, first.Status().Role)
	}
}
