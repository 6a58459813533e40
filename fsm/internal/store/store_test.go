package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
)

var numbers = SwarmTable[Ref](202)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, cfg Config) *Store {
	t.Helper()
	s, err := Open(cfg)
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func update(t *testing.T, s *Store, fn func(*Tx)) {
	t.Helper()
	must(t, s.Update(s.Progress().Applied+1, func(tx *Tx) error { fn(tx); return nil }))
}

func fill(t *testing.T, s *Store, from, to uint64) {
	t.Helper()
	update(t, s, func(tx *Tx) {
		for n := from; n < to; n++ {
			numbers.Insert(tx, K().Uint(n), &Ref{fmt.Sprint("value ", n*n)})
		}
	})
}

func count(t *testing.T, s *Store) (n int) {
	t.Helper()
	must(t, s.Dump(func(_, _ []byte) { n++ }))
	return n
}

func damage(t *testing.T, dir string) string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(dir, "*.sst"))
	must(t, err)
	largest, size := "", int64(0)
	for _, file := range files {
		info, err := os.Stat(file)
		if must(t, err); info.Size() > size {
			largest, size = file, info.Size()
		}
	}
	return damageFile(t, largest)
}

func damageFile(t *testing.T, file string) string {
	t.Helper()
	data, err := os.ReadFile(file)
	must(t, err)
	data[len(data)/3] ^= 4
	must(t, os.Remove(file)) // it may be a hard link
	must(t, os.WriteFile(file, data, 0o600))
	return file
}

func TestShortLivedKeysNeverReachPebble(t *testing.T) {
	s := open(t, Config{Dir: t.TempDir()})
	fill(t, s, 0, 100)
	update(t, s, func(tx *Tx) {
		for key := range numbers.Scan(tx, nil) {
			numbers.Delete(tx, Key(key))
		}
	})
	if s.overlay.bytes != 0 {
		t.Errorf("%d bytes wait to be written out", s.overlay.bytes)
	}
}

func TestHeadOfAQueueIsFoundWithoutCrossingTombstones(t *testing.T) {
	s := open(t, Config{Dir: "state", FS: vfs.NewMem(), OverlayBytes: 20_000})
	fill(t, s, 1<<20, 1<<20+5000)
	for i := range uint64(4000) {
		update(t, s, func(tx *Tx) {
			if i%3 == 0 { // urgent work keeps arriving in front of the tombstones
				numbers.Insert(tx, K().Uint(i), &Ref{})
			}
		})
		update(t, s, func(tx *Tx) {
			key, _ := numbers.First(tx, nil)
			numbers.Delete(tx, Key(key))
			if tx.cursor.iter == nil {
				return
			}
			if steps := tx.cursor.iter.Stats().ForwardStepCount[pebble.InternalIterCall]; steps > 8 {
				t.Errorf("taking item %d cost %d steps", i, steps)
			}
		})
	}
}

func TestDamageMetWhileReadingIsFatalAndNamesTheFile(t *testing.T) {
	reads := map[string]func(*Tx){
		"get": func(tx *Tx) {
			for n := range uint64(20_000) {
				numbers.Get(tx, K().Uint(n))
			}
		},
		"scan": func(tx *Tx) {
			for range numbers.Scan(tx, nil) {
				continue
			}
		},
	}
	for name, read := range reads {
		t.Run(name, func(t *testing.T) {
			var reports atomic.Int32
			cfg := Config{Dir: t.TempDir(), OnFatal: func(error) { reports.Add(1) }}
			s := open(t, cfg)
			fill(t, s, 0, 20_000)
			must(t, s.Close())
			file := damage(t, s.path(currentDir))

			s = open(t, cfg)
			err := s.View(func(tx *Tx) error {
				t.Errorf("the handler's outcome was %v", tx.Try(func() error { read(tx); return nil }))
				return nil
			})
			if err == nil || !strings.Contains(err.Error(), file) {
				t.Fatalf("error %v does not name %s", err, file)
			}
			if again := s.Update(9, func(*Tx) error { return nil }); !errors.Is(again, err) || reports.Load() != 1 {
				t.Errorf("after the fault: error %v, %d reports", again, reports.Load())
			}
		})
	}
}

func TestFailedFlushIsFatalAndDoesNotHang(t *testing.T) {
	for _, suffix := range []string{".sst", "MANIFEST"} {
		var full atomic.Bool
		files := errorfs.Wrap(vfs.NewMem(), errorfs.InjectorFunc(func(op errorfs.Op) error {
			if full.Load() && op.Kind.ReadOrWrite() == errorfs.OpIsWrite && strings.Contains(op.Path, suffix) {
				return &os.PathError{Op: "write", Path: op.Path, Err: errors.New("no space left")}
			}
			return nil
		}))
		fatal := make(chan error, 1)
		s := open(t, Config{Dir: "state", FS: files, OnFatal: func(err error) { fatal <- err }})
		fill(t, s, 0, 10)
		full.Store(true)
		if err := s.Flush(); err == nil || !strings.Contains(err.Error(), suffix) || !errors.Is(<-fatal, err) {
			t.Errorf("flush without room for %s: %v", suffix, err)
		}
		full.Store(false)
	}
}

