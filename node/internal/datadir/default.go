package datadir

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// Default is the data folder of a node that was given none.
func Default() (string, error) { return defaultOn(runtime.GOOS) }

func defaultOn(system string) (string, error) {
	// The XDG specification says to ignore a relative path.
	if state := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
		return filepath.Join(state, "moot"), nil
	}
	// Windows and macOS have no place for state alone. The node goes one level
	// down, where a client's saved settings cannot make its folder look foreign.
	if local := os.Getenv("LOCALAPPDATA"); system == "windows" && local != "" {
		return filepath.Join(local, "moot", "node"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("no default data folder (name one with --data): %w", err)
	}
	switch system {
	case "windows":
		return filepath.Join(home, "AppData", "Local", "moot", "node"), nil
	case "darwin":
		return filepath.Join(home, "Library", "Application Support", "moot", "node"), nil
	default:
		return filepath.Join(home, ".local", "state", "moot"), nil
	}
}
