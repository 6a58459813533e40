package datadir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A folder's next content is built in draftFolder. One rename, to nextPrefix and
// the name under which the old content is to be kept, commits it. Its entries
// then move up one by one, and Open finishes that after a crash.
const (
	draftFolder = ".moot-draft"
	nextPrefix  = ".moot-next-"
)

// Peek gives the folder at path without its lock, for reading the small files
// of a node that may be running.
func Peek(path string) (*Dir, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, fmt.Errorf("find data folder: %w", err)
	}
	fresh, err := inspect(path)
	if err == nil && fresh {
		err = fmt.Errorf("%s holds no node: give --data the data folder of a member", path)
	}
	return &Dir{path: path}, err
}

// SyncFolder makes the names in a folder durable.
func SyncFolder(path string) error { return syncFolder(path) }

// Occupant names something in the folder that is more than a draft, if there is any.
func (d *Dir) Occupant() (string, error) {
	entries, err := os.ReadDir(d.path)
	for _, entry := range entries {
		if name := entry.Name(); !systemFile(name) && !slices.Contains([]string{lockFile, formatRecord.File, draftFolder}, name) {
			return name, nil
		}
	}
	return "", err
}

// HasDraft reports that a Rebuild was interrupted before it changed anything.
func (d *Dir) HasDraft() bool {
	_, err := os.Lstat(filepath.Join(d.path, draftFolder))
	return err == nil
}

// Rebuild has build fill an empty data folder, whose entries then replace their
// namesakes in d. Those are kept in the folder named keep inside d. After an
// error or a crash, Open finds either the old content or the new.
func (d *Dir) Rebuild(keep string, build func(draft *Dir) error) error {
	path := filepath.Join(d.path, draftFolder)
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	draft, err := Open(path)
	if err != nil {
		return err
	}
	if err = errors.Join(build(draft), draft.Close()); err == nil {
		err = errors.Join(os.Remove(draft.lock.Path()), syncFolder(path))
	}
	if err == nil {
		err = os.Rename(path, filepath.Join(d.path, nextPrefix+keep))
	}
	if err != nil {
		return errors.Join(err, os.RemoveAll(path))
	}
	return d.finishRebuild()
}

func (d *Dir) finishRebuild() error {
	entries, err := os.ReadDir(d.path)
	for _, entry := range entries {
		if keep, ok := strings.CutPrefix(entry.Name(), nextPrefix); ok {
			if err := d.moveUp(filepath.Join(d.path, entry.Name()), filepath.Join(d.path, keep)); err != nil {
				return fmt.Errorf("put the new data in place (the next start goes on with it): %w", err)
			}
		}
	}
	return err
}

// moveUp may be cut short and run again: while an entry is still in next, its
// namesake is the old one or is gone.
func (d *Dir) moveUp(next, kept string) error {
	entries, err := os.ReadDir(next)
	if err = errors.Join(err, syncFolder(d.path)); err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.Name() == formatRecord.File {
			continue
		}
		if err := d.setAside(entry.Name(), kept); err != nil {
			return err
		}
		if err := os.Rename(filepath.Join(next, entry.Name()), filepath.Join(d.path, entry.Name())); err != nil {
			return err
		}
	}
	// The format is replaced in one step, since a folder without it is a stranger's.
	err = replace(filepath.Join(next, formatRecord.File), filepath.Join(d.path, formatRecord.File))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := syncFolder(d.path); err != nil {
		return err
	}
	return errors.Join(os.Remove(next), syncFolder(d.path))
}

// setAside makes kept a data folder in its own right.
func (d *Dir) setAside(name, kept string) error {
	if _, err := os.Lstat(filepath.Join(d.path, name)); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	format, err := os.ReadFile(filepath.Join(d.path, formatRecord.File))
	if err == nil {
		err = os.MkdirAll(kept, 0o700)
	}
	if err == nil {
		err = writeAtomically(filepath.Join(kept, formatRecord.File), format)
	}
	if err == nil {
		err = os.Rename(filepath.Join(d.path, name), filepath.Join(kept, name))
	}
	if err != nil {
		return err
	}
	return errors.Join(syncFolder(kept), syncFolder(d.path))
}
