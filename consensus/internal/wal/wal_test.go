package wal

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hashicorp/raft"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string) *Log {
	t.Helper()
	l, err := Open(dir, false)
	must(t, err)
	return l
}

func batch(random *rand.Rand, from uint64, count, most int) (records []*raft.Log) {
	for i := range uint64(count) {
		data := bytes.Repeat([]byte{byte(1 + random.IntN(255))}, random.IntN(most))
		records = append(records, &raft.Log{Index: from + i, Term: random.Uint64(), Data: data, Extensions: []byte("seal")})
	}
	return records
}

func holds(t *testing.T, l *Log, want []*raft.Log) {
	t.Helper()
	var wantFirst, wantLast uint64
	if len(want) > 0 {
		wantFirst, wantLast = want[0].Index, want[len(want)-1].Index
	}
	var got raft.Log
	if first, last := l.bounds(); first != wantFirst || last != wantLast || !errors.Is(l.GetLog(last+1, &got), raft.ErrLogNotFound) {
		t.Fatalf("it holds %d to %d, want %d to %d", first, last, wantFirst, wantLast)
	}
	for _, record := range want {
		must(t, l.GetLog(record.Index, &got))
		if got.Term != record.Term || !bytes.Equal(got.Data, record.Data) || string(got.Extensions) != "seal" {
			t.Fatalf("entry %d differs", record.Index)
		}
	}
}

func TestItBehavesLikeAList(t *testing.T) {
	for seed := range uint64(5) {
		random, dir := rand.New(rand.NewPCG(seed, 0)), t.TempDir()
		l := open(t, dir)
		var model []*raft.Log
		var term uint64
		for range 120 {
			l.segmentBytes = 2000
			first, last := l.bounds()
			switch move, cut := random.IntN(10), random.IntN(len(model)+1); {
			case move == 0:
				must(t, l.DeleteRange(0, first+uint64(cut)-min(first, 1)))
				model = model[cut:]
			case move == 1:
				must(t, l.DeleteRange(first+uint64(cut), last))
				model = model[:cut]
			case move == 2 && first > 1:
				records := batch(random, first-1, 1, 10)
				must(t, l.StoreLogs(records))
				model = append(records, model...)
			case move == 3:
				term++
				must(t, l.SetUint64([]byte("term"), term))
			case move == 4:
				must(t, l.Close())
				l = open(t, dir)
			default:
				if last == 0 {
					last = random.Uint64N(100)
				}
				records := batch(random, last+1, 1+random.IntN(3), 600)
				must(t, l.StoreLogs(records))
				model = append(slices.Clip(model), records...)
			}
			holds(t, l, model)
			files, _ := os.ReadDir(dir)
			if got, _ := l.GetUint64([]byte("term")); got != term || len(files) != len(l.segments)+1 {
				t.Fatalf("seed %d: term %d, want %d; %d files for %d segments", seed, got, term, len(files), len(l.segments))
			}
		}
		must(t, l.Close())
	}
}

// written gives a segment of three batches, and where the last of them starts and ends.
func written(t *testing.T, random *rand.Rand) (dir, path string, records []*raft.Log, start, end int) {
	dir, records = t.TempDir(), batch(random, 1, 7, 900)
	l := open(t, dir)
	must(t, errors.Join(l.StoreLogs(records[:1]), l.StoreLogs(records[1:4])))
	s := l.segments[0]
	start = int(s.end())
	must(t, errors.Join(l.StoreLogs(records[4:]), l.Close(), os.Truncate(s.file.Name(), s.end()+700)))
	return dir, s.file.Name(), records, start, int(s.end())
}

func TestATornAppendIsDroppedAndNothingElse(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 1))
		dir, path, records, start, end := written(t, random)
		data, err := os.ReadFile(path)
		must(t, err)
		switch cut := start + random.IntN(end-start); seed % 3 {
		case 0:
			data = data[:cut]
		case 1:
			clear(data[cut:])
		default:
			for sector := start - start%sectorBytes; sector < end; sector += sectorBytes {
				if random.IntN(2) == 0 {
					clear(data[max(sector, start) : sector+sectorBytes])
				}
			}
		}
		must(t, os.WriteFile(path, data, 0o600))

		l := open(t, dir)
		_, last := l.bounds()
		if last < 4 {
			t.Fatalf("seed %d: only %d entries are left", seed, last)
		}
		more := batch(random, last+1, 1, 20)
		must(t, errors.Join(l.StoreLogs(more), l.Close()))
		l = open(t, dir)
		holds(t, l, append(records[:last], more...))
		must(t, l.Close())
	}
}

func wantDamage(t *testing.T, dir, path, what string) {
	t.Helper()
	_, err := Open(dir, true)
	if damage, ok := errors.AsType[*Damage](err); !ok || damage.Path != path {
		t.Fatalf("%s: got %v, want damage to %s", what, err, path)
	}
}

func TestEveryFlippedBitAndLostSectorIsDamage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	dir, segment, _, start, end := written(t, random)
	for _, path := range []string{segment, filepath.Join(dir, indexName)} {
		data, err := os.ReadFile(path)
		must(t, err)
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		must(t, err)
		spoil := func(at int, with []byte, what string) {
			_, err := file.WriteAt(with, int64(at))
			must(t, err)
			wantDamage(t, dir, path, what)
			_, err = file.WriteAt(data[at:at+len(with)], int64(at))
			must(t, err)
		}
		for at := range min(end, len(data)) {
			spoil(at, []byte{data[at] ^ 1<<random.IntN(8)}, "a flipped bit")
		}
		for at := 0; path == segment && at+sectorBytes <= start; at += sectorBytes {
			spoil(at, zeros[:sectorBytes], "a lost sector")
		}
		must(t, errors.Join(file.Close(), os.Remove(path)))
		wantDamage(t, dir, path, "a lost file")
		must(t, os.WriteFile(path, data, 0o600))
	}
}

func FuzzRecord(f *testing.F) {
	f.Add(appendRecord(nil, 7, 0, &raft.Log{Index: 1, Term: 2, Data: []byte("data"), Extensions: []byte("seal")}))
	f.Fuzz(func(t *testing.T, data []byte) {
		if len(data) >= headerBytes {
			// Otherwise no change would get past the header's checksum.
			data = slices.Clone(data)
			order.PutUint32(data[42:], checksum(7, data[:42]))
		}
		var record raft.Log
		size, ok := parseRecord(data, 7, &record)
		if !ok {
			neverFinished(data, 7, 0)
		} else if again := appendRecord(nil, 7, int64(order.Uint32(data[26:])), &record); !bytes.Equal(again, data[:size]) {
			t.Fatalf("%x came back as %x", data[:size], again)
		}
	})
}
