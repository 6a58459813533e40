package wal

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
)

const indexName = "index"

// index is stored as a line of JSON, then a line with its checksum.
type index struct {
	Segments []span            `json:"segments"`
	Values   map[string][]byte `json:"values"`
}

// span says which records of a segment count.
type span struct {
	ID    uint64 `json:"id"`
	Base  uint64 `json:"base"`  // the first in the file
	First uint64 `json:"first"` // the first that counts
	Last  uint64 `json:"last"`
	Open  bool   `json:"open"` // more may follow Last
}

// Open reads the log in dir whole, and makes an empty one if there is none.
// With readOnly it changes nothing. The caller must keep other processes out.
func Open(dir string, readOnly bool) (*Log, error) {
	l := &Log{dir: dir, segmentBytes: segmentBytes, values: map[string][]byte{}}
	files, _ := fs.Glob(os.DirFS(dir), "*"+segmentSuffix) // it fails only on a bad pattern
	saved, err := readIndex(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist) && len(files) > 0:
		return nil, &Damage{filepath.Join(dir, indexName), errors.New("it is missing")}
	case errors.Is(err, fs.ErrNotExist) && !readOnly:
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, err
		}
		return l, errors.Join(writeIndex(dir, nil, l.values), SyncFolder(filepath.Dir(dir)))
	case err != nil:
		return nil, err
	}
	l.values = saved.Values
	for _, span := range saved.Segments {
		s, err := openSegment(dir, span, readOnly)
		if err != nil {
			return nil, errors.Join(err, l.Close())
		}
		l.segments = append(l.segments, s)
		files = slices.DeleteFunc(files, func(name string) bool { return name == filepath.Base(s.file.Name()) })
	}
	if readOnly {
		return l, nil
	}
	// A process that was killed may have left an index that is not on disk yet.
	err = SyncFolder(dir)
	for _, unlisted := range files {
		if err == nil {
			err = os.Remove(filepath.Join(dir, unlisted))
		}
	}
	if err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

func sumLine(line []byte) []byte { return fmt.Appendf(nil, "%08x\n", crc32.Checksum(line, castagnoli)) }

func readIndex(dir string) (saved index, err error) {
	path := filepath.Join(dir, indexName)
	data, err := os.ReadFile(path)
	if err != nil {
		return saved, err
	}
	line, sum, _ := bytes.Cut(data, []byte("\n"))
	if !bytes.Equal(sum, sumLine(line)) || json.Unmarshal(line, &saved) != nil || saved.Values == nil {
		return saved, &Damage{path, errors.New("wrong checksum")}
	}
	return saved, nil
}

func writeIndex(dir string, segments []*segment, values map[string][]byte) error {
	saved := index{Values: values}
	for _, s := range segments {
		saved.Segments = append(saved.Segments, span{ID: s.id, Base: s.base, First: s.first, Last: s.last(), Open: s.open})
	}
	line, err := json.Marshal(saved)
	if err != nil {
		return err
	}
	path := filepath.Join(dir, indexName)
	file, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(slices.Concat(line, []byte("\n"), sumLine(line)))
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	return SyncFolder(dir)
}

// SyncFolder makes the names in a folder durable. Windows has no such call.
func SyncFolder(dir string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
