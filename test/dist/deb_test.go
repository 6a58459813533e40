//go:build dist && linux

package dist

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// machine is a temporary root for dpkg. Its systemctl only takes notes, and
// reports the service as active while the file "active" exists.
type machine struct {
	t          *testing.T
	root, fake string
}

func newMachine(t *testing.T) machine {
	m := machine{t, t.TempDir(), t.TempDir()}
	write(t, filepath.Join(m.root, "var/lib/dpkg/status"), "", 0o644)
	write(t, filepath.Join(m.root, "run/systemd/system/booted"), "", 0o644)
	write(t, filepath.Join(m.fake, "systemctl"), `#!/bin/sh
case "$*" in
*is-active*) [ -e "${0%/*}/active" ] ;;
*) echo "$*" >>"${0%/*}/calls" ;;
esac
`, 0o755)
	return m
}

// dpkg requires that the package's scripts make just these calls to systemctl.
func (m machine) dpkg(calls string, args ...string) string {
	m.t.Helper()
	write(m.t, filepath.Join(m.fake, "calls"), "", 0o644)
	out := run(m.t, m.root, []string{"PATH=" + m.fake + ":" + os.Getenv("PATH") + ":/usr/sbin:/sbin", "LC_ALL=C"}, "dpkg",
		append([]string{"--root", m.root, "--log", filepath.Join(m.fake, "log"), "--force-script-chrootless", "--force-not-root"}, args...)...)
	if got := read(m.t, m.fake, "calls"); got != calls {
		m.t.Errorf("dpkg %v had systemctl do %q, want %q", args, got, calls)
	}
	return out
}

func (m machine) has(name string, want bool) {
	m.t.Helper()
	if _, err := os.Lstat(filepath.Join(m.root, name)); (err == nil) != want {
		m.t.Errorf("whether /%s exists should be %t: %v", name, want, err)
	}
}

func TestMakeDist(t *testing.T) {
	t.Parallel()
	build := func(env ...string) string {
		out := t.TempDir()
		run(t, checkout, env, "make", "dist", "VERSION="+version, "TARGETS=linux/"+runtime.GOARCH, "DIST="+out)
		return out
	}
	epoch := "SOURCE_DATE_EPOCH=1772600768" // so that a commit between two builds does not part them
	out, name := build(epoch), "moot_"+version[1:]+"_linux_"+runtime.GOARCH
	says(t, run(t, out, []string{"LC_ALL=C"}, "sha256sum", "--check", "--strict", "SHA256SUMS"), name+".deb: OK")

	t.Run("gives the same bytes under other settings", func(t *testing.T) {
		t.Parallel()
		again := build(epoch, "TZ=Asia/Tokyo", "CGO_ENABLED=1", "GOFLAGS=-tags=netgo", "GOOS=windows", "MOOT_CONFIG=missing.toml")
		says(t, read(t, again, "SHA256SUMS"), read(t, out, "SHA256SUMS"))
	})

	t.Run("the archive unpacks", func(t *testing.T) {
		t.Parallel()
		dir := t.TempDir()
		run(t, dir, nil, "tar", "-xzf", filepath.Join(out, name+".tar.gz"))
		says(t, run(t, dir, nil, filepath.Join(dir, name, "moot"), "version"), "moot "+version+" (")
		says(t, read(t, dir, name, "NOTICES"), "==== github.com/hashicorp/raft ")
	})

	t.Run("the deb installs, upgrades and goes", func(t *testing.T) {
		t.Parallel()
		m, deb := newMachine(t), filepath.Join(out, name+".deb")
		says(t, m.dpkg("daemon-reload\n", "--install", deb), "the node is not started")
		says(t, m.dpkg("", "--status", "moot"), "Version: 0.1.0~rc.1-1\n")
		if faults := m.dpkg("", "--verify", "moot"); faults != "" {
			t.Errorf("dpkg finds faults:\n%s", faults)
		}
		says(t, read(t, m.root, "etc/passwd"), ":/var/lib/moot:")
		says(t, read(t, m.root, "usr/lib/systemd/system/moot.service"), read(t, checkout, "deploy/systemd/moot.service"))
		says(t, read(t, m.root, "etc/moot/moot.toml"), read(t, checkout, "deploy/systemd/moot.toml"))
		says(t, read(t, m.root, "usr/share/bash-completion/completions/moot"), "__start_moot")
		says(t, read(t, m.root, "usr/share/zsh/vendor-completions/_moot"), "#compdef moot")
		says(t, read(t, m.root, "usr/share/fish/vendor_completions.d/moot.fish"), "complete -c moot")
		m.has("etc/systemd", false)
		m.has("var/lib/moot", false)
		isInstalled(t, filepath.Join(m.root, "usr/bin"))

		const enabled = "etc/systemd/system/multi-user.target.wants/moot.service"
		kept := []string{"var/lib/moot/owner.token", "etc/moot/swarm.secret"}
		for _, name := range append(kept, "etc/moot/moot.toml", enabled) {
			write(t, filepath.Join(m.root, name), "the operator's", 0o600)
		}
		write(t, filepath.Join(m.fake, "active"), "", 0o644)
		says(t, m.dpkg("daemon-reload\n", "--install", deb), "one member at a time")
		m.dpkg("stop moot.service\ndaemon-reload\n", "--remove", "moot")
		m.has("usr/bin/moot", false)
		says(t, read(t, m.root, "etc/moot/moot.toml"), "the operator's")

		says(t, m.dpkg("", "--purge", "moot"), "/var/lib/moot is kept")
		m.has("etc/moot/moot.toml", false)
		m.has(enabled, false)
		for _, name := range kept {
			says(t, read(t, m.root, name), "the operator's")
		}
		if !strings.HasPrefix(read(t, m.root, "etc/passwd"), "moot:") {
			t.Error("the data has lost its owner")
		}
	})
}
