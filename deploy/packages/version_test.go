//go:build dist && linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
)

func TestAHistoryGivesVersionsThatDpkgKeepsInOrder(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_COMMITTER_DATE", "2026-03-04T07:06:08+02:00")
	git := func(args ...string) {
		must(output(exec.Command("git", append([]string{"-C", dir, "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)))
	}
	commit := func() { git("commit", "--allow-empty", "-m", "Change") }
	before := "0"
	is := func(pattern string) {
		t.Helper()
		version, at, err := identify(dir, "", "")
		if err != nil || !regexp.MustCompile("^"+pattern+"$").MatchString(version) || !at.Equal(sample.time) {
			t.Fatalf("got %s at %v, want %s: %v", version, at, pattern, err)
		}
		// dpkg only warns of some faults in a version.
		if out, err := exec.Command("dpkg", "--compare-versions", before, "lt", debianVersion(version)).CombinedOutput(); err != nil || len(out) > 0 {
			t.Fatalf("%s should follow %s: %v %s", debianVersion(version), before, err, out)
		}
		before = debianVersion(version)
	}
	git("init")
	commit()
	git("tag", "nightly")
	is(`v0.0.0-20260304050608-\w{12}`)
	git("tag", "v1.9.0-rc.1")
	is(`v1.9.0-rc.1`)
	commit()
	is(`v1.9.0-rc.1.0.20260304050608-\w{12}`)
	git("tag", "v1.9.0")
	is(`v1.9.0`)
	commit()
	is(`v1.9.1-0.20260304050608-\w{12}`)
	git("tag", "v1.10.0-rc.1")
	is(`v1.10.0-rc.1`)
	git("tag", "v1.10.0")
	is(`v1.10.0`)
	if err := os.WriteFile(filepath.Join(dir, "new.go"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	is(`v1.10.0\+dirty`)
}
