package wal

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/hashicorp/raft"
)

const (
	segmentSuffix = ".seg"
	// A write that grows a file has to sync the file system's journal too, which
	// takes twice as long. So a small batch that does brings zeros for the next ones.
	smallBatch = 32 << 10
	fillBytes  = 256 << 10
)

// zeros is never written to.
var zeros [fillBytes]byte

// segment is one file of records.
type segment struct {
	id          uint64
	file        *os.File
	size        int64
	base, first uint64
	// offsets has where each record from base on starts, then where the last ends.
	offsets []int64
	open    bool
}

func (s *segment) last() uint64 { return s.base + uint64(len(s.offsets)) - 2 }
func (s *segment) end() int64   { return s.offsets[len(s.offsets)-1] }

func segmentPath(dir string, base, id uint64) string {
	return filepath.Join(dir, fmt.Sprintf("%020d-%016x%s", base, id, segmentSuffix))
}

func createSegment(dir string, base uint64) (*segment, error) {
	id := rand.Uint64()
	file, err := os.OpenFile(segmentPath(dir, base, id), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	return &segment{id: id, file: file, base: base, first: base, offsets: []int64{0}}, err
}

func openSegment(dir string, span span, readOnly bool) (*segment, error) {
	path, mode := segmentPath(dir, span.Base, span.ID), os.O_RDWR
	if readOnly {
		mode = os.O_RDONLY
	}
	file, err := os.OpenFile(path, mode, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, &Damage{path, errors.New("it is missing")}
	}
	if err != nil {
		return nil, err
	}
	s := &segment{id: span.ID, file: file, base: span.Base, first: span.First, offsets: []int64{0}, open: span.Open}
	err = s.load(span.Last)
	if err == nil && s.open && !readOnly {
		// What a torn write left must not be taken for part of a later one. And
		// what a killed process wrote counts from now on, so it must be on disk.
		s.size = s.end()
		err = errors.Join(file.Truncate(s.size), file.Sync())
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return s, nil
}

// load finds the records. Those up to last must all be there.
func (s *segment) load(last uint64) error {
	info, err := s.file.Stat()
	if err != nil {
		return err
	}
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(s.file, data); err != nil {
		return err
	}
	var record raft.Log
	for s.open || s.last() < last {
		size, ok := parseRecord(data[s.end():], s.id, &record)
		if ok && record.Index == s.last()+1 {
			s.offsets = append(s.offsets, s.end()+size)
			continue
		}
		if !ok && s.last() >= last && neverFinished(data, s.id, int(s.end())) {
			break
		}
		return s.damaged(s.last() + 1)
	}
	return nil
}

func (s *segment) damaged(index uint64) error {
	return &Damage{s.file.Name(), fmt.Errorf("entry %d is missing or has a wrong checksum", index)}
}

func (s *segment) read(index uint64, record *raft.Log) error {
	start, end := s.offsets[index-s.base], s.offsets[index-s.base+1]
	data := make([]byte, end-start)
	if _, err := s.file.ReadAt(data, start); err != nil {
		return &Damage{s.file.Name(), err}
	}
	if _, ok := parseRecord(data, s.id, record); !ok || record.Index != index {
		return s.damaged(index)
	}
	return nil
}

func (s *segment) write(batch []byte, at int64) error {
	if _, err := s.file.WriteAt(batch, at); err != nil {
		return err
	}
	if end := at + int64(len(batch)); end > s.size {
		if s.size = end; len(batch) < smallBatch {
			// On a full disk the zeros are done without.
			n, _ := s.file.WriteAt(zeros[:], end)
			s.size += int64(n)
		}
	}
	return syncData(s.file)
}
