package consensus

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"sync"
	"time"

	"github.com/hashicorp/raft"
)

const (
	cacheBytes = 8 << 20
	// recordOverhead is about what a record takes beside its data, on disk and in memory.
	recordOverhead = 128
	// termKey is where Raft keeps the current term.
	termKey = "CurrentTerm"
)

// logStore is the log as Raft sees it: without gaps, its newest records in memory.
//
// Any failure stops the node. Raft panics if it cannot read a committed record or
// save the term, so from then on those calls pretend to succeed. That is safe,
// because a stopped node neither applies nor sends anything.
type logStore struct {
	file   *logFile
	life   *lifetime
	onSync func(time.Duration)

	writeMu sync.Mutex
	writing stallWatch

	mu    sync.RWMutex
	first uint64
	// offsets has a running count of bytes: where each record starts, then where the last ends.
	offsets []uint64
	cache   []raft.Log
}

// openLogStore reads every record, so that damage shows before the node takes part in anything.
func openLogStore(dir string, life *lifetime, wrap func(Store) Store) (*logStore, error) {
	file, err := openLogFile(dir, false, wrap)
	if err != nil {
		return nil, err
	}
	s := &logStore{file: file, life: life, offsets: []uint64{0}}
	if err := s.load(); err != nil {
		_ = file.close()
		return nil, err
	}
	return s, nil
}

func (s *logStore) load() error {
	first, last, err := s.file.bounds()
	if err != nil {
		return err
	}
	var record raft.Log
	for index := max(first, 1); index <= last; index++ {
		if err := s.file.read(index, &record); err != nil {
			return err
		}
		s.remember(&record)
	}
	if term, _ := s.GetUint64([]byte(termKey)); term < record.Term {
		s.life.stop(s.file.damaged(fmt.Errorf("its term is %d, and its last entry is of term %d", term, record.Term)))
	}
	return s.life.fault()
}

func (s *logStore) count() uint64 { return uint64(len(s.offsets) - 1) }

// bounds are both 0 when the log is empty.
func (s *logStore) bounds() (first, last uint64) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.count() == 0 {
		return 0, 0
	}
	return s.first, s.first + s.count() - 1
}

func (s *logStore) FirstIndex() (uint64, error) {
	first, _ := s.bounds()
	return first, nil
}

func (s *logStore) LastIndex() (uint64, error) {
	_, last := s.bounds()
	return last, nil
}

func (s *logStore) GetLog(index uint64, record *raft.Log) error {
	err := s.lookUp(index, record)
	if isDamage(err) {
		// The record may have been deleted during the read: look again while nothing changes.
		s.writeMu.Lock()
		err = s.lookUp(index, record)
		s.writeMu.Unlock()
	}
	if isDamage(err) {
		s.life.stop(err)
	}
	if err != nil && s.life.stopped() {
		*record = raft.Log{Index: index, Type: raft.LogNoop}
		return nil
	}
	return err
}

func (s *logStore) lookUp(index uint64, record *raft.Log) error {
	s.mu.RLock()
	end := s.first + s.count()
	held := index >= s.first && index < end
	cached := held && end-index <= uint64(len(s.cache))
	if cached {
		*record = s.cache[uint64(len(s.cache))-(end-index)]
	}
	s.mu.RUnlock()
	switch {
	case cached:
		return nil
	case held:
		return s.file.read(index, record)
	default:
		return raft.ErrLogNotFound
	}
}

func (s *logStore) StoreLog(record *raft.Log) error { return s.StoreLogs([]*raft.Log{record}) }

func (s *logStore) StoreLogs(records []*raft.Log) error {
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	_, last := s.bounds()
	for _, record := range records {
		if last != 0 && record.Index != last+1 {
			return fmt.Errorf("entry %d cannot follow entry %d", record.Index, last)
		}
		last = record.Index
		// The leader's seal travels with the record, so damage on the way is refused too.
		seal := sealOf(record)
		if len(record.Extensions) > 0 && !bytes.Equal(record.Extensions, seal) {
			return fmt.Errorf("entry %d arrived with a wrong checksum", record.Index)
		}
		record.Extensions = seal
	}
	began := time.Now()
	if err := s.write(func() error { return s.file.store.StoreLogs(records) }); err != nil {
		return err
	}
	if s.onSync != nil {
		s.onSync(time.Since(began))
	}
	s.remember(records...)
	return nil
}

// write runs one change to the file. The caller holds writeMu.
func (s *logStore) write(change func() error) error {
	if s.life.stopped() {
		return s.life.closedError()
	}
	s.writing.begin()
	defer s.writing.end()
	err := change()
	if err != nil {
		err = fmt.Errorf("write %s: %w; free or repair the disk, then start the node again", s.file.path, err)
		s.life.stop(err)
	}
	return err
}

func (s *logStore) remember(records ...*raft.Log) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, record := range records {
		if s.count() == 0 {
			s.first = record.Index
		}
		s.offsets = append(s.offsets, s.offsets[s.count()]+uint64(len(record.Data))+recordOverhead)
		s.cache = append(s.cache, *record)
	}
	s.evict()
}

func (s *logStore) evict() {
	for n := s.count(); uint64(len(s.cache)) > n || s.offsets[n]-s.offsets[n-uint64(len(s.cache))] > cacheBytes; {
		s.cache[0] = raft.Log{}
		s.cache = s.cache[1:]
	}
}

// DeleteRange removes records from either end of the log.
func (s *logStore) DeleteRange(from, to uint64) error {
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	first, last := s.bounds()
	from, to = max(from, first), min(to, last)
	if last == 0 || from > to {
		return nil
	}
	if from > first && to < last {
		return fmt.Errorf("deleting entries %d to %d would leave a gap", from, to)
	}
	if err := s.write(func() error { return s.file.store.DeleteRange(from, to) }); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if n := int(to - from + 1); from == first {
		s.first, s.offsets = to+1, s.offsets[n:]
	} else {
		s.offsets, s.cache = s.offsets[:len(s.offsets)-n], s.cache[:max(len(s.cache)-n, 0)]
	}
	s.evict()
	return nil
}

func (s *logStore) Set(key, value []byte) error {
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	_ = s.write(func() error { return s.file.store.Set(key, value) })
	return nil
}

func (s *logStore) Get(key []byte) ([]byte, error) {
	value, err := s.file.value(key)
	if err != nil {
		s.life.stop(err)
	}
	return value, nil
}

func (s *logStore) SetUint64(key []byte, value uint64) error {
	return s.Set(key, binary.BigEndian.AppendUint64(nil, value))
}

func (s *logStore) GetUint64(key []byte) (uint64, error) {
	if value, _ := s.Get(key); len(value) == 8 {
		return binary.BigEndian.Uint64(value), nil
	}
	return 0, nil
}
