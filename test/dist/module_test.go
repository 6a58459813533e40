//go:build dist && linux

package dist

import (
	"debug/buildinfo"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/moot/moot/test/harness"
)

const (
	module = "github.com/moot/moot"
	// A release's packages have other keys in the build cache than the checkout's,
	// so they are compiled again. This saves two fifths of that time.
	unoptimized = "'-gcflags=" + module + "/...=-N -l -dwarf=false'"
)

// publish commits the checkout's files to a new repository, and gives an
// environment in which Go fetches moot from there, and all else from the files
// that it has already downloaded. The module cache is a new one, so that the
// made-up release stays out of the user's. With -trimpath, the build cache
// still serves for all that is not moot's own.
func publish(t *testing.T) []string {
	repository, settings := t.TempDir(), filepath.Join(t.TempDir(), "gitconfig")
	write(t, settings, "[user]\nname = test\nemail = test@example.com\n[core]\ncompression = 0\n"+
		"[url \"file://"+repository+"\"]\ninsteadOf = https://"+module+"\n", 0o600)
	git := []string{"GIT_CONFIG_GLOBAL=" + settings, "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file"}
	run(t, repository, git, "git", "init", "--bare")
	for _, args := range [][]string{{"add", "--all"}, {"commit", "-m", "Release"}, {"tag", version}} {
		run(t, checkout, git, "git", append([]string{"--git-dir", repository, "--work-tree", "."}, args...)...)
	}

	// These two download whatever a build of moot has not yet needed.
	run(t, checkout, nil, "go", "mod", "graph")
	run(t, checkout, nil, "go", "list", "-deps", "./cmd/moot")
	downloads := filepath.Join(strings.TrimSpace(run(t, checkout, nil, "go", "env", "GOMODCACHE")), "cache", "download")
	return append(git, "GOPROXY=file://"+downloads, "GONOPROXY="+module, "GOVCS="+module+":git,*:off", "GOSUMDB=off",
		"GOMODCACHE="+t.TempDir(), "GOFLAGS=-trimpath -modcacherw -buildvcs=false -gcflags=all=-dwarf=false "+unoptimized, "CGO_ENABLED=0", "GOWORK=off", "GOTOOLCHAIN=local")
}

// buildOutside makes a module of a program in testdata, and gives its folder and the modules that it links.
func buildOutside(t *testing.T, env []string, name string) (dir, linked string) {
	dir = t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join("testdata", name))); err != nil {
		t.Fatal(err)
	}
	run(t, dir, env, "go", "mod", "init", "example.com/"+name)
	run(t, dir, env, "go", "get", module+"@"+version)
	run(t, dir, env, "go", "build", "-mod=mod", "-ldflags=-s -w")
	return dir, must(buildinfo.ReadFile(filepath.Join(dir, name)))(t).String()
}

func TestThePublishedModule(t *testing.T) {
	t.Parallel()
	env, bin := publish(t), t.TempDir()
	run(t, t.TempDir(), append(env, "GOBIN="+bin), "go", "install", module+"/cmd/moot@"+version)

	t.Run("go install gives a moot that runs", func(t *testing.T) {
		t.Parallel()
		isInstalled(t, bin)
	})

	t.Run("another module runs a node and an agent", func(t *testing.T) {
		t.Parallel()
		dir, linked := buildOutside(t, env, "embedder")
		says(t, linked, "hashicorp/raft")
		says(t, linked, "cockroachdb/pebble")
		p := harness.Shell(t, dir, nil, "./embedder")
		if status := p.Wait(); status != 0 {
			t.Errorf("it exits with %d", status)
		}
		says(t, p.Output(), "moot "+version+` answers "HELLO"`)
	})

	t.Run("a client links neither Raft nor Pebble", func(t *testing.T) {
		t.Parallel()
		dir, linked := buildOutside(t, env, "caller")
		says(t, linked, module+"\t"+version)
		if strings.Contains(linked, "raft") || strings.Contains(linked, "pebble") {
			t.Errorf("it links:\n%s", linked)
		}
		s := harness.New(t)
		s.Binary = filepath.Join(bin, "moot")
		n := s.NewNode()
		n.Start()
		p := harness.Shell(t, dir, []string{"MOOT_ADDR=" + n.URL(), "MOOT_TOKEN=" + n.OwnerToken()}, "./caller")
		if status := p.Wait(); status != 0 {
			t.Errorf("it exits with %d", status)
		}
		says(t, p.Output(), `"state":"queued"`)
	})
}
