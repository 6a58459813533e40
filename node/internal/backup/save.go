package backup

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/moot/moot/node/internal/datadir"
)

// Save writes a backup to a new file that only its owner can read. The file
// appears once it has been synced, read back and checked. If path exists, the
// error wraps fs.ErrExist.
func Save(path string, source io.Reader) (Header, error) {
	if err := vacant(path); err != nil {
		return Header{}, err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".moot-backup-*.part")
	if err != nil {
		return Header{}, fmt.Errorf("cannot write in the folder %s: %w", filepath.Dir(path), errors.Unwrap(err))
	}
	defer os.Remove(draft.Name())
	header, err := fill(draft, source)
	if err = errors.Join(err, draft.Close()); err != nil {
		return Header{}, fmt.Errorf("%s was not written: %w", path, err)
	}
	// Unlike a rename, a link never replaces a file. Not every file system has them.
	if os.Link(draft.Name(), path) != nil {
		if err = vacant(path); err == nil {
			err = os.Rename(draft.Name(), path)
		}
	}
	if err != nil {
		return Header{}, err
	}
	return header, datadir.SyncFolder(filepath.Dir(path))
}

func fill(draft *os.File, source io.Reader) (Header, error) {
	if _, err := io.Copy(draft, source); err != nil {
		return Header{}, err
	}
	if err := draft.Sync(); err != nil {
		return Header{}, err
	}
	if _, err := draft.Seek(0, io.SeekStart); err != nil {
		return Header{}, err
	}
	return Check(draft)
}

func vacant(path string) error {
	_, err := os.Lstat(path)
	if err == nil {
		return fmt.Errorf("%s: %w, and a backup replaces nothing: give a new name, or delete it", path, fs.ErrExist)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
