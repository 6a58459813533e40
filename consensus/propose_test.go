package consensus

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestEachCallerGetsItsOwnResultsInOrder(t *testing.T) {
	s := newSwarm(t, 3, func(c *Config) { c.Version = func() uint16 { return 7 } })
	leader := s.all[0]
	var callers sync.WaitGroup
	for _, caller := range numbered("caller", 16) {
		callers.Go(func() {
			for _, call := range numbered(caller+"/", 10) {
				commands := numbered(call+"/", 3)
				places, index, err := leader.Propose(t.Context(), asBytes(commands...))
				if err != nil || len(places) != 3 || index > leader.Status().Applied {
					t.Errorf("got %v at index %d, and error %v", places, index, err)
					return
				}
				if got := leader.machine.commands()[places[0] : places[2]+1]; !slices.Equal(got, commands) {
					t.Errorf("the results of %q point to %q", commands, got)
				}
			}
		})
	}
	callers.Wait()
	s.settle()
	if got, version := len(s.all[2].machine.commands()), s.all[2].machine.seen()[0].Version; got != 480 || version != 7 {
		t.Errorf("a follower has %d commands of version %d", got, version)
	}
	_, _, err := s.all[1].Propose(t.Context(), asBytes("to a follower"))
	wantError(t, err, ErrNotLeader)
	for _, m := range s.all {
		if output := m.output.String(); strings.Contains(output, "WARN") || strings.Contains(output, "ERROR") {
			t.Errorf("%s complained in normal running", m.id)
		}
	}
}

// jam fills the entries in flight behind a stalled disk.
func (m *member) jam(ctx context.Context) (outcomes []<-chan error) {
	m.disk.writes.shut()
	for i, command := range numbered("jam", m.cfg.EntriesInFlight) {
		outcomes = append(outcomes, m.proposeAside(ctx, command))
		eventually(m.swarm.t, "the entry is in flight", func() bool {
			p := m.leading.Load()
			p.mu.Lock()
			defer p.mu.Unlock()
			return len(p.flights) == i+1
		})
	}
	return outcomes
}

func TestWhatWaitsSharesAnEntryAndTheQueueIsBounded(t *testing.T) {
	s := newSwarm(t, 1, func(c *Config) { c.QueueCommands, c.QueueBytes = 20, 1000 })
	leader := s.all[0]
	outcomes := leader.jam(t.Context())
	for _, command := range numbered("queued", 19) {
		outcomes = append(outcomes, leader.proposeAside(t.Context(), command))
	}
	eventually(t, "all are queued", func() bool { return leader.InFlight() == 21 })
	wantError(t, <-leader.proposeAside(t.Context(), "two", "more"), ErrOverloaded)
	wantError(t, <-leader.proposeAside(t.Context(), padded("large", 1000)), ErrOverloaded)
	leader.disk.writes.open()
	for _, outcome := range outcomes {
		must(t, <-outcome)
	}
	if entries := leader.machine.seen(); len(entries) != 3 || len(entries[2].Commands) != 19 || leader.InFlight() != 0 {
		t.Errorf("got %d entries, with %d commands left in flight", len(entries), leader.InFlight())
	}
}

func TestGivingUpSaysWhetherTheCommandWasSent(t *testing.T) {
	s := newSwarm(t, 1)
	leader := s.all[0]
	ctx, cancel := context.WithCancel(t.Context())
	sent := leader.jam(ctx)
	queued := leader.proposeAside(ctx, "never")
	eventually(t, "it is queued", func() bool { return leader.InFlight() == 3 })
	cancel()
	if err := <-queued; !errors.Is(err, context.Canceled) || errors.Is(err, ErrOutcomeUnknown) {
		t.Errorf("a queued proposal got %v", err)
	}
	for _, outcome := range sent {
		wantError(t, <-outcome, ErrOutcomeUnknown)
	}
	leader.disk.writes.open()
	s.write("after")
	s.expect("jam0", "jam1", "after")
}

func TestLargeProposalsSpanEntries(t *testing.T) {
	s := newSwarm(t, 1)
	leader := s.all[0]
	_, _, err := leader.Propose(t.Context(), asBytes("small", padded("huge", MaxCommandBytes+1)))
	wantError(t, err, ErrTooLarge)
	places, _, err := leader.Propose(t.Context(),
		asBytes("a", padded("b", MaxCommandBytes), padded("c", MaxCommandBytes), padded("d", 1<<20), "", "f"))
	must(t, err)
	if entries := len(leader.machine.seen()); !slices.Equal(places, []int{0, 1, 2, 3, 4, 5}) || entries != 4 {
		t.Errorf("got results %v from %d entries", places, entries)
	}
	// Catching up takes more bytes than one message may carry.
	s.addReplica()
	s.settle()
}

func TestFollowersAndReadsNeedNoTimer(t *testing.T) {
	s := newSwarm(t, 3, func(c *Config) { c.ElectionTimeout, c.BreakAfter = time.Hour, time.Hour })
	s.write("news")
	s.expect("news")
	must(t, s.all[0].ReadBarrier(t.Context()))
}

func TestCloseEndsWhatWaits(t *testing.T) {
	s := newSwarm(t, 3, func(c *Config) { c.ElectionTimeout, c.PeerTimeout = time.Hour, time.Hour })
	leader := s.all[0]
	leader.side.Store(1)
	write := leader.proposeAside(t.Context(), "stuck")
	read, change := make(chan error, 1), make(chan error, 1)
	eventually(t, "the entry is on disk", func() bool { return leader.Status().LastIndex > leader.Status().Applied })
	go func() { read <- leader.ReadBarrier(t.Context()) }()
	go func() { change <- leader.Remove(t.Context(), "n1") }()
	eventually(t, "the change is under way", func() bool { return len(leader.Servers()) == 2 })

	must(t, leader.Close())
	wantError(t, <-write, ErrOutcomeUnknown)
	wantError(t, <-change, ErrOutcomeUnknown)
	wantError(t, <-read, ErrClosed)
	wantError(t, <-leader.proposeAside(t.Context(), "late"), ErrClosed)
	if role := leader.Status().Role; role != Stopped || leader.Err() != nil || len(leader.fatal) > 0 {
		t.Errorf("after Close the role is %s, and the fault %v", role, leader.Err())
	}
}
