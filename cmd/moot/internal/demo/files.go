package demo

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"
)

const (
	fewestFiles  = 60
	mostFiles    = 600
	mostVisited  = 20_000
	maxFileBytes = 4 << 20
)

// file is a task's payload.
type file struct {
	Path string `json:"path"`
}

// digest is a task's result.
type digest struct {
	SHA256 string `json:"sha256"`
	Lines  int    `json:"lines"`
	Bytes  int    `json:"bytes"`
}

func digestOf(path string) (digest, error) {
	f, err := os.Open(path)
	if err != nil {
		return digest{}, err
	}
	defer f.Close()
	content, err := io.ReadAll(io.LimitReader(f, maxFileBytes))
	sum := sha256.Sum256(content)
	return digest{hex.EncodeToString(sum[:]), bytes.Count(content, []byte("\n")), len(content)}, err
}

// findFiles leaves out what is hidden, large or unreadable, and the demo's own folder.
func findFiles(folder, scratch string) (paths []string) {
	visited := 0
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, unreadable error) error { // it never fails
		if visited++; visited > mostVisited || len(paths) == mostFiles {
			return fs.SkipAll
		}
		if path == folder || unreadable != nil {
			return nil //nolint:nilerr // there are other files
		}
		skip := strings.HasPrefix(entry.Name(), ".") || path == scratch || path == "/proc" || path == "/sys" || !utf8.ValidString(path)
		if skip && entry.IsDir() {
			return fs.SkipDir
		}
		if !skip && entry.Type().IsRegular() && isSmallAndReadable(path) {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

func isSmallAndReadable(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	info, err := f.Stat()
	return err == nil && info.Size() <= maxFileBytes
}

// writeSamples makes work for a folder that has too little.
func writeSamples(scratch string, count int) (paths []string, err error) {
	for i := range count {
		path := filepath.Join(scratch, fmt.Sprintf("sample-%d.txt", i+1))
		if err := os.WriteFile(path, bytes.Repeat(fmt.Appendf(nil, "a line of sample %d\n", i+1), 10*(i+1)), 0o600); err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}
