package store

import (
	"context"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
)

func TestDamageInALargeValueIsFoundWithoutPebblesSearch(t *testing.T) {
	cfg := Config{Dir: t.TempDir()}
	s, noise := open(t, cfg), make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for range 2 {
		update(t, s, func(tx *Tx) { numbers.Put(tx, K().Uint(1), &Ref{string(noise)}) })
		must(t, s.Flush())
	}
	must(t, s.disk.db.Compact(context.Background(), []byte{0}, []byte{255, 255}, false))
	checkpoint := filepath.Join(t.TempDir(), "checkpoint")
	_, err := s.Checkpoint(checkpoint)
	must(t, err)
	must(t, s.Verify(checkpoint))
	must(t, s.Close())

	damageLargest := func(dir string) (largest string) {
		t.Helper()
		files, err := filepath.Glob(filepath.Join(dir, "*.sst"))
		must(t, err)
		for _, file := range files {
			if info, err := s.cfg.FS.Stat(file); err == nil && info.Size() > 1<<20 {
				return damageFile(t, file)
			}
		}
		t.Fatalf("none of %q holds the value", files)
		return ""
	}
	live, kept := damageLargest(s.path(currentDir)), damageLargest(checkpoint)
	s = open(t, cfg)
	for file, err := range map[string]error{
		kept: s.Verify(checkpoint),
		live: s.View(func(tx *Tx) error { numbers.Get(tx, K().Uint(1)); return nil }),
	} {
		if err == nil || !strings.Contains(err.Error(), file+" is damaged") || !strings.Contains(err.Error(), "has a wrong checksum") {
			t.Errorf("reading %s: %v", file, err)
		}
	}
}
