package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

const modulePath = "github.com/moot/moot"

// program is moot for one target, and the licences of what is linked into it.
type program struct{ binary, notices []byte }

// builder compiles into dir.
type builder struct{ version, dir string }

// goFor overrules the settings that would make the result depend on who builds it.
// A release has no debugging data, so compiling goes without.
func goFor(t target, args ...string) *exec.Cmd {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "GOOS="+t.os, "GOARCH="+t.arch, "GOAMD64=v1", "GOARM64=v8.0",
		"CGO_ENABLED=0", "GOWORK=off", "GOFIPS140=off", "GOFLAGS=-trimpath -buildvcs=false -gcflags=all=-dwarf=false")
	return cmd
}

func output(cmd *exec.Cmd) ([]byte, error) {
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", cmd, err, &complaint)
	}
	return out, nil
}

func (b builder) compile(t target) (path string, err error) {
	// Windows runs only what ends in .exe, and the others do not mind.
	path = filepath.Join(b.dir, t.os+"-"+t.arch, "moot.exe")
	_, err = output(goFor(t, "build", "-ldflags", "-s -w -X "+modulePath+".stamp="+b.version, "-o", path, "./cmd/moot"))
	return path, err
}

func (b builder) program(t target) (p program, err error) {
	path, err := b.compile(t)
	if err != nil {
		return p, err
	}
	if p.binary, err = os.ReadFile(path); err != nil {
		return p, err
	}
	p.notices, err = notices(t)
	return p, err
}

// completions come from a build for this machine, since only that can run.
func (b builder) completions() (map[string][]byte, error) {
	path, err := b.compile(target{runtime.GOOS, runtime.GOARCH})
	if err != nil {
		return nil, err
	}
	scripts := map[string][]byte{}
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		cmd := exec.Command(path, "completion", shell)
		cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "MOOT_") })
		if scripts[shell], err = output(cmd); err != nil {
			return nil, err
		}
	}
	return scripts, nil
}

var licenceFile = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)([-_][\w-]+)?(\.(md|txt))?$`)

// notices joins the licences of the linked modules, which ask to go with every copy.
func notices(t target) ([]byte, error) {
	listed, err := output(goFor(t, "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}{{end}}{{end}}", "./cmd/moot"))
	if err != nil {
		return nil, err
	}
	text := []byte("moot contains these Go modules, whose sources \"go mod download\" fetches, and Go's\n" +
		"standard library, whose licence is that of the golang.org/x modules below.\n")
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(string(listed)))) {
		name, dir, isModule := strings.Cut(strings.TrimSpace(line), "\t")
		if !isModule {
			continue
		}
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return e.IsDir() || !licenceFile.MatchString(e.Name()) })
		if len(entries) == 0 {
			return nil, fmt.Errorf("%s has no licence file in %s: find out whether it may be shipped", name, dir)
		}
		for _, entry := range entries {
			licence, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			if err != nil {
				return nil, err
			}
			text = fmt.Appendf(text, "\n==== %s: %s\n\n%s", name, entry.Name(), licence)
		}
	}
	return text, nil
}
