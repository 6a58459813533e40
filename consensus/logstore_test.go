package consensus

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/raft"
)

func wantDamage(t *testing.T, err error, path string) {
	t.Helper()
	if !isDamage(err) || !strings.Contains(err.Error(), path) {
		t.Fatalf("got error %v, want damage to %s", err, path)
	}
}

func (m *member) logPath() string { return filepath.Join(m.raftDir(), logFolder) }

func (m *member) lastSegment() string {
	segments, _ := filepath.Glob(filepath.Join(m.logPath(), "*.seg"))
	return segments[len(segments)-1]
}

func TestDamageKeepsANodeFromStarting(t *testing.T) {
	for name, damage := range map[string]func(*testing.T, *member) (path string){
		"entry": func(t *testing.T, m *member) string {
			flipBit(t, m.lastSegment(), "precious")
			return m.lastSegment()
		},
		"term": func(t *testing.T, m *member) string {
			flipBit(t, filepath.Join(m.logPath(), "index"), termKey)
			return filepath.Join(m.logPath(), "index")
		},
		"lost log": func(t *testing.T, m *member) string {
			must(t, os.RemoveAll(m.logPath()))
			return m.logPath()
		},
		"lost snapshot": func(t *testing.T, m *member) string {
			must(t, os.RemoveAll(filepath.Join(m.raftDir(), snapshotsFolder)))
			return filepath.Join(m.raftDir(), snapshotsFolder)
		},
		"snapshot's description": func(t *testing.T, m *member) string {
			dir, _, err := NewestSnapshot(m.raftDir())
			must(t, err)
			path := filepath.Join(filepath.Dir(dir), metaFile)
			flipBit(t, path, "n0")
			return path
		},
		"snapshot that is needed": func(t *testing.T, m *member) string {
			dir, _, err := NewestSnapshot(m.raftDir())
			must(t, errors.Join(err, os.Remove(m.machine.path)))
			flipBit(t, filepath.Join(dir, "list"), `"b`)
			return dir
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, m := trimmedSwarm(t)
			s.write("precious")
			m.stop()
			path := damage(t, m)
			wantDamage(t, m.open(), path)
		})
	}
}

// overflowCache commits so much that the log's first entries have to be read from the file.
func (s *swarm) overflowCache() {
	for _, command := range numbered("w", cacheBytes/MaxCommandBytes+1) {
		s.write(padded(command, MaxCommandBytes))
	}
}

func TestDamagedEntryIsNeverSent(t *testing.T) {
	s := newSwarm(t, 1)
	leader := s.all[0]
	s.overflowCache()
	leader.disk.flipReads.Store(true)
	joiner := s.newMember()
	joiner.start()
	_ = leader.AddReplica(t.Context(), joiner.id)
	wantDamage(t, leader.awaitFatal(), leader.logPath())
	must(t, leader.Close())
	if status := joiner.Status(); status.LastIndex != 0 {
		t.Errorf("the joiner got entries: %+v", status)
	}
}

func TestDamagedEntryIsNeverApplied(t *testing.T) {
	s := newSwarm(t, 1, quickElections)
	replica := s.addReplica()
	s.overflowCache()
	s.settle()
	replica.stop()
	replica.side.Store(1)
	replica.start()
	replica.disk.flipReads.Store(true)
	replica.side.Store(0)
	wantDamage(t, replica.awaitFatal(), replica.logPath())
	if got := replica.machine.commands(); len(got) > 0 {
		t.Errorf("it applied %q", got)
	}
}

func TestReplicationReadsNoFile(t *testing.T) {
	s := newSwarm(t, 3)
	for _, m := range s.all {
		m.disk.flipReads.Store(true)
	}
	s.write("a", "b")
	s.expect("a", "b")
	if n := len(s.reachable()); n != 3 {
		t.Errorf("%d members are left", n)
	}
}

func TestStorageErrorStopsTheNode(t *testing.T) {
	s := newSwarm(t, 1)
	m := s.all[0]
	s.write("kept")
	m.disk.full.Store(true)
	wantError(t, <-m.proposeAside(t.Context(), "lost"), ErrOutcomeUnknown)
	wantError(t, m.awaitFatal(), errDiskFull)
	wantError(t, <-m.proposeAside(t.Context(), "refused"), ErrClosed)
	wantError(t, m.ReadBarrier(t.Context()), ErrClosed)
	m.stop()
	m.disk.full.Store(false)
	m.start()
	s.expect("kept")
}

