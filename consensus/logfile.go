package consensus

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/hashicorp/raft"

	"github.com/moot/moot/consensus/internal/wal"
)

const logFolder = "log"

// logFile is the log on disk. A read that fails for any reason is reported as damage.
type logFile struct {
	path  string
	store Store
	close func() error
}

func openLogFile(dir string, readOnly bool, wrap func(Store) Store) (*logFile, error) {
	f := &logFile{path: filepath.Join(dir, logFolder)}
	lock := flock.New(f.path+".lock", flock.SetPermissions(0o600))
	if locked, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("open log: %w", err)
	} else if !locked {
		return nil, fmt.Errorf("%s is in use: stop the node that runs on this folder", f.path)
	}
	log, err := wal.Open(f.path, readOnly)
	if err != nil {
		_ = lock.Unlock()
		if _, ok := errors.AsType[*wal.Damage](err); ok {
			return nil, f.damaged(err)
		}
		return nil, fmt.Errorf("open log: %w", err)
	}
	f.store, f.close = log, func() error { return errors.Join(log.Close(), lock.Unlock()) }
	if wrap != nil {
		f.store = wrap(f.store)
	}
	return f, nil
}

func (f *logFile) damaged(err error) error {
	if damage, ok := errors.AsType[*wal.Damage](err); ok {
		return &DamageError{Path: damage.Path, Err: damage.Err}
	}
	return &DamageError{Path: f.path, Err: err}
}

// sealOf covers what an entry's own checksum cannot: its place in the log, and Raft's own records.
func sealOf(record *raft.Log) []byte {
	head := make([]byte, 0, 17)
	head = binary.BigEndian.AppendUint64(head, record.Index)
	head = binary.BigEndian.AppendUint64(head, record.Term)
	head = append(head, byte(record.Type))
	return binary.BigEndian.AppendUint32(head[:0], checksum(checksum(0, head), record.Data))
}

func (f *logFile) bounds() (first, last uint64, err error) {
	if first, err = f.store.FirstIndex(); err == nil {
		last, err = f.store.LastIndex()
	}
	if err != nil {
		return 0, 0, f.damaged(err)
	}
	return first, last, nil
}

// read fetches a record that ought to be there.
func (f *logFile) read(index uint64, record *raft.Log) error {
	*record = raft.Log{}
	err := f.store.GetLog(index, record)
	if err == nil && (record.Index != index || !bytes.Equal(record.Extensions, sealOf(record))) {
		err = errors.New("wrong checksum")
	}
	if err != nil {
		return f.damaged(fmt.Errorf("entry %d: %w", index, err))
	}
	return nil
}

// value returns nil for a key that was never set.
func (f *logFile) value(key []byte) ([]byte, error) {
	value, err := f.store.Get(key)
	if err != nil {
		return nil, f.damaged(fmt.Errorf("%s: %w", key, err))
	}
	return value, nil
}
