package harness

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Part is one of the things that a data folder holds.
type Part string

// The parts.
const (
	Log      Part = "log"
	State    Part = "state"
	Snapshot Part = "snapshot"
)

// Files lists the part's files that hold anything, the largest first. It knows
// their folders, and nothing of their names or formats.
func (p Part) Files(dataDir string) (files []string) {
	snapshots := filepath.Join(dataDir, "raft", "snapshots")
	root := map[Part]string{Log: filepath.Join(dataDir, "raft"), State: filepath.Join(dataDir, "state"), Snapshot: snapshots}[p]
	sizes := map[string]int64{}
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, _ error) error {
		if path == snapshots && p == Log {
			return fs.SkipDir
		}
		// A running node may have deleted it.
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
			files, sizes[path] = append(files, path), info.Size()
		}
		return nil
	})
	slices.SortStableFunc(files, func(a, b string) int { return int(sizes[b] - sizes[a]) })
	return files
}

// Noise is a JSON string of about this size that does not compress, and so can
// be found again in a node's files.
func Noise(size int) json.RawMessage {
	text := []byte{'"'}
	for len(text) < size {
		text = append(text, rand.Text()...)
	}
	return append(text, '"')
}

// Damage flips a bit wherever the part's files hold a piece of noise, and gives
// those files. It requires that there is one.
func (p Part) Damage(t testing.TB, dataDir string, noise json.RawMessage) (damaged []string) {
	t.Helper()
	const pieces, pieceSize = 4, 12
	for _, path := range p.Files(dataDir) {
		data := Must(os.ReadFile(path))(t)
		var places []int
		for i := range pieces {
			piece := noise[1+i*len(noise)/pieces:][:pieceSize]
			for from := 0; ; {
				found := bytes.Index(data[from:], piece)
				if found < 0 {
					break
				}
				places, from = append(places, from+found), from+found+pieceSize
			}
		}
		if len(places) > 0 {
			FlipBits(t, path, places...)
			damaged = append(damaged, path)
		}
	}
	if len(damaged) == 0 {
		t.Fatalf("the %s in %s does not hold the value to damage", p, dataDir)
	}
	return damaged
}

// FlipBits changes one bit of the byte at each place. It does so in a copy that
// then takes the file's name, as a snapshot and the state share files by hard links.
func FlipBits(t testing.TB, path string, places ...int) {
	t.Helper()
	data := Must(os.ReadFile(path))(t)
	for _, place := range places {
		data[place] ^= 2
	}
	err := os.WriteFile(path+".flipped", data, 0o600)
	if err == nil {
		err = os.Rename(path+".flipped", path)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// NamesDamage reports whether a line of a node's output says that one of the
// files is damaged, and what to do.
func NamesDamage(output string, files ...string) bool {
	for line := range strings.Lines(output) {
		named := slices.ContainsFunc(files, func(file string) bool { return strings.Contains(line, file) })
		if named && strings.Contains(line, "is damaged") && strings.Contains(line, "data folder away") && strings.Contains(line, "join") {
			return true
		}
	}
	return false
}
