package datadir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
)

func open(t *testing.T, path string) *Dir {
	t.Helper()
	d, err := Open(path)
	must(t, err)
	t.Cleanup(func() { must(t, d.Close()) })
	return d
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("error %v does not mention %q", err, part)
		}
	}
}

// tree describes everything under root: modes and contents.
func tree(t *testing.T, root string) map[string]string {
	t.Helper()
	found := map[string]string{}
	must(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		var content []byte
		if !info.IsDir() {
			content, err = os.ReadFile(path)
		}
		found[path] = info.Mode().String() + string(content)
		return err
	}))
	return found
}

func wantTree(t *testing.T, root string, want map[string]string) {
	t.Helper()
	if got := tree(t, root); !reflect.DeepEqual(got, want) {
		t.Fatalf("the folder changed:\n got %q\nwant %q", got, want)
	}
}

func TestNewFolderIsPrivateAndOpensAgain(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a", "b")
	d := open(t, path)
	if !d.Fresh() {
		t.Error("a new folder is not fresh")
	}
	must(t, d.SaveOwnerToken("moot_token"))
	for name, want := range map[string]fs.FileMode{".": 0o700, OwnerTokenFile: 0o600} {
		info, err := os.Stat(filepath.Join(path, name))
		must(t, err)
		if runtime.GOOS != "windows" && info.Mode().Perm() != want {
			t.Errorf("%s has mode %v, want %v", name, info.Mode().Perm(), want)
		}
	}
	must(t, d.Close())
	if open(t, path).Fresh() {
		t.Error("a used folder is fresh")
	}
}

func TestSecondNodeIsRefused(t *testing.T) {
	path := t.TempDir()
	open(t, path)
	before := tree(t, path)
	_, err := Open(path)
	wantError(t, err, path, "--data")
	if !errors.Is(err, ErrLocked) {
		t.Errorf("%v is not ErrLocked", err)
	}
	wantTree(t, path, before)
}

func TestForeignFolderIsLeftUntouched(t *testing.T) {
	path := t.TempDir()
	file := filepath.Join(path, "thesis.txt")
	must(t, os.WriteFile(file, []byte("mine"), 0o644))
	before := tree(t, path)
	_, err := Open(path)
	wantError(t, err, path, "thesis.txt", "--data")
	_, err = Open(file)
	wantError(t, err, file, "is a file")
	_, err = Open(filepath.Join(file, "below"))
	wantError(t, err, file, "--data")
	wantTree(t, path, before)
}

func TestNewerFormatNamesTheRelease(t *testing.T) {
	d := open(t, t.TempDir())
	must(t, formatRecord.Save(d, format{Version: formatVersion + 1, Release: "9.4.0"}))
	must(t, d.Close())
	before := tree(t, d.Path())
	_, err := Open(d.Path())
	wantError(t, err, d.Path(), "9.4.0")
	wantTree(t, d.Path(), before)
}

func TestFirstFormatStillOpens(t *testing.T) {
	path := t.TempDir()
	must(t, os.WriteFile(filepath.Join(path, "moot.format"), []byte("{\"version\":1,\"release\":\"0.1.0\"}\ncrc32 0cfb08f2\n"), 0o600))
	if open(t, path).Fresh() {
		t.Error("a stored folder is fresh")
	}
}

func TestCrashDuringFirstStartIsHarmless(t *testing.T) {
	path := t.TempDir()
	leftover := filepath.Join(path, halfWrittenPrefix+"123")
	must(t, os.WriteFile(leftover, []byte(`{"vers`), 0o600))
	must(t, os.WriteFile(filepath.Join(path, lockFile), nil, 0o600))
	if !open(t, path).Fresh() {
		t.Error("the folder is not fresh")
	}
	if _, err := os.Stat(leftover); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the half-written file is still there: %v", err)
	}
}

func TestDiscardLeavesNothingBehind(t *testing.T) {
	for _, below := range []string{"", "new/deeper"} {
		root := t.TempDir()
		must(t, os.Chmod(root, 0o755))
		must(t, os.Mkdir(filepath.Join(root, "lost+found"), 0o700))
		before := tree(t, root)
		d := open(t, filepath.Join(root, below))
		must(t, d.SaveOwnerToken("moot_token"))
		must(t, os.MkdirAll(filepath.Join(d.RaftPath(), "snapshots"), 0o700))
		must(t, d.Discard())
		wantTree(t, root, before)
	}
}

func TestDiscardSparesAnEarlierNode(t *testing.T) {
	first := open(t, t.TempDir())
	must(t, first.SaveOwnerToken("moot_token"))
	must(t, first.Close())
	before := tree(t, first.Path())
	must(t, open(t, first.Path()).Discard())
	must(t, first.Discard()) // It no longer holds the lock.
	wantTree(t, first.Path(), before)
}

func TestSpace(t *testing.T) {
	free, total, err := open(t, t.TempDir()).Space()
	if err != nil || free == 0 || free > total {
		t.Fatalf("Space() = %d, %d, %v", free, total, err)
	}
}

func TestDefault(t *testing.T) {
	home, elsewhere := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for _, c := range []struct{ system, xdg, local, want string }{
		{"linux", "", "", home + "/.local/state/moot"},
		{"linux", "relative", elsewhere, home + "/.local/state/moot"},
		{"linux", elsewhere, "", elsewhere + "/moot"},
		{"darwin", "", "", home + "/Library/Application Support/moot/node"},
		{"windows", "", elsewhere, elsewhere + "/moot/node"},
		{"windows", "", "", home + "/AppData/Local/moot/node"},
	} {
		t.Setenv("XDG_STATE_HOME", c.xdg)
		t.Setenv("LOCALAPPDATA", c.local)
		if got, err := defaultOn(c.system); err != nil || got != filepath.Clean(c.want) {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
	t.Setenv("HOME", "")
	t.Setenv("USERPROFILE", "")
	_, err := Default()
	wantError(t, err, "--data")
}