func TestTermThatCannotBeSavedIsNeverAcknowledged(t *testing.T) {
	s := newSwarm(t, 1)
	joiner := s.newMember()
	joiner.start()
	joiner.disk.full.Store(true)
	s.add(joiner)
	wantError(t, joiner.awaitFatal(), errDiskFull)
	must(t, joiner.Close())
	if peer := s.all[0].Peers()[0]; !peer.LastContact.IsZero() {
		t.Errorf("the leader heard from it: %+v", peer)
	}
}

func TestMachineErrorStopsTheNode(t *testing.T) {
	s := newSwarm(t, 1)
	broken := errors.New("unknown format version")
	s.all[0].machine.inject(machineFaults{apply: broken})
	wantError(t, <-s.all[0].proposeAside(t.Context(), "a"), ErrOutcomeUnknown)
	wantError(t, s.all[0].awaitFatal(), broken)
}

func TestLeaderWithAHungDiskIsReplacedAndStops(t *testing.T) {
	s := newSwarm(t, 3, quickElections)
	hung := s.leader()
	hung.disk.writes.shut()
	hung.proposeAside(t.Context(), "stuck")
	eventually(t, "the write hangs", func() bool { return hung.disk.writes.waiting.Load() > 0 })
	hung.store.writing.tick(hung.cfg.DiskTimeout / 2)
	other := s.all[(slices.Index(s.all, hung)+1)%3]
	eventually(t, "another leads", func() bool {
		leader := other.Status().Leader
		return leader != "" && leader != hung.id
	})
	must(t, hung.Err())
	hung.store.writing.tick(hung.cfg.DiskTimeout / 2)
	if err := hung.awaitFatal(); !strings.Contains(err.Error(), "stalled") {
		t.Errorf("it stopped with %v", err)
	}
	if hung.Close() == nil {
		t.Error("Close did not report the disk")
	}
	s.write("after")
	s.expect("after")
}

func TestFolderInUseIsRefused(t *testing.T) {
	s := newSwarm(t, 1)
	second := s.newMember()
	second.dir = s.all[0].dir
	if err := second.open(); err == nil || !strings.Contains(err.Error(), "in use") {
		t.Errorf("got %v", err)
	}
}

func TestLogStoreFollowsAModel(t *testing.T) {
	t.Parallel()
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	store, err := openLogStore(dir, newLifetime(), nil)
	must(t, err)
	must(t, store.SetUint64([]byte(termKey), 1000))
	terms := map[uint64]uint64{}
	forget := func(from, to uint64) {
		for index := from; index <= to; index++ {
			delete(terms, index)
		}
	}
	for term := uint64(1); term < 150; term++ {
		first, last := store.bounds()
		within := first + random.Uint64N(last-first+1)
		switch random.IntN(8) {
		case 0:
			must(t, store.trimBelow(within))
			forget(0, max(within, 1)-1)
		case 1:
			must(t, store.DeleteRange(within+1, last))
			forget(within+1, last)
		case 2:
			index := within + 1 + random.Uint64N(3)
			must(t, store.rebase(index, term))
			forget(0, index)
			terms[index] = term
		case 3:
			must(t, store.file.close())
			store, err = openLogStore(dir, newLifetime(), nil)
			must(t, err)
		default:
			for index := last + 1; index < last+3; index++ {
				must(t, store.StoreLog(&raft.Log{Index: index, Term: term, Data: make([]byte, 100)}))
				terms[index] = term
			}
		}
		for index := range last + 6 {
			var record raft.Log
			if err := store.GetLog(index, &record); record.Term != terms[index] || (err == nil) != (terms[index] != 0) {
				t.Fatalf("step %d: entry %d has term %d and error %v, want term %d", term, index, record.Term, err, terms[index])
			}
		}
	}
	_, last := store.bounds()
	for _, bad := range []*raft.Log{{Index: last + 2}, {Index: last + 1, Extensions: []byte("seal")}} {
		if store.StoreLog(bad) == nil || store.life.stopped() {
			t.Errorf("%+v was not simply refused", bad)
		}
	}
	must(t, store.file.close())
}