func TestVerifyFindsDamageAndLeavesTheStoreAlive(t *testing.T) {
	s := open(t, Config{Dir: t.TempDir()})
	fill(t, s, 0, 20_000)
	dir := filepath.Join(t.TempDir(), "checkpoint")
	_, err := s.Checkpoint(dir)
	must(t, err)
	before, _ := filepath.Glob(filepath.Join(dir, "*"))
	must(t, s.Verify(dir))
	if after, _ := filepath.Glob(filepath.Join(dir, "*")); !slices.Equal(before, after) {
		t.Errorf("Verify turned %v into %v", before, after)
	}
	file := damage(t, dir)
	if err := s.Verify(dir); err == nil || !strings.Contains(err.Error(), file) {
		t.Errorf("error %v does not name %s", err, file)
	}
	if s.Verify(t.TempDir()) == nil || s.Replace(t.TempDir()) == nil {
		t.Error("an empty folder passed for a checkpoint")
	}
	if n := count(t, s); n != 20_000 {
		t.Errorf("%d rows are left", n)
	}
}

func TestCrashDuringReplaceLeavesTheOldStateOrTheNew(t *testing.T) {
	mem := vfs.NewCrashableMem()
	source := open(t, Config{Dir: "/source", FS: mem})
	fill(t, source, 0, 7)
	_, err := source.Checkpoint("/checkpoint")
	must(t, err)

	crashes := make(chan *vfs.MemFS, 1000)
	var replacing atomic.Bool
	s := open(t, Config{Dir: "/state", FS: errorfs.Wrap(mem, errorfs.InjectorFunc(func(op errorfs.Op) error {
		if replacing.Load() && op.Kind.ReadOrWrite() == errorfs.OpIsWrite {
			crashes <- mem.CrashClone(vfs.CrashCloneCfg{})
		}
		return nil
	}))})
	fill(t, s, 0, 3)
	must(t, s.Flush())
	replacing.Store(true)
	must(t, s.Replace("/checkpoint"))
	replacing.Store(false)
	crashes <- mem.CrashClone(vfs.CrashCloneCfg{})

	var found []int
	for range len(crashes) {
		after := open(t, Config{Dir: "/state", FS: <-crashes})
		found = append(found, count(t, after))
		must(t, after.Close())
	}
	if got := slices.Compact(found); !slices.Equal(got, []int{3, 7}) {
		t.Errorf("rows after each crash: %v", got)
	}
}

func TestReadsAndAnswersCannotWrite(t *testing.T) {
	s := open(t, Config{Dir: t.TempDir()})
	write := func(tx *Tx) error { numbers.Put(tx, K(), &Ref{}); return nil }
	if s.View(write) == nil {
		t.Error("View wrote")
	}
	update(t, s, func(tx *Tx) {
		if tx.Look(func() error { return write(tx) }) == nil {
			t.Error("Look wrote")
		}
	})
	if n := count(t, s); n != 0 {
		t.Errorf("%d rows", n)
	}
}

func TestMarksDoNotDependOnSkippedIndexes(t *testing.T) {
	every, some := &Progress{}, &Progress{}
	for index := uint64(1); index <= 20*MarkEvery+3; index++ {
		var journal []change
		if index%700 == 0 || index == 19*MarkEvery || index == 20*MarkEvery+3 {
			journal = []change{{kind: changePut, key: fmt.Sprint(index)}}
			some = some.after(index, journal)
		}
		every = every.after(index, journal)
	}
	if len(every.Marks) != marksKept || !slices.Equal(every.Marks, some.Marks) {
		t.Errorf("marks differ:\n%v\n%v", every.Marks, some.Marks)
	}
}

type remarked struct{ text, remark string }

func (r *remarked) Fields(c *Codec) {
	String(c, 1, &r.text)
	Remark(c, 2, &r.remark)
}

func TestHashCoversAllButRemarks(t *testing.T) {
	table := SwarmTable[remarked](203)
	hash := func(r remarked) uint64 {
		s := open(t, Config{Dir: "state", FS: vfs.NewMem()})
		update(t, s, func(tx *Tx) {
			if table.Put(tx, nil, &r); *table.Get(tx, nil) != r {
				t.Errorf("%v did not come back", r)
			}
		})
		return s.Progress().Hash
	}
	if first := hash(remarked{"a", "old words"}); first != hash(remarked{"a", "other"}) || first == hash(remarked{"b", "old words"}) {
		t.Error("the hash should follow the text, and not the remark")
	}
}

func TestBulkTablesGetFilesOfTheirOwn(t *testing.T) {
	s := open(t, Config{Dir: "state", FS: vfs.NewMem()})
	update(t, s, func(tx *Tx) {
		tx.Bind(1)
		testTables[0].Put(tx, nil, &Ref{})
	})
	fill(t, s, 0, 5000)
	must(t, s.Flush())
	levels, err := s.disk.db.SSTables()
	must(t, err)
	if files := len(slices.Concat(levels...)); files != 3 {
		t.Errorf("%d files hold the progress, the bulk table and what follows it", files)
	}
}
