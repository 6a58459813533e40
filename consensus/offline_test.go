package consensus

import (
	"bytes"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestExportFoundsANewSwarm(t *testing.T) {
	s := newSwarm(t, 2)
	s.write("a", "b")
	s.settle()
	stream, err := s.all[1].Export()
	must(t, err)
	s.write("too late")
	backup, err := io.ReadAll(stream)
	must(t, err)
	must(t, stream.Close())
	if int64(len(backup)) != stream.Size || s.all[1].snapshotFolders() != 0 {
		t.Errorf("got %d bytes of %d, and %d folders are left", len(backup), stream.Size, s.all[1].snapshotFolders())
	}
	dir := filepath.Join(t.TempDir(), "checkpoint")
	must(t, ReadCheckpoint(bytes.NewReader(backup), dir))

	restored := &swarm{t: t}
	founder := restored.newMember()
	must(t, Found(founder.raftDir(), founder.id, dir, stream.Index))
	if err := Found(founder.raftDir(), founder.id, dir, stream.Index); err == nil {
		t.Error("an existing folder was founded again")
	}
	founder.start()
	restored.write("c")
	restored.addReplica()
	restored.expect("a", "b", "c")
	founder.stop()
	if got, err := commandsAbove(founder, stream.Index); err != nil || !slices.Equal(got, []string{"c"}) {
		t.Errorf("the new log has %q, with error %v", got, err)
	}
	if _, err := commandsAbove(founder, stream.Index-1); err == nil {
		t.Error("the base record passed for an entry")
	}
}

// commandsAbove replays a stopped member's log into a machine, which checks the indexes.
func commandsAbove(m *member, index uint64) ([]string, error) {
	machine := &listMachine{state: listState{Applied: index}}
	err := ReadEntries(m.raftDir(), index, func(e Entry) error {
		_, err := machine.Apply(e, false)
		return err
	})
	return machine.commands(), err
}

func TestReadEntriesOfAStoppedNode(t *testing.T) {
	s, m := trimmedSwarm(t)
	s.write("d", "precious")
	if _, err := commandsAbove(m, 0); err == nil || !strings.Contains(err.Error(), "in use") {
		t.Errorf("while the node runs: %v", err)
	}
	m.stop()
	_, index, err := NewestSnapshot(m.raftDir())
	must(t, err)
	for above, want := range map[uint64][]string{index - 1: {"c", "d", "precious"}, index + 1: {"precious"}, index + 2: nil} {
		if got, err := commandsAbove(m, above); err != nil || !slices.Equal(got, want) {
			t.Errorf("above %d: got %q and error %v, want %q", above, got, err, want)
		}
	}
	if _, err := commandsAbove(m, index-2); err == nil || !strings.Contains(err.Error(), "start from its snapshot") {
		t.Errorf("below the log: %v", err)
	}
	flipBit(t, m.lastSegment(), "precious")
	_, err = commandsAbove(m, index)
	wantDamage(t, err, m.logPath())
}
