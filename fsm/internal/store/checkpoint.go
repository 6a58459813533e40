package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// The folders inside Config.Dir. A replacement is built in the first, is
// renamed to the second once it is whole and synced, and then becomes the third.
const (
	buildingDir = "building"
	nextDir     = "next"
	currentDir  = "current"
)

func (s *Store) path(name string) string { return s.cfg.FS.PathJoin(s.cfg.Dir, name) }

// Checkpoint flushes the state and links it into the new folder dir. It returns
// the index of the last entry in it.
func (s *Store) Checkpoint(dir string) (uint64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.flush(); err != nil {
		return 0, err
	}
	// A checkpoint that cannot be made leaves the state as good as it was.
	var refused error
	db := s.disk.db
	if err := s.health.guard(func() error { refused = db.Checkpoint(dir); return nil }); err != nil {
		return 0, err
	}
	if refused != nil {
		return 0, fmt.Errorf("checkpoint to %s: %w", dir, refused)
	}
	return s.written, nil
}

// Verify reads the checkpoint in dir whole, and checks its checksums. It
// changes nothing, and what it finds does not fail the store.
func (s *Store) Verify(dir string) error {
	h := newHealth(dir)
	o := pebbleOptions(s.cfg, h)
	o.FS, o.ReadOnly, o.ErrorIfNotExists, o.DisableTableStats = lockless{s.cfg.FS}, true, true, true
	d, err := openDisk(dir, o, h)
	if err != nil {
		return err
	}
	_, err = d.readProgress()
	if err = errors.Join(err, d.close()); err != nil {
		return err
	}
	names, err := s.cfg.FS.List(dir)
	if err != nil {
		return err
	}
	for _, name := range names {
		if !isTableFile(name) {
			continue
		}
		path := s.cfg.FS.PathJoin(dir, name)
		if err := verifyTableFile(s.cfg.FS, path, o.MakeReaderOptions()); err != nil {
			return fmt.Errorf("%s is damaged: %w", path, err)
		}
	}
	return nil
}

func isTableFile(name string) bool { return strings.HasSuffix(name, ".sst") }

func verifyTableFile(files vfs.FS, path string, o sstable.ReaderOptions) error {
	f, err := files.Open(path)
	if err != nil {
		return err
	}
	readable, err := sstable.NewSimpleReadable(f)
	if err != nil {
		return errors.Join(err, f.Close())
	}
	r, err := sstable.NewReader(context.Background(), readable, o)
	if err != nil {
		return errors.Join(err, readable.Close())
	}
	return errors.Join(r.ValidateBlockChecksums(), r.Close())
}

// lockless keeps Pebble from leaving a lock file in a checkpoint that it reads.
type lockless struct{ vfs.FS }

func (lockless) Lock(string) (io.Closer, error) { return io.NopCloser(nil), nil }

// Replace makes the state a copy of the checkpoint in dir, which stays. After a
// crash, Open finds either the old state or the new.
func (s *Store) Replace(dir string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.usable(); err != nil {
		return err
	}
	if err := s.build(dir); err != nil {
		return fmt.Errorf("copy checkpoint %s: %w", dir, err)
	}
	err := s.disk.close()
	s.disk = nil
	if err == nil {
		err = s.rename(buildingDir, nextDir)
	}
	if err == nil {
		err = s.load()
	}
	if err != nil {
		return s.health.storageError(err)
	}
	return nil
}

func (s *Store) build(from string) error {
	files, to := s.cfg.FS, s.path(buildingDir)
	names, err := files.List(from)
	if err != nil {
		return err
	}
	if err := errors.Join(files.RemoveAll(to), files.MkdirAll(to, 0o700)); err != nil {
		return err
	}
	hasManifest := false
	for _, name := range names {
		hasManifest = hasManifest || strings.HasPrefix(name, "marker.manifest.")
		copyFile := vfs.Copy
		if isTableFile(name) { // only these never change
			copyFile = vfs.LinkOrCopy
		}
		if err := copyFile(files, files.PathJoin(from, name), files.PathJoin(to, name)); err != nil {
			return err
		}
	}
	if !hasManifest {
		return errors.New("the folder holds no state")
	}
	return syncDir(files, to)
}

func (s *Store) finishSwap() error {
	files := s.cfg.FS
	if err := errors.Join(files.MkdirAll(s.cfg.Dir, 0o700), files.RemoveAll(s.path(buildingDir))); err != nil {
		return err
	}
	if _, err := files.Stat(s.path(nextDir)); errors.Is(err, fs.ErrNotExist) {
		return syncDir(files, files.PathDir(s.cfg.Dir))
	} else if err != nil {
		return err
	}
	if err := files.RemoveAll(s.path(currentDir)); err != nil {
		return err
	}
	return s.rename(nextDir, currentDir)
}

func (s *Store) rename(from, to string) error {
	if err := s.cfg.FS.Rename(s.path(from), s.path(to)); err != nil {
		return err
	}
	return syncDir(s.cfg.FS, s.cfg.Dir)
}

func syncDir(files vfs.FS, dir string) error {
	f, err := files.OpenDir(dir)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
