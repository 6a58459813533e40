package consensus

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestSinceMovesOnlyAtABreak(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var offset time.Duration
		c := continuity{clock: func() time.Time { return time.Now().Add(offset) }, limit: 500 * time.Millisecond}
		_, last := c.look(true)
		for _, step := range []struct {
			name         string
			passes, jump time.Duration
			stall, moves bool
		}{
			{name: "a tick", passes: 400 * time.Millisecond},
			{name: "another", passes: 400 * time.Millisecond},
			{name: "a small correction", passes: time.Millisecond, jump: -100 * time.Millisecond},
			{name: "a pause", passes: 600 * time.Millisecond, moves: true},
			{name: "a stall", passes: time.Millisecond, stall: true, moves: true},
			{name: "a jump ahead", passes: time.Millisecond, jump: time.Second, moves: true},
			{name: "a jump back", passes: time.Millisecond, jump: -time.Hour, moves: true},
			{name: "a tick after it", passes: 400 * time.Millisecond},
		} {
			time.Sleep(step.passes)
			offset += step.jump
			now, since := c.look(step.stall)
			if step.moves {
				last = now
			}
			if since != last {
				t.Errorf("after %s Since is %d, want %d", step.name, since, last)
			}
		}
	})
}

func (m *member) lastEntry() Entry {
	entries := m.machine.seen()
	return entries[len(entries)-1]
}

func TestEntriesCarryAClockJumpAtOnce(t *testing.T) {
	var offset atomic.Int64
	s := newSwarm(t, 1, func(c *Config) {
		c.BreakAfter = time.Hour
		c.Clock = func() time.Time { return time.Now().Add(time.Duration(offset.Load())) }
	})
	s.write("a", "b")
	offset.Store(int64(2 * time.Hour))
	s.write("c")
	seen := s.all[0].machine.seen()
	if seen[0].Since != seen[1].Since || seen[2].Since < seen[1].Time+(2*time.Hour).Microseconds() {
		t.Errorf("Since went %d, %d, %d", seen[0].Since, seen[1].Since, seen[2].Since)
	}
}

func TestCommitStallMovesSinceToItsEnd(t *testing.T) {
	s := newSwarm(t, 1)
	leader := s.all[0]
	outcomes := leader.jam(t.Context())
	stalled := time.Now().Add(leader.cfg.BreakAfter).UnixMicro()
	eventually(t, "Since follows the stall", func() bool { return leader.Status().Since > stalled })
	ended := time.Now().UnixMicro()
	leader.disk.writes.open()
	for _, outcome := range outcomes {
		must(t, <-outcome)
	}
	s.write("after")
	if since := leader.lastEntry().Since; since < ended {
		t.Errorf("Since is %d, before the stall ended at %d", since, ended)
	}
}

func TestSilentQuorumMovesSince(t *testing.T) {
	s := newSwarm(t, 2, func(c *Config) { c.ElectionTimeout = time.Hour })
	leader := s.all[0]
	leader.side.Store(1)
	silent := time.Now().Add(2 * leader.cfg.BreakAfter).UnixMicro()
	eventually(t, "Since follows the silence", func() bool { return leader.Status().Since > silent })
}
