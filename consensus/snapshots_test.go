package consensus

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// trimmedSwarm has one voter, whose log no longer holds the commands a, b and c.
func trimmedSwarm(t *testing.T) (*swarm, *member) {
	s := newSwarm(t, 1, quickElections, shortTrail)
	leader := s.all[0]
	s.write("a", "b", "c")
	must(t, leader.Snapshot())
	if status := leader.Status(); status.FirstIndex != status.LastIndex || status.SnapshotIndex != status.LastIndex {
		t.Fatalf("after a snapshot: %+v", status)
	}
	return s, leader
}

func (m *member) snapshotFolders() int {
	entries, err := os.ReadDir(filepath.Join(m.raftDir(), snapshotsFolder))
	must(m.swarm.t, err)
	return len(entries)
}

func TestLateJoinerStartsFromASnapshot(t *testing.T) {
	s, leader := trimmedSwarm(t)
	s.write("d")
	joiner := s.addReplica()
	s.expect("a", "b", "c", "d")
	if n := joiner.machine.replacements(); n != 1 {
		t.Errorf("the state was replaced %d times", n)
	}
	joiner.stop()
	joiner.start()
	s.write("e")
	s.expect("a", "b", "c", "d", "e")
	must(t, leader.Snapshot())
	eventually(t, "only the newest snapshot is left", func() bool { return leader.snapshotFolders() == 1 })
}

func TestStartFinishesAnInstallThatACrashCutShort(t *testing.T) {
	s, leader := trimmedSwarm(t)
	joiner := s.newMember()
	joiner.start()
	crash := errors.New("power cut")
	joiner.machine.inject(machineFaults{replace: crash})
	s.add(joiner)
	wantError(t, joiner.awaitFatal(), crash)
	joiner.stop()
	must(t, os.Mkdir(filepath.Join(joiner.raftDir(), snapshotsFolder, scratchPrefix+"left"), 0o700))

	joiner.side.Store(1)
	joiner.start()
	if got, want := joiner.machine.Applied(), leader.Status().SnapshotIndex; got != want || joiner.snapshotFolders() != 1 {
		t.Fatalf("with no leader in reach the state is at %d, want %d; %d folders", got, want, joiner.snapshotFolders())
	}
	joiner.side.Store(0)
	s.write("d")
	s.expect("a", "b", "c", "d")
}

// The deposed leader's last record is below, at and above the snapshot's index in turn.
func TestSnapshotReplacesADeposedLeadersTail(t *testing.T) {
	for _, tail := range numbered("tail", 3) {
		t.Run(tail, func(t *testing.T) {
			s := newSwarm(t, 3, shortTrail, func(c *Config) { c.EntriesInFlight, c.PeerTimeout = 8, time.Second })
			old := s.all[0]
			old.side.Store(1)
			end := old.Status().LastIndex
			for _, command := range numbered("lost", 3+int(tail[4]-'0')) {
				old.proposeAside(t.Context(), command)
				end++
				eventually(t, "it is in the old leader's log", func() bool { return old.Status().LastIndex == end })
			}
			s.all[2].callToStand(s.all[1])
			s.write("a", "b")
			leader := s.leader()
			s.settle()
			eventually(t, "the log is trimmed", func() bool {
				must(t, leader.Snapshot())
				return leader.Status().FirstIndex == leader.Status().LastIndex
			})
			old.side.Store(0)
			eventually(t, "the snapshot is installed", func() bool { return old.machine.replacements() > 0 })
			s.write("c", "d")
			s.expect("a", "b", "c", "d")
			if sent := strings.Count(leader.output.String(), "one snapshot after another"); sent > 0 {
				t.Error("the snapshot was sent over and over")
			}
		})
	}
}

func TestDamagedSnapshotIsNeverSent(t *testing.T) {
	s, leader := trimmedSwarm(t)
	dir, _, err := NewestSnapshot(leader.raftDir())
	must(t, err)
	flipBit(t, filepath.Join(dir, "list"), `"b`)
	joiner := s.newMember()
	joiner.start()
	_ = leader.AddReplica(t.Context(), joiner.id)
	wantDamage(t, leader.awaitFatal(), dir)
	if status := joiner.Status(); status.Applied != 0 || joiner.snapshotFolders() != 0 {
		t.Errorf("the joiner got something: %+v", status)
	}
}

func TestSnapshotThatFailsVerificationIsSentAgain(t *testing.T) {
	s, leader := trimmedSwarm(t)
	joiner := s.newMember()
	joiner.start()
	joiner.machine.inject(machineFaults{verify: errors.New("bad block")})
	s.add(joiner)
	eventually(t, "the leader reports the loop", func() bool {
		return strings.Contains(leader.output.String(), "one snapshot after another")
	})
	if status := joiner.Status(); status.Applied != 0 || status.SnapshotIndex != 0 {
		t.Fatalf("the joiner took it: %+v", status)
	}
	joiner.machine.inject(machineFaults{})
	s.expect("a", "b", "c")
}

func TestLogIsBoundedInBytes(t *testing.T) {
	const limit, size = 256 << 10, 32 << 10
	s := newSwarm(t, 2, func(c *Config) { c.SnapshotBytes, c.TrailingBytes = limit, limit })
	for _, command := range numbered("w", 100) {
		s.write(padded(command, size))
	}
	s.settle()
	for _, m := range s.all {
		eventually(t, "the log is trimmed", func() bool { return m.Status().LogBytes <= 2*limit })
		if kept := m.Status().LogBytes; kept < limit-2*size {
			t.Errorf("%s kept only %d bytes", m.id, kept)
		}
	}
	follower := s.all[1]
	first := follower.Status().FirstIndex
	follower.stop()
	follower.start()
	if got := follower.Status().FirstIndex; got < first {
		t.Errorf("the file starts at entry %d, and was trimmed to %d", got, first)
	}
}

func TestTrimmingSparesALivePeerUpToALimit(t *testing.T) {
	s := newSwarm(t, 1, func(c *Config) { c.TrailingEntries, c.PeerTimeout = 2, time.Hour })
	leader, replica := s.all[0], s.addReplica()
	s.settle()
	match := leader.Status().LastIndex
	eventually(t, "the leader knows", func() bool { return leader.Peers()[0].Match == match })
	replica.disk.writes.shut()
	s.write(numbered("a", 5)...)
	must(t, leader.Snapshot())
	if first := leader.Status().FirstIndex; first != match {
		t.Errorf("the log starts at %d, and the peer needs %d", first, match)
	}
	s.write(numbered("b", 10)...)
	must(t, leader.Snapshot())
	if status := leader.Status(); status.LastIndex-status.FirstIndex+1 != 2*catchUpFactor {
		t.Errorf("the log holds %d to %d", status.FirstIndex, status.LastIndex)
	}
	replica.disk.writes.open()
	s.settle()
}
