package datadir

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// servedFile is a hint, and the one small file that is neither synced nor replaced
// whole. Without it a restart counts as a longer absence, which only delays alerts.
const servedFile = "served"

// Served gives what SaveServed saved last, or zero.
func (d *Dir) Served() int64 {
	text, _ := os.ReadFile(filepath.Join(d.path, servedFile))
	micros, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64)
	if err != nil {
		return 0
	}
	return micros
}

// SaveServed keeps the last time at which the swarm served, in Unix microseconds.
func (d *Dir) SaveServed(micros int64) {
	_ = os.WriteFile(filepath.Join(d.path, servedFile), append(strconv.AppendInt(nil, micros, 10), '\n'), 0o600)
}
