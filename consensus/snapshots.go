package consensus

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/hashicorp/raft"

	"github.com/moot/moot/consensus/internal/wal"
)

// Under snapshotsFolder, a snapshot is a folder named by a rising number. It is
// built under a scratch name, and renamed when it is whole.
const (
	snapshotsFolder = "snapshots"
	scratchPrefix   = "scratch-"
	stateFolder     = "state"
	metaFile        = "meta"
)

var errStaleSnapshot = errors.New("this node has a newer snapshot")

// snapshotMeta is what metaFile holds, as JSON followed by a checksum.
type snapshotMeta struct {
	Index        uint64   `json:"index"`
	Term         uint64   `json:"term"`
	Servers      []Server `json:"servers"`
	ServersIndex uint64   `json:"servers_index"`
}

type snapshot struct {
	snapshotMeta
	dir    string
	number uint64
	users  int // guarded by the store's mu
	// inUse keeps two machines from opening the folder at once, since one may lock it.
	inUse sync.Mutex
}

func (s *snapshot) state() string { return filepath.Join(s.dir, stateFolder) }

func (s *snapshot) forRaft() *raft.SnapshotMeta {
	return &raft.SnapshotMeta{
		Version: raft.SnapshotVersionMax, ID: filepath.Base(s.dir), Index: s.Index, Term: s.Term,
		Configuration: configurationOf(s.Servers), ConfigurationIndex: s.ServersIndex,
	}
}

// snapshotStore keeps the newest snapshot, and older ones while they are being read.
type snapshotStore struct {
	dir    string
	life   *lifetime
	verify func(dir string) error

	commitMu sync.Mutex
	mu       sync.Mutex
	newest   *snapshot
}

func openSnapshotStore(raftDir string, life *lifetime, verify func(string) error) (*snapshotStore, error) {
	s := &snapshotStore{dir: filepath.Join(raftDir, snapshotsFolder), life: life, verify: verify}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return nil, err
	}
	var err error
	if s.newest, err = findNewestSnapshot(raftDir); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(s.dir)
	for _, entry := range entries {
		number, notNumber := strconv.ParseUint(entry.Name(), 10, 64)
		if strings.HasPrefix(entry.Name(), scratchPrefix) || notNumber == nil && number < s.newest.number {
			err = errors.Join(err, os.RemoveAll(filepath.Join(s.dir, entry.Name())))
		}
	}
	return s, errors.Join(err, wal.SyncFolder(s.dir), wal.SyncFolder(raftDir), wal.SyncFolder(filepath.Dir(raftDir)))
}

// findNewestSnapshot changes nothing, and returns nil if there is none.
func findNewestSnapshot(raftDir string) (*snapshot, error) {
	entries, err := os.ReadDir(filepath.Join(raftDir, snapshotsFolder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range slices.Backward(entries) {
		number, err := strconv.ParseUint(entry.Name(), 10, 64)
		if err != nil {
			continue
		}
		found := &snapshot{dir: filepath.Join(raftDir, snapshotsFolder, entry.Name()), number: number, users: 1}
		path := filepath.Join(found.dir, metaFile)
		data, err := os.ReadFile(path)
		if err == nil {
			data, err = cutChecksum(data)
		}
		if err == nil {
			err = json.Unmarshal(data, &found.snapshotMeta)
		}
		if err != nil {
			return nil, &DamageError{Path: path, Err: err}
		}
		return found, nil
	}
	return nil, nil
}

func (s *snapshotStore) scratch() (string, error) { return os.MkdirTemp(s.dir, scratchPrefix) }

// index is that of the newest snapshot, or 0.
func (s *snapshotStore) index() uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.newest == nil {
		return 0
	}
	return s.newest.Index
}

// acquire returns the newest snapshot, or nil, and keeps it on disk until release.
func (s *snapshotStore) acquire() *snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.newest != nil {
		s.newest.users++
	}
	return s.newest
}

func (s *snapshotStore) release(held *snapshot) {
	if held == nil {
		return
	}
	s.mu.Lock()
	held.users--
	unused := held.users == 0
	s.mu.Unlock()
	if unused {
		// What cannot be removed now is removed at the next start.
		_ = os.RemoveAll(held.dir)
	}
}

// commit makes a scratch folder that holds a synced state the newest snapshot.
func (s *snapshotStore) commit(scratch string, meta snapshotMeta) error {
	s.commitMu.Lock()
	defer s.commitMu.Unlock()
	previous := s.newest
	next := &snapshot{snapshotMeta: meta, number: 1, users: 1}
	if previous != nil {
		if previous.Index > meta.Index {
			return errStaleSnapshot
		}
		next.number = previous.number + 1
	}
	next.dir = filepath.Join(s.dir, fmt.Sprintf("%012d", next.number))
	data, err := json.Marshal(meta)
	if err == nil {
		err = writeSynced(filepath.Join(scratch, metaFile), func(w io.Writer) error {
			_, err := w.Write(appendChecksum(data))
			return err
		})
	}
	if err == nil {
		err = syncFolders(scratch)
	}
	if err == nil {
		err = os.Rename(scratch, next.dir)
	}
	if err == nil {
		err = wal.SyncFolder(s.dir)
	}
	if err != nil {
		return s.fail(err)
	}
	s.mu.Lock()
	s.newest = next
	s.mu.Unlock()
	s.release(previous)
	return nil
}

// fail stops the node for an error of its disk.
func (s *snapshotStore) fail(err error) error {
	err = fmt.Errorf("write snapshot: %w; free or repair the disk, then start the node again", err)
	s.life.stop(err)
	return err
}

// check reads one of this node's own checkpoints whole. It shares its files with
// the live state, so damage stops the node.
func (s *snapshotStore) check(dir string) error {
	err := s.verify(dir)
	if err != nil {
		err = &DamageError{Path: dir, Err: err}
		s.life.stop(err)
	}
	return err
}

func (s *snapshotStore) List() ([]*raft.SnapshotMeta, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.newest == nil {
		return nil, nil
	}
	return []*raft.SnapshotMeta{s.newest.forRaft()}, nil
}

// Open gives the newest snapshot whichever was asked for, as Raft goes by the
// description that it gets back. The size is left to the transport, which
// prepares the stream only for a peer that turns out to need it.
func (s *snapshotStore) Open(string) (*raft.SnapshotMeta, io.ReadCloser, error) {
	held := s.acquire()
	if held == nil {
		return nil, nil, errors.New("there is no snapshot")
	}
	return held.forRaft(), &Stream{
		Index: held.Index, dir: held.state(), store: s, inUse: &held.inUse, release: func() { s.release(held) },
	}, nil
}

func (s *snapshotStore) Create(_ raft.SnapshotVersion, index, term uint64, servers raft.Configuration,
	serversIndex uint64, _ raft.Transport,
) (raft.SnapshotSink, error) {
	if s.life.stopped() {
		return nil, s.life.closedError()
	}
	if index < s.index() {
		return nil, errStaleSnapshot
	}
	return &snapshotSink{store: s, meta: snapshotMeta{index, term, serversOf(servers), serversIndex}}, nil
}
