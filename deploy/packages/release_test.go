package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var sample = release{
	version: "v1.2.3-rc.1", time: time.Date(2026, 3, 4, 5, 6, 8, 0, time.UTC), source: os.DirFS("../.."),
	completions: map[string][]byte{"bash": []byte("for bash"), "powershell": []byte("for PowerShell")},
}

// standIn takes the place of a cross-compile, which lasts minutes.
func standIn(t target) (program, error) {
	return program{binary: []byte("program for " + t.String() + "\r\n"), notices: []byte("licences")}, nil
}

func untar(t *testing.T, data []byte) fs.FS {
	files := fstest.MapFS{}
	r := tar.NewReader(must(gzip.NewReader(bytes.NewReader(data))))
	for header, err := r.Next(); !errors.Is(err, io.EOF); header, err = r.Next() {
		if must(header, err).Uid != 0 || header.Gid != 0 || !header.ModTime.Equal(sample.time) {
			t.Errorf("the builder shows in %+v", header)
		}
		files[strings.TrimPrefix(header.Name, "./")] = &fstest.MapFile{Data: must(io.ReadAll(r)), Mode: header.FileInfo().Mode()}
	}
	return files
}

func unar(data []byte) (members [][]byte) {
	for rest := data[len("!<arch>\n"):]; len(rest) > 0; {
		size := must(strconv.Atoi(strings.TrimSpace(string(rest[48:58]))))
		members, rest = append(members, rest[60:60+size]), rest[60+size+size%2:]
	}
	return members
}

func holds(t *testing.T, files fs.FS, name string, mode fs.FileMode, text string) {
	t.Helper()
	data, err := fs.ReadFile(files, name)
	if err != nil || !strings.Contains(string(data), text) || must(fs.Stat(files, name)).Mode() != mode {
		t.Errorf("%s should have mode %v and %q: %.300q, %v", name, mode, text, data, err)
	}
}

func TestEveryTargetIsPacked(t *testing.T) {
	out, again := t.TempDir(), t.TempDir()
	backwards := slices.Clone(allTargets)
	slices.Reverse(backwards)
	if err := errors.Join(sample.write(out, allTargets, standIn), sample.write(again, backwards, standIn)); err != nil {
		t.Fatal(err)
	}
	sums := string(must(os.ReadFile(filepath.Join(out, "SHA256SUMS"))))
	if other := string(must(os.ReadFile(filepath.Join(again, "SHA256SUMS")))); sums != other || strings.Count(sums, "\n") != 8 {
		t.Fatalf("two runs should give the same 8 files:\n%s\n%s", sums, other)
	}
	read := func(name string) []byte {
		data := must(os.ReadFile(filepath.Join(out, name)))
		if !strings.Contains(sums, fmt.Sprintf("%x  %s\n", sha256.Sum256(data), name)) {
			t.Errorf("%s has no right checksum", name)
		}
		return data
	}
	for _, target := range allTargets {
		name, binary := "moot_1.2.3-rc.1_"+target.os+"_"+target.arch, string(must(standIn(target)).binary)
		var files fs.FS
		if target.os == "windows" {
			data := read(name + ".zip")
			files = must(zip.NewReader(bytes.NewReader(data), int64(len(data))))
			holds(t, files, name+"/moot.exe", executable, binary)
			holds(t, files, name+"/completions/moot.ps1", plain, "for PowerShell")
		} else {
			files = untar(t, read(name+".tar.gz"))
			holds(t, files, name+"/moot", executable, binary)
			holds(t, files, name+"/completions/moot.bash", plain, "for bash")
		}
		holds(t, files, name+"/LICENSE", plain, "Apache License")
		holds(t, files, name+"/NOTICES", plain, "licences")
		if target.os == "linux" {
			holds(t, files, name+"/systemd/moot.service", plain, "ExecStart=")
			deb := unar(read(name + ".deb"))
			holds(t, untar(t, deb[1]), "control", plain, "Version: 1.2.3~rc.1-1\nArchitecture: "+target.arch+"\n")
			holds(t, untar(t, deb[2]), "usr/bin/moot", executable, binary)
		}
	}

	broken := errors.New("no compiler")
	err := sample.write(out, allTargets, func(target) (program, error) { return program{}, broken })
	if _, stale := os.Stat(filepath.Join(out, "SHA256SUMS")); !errors.Is(err, broken) || stale == nil {
		t.Errorf("a failed run gave %v, and should leave no checksums", err)
	}
}

func TestScriptsFromACheckoutOnWindowsStillRun(t *testing.T) {
	c := contents{source: fstest.MapFS{"prerm": {Data: []byte("#!/bin/sh\r\nset -eu\r\n")}}}
	if c.copyText("prerm", executable, "prerm"); c.err != nil || string(c.files[0].data) != "#!/bin/sh\nset -eu\n" {
		t.Errorf("got %q, %v", c.files[0].data, c.err)
	}
}

func TestTargets(t *testing.T) {
	for list, want := range map[string]string{
		"":                                      fmt.Sprint(allTargets),
		"darwin/arm64, linux/amd64 linux/amd64": "[darwin/arm64 linux/amd64]",
	} {
		if got := fmt.Sprint(must(parseTargets(list))); got != want {
			t.Errorf("%q gives %s", list, got)
		}
	}
	if _, err := parseTargets("macos/arm64"); err == nil || !strings.Contains(err.Error(), "darwin/arm64") {
		t.Errorf("an unknown target gives %v", err)
	}
}

func TestVersionsOutsideACheckout(t *testing.T) {
	dir := t.TempDir()
	for given, want := range map[string][2]string{
		"":                                     {"v0.0.0-unknown", "0.0.0~unknown-1"},
		"1.2.3":                                {"v1.2.3", "1.2.3-1"},
		"v1.2.3+my-build":                      {"v1.2.3+my-build", "1.2.3+my.build-1"},
		"v1.2.4-0.20260304050608-0123456789ab": {"v1.2.4-0.20260304050608-0123456789ab", "1.2.4~0.20260304050608.0123456789ab-1"},
	} {
		version, at, err := identify(dir, given, "1772600768")
		if err != nil || [2]string{version, debianVersion(version)} != want || !at.Equal(sample.time) {
			t.Errorf("%q gives %s, %s, %v, %v", given, version, debianVersion(version), at, err)
		}
	}
	for _, bad := range []string{"v1.2", "latest", "v1.2.3 -X a=b", "../v1.2.3", "v1.2.3_1"} {
		if _, _, err := identify(dir, bad, ""); err == nil || !strings.Contains(err.Error(), "v1.2.3-rc.1") {
			t.Errorf("%q gives %v", bad, err)
		}
	}
	if _, _, err := identify(dir, "", "yesterday"); err == nil {
		t.Error("a time that is no number is accepted")
	}
}
