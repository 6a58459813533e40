package datadir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
)

const (
	formatVersion = 1
	// formatRelease is the first release that reads formatVersion. It is stored
	// so that an older release can name the one that is needed.
	formatRelease = "0.1.0"
)

type format struct {
	Version int    `json:"version"`
	Release string `json:"release"`
}

var formatRecord = Record[format]{
	File:   "moot.format",
	Remedy: "copy it from another member that runs the same release",
}

// inspect refuses a folder that this release must not write to, and reports
// whether the folder is still to be set up.
func inspect(path string) (fresh bool, err error) {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return false, unusable(path, errors.New("it is a file"))
	}
	entries, err := os.ReadDir(path)
	if errors.Is(err, fs.ErrNotExist) {
		return true, nil
	}
	if err != nil {
		return false, unusable(path, err)
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == formatRecord.File }) {
		return false, checkFormat(path)
	}
	for _, entry := range entries {
		if name := entry.Name(); name != lockFile && !systemFile(name) && !halfWritten(name) {
			return false, fmt.Errorf("%s is not a moot data folder (it holds %q and no %s): give --data a new or empty folder",
				path, name, formatRecord.File)
		}
	}
	return true, nil
}

func checkFormat(path string) error {
	stored, _, err := formatRecord.read(path)
	if err != nil {
		return err
	}
	if stored.Version > formatVersion {
		return fmt.Errorf("data folder %s has format %d, and this release reads up to %d: run moot %s or later",
			path, stored.Version, formatVersion, stored.Release)
	}
	return nil
}

// systemFile reports whether name is something that an operating system puts
// into a folder that its user sees as empty.
func systemFile(name string) bool {
	return name == "lost+found" || name == ".DS_Store"
}
