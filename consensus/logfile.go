package consensus

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"github.com/hashicorp/raft"
	raftboltdb "github.com/hashicorp/raft-boltdb/v2"
	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

const logFileName = "log.db"

// logFile is the bbolt file. bbolt has no checksums on data, so each record and
// value gets one here, and a read that fails for any reason is reported as damage.
type logFile struct {
	path  string
	store Store
	close func() error
}

func boltOptions(readOnly bool) *bbolt.Options {
	return &bbolt.Options{
		ReadOnly: readOnly,
		// Without it, opening a file that another process holds waits for ever.
		Timeout: time.Second,
		// Trimming frees thousands of pages. The default list would be searched and written on each commit.
		FreelistType:   bbolt.FreelistMapType,
		NoFreelistSync: true,
	}
}

func openLogFile(dir string, readOnly bool, wrap func(Store) Store) (*logFile, error) {
	f := &logFile{path: filepath.Join(dir, logFileName)}
	err := guarded(func() error {
		if err := walkPages(f.path); err != nil {
			return err
		}
		bolt, err := raftboltdb.New(raftboltdb.Options{
			Path: f.path, BoltOptions: boltOptions(readOnly), MsgpackUseNewTimeFormat: true,
		})
		if err == nil {
			f.store, f.close = bolt, bolt.Close
		}
		return err
	})
	switch {
	case errors.Is(err, bolterrors.ErrTimeout):
		return nil, fmt.Errorf("%s is in use: stop the node that runs on this folder", f.path)
	case isFileError(err):
		return nil, fmt.Errorf("open log: %w", err)
	case err != nil:
		return nil, f.damaged(err)
	}
	if wrap != nil {
		f.store = wrap(f.store)
	}
	return f, nil
}

// walkPages visits every key. Opening the file for writing does that too, but on
// a goroutine of bbolt's, where a bad page would end the whole process.
func walkPages(path string) error {
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		return nil
	}
	db, err := bbolt.Open(path, 0o600, boltOptions(true))
	if err != nil {
		return err
	}
	defer db.Close()
	return db.View(func(tx *bbolt.Tx) error {
		return tx.ForEach(func(_ []byte, bucket *bbolt.Bucket) error {
			var previous []byte
			return bucket.ForEach(func(key, _ []byte) error {
				if bytes.Compare(previous, key) >= 0 || bucket.Get(key) == nil {
					return errors.New("its keys are out of order")
				}
				previous = key
				return nil
			})
		})
	})
}

// guarded turns bbolt's answers to a bad page, a panic or a memory fault, into an error.
func guarded(use func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("unreadable page: %v", cause)
		}
	}()
	return use()
}

func (f *logFile) damaged(err error) error { return &DamageError{Path: f.path, Err: err} }

// sealOf covers what an entry's own checksum cannot: its place in the log, and Raft's own records.
func sealOf(record *raft.Log) []byte {
	head := make([]byte, 0, 17)
	head = binary.BigEndian.AppendUint64(head, record.Index)
	head = binary.BigEndian.AppendUint64(head, record.Term)
	head = append(head, byte(record.Type))
	return binary.BigEndian.AppendUint32(head[:0], checksum(checksum(0, head), record.Data))
}

func (f *logFile) bounds() (first, last uint64, err error) {
	err = guarded(func() (err error) {
		if first, err = f.store.FirstIndex(); err == nil {
			last, err = f.store.LastIndex()
		}
		return err
	})
	if err != nil {
		return 0, 0, f.damaged(err)
	}
	return first, last, nil
}

// read fetches a record that ought to be there.
func (f *logFile) read(index uint64, record *raft.Log) error {
	*record = raft.Log{}
	err := guarded(func() error { return f.store.GetLog(index, record) })
	if err == nil && (record.Index != index || !bytes.Equal(record.Extensions, sealOf(record))) {
		err = errors.New("wrong checksum")
	}
	if err != nil {
		return f.damaged(fmt.Errorf("entry %d: %w", index, err))
	}
	return nil
}

// value returns nil for a key that was never set.
func (f *logFile) value(key []byte) (value []byte, err error) {
	err = guarded(func() (err error) {
		value, err = f.store.Get(key)
		return err
	})
	if errors.Is(err, raftboltdb.ErrKeyNotFound) {
		return nil, nil
	}
	if err == nil {
		value, err = cutChecksum(value)
	}
	if err != nil {
		return nil, f.damaged(fmt.Errorf("%s: %w", key, err))
	}
	return value, nil
}

func (f *logFile) setValue(key, value []byte) error {
	return f.store.Set(key, appendChecksum(bytes.Clone(value)))
}
