package store

import (
	"errors"
	"flag"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// Flags on the command line are parsed later, and win.
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true"), flag.Set("rapid.steps", "60")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// Neighbouring ids, so that one table's end is the other's start.
var testTables = [2]Table[Ref, *Ref]{DomainTable[Ref](200), DomainTable[Ref](201)}

type row struct {
	domain Domain
	table  int
	key    string
}

type plainMap map[row]string

// step is one call on a table, or a group of calls that is kept or undone.
type step struct {
	kind  string
	row   row
	value string
	inner []step
}

func drawSteps(t *rapid.T, depth int) []step {
	kinds := []string{"put", "put", "insert", "insert", "insert", "delete", "pop", "get", "rising", "scan", "after", "drop"}
	if depth > 0 {
		kinds = append(kinds, "keep", "undo", "panic")
	}
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) step {
		s := step{kind: rapid.SampledFrom(kinds).Draw(t, "kind"), value: rapid.StringMatching("[a-z]{0,3}").Draw(t, "value")}
		s.row = row{Domain(rapid.IntRange(1, 2).Draw(t, "domain")), rapid.IntRange(0, 1).Draw(t, "table"),
			string(rapid.SliceOfN(rapid.SampledFrom([]byte{0, 'a', 0xff}), 0, 3).Draw(t, "key"))}
		if s.kind == "keep" || s.kind == "undo" || s.kind == "panic" {
			s.inner = drawSteps(t, depth-1)
		}
		return s
	}), 1, 12).Draw(t, "steps")
}

func (m plainMap) under(r row) (keys []string) {
	for k := range m {
		if k.domain == r.domain && k.table == r.table && strings.HasPrefix(k.key, r.key) {
			keys = append(keys, k.key)
		}
	}
	slices.Sort(keys)
	return keys
}

// run does the steps on both the store and the map, and returns what differed.
func (m plainMap) run(tx *Tx, steps []step) (wrong []step) {
	for _, s := range steps {
		tx.Bind(s.row.domain)
		table, key := testTables[s.row.table], Key(s.row.key)
		value, exists := m[s.row]
		at := func(key string) row { return row{s.row.domain, s.row.table, key} }
		good := true
		switch s.kind {
		case "put", "insert":
			if exists || s.kind == "put" {
				table.Put(tx, key, &Ref{s.value})
			} else {
				table.Insert(tx, key, &Ref{s.value})
			}
			m[s.row] = s.value
		case "delete":
			table.Delete(tx, key)
			delete(m, s.row)
		case "pop":
			rest, got := table.First(tx, key)
			want := m.under(s.row)
			if good = (got != nil) == (len(want) > 0); good && got != nil {
				good = s.row.key+string(rest) == want[0]
				table.Delete(tx, Key(want[0]))
				delete(m, at(want[0]))
			}
		case "get", "rising":
			get := table.Get
			if s.kind == "rising" {
				get = table.GetRising
			}
			got := get(tx, key)
			good = (got != nil) == exists && (got == nil || got.ID == value)
		case "scan", "after":
			var got []string
			rows, prefix, want := table.Scan(tx, key), s.row.key, m.under(s.row)
			if s.kind == "after" && s.row.key != "" {
				rows, prefix = table.After(tx, nil, Parts(key)), ""
				want = slices.DeleteFunc(m.under(at("")), func(k string) bool { return k <= s.row.key })
			}
			for rest, r := range rows {
				got = append(got, prefix+string(rest))
				good = good && r.ID == m[at(prefix+string(rest))]
			}
			good = good && slices.Equal(got, want)
		case "drop":
			table.Drop(tx, key)
			for _, k := range m.under(s.row) {
				delete(m, at(k))
			}
		default:
			inner := maps.Clone(m)
			err := tx.Try(func() error {
				wrong = append(wrong, inner.run(tx, s.inner)...)
				switch s.kind {
				case "panic":
					panic("on purpose")
				case "undo":
					return errors.New("on purpose")
				}
				return nil
			})
			if good = (err == nil) == (s.kind == "keep"); err == nil {
				clear(m)
				maps.Copy(m, inner)
			}
		}
		if !good {
			wrong = append(wrong, s)
		}
	}
	return wrong
}

func TestStoreBehavesLikeAMapWheneverItIsWrittenOut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		must := func(err error) {
			if err != nil {
				t.Fatal(err)
			}
		}
		cfg := Config{Dir: "state", FS: vfs.NewMem()}
		s, err := Open(cfg)
		must(err)
		defer func() { must(s.Close()) }()
		steady, err := Open(Config{Dir: "state", FS: vfs.NewMem(), OverlayBytes: 1 << 30})
		must(err)
		defer func() { must(steady.Close()) }()

		model, index := plainMap{}, uint64(0)
		check := func(m plainMap, steps []step) func(*Tx) error {
			return func(tx *Tx) error {
				if wrong := m.run(tx, steps); wrong != nil {
					t.Errorf("the store differs from a map at %+v", wrong)
				}
				return nil
			}
		}
		update := func(t *rapid.T) {
			steps := drawSteps(t, 2)
			index += uint64(rapid.IntRange(1, 2*MarkEvery).Draw(t, "index"))
			must(steady.Update(index, check(maps.Clone(model), steps)))
			must(s.Update(index, check(model, steps)))
		}
		t.Repeat(map[string]func(*rapid.T){
			"update": update, "update again": update, "update once more": update,
			"rehearse":  func(t *rapid.T) { must(s.Rehearse(check(maps.Clone(model), drawSteps(t, 1)))) },
			"write out": func(*rapid.T) { must(s.writeOut()) },
			"reopen": func(t *rapid.T) {
				if rapid.IntRange(0, 5).Draw(t, "often") == 5 {
					must(s.Close())
					s, err = Open(cfg)
					must(err)
				}
			},
			"": func(t *rapid.T) {
				if a, b := s.Progress(), steady.Progress(); a.Applied != index || a.Hash != b.Hash || !slices.Equal(a.Marks, b.Marks) {
					t.Fatalf("progress is %+v, but %+v without write-outs", a, b)
				}
			},
		})
		for _, r := range []row{{1, 0, ""}, {1, 1, ""}, {2, 0, ""}, {2, 1, ""}} {
			must(s.View(check(model, []step{{kind: "scan", row: r}})))
		}
	})
}
