package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
)

// earliest is the first time that a zip file can hold.
var earliest = time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)

// identify gives a release's version, and the time of every file in it. What is
// not given comes from the checkout in dir, if it is one.
func identify(dir, version, epoch string) (string, time.Time, error) {
	if version != "" {
		given := version
		if version = "v" + strings.TrimPrefix(given, "v"); !isWhole(version) {
			return "", time.Time{}, fmt.Errorf("VERSION is %q: write it as v1.2.3 or v1.2.3-rc.1", given)
		}
	}
	described, at := "v0.0.0-unknown", earliest
	_, noGit := exec.LookPath("git")
	// Sources that were unpacked inside another repository must not take its version.
	if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil && noGit == nil {
		if described, at, err = describe(dir); err != nil {
			return "", time.Time{}, err
		}
	}
	if epoch != "" {
		seconds, err := strconv.ParseUint(epoch, 10, 32)
		if err != nil {
			return "", time.Time{}, fmt.Errorf("SOURCE_DATE_EPOCH is %q: give seconds since 1970", epoch)
		}
		at = time.Unix(max(int64(seconds), earliest.Unix()), 0).UTC()
	}
	return cmp.Or(version, described), at, nil
}

// isWhole refuses the short forms, such as v1.2, that the package semver allows.
func isWhole(version string) bool {
	return semver.IsValid(version) && semver.Canonical(version)+semver.Build(version) == version
}

// describe names a commit as Go does: by its tag, or else by a pseudo-version
// that sorts after the last tag.
func describe(dir string) (version string, at time.Time, err error) {
	git := func(args ...string) []string {
		var out []byte
		if err == nil {
			out, err = output(exec.Command("git", append([]string{"-C", dir}, args...)...))
		}
		return strings.Fields(string(out))
	}
	head := git("log", "-1", "--no-show-signature", "--format=%H %ct")
	own, earlier := highest(git("tag", "--points-at", "HEAD")), highest(git("tag", "--merged", "HEAD"))
	changes := git("status", "--porcelain")
	if err != nil {
		return "", at, err
	}
	seconds, err := strconv.ParseInt(head[1], 10, 64)
	at = time.Unix(seconds, 0).UTC()
	version = cmp.Or(own, module.PseudoVersion(semver.Major(earlier), earlier, at, head[0][:12]))
	if len(changes) > 0 {
		version += "+dirty"
	}
	return version, at, err
}

func highest(tags []string) string {
	tags = slices.DeleteFunc(tags, func(tag string) bool { return semver.Canonical(tag) != tag })
	return slices.MaxFunc(append(tags, ""), semver.Compare)
}

// debianVersion keeps the order of versions: to dpkg only a tilde sorts before
// the end, and a hyphen starts the package's own revision.
func debianVersion(version string) string {
	upstream, build := strings.TrimPrefix(semver.Canonical(version), "v"), semver.Build(version)
	return strings.ReplaceAll(strings.Replace(upstream, "-", "~", 1)+build, "-", ".") + "-1"
}
