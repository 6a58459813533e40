package backup

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"
)

func encoded(t testing.TB, version int, body string) []byte {
	r, err := Encode(Header{Version: version, Release: "v9.1.0", Index: 7, Size: int64(len(body))}, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	data, err := io.ReadAll(r)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func refused(t *testing.T, data []byte, says string) {
	t.Helper()
	if _, err := Check(bytes.NewReader(data)); err == nil || !strings.Contains(err.Error(), says) {
		t.Fatalf("%q gave %v, want %q", data, err, says)
	}
}

func TestEveryCutAndEveryFlippedBitIsRefused(t *testing.T) {
	whole := encoded(t, Version, "the state")
	if header, err := Check(iotest.OneByteReader(bytes.NewReader(whole))); err != nil || header.Index != 7 {
		t.Fatal(header, err)
	}
	for size := 1; size < len(whole); size++ {
		refused(t, whole[:size], "cut short")
	}
	for bit := range 8 * len(whole) {
		altered := bytes.Clone(whole)
		altered[bit/8] ^= 1 << (bit % 8)
		refused(t, altered, "backup")
	}
	refused(t, nil, "empty")
	refused(t, []byte("\x1f\x8b"), "not a moot backup")
	refused(t, append(whole, 0), "after its end")
	refused(t, encoded(t, Version+1, ""), `run moot "v9.1.0"`)
}

func TestSaveLeavesAWholePrivateFileOrNothing(t *testing.T) {
	dir, whole := t.TempDir(), encoded(t, Version, "the state")
	path := filepath.Join(dir, "backup")
	for _, source := range []io.Reader{bytes.NewReader(whole[:len(whole)-1]), io.MultiReader(bytes.NewReader(whole), iotest.ErrReader(io.ErrClosedPipe))} {
		_, err := Save(path, source)
		if left, _ := os.ReadDir(dir); err == nil || len(left) != 0 {
			t.Fatalf("%v, and %v is left", err, left)
		}
	}
	if _, err := Save(path, bytes.NewReader(whole)); err != nil {
		t.Fatal(err)
	}
	if _, err := Save(path, bytes.NewReader(encoded(t, Version, "another"))); !errors.Is(err, fs.ErrExist) {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(path)
	left, _ := os.ReadDir(dir)
	if info, _ := os.Stat(path); !bytes.Equal(data, whole) || len(left) != 1 || runtime.GOOS != "windows" && info.Mode() != 0o600 {
		t.Fatalf("%q with mode %v, in %v", data, info.Mode(), left)
	}
}

func FuzzBackup(f *testing.F) {
	f.Add(encoded(f, Version, "the state"))
	f.Add([]byte(`{"version":1,"size":0}`))
	f.Fuzz(func(t *testing.T, input []byte) {
		// The second form gets past the header's checksum.
		head := magic + string(input) + "\n"
		for _, data := range [][]byte{input, []byte(head + checksumLine([]byte(head)))} {
			r, err := Open(bytes.NewReader(data))
			if err != nil {
				continue
			}
			body, _ := io.ReadAll(r)
			if r.Version != Version || r.Finish() == nil && int64(len(body)) != r.Size {
				t.Fatalf("%q passes, with %d bytes under %+v", data, len(body), r.Header)
			}
		}
	})
}
