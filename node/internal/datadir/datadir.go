// Package datadir owns a node's data folder: its lock, its format version and
// its small files.
//
// One node at a time has a folder open, a folder that is not moot's is never
// written to, and a small file is always either its old self or its new self,
// whatever the moment of a crash. The package makes no compatibility promise.
package datadir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

const lockFile = "moot.lock"

// ErrLocked is wrapped by the error of Open when another node has the folder.
var ErrLocked = errors.New("in use by another node")

// Dir is an open, locked data folder.
type Dir struct {
	path    string
	lock    *flock.Flock
	fresh   bool
	created []string    // folders that Open made, innermost first
	oldMode fs.FileMode // of a folder that Open found empty
}

// Open locks the folder at path, and makes it first if it is missing or empty.
func Open(path string) (*Dir, error) {
	if path == "" {
		return nil, errors.New("no data folder given: name one with --data")
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, fmt.Errorf("find data folder: %w", err)
	}
	// Look before locking, as the lock is a file and would mark a stranger's folder.
	if _, err := inspect(path); err != nil {
		return nil, err
	}
	d := &Dir{path: path, created: missingFolders(path)}
	if err := os.MkdirAll(path, 0o700); err != nil {
		d.removeCreated()
		return nil, unusable(path, err)
	}
	d.lock = flock.New(filepath.Join(path, lockFile), flock.SetPermissions(0o600))
	locked, err := d.lock.TryLock()
	if err != nil {
		d.removeCreated()
		return nil, unusable(path, err)
	}
	if !locked {
		return nil, fmt.Errorf("data folder %s is %w: stop that node, or give this one its own folder with --data", path, ErrLocked)
	}
	// Look again: another node may have come and gone since the first look.
	if d.fresh, err = inspect(path); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	if err := d.prepare(); err != nil {
		return nil, errors.Join(unusable(path, err), d.Discard())
	}
	return d, nil
}

func (d *Dir) prepare() error {
	if err := errors.Join(d.removeHalfWritten(), d.finishRebuild()); err != nil || !d.fresh {
		return err
	}
	// A mounted volume may belong to someone else and refuse the change. The
	// files with secrets are private in any case.
	if info, err := os.Stat(d.path); err == nil && os.Chmod(d.path, 0o700) == nil {
		d.oldMode = info.Mode()
	}
	for _, folder := range d.created {
		if err := syncFolder(filepath.Dir(folder)); err != nil {
			return err
		}
	}
	return formatRecord.Save(d, format{Version: formatVersion, Release: formatRelease})
}

// Path is the folder's absolute path.
func (d *Dir) Path() string { return d.path }

// Fresh reports whether Open found the folder missing or empty.
func (d *Dir) Fresh() bool { return d.fresh }

// RaftPath is where the log and its snapshots belong. Open does not make it.
func (d *Dir) RaftPath() string { return filepath.Join(d.path, "raft") }

// StatePath is where the state machine's files belong. Open does not make it.
func (d *Dir) StatePath() string { return filepath.Join(d.path, "state") }

// Close releases the lock. It may be called more than once.
func (d *Dir) Close() error { return d.lock.Unlock() }

// Discard is Close for a start that failed. If the folder was fresh, it also
// deletes all that was put there since, and the folders that Open made. A folder
// that held a node before is left as it is.
func (d *Dir) Discard() error {
	if !d.fresh || !d.lock.Locked() {
		return d.Close()
	}
	if err := d.empty(); err != nil {
		return errors.Join(fmt.Errorf("clear data folder: %w", err), d.Close())
	}
	// Unix deletes the lock while it is held, so that nobody takes it in
	// between. Windows can delete it only afterwards.
	stillThere := os.Remove(d.lock.Path()) != nil
	err := d.Close()
	if stillThere {
		err = errors.Join(err, os.Remove(d.lock.Path()))
	}
	if d.oldMode != 0 {
		err = errors.Join(err, os.Chmod(d.path, d.oldMode))
	}
	d.removeCreated()
	return err
}

// empty deletes the format file last, so that a crash half way leaves a folder
// that is still recognised.
func (d *Dir) empty() error {
	entries, err := os.ReadDir(d.path)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if name := entry.Name(); name != formatRecord.File && name != lockFile && !systemFile(name) {
			if err := os.RemoveAll(filepath.Join(d.path, name)); err != nil {
				return err
			}
		}
	}
	return os.RemoveAll(filepath.Join(d.path, formatRecord.File))
}

// removeCreated spares a folder in which something else has appeared.
func (d *Dir) removeCreated() {
	for _, folder := range d.created {
		_ = os.Remove(folder)
	}
}

func missingFolders(path string) []string {
	var missing []string
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		missing = append(missing, path)
	}
	return missing
}

func unusable(path string, err error) error {
	return fmt.Errorf("cannot use %s as the data folder (choose another with --data): %w", path, err)
}
