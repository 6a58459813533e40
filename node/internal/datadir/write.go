package datadir

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const halfWrittenPrefix = ".moot-writing-"

// WriteFile replaces the small file name, which only its owner can read. The
// new content is on disk when it returns.
func (d *Dir) WriteFile(name string, content []byte) error {
	path := filepath.Join(d.path, name)
	if err := writeAtomically(path, content); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}

func writeAtomically(path string, content []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), halfWrittenPrefix+"*")
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = replace(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
		return err
	}
	return syncFolder(filepath.Dir(path))
}

func halfWritten(name string) bool { return strings.HasPrefix(name, halfWrittenPrefix) }

// removeHalfWritten clears what a crash inside WriteFile left behind.
func (d *Dir) removeHalfWritten() error {
	entries, err := os.ReadDir(d.path)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if halfWritten(entry.Name()) {
			if err := os.Remove(filepath.Join(d.path, entry.Name())); err != nil {
				return err
			}
		}
	}
	return nil
}
