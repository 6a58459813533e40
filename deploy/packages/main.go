// Command packages is "make dist": it builds moot's archives, Debian packages and
// checksums. The same sources, version and Go release give the same bytes on any
// machine. It runs in the root of the checkout.
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// target is an operating system and a processor, by Go's names. Debian has the
// same names for these processors.
type target struct{ os, arch string }

func (t target) String() string { return t.os + "/" + t.arch }

var allTargets = []target{
	{"linux", "amd64"}, {"linux", "arm64"},
	{"darwin", "amd64"}, {"darwin", "arm64"},
	{"windows", "amd64"}, {"windows", "arm64"},
}

func main() {
	version := flag.String("version", "", "the release, such as v1.2.3 (from git)")
	targets := flag.String("targets", "", "such as linux/amd64,darwin/arm64 (all)")
	out := flag.String("out", "dist", "the folder to write to")
	flag.Parse()
	if err := run(*version, *targets, *out); err != nil {
		fmt.Fprintln(os.Stderr, "make dist:", err)
		os.Exit(1)
	}
}

func run(version, targetList, out string) error {
	targets, err := parseTargets(targetList)
	if err != nil {
		return err
	}
	r := release{source: os.DirFS(".")}
	if r.version, r.time, err = identify(".", version, os.Getenv("SOURCE_DATE_EPOCH")); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "moot-dist-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	fmt.Println("building moot", r.version)
	b := builder{version: r.version, dir: scratch}
	if r.completions, err = b.completions(); err != nil {
		return err
	}
	return r.write(out, targets, b.program)
}

func parseTargets(list string) (targets []target, err error) {
	for _, word := range strings.Fields(strings.ReplaceAll(list, ",", " ")) {
		i := slices.IndexFunc(allTargets, func(t target) bool { return t.String() == word })
		if i < 0 {
			return nil, fmt.Errorf("TARGETS has %q: choose from %v", word, allTargets)
		}
		if !slices.Contains(targets, allTargets[i]) {
			targets = append(targets, allTargets[i])
		}
	}
	if len(targets) == 0 {
		return allTargets, nil
	}
	return targets, nil
}

// write puts the checksums last, so that a run that failed leaves none.
func (r release) write(out string, targets []target, build func(target) (program, error)) error {
	sumsFile := filepath.Join(out, "SHA256SUMS")
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	if err := os.Remove(sumsFile); err != nil && !os.IsNotExist(err) {
		return err
	}
	sums := map[string][sha256.Size]byte{}
	for _, t := range targets {
		p, err := build(t)
		if err != nil {
			return err
		}
		packages, err := r.pack(t, p)
		if err != nil {
			return fmt.Errorf("pack %s: %w", t, err)
		}
		for _, f := range packages {
			path := filepath.Join(out, f.name)
			if err := os.WriteFile(path, f.data, f.mode); err != nil {
				return err
			}
			sums[f.name] = sha256.Sum256(f.data)
			fmt.Println(path)
		}
	}
	var list []byte
	for _, name := range slices.Sorted(maps.Keys(sums)) {
		list = fmt.Appendf(list, "%x  %s\n", sums[name], name)
	}
	fmt.Println(sumsFile)
	return os.WriteFile(sumsFile, list, plain)
}
