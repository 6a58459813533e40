package wal

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// syncData leaves out the file's times, which would cost a journal commit.
func syncData(file *os.File) error {
	for {
		err := syscall.Fdatasync(int(file.Fd()))
		if err == nil {
			return nil
		}
		if !errors.Is(err, syscall.EINTR) {
			return &fs.PathError{Op: "sync", Path: file.Name(), Err: err}
		}
	}
}
