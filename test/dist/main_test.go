//go:build dist && linux

// Package dist tests moot as it is installed, outside the checkout. It needs
// make, git, dpkg and systemd-sysusers, and changes nothing outside its
// temporary folders but Go's caches.
package dist

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/moot/moot/test/harness"
)

const (
	checkout = "../.."
	// The version is fixed, since it is part of the keys of Go's build cache.
	version = "v0.1.0-rc.1"
	// buildPatience allows for a build with an empty cache on a busy machine.
	buildPatience = 15 * time.Minute
)

func must[T any](value T, err error) func(testing.TB) T { return harness.Must(value, err) }

// run requires that a command succeeds, and gives what it printed.
func run(t *testing.T, dir string, env []string, name string, args ...string) string {
	t.Helper()
	ctx, stop := context.WithTimeout(t.Context(), buildPatience)
	defer stop()
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	cmd.Env = append(cmd.Environ(), env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

func write(t *testing.T, path, text string, mode os.FileMode) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), mode); err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	return string(must(os.ReadFile(filepath.Join(path...)))(t))
}

func says(t *testing.T, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Errorf("there is no %q in:\n%.3000s", want, text)
	}
}

// isInstalled requires the version and a whole demo of the moot in bin, run in an empty folder.
func isInstalled(t *testing.T, bin string) {
	t.Helper()
	moot := func(args string) string {
		p := harness.Shell(t, t.TempDir(), []string{"BIN=" + bin}, `"$BIN/moot" `+args)
		if status := p.Wait(); status != 0 {
			t.Fatalf("moot %s exits with %d", args, status)
		}
		return p.Output()
	}
	var got struct{ Version string }
	if err := json.Unmarshal([]byte(moot("version --json")), &got); err != nil || got.Version != version {
		t.Errorf("the version is %q: %v", got.Version, err)
	}
	story := moot("demo")
	says(t, story, "submitted 60, done 60, lost 0, done twice 0")
	says(t, story, "/signin#")
}
