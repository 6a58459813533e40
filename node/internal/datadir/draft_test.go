package datadir

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

var rebuiltFiles = []string{"a", "b", "c"}

func fillWith(text string) func(*Dir) error {
	return func(d *Dir) (err error) {
		for _, name := range rebuiltFiles {
			err = errors.Join(err, d.WriteFile(name, []byte(text)))
		}
		return err
	}
}

func filled(t *testing.T, path, text string) *Dir {
	t.Helper()
	d, err := Open(path)
	if err == nil {
		err = fillWith(text)(d)
	}
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func opensWith(t *testing.T, path, text string) {
	t.Helper()
	d, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	for _, name := range rebuiltFiles {
		if got, err := os.ReadFile(filepath.Join(path, name)); string(got) != text || d.HasDraft() {
			t.Errorf("%s in %s is %q, want %q (%v)", name, path, got, text, err)
		}
	}
}

func TestAFailedRebuildChangesNothing(t *testing.T) {
	d, full := filled(t, t.TempDir(), "old"), errors.New("disk full")
	if err := d.Rebuild("kept", func(draft *Dir) error { return errors.Join(fillWith("new")(draft), full) }); !errors.Is(err, full) {
		t.Fatal(err)
	}
	_ = d.Close()
	opensWith(t, d.Path(), "old")
}

func TestOpenFinishesARebuildThatWasCutAtAnyStep(t *testing.T) {
	for steps := range 2*len(rebuiltFiles) + 2 {
		d := filled(t, t.TempDir(), "old")
		next, kept := filled(t, filepath.Join(d.Path(), nextPrefix+"kept"), "new"), filepath.Join(d.Path(), "kept")
		err := errors.Join(next.Close(), os.Remove(next.lock.Path()))
		names := slices.Concat(rebuiltFiles, []string{formatRecord.File})
		for step := range steps {
			if name := names[step/2]; step%2 == 0 && name != formatRecord.File {
				err = errors.Join(err, d.setAside(name, kept))
			} else {
				err = errors.Join(err, os.Rename(filepath.Join(next.Path(), name), filepath.Join(d.Path(), name)))
			}
		}
		if err = errors.Join(err, d.Close()); err != nil {
			t.Fatal(err)
		}
		opensWith(t, d.Path(), "new")
		opensWith(t, kept, "old")
	}
}
