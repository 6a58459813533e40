package datadir

import (
	"errors"
	"fmt"
	"time"

	"golang.org/x/sys/windows"
)

// Space gives the bytes that this user may still write to the folder's disk,
// and the size of that disk.
func (d *Dir) Space() (free, total uint64, err error) {
	path, err := windows.UTF16PtrFromString(d.path)
	if err == nil {
		err = windows.GetDiskFreeSpaceEx(path, &free, &total, nil)
	}
	if err != nil {
		return 0, 0, fmt.Errorf("measure the disk of %s: %w", d.path, err)
	}
	return free, total, nil
}

// replace tries for a second, as Windows will not replace a file while a client
// command or a virus scanner is reading it.
func replace(from, to string) error {
	source, err := windows.UTF16PtrFromString(from)
	if err != nil {
		return err
	}
	target, err := windows.UTF16PtrFromString(to)
	if err != nil {
		return err
	}
	for range 50 {
		err = windows.MoveFileEx(source, target, windows.MOVEFILE_REPLACE_EXISTING|windows.MOVEFILE_WRITE_THROUGH)
		if !errors.Is(err, windows.ERROR_ACCESS_DENIED) && !errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
			break
		}
		time.Sleep(20 * time.Millisecond)
	}
	return err
}

// syncFolder has nothing to do: Windows cannot sync a folder, and replace
// writes through instead.
func syncFolder(string) error { return nil }
