package consensus

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/moot/moot/consensus/internal/wal"
)

// writeSynced makes a new file, and syncs it.
func writeSynced(path string, fill func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	// The wrapper hides ReadFrom, which would report a failing source as a failing file.
	if err = fill(struct{ io.Writer }{file}); err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// syncFolders syncs dir and the folders below it.
func syncFolders(dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		return wal.SyncFolder(path)
	})
}
