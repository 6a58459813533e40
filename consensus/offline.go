package consensus

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hashicorp/raft"

	"github.com/moot/moot/consensus/internal/wal"
)

// Found makes the new Raft folder dir, for a swarm whose one voter is id and
// whose state is a copy of the checkpoint, which holds the entries through
// applied. The log goes on above that, and Open installs the checkpoint in a
// machine that is behind it. The folder appears whole or not at all.
func Found(dir, id, checkpointDir string, applied uint64) error {
	if id == "" || applied == 0 {
		return errors.New("founding needs a node's id and a checkpoint that is not empty")
	}
	dir = filepath.Clean(dir)
	if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
		return errors.Join(fmt.Errorf("%s is in the way: move it, or choose another folder", dir), err)
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return err
	}
	draft, err := os.MkdirTemp(filepath.Dir(dir), filepath.Base(dir)+"-"+scratchPrefix)
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	meta := snapshotMeta{Index: applied, Term: 1, Servers: []Server{{ID: id, Voter: true}}, ServersIndex: applied}
	if err := fillDraft(draft, checkpointDir, meta); err != nil {
		return fmt.Errorf("found %s: %w", dir, err)
	}
	if err := os.Rename(draft, dir); err != nil {
		return err
	}
	return wal.SyncFolder(filepath.Dir(dir))
}

func fillDraft(draft, checkpointDir string, meta snapshotMeta) error {
	life := newLifetime()
	defer life.stop(ErrClosed)
	store, err := openLogStore(draft, life, nil)
	if err != nil {
		return err
	}
	_ = store.SetUint64([]byte(termKey), meta.Term)
	if err := errors.Join(store.rebase(meta.Index, meta.Term), store.file.close()); err != nil {
		return err
	}
	snapshots, err := openSnapshotStore(draft, life, nil)
	if err != nil {
		return err
	}
	scratch, err := snapshots.scratch()
	if err != nil {
		return err
	}
	source, pipe := io.Pipe()
	written := make(chan struct{})
	go func() {
		defer close(written)
		pipe.CloseWithError(WriteCheckpoint(pipe, checkpointDir))
	}()
	err = ReadCheckpoint(source, filepath.Join(scratch, stateFolder))
	_ = source.Close()
	<-written
	if err != nil {
		return err
	}
	return snapshots.commit(scratch, meta)
}

// NewestSnapshot returns the checkpoint folder and index of a stopped node's
// snapshot, or an index of 0. A state that is behind it has to be replaced by it
// before ReadEntries can go on from there.
func NewestSnapshot(dir string) (checkpointDir string, index uint64, err error) {
	newest, err := findNewestSnapshot(dir)
	if newest == nil {
		return "", 0, err
	}
	return newest.state(), newest.Index, nil
}

// ReadEntries visits each entry of a stopped node's log above an index, in order
// and as a Machine would be given it, and changes nothing. The last few may never
// have been committed: a node does not save how far that had got.
func ReadEntries(dir string, above uint64, visit func(Entry) error) error {
	file, err := openLogFile(dir, true, nil)
	if err != nil {
		return err
	}
	defer func() { _ = file.close() }()
	first, last, err := file.bounds()
	if err != nil {
		return err
	}
	newest, err := findNewestSnapshot(dir)
	if err != nil {
		return err
	}
	var base snapshotMeta
	if newest != nil {
		base = newest.snapshotMeta
	}
	// The log leads up to the snapshot, unless that came from another node.
	var record raft.Log
	if base.Index != 0 && first <= base.Index && base.Index <= last {
		if err := file.read(base.Index, &record); err != nil {
			return err
		}
	}
	start := base.Index + 1
	if record.Term == base.Term && record.Type != baseRecord {
		start = max(first, 1)
	}
	if above+1 < start {
		return gapError(dir, above, base.Index)
	}
	if record.Term != base.Term && first <= base.Index {
		return nil
	}
	for index := above + 1; index <= last; index++ {
		if err := file.read(index, &record); err != nil {
			return err
		}
		if record.Type == baseRecord {
			return gapError(dir, above, base.Index)
		}
		if index > base.Index && record.Term < base.Term {
			// The rest is a deposed leader's, which the snapshot overtook.
			return nil
		}
		entry, _, err := entryOf(&record)
		if err != nil {
			return fmt.Errorf("read %s: %w", file.path, err)
		}
		if err := visit(entry); err != nil {
			return err
		}
	}
	return nil
}

func gapError(dir string, above, snapshot uint64) error {
	return fmt.Errorf("the log in %s no longer has entry %d: start from its snapshot, at entry %d", dir, above+1, snapshot)
}

// LastEntry gives the end of a stopped node's log, by which Raft would rank it in
// an election: the higher term wins, and then the higher index.
func LastEntry(dir string) (term, index uint64, err error) {
	file, err := openLogFile(dir, true, nil)
	if err != nil {
		return 0, 0, err
	}
	defer func() { _ = file.close() }()
	var record raft.Log
	_, last, err := file.bounds()
	if err == nil && last > 0 {
		err = file.read(last, &record)
	}
	if err != nil {
		return 0, 0, err
	}
	newest, err := findNewestSnapshot(dir)
	if newest != nil && (newest.Term > record.Term || newest.Term == record.Term && newest.Index > last) {
		return newest.Term, newest.Index, nil
	}
	return record.Term, last, err
}
