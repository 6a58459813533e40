//go:build unix

package datadir

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// Space gives the bytes that this user may still write to the folder's disk,
// and the size of that disk.
func (d *Dir) Space() (free, total uint64, err error) {
	var disk unix.Statfs_t
	if err := unix.Statfs(d.path, &disk); err != nil {
		return 0, 0, fmt.Errorf("measure the disk of %s: %w", d.path, err)
	}
	return inBytes(disk.Bavail, disk.Bsize), inBytes(disk.Blocks, disk.Bsize), nil
}

// inBytes is generic because each system has its own types for these fields.
func inBytes[N, S int32 | uint32 | int64 | uint64](blocks N, size S) uint64 {
	return uint64(max(blocks, 0)) * uint64(size)
}

func replace(from, to string) error { return os.Rename(from, to) }

func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
