package datadir

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
)

// Record declares a small file that holds one T: a line of JSON, then a line
// with its checksum.
type Record[T any] struct {
	File   string
	Remedy string // what the user can do when the file is damaged
}

// DamagedError says that a record's file is not what was written.
type DamagedError struct {
	Path   string
	Remedy string
}

func (e *DamagedError) Error() string {
	return fmt.Sprintf("%s is damaged: %s", e.Path, e.Remedy)
}

// Save replaces the record. It is on disk when Save returns.
func (r Record[T]) Save(d *Dir, value T) error {
	line, err := json.Marshal(value)
	if err != nil {
		return fmt.Errorf("encode %s: %w", r.File, err)
	}
	return d.WriteFile(r.File, fmt.Appendf(nil, "%s\n%s", line, checksumLine(line)))
}

// Load reads the record. A missing one is no error; a changed one is a *DamagedError.
func (r Record[T]) Load(d *Dir) (value T, found bool, err error) { return r.read(d.path) }

func (r Record[T]) read(folder string) (value T, found bool, err error) {
	path := filepath.Join(folder, r.File)
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return value, false, nil
	}
	if err != nil {
		return value, false, err
	}
	var decoded T
	line, checksum, _ := bytes.Cut(content, []byte("\n"))
	if string(checksum) != checksumLine(line) || json.Unmarshal(line, &decoded) != nil {
		return value, false, r.damaged(folder)
	}
	return decoded, true, nil
}

// Damaged is the error for a record that was read whole and makes no sense.
func (r Record[T]) Damaged(d *Dir) error { return r.damaged(d.path) }

func (r Record[T]) damaged(folder string) error {
	return &DamagedError{Path: filepath.Join(folder, r.File), Remedy: r.Remedy}
}

func checksumLine(line []byte) string {
	return fmt.Sprintf("crc32 %08x\n", crc32.ChecksumIEEE(line))
}
