// Package wal keeps Raft's log in append-only files, at one sync for each batch.
// A B-tree takes two, and on a small entry that is most of a write's time.
//
// A folder has segments of records, and an index: a small file, replaced whole,
// that says which records of which segments count, and holds the term and vote.
// So every change but an append is one atomic step. An append that a crash tore
// is dropped; any other difference from what was written is a [*Damage].
//
// The package makes no compatibility promise.
package wal

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sort"
	"sync"

	"github.com/hashicorp/raft"
)

// segmentBytes is the size past which a new segment is begun. Space is given
// back a segment at a time.
const segmentBytes = 8 << 20

// Damage reports a file that is not what was written.
type Damage struct {
	Path string
	Err  error
}

func (d *Damage) Error() string { return d.Path + ": " + d.Err.Error() }
func (d *Damage) Unwrap() error { return d.Err }

// Log is a raft.LogStore without gaps, and a raft.StableStore. Reads may come
// at any time; changes must come one at a time, and none after one has failed.
type Log struct {
	dir          string
	segmentBytes int64
	buffer       []byte

	mu       sync.RWMutex
	segments []*segment // in order, without gaps; only the last may be open
	values   map[string][]byte
}

// Close releases the files.
func (l *Log) Close() (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, s := range l.segments {
		err = errors.Join(err, s.file.Close())
	}
	return err
}

func (l *Log) bounds() (first, last uint64) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	if len(l.segments) == 0 {
		return 0, 0
	}
	return l.segments[0].first, l.segments[len(l.segments)-1].last()
}

// FirstIndex is 0 if the log is empty.
func (l *Log) FirstIndex() (uint64, error) {
	first, _ := l.bounds()
	return first, nil
}

// LastIndex is 0 if the log is empty.
func (l *Log) LastIndex() (uint64, error) {
	_, last := l.bounds()
	return last, nil
}

// GetLog reads a record from its file.
func (l *Log) GetLog(index uint64, record *raft.Log) error {
	l.mu.RLock()
	defer l.mu.RUnlock()
	i := sort.Search(len(l.segments), func(i int) bool { return l.segments[i].last() >= index })
	if i == len(l.segments) || index < l.segments[i].first {
		return raft.ErrLogNotFound
	}
	return l.segments[i].read(index, record)
}

// StoreLog is StoreLogs of one record.
func (l *Log) StoreLog(record *raft.Log) error { return l.StoreLogs([]*raft.Log{record}) }

// StoreLogs returns once the records are on disk. They follow the last record,
// or lead up to the first.
func (l *Log) StoreLogs(records []*raft.Log) error {
	if len(records) == 0 {
		return nil
	}
	from := records[0].Index
	for i, record := range records {
		if record.Index != from+uint64(i) || from == 0 {
			return fmt.Errorf("entry %d is out of order", record.Index)
		}
	}
	first, last := l.bounds()
	follows := last == 0 || from == last+1
	if !follows && from+uint64(len(records)) != first {
		return fmt.Errorf("entry %d does not adjoin entries %d to %d", from, first, last)
	}
	if n := len(l.segments); follows && n > 0 && l.segments[n-1].open && l.segments[n-1].end() < l.segmentBytes {
		return l.append(l.segments[n-1], records)
	}

	// The index names a segment only once that is on disk with its first records.
	s, err := createSegment(l.dir, from)
	if err != nil {
		return err
	}
	if err := errors.Join(l.append(s, records), SyncFolder(l.dir)); err != nil {
		return errors.Join(err, s.file.Close())
	}
	next := l.sealed()
	if s.open = follows; follows {
		next = append(next, s)
	} else {
		next = slices.Insert(next, 0, s)
	}
	if err := l.commit(next, l.values); err != nil {
		return errors.Join(err, s.file.Close())
	}
	return nil
}

func (l *Log) append(s *segment, records []*raft.Log) error {
	start := s.end()
	batch, ends := l.buffer[:0], make([]int64, len(records))
	for i, record := range records {
		batch = appendRecord(batch, s.id, start, record)
		ends[i] = start + int64(len(batch))
	}
	if cap(batch) <= 1<<20 {
		l.buffer = batch
	}
	if err := s.write(batch, start); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	s.offsets = append(s.offsets, ends...)
	return nil
}

// sealed gives copies of the segments, none of them open.
func (l *Log) sealed() []*segment {
	copies := make([]*segment, len(l.segments))
	for i, s := range l.segments {
		copies[i] = new(*s)
		copies[i].open = false
	}
	return copies
}

// DeleteRange removes records from either end.
func (l *Log) DeleteRange(from, to uint64) error {
	first, last := l.bounds()
	if from, to = max(from, first), min(to, last); last == 0 || from > to {
		return nil
	}
	if from > first && to < last {
		return fmt.Errorf("deleting entries %d to %d would leave a gap", from, to)
	}
	var kept, gone []*segment
	for i, s := range l.sealed() {
		switch {
		case from <= s.first && s.last() <= to:
			gone = append(gone, s)
			continue
		case from == first:
			s.first, s.open = max(s.first, to+1), l.segments[i].open
		case from <= s.last():
			s.offsets = s.offsets[:from-s.base+1]
		}
		kept = append(kept, s)
	}
	err := l.commit(kept, l.values)
	for _, s := range gone {
		if err == nil {
			err = errors.Join(s.file.Close(), os.Remove(s.file.Name()))
		}
	}
	return err
}

// Set stores a value, and returns once it is on disk.
func (l *Log) Set(key, value []byte) error {
	values := maps.Clone(l.values)
	values[string(key)] = slices.Clone(value)
	return l.commit(l.segments, values)
}

// Get gives nil for a key that was never set.
func (l *Log) Get(key []byte) ([]byte, error) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return slices.Clone(l.values[string(key)]), nil
}

// SetUint64 is Set of a number.
func (l *Log) SetUint64(key []byte, value uint64) error {
	return l.Set(key, binary.BigEndian.AppendUint64(nil, value))
}

// GetUint64 gives 0 for a key that was never set.
func (l *Log) GetUint64(key []byte) (uint64, error) {
	if value, _ := l.Get(key); len(value) == 8 {
		return binary.BigEndian.Uint64(value), nil
	}
	return 0, nil
}

func (l *Log) commit(segments []*segment, values map[string][]byte) error {
	if err := writeIndex(l.dir, segments, values); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.segments, l.values = segments, values
	return nil
}
