package datadir

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

func TestEveryFlippedBitAndCutIsReported(t *testing.T) {
	d := open(t, t.TempDir())
	if peers, err := d.Peers(); peers != nil || err != nil {
		t.Fatalf("a new folder has peers: %v, %v", peers, err)
	}
	want := []Peer{{ID: "a", Name: "line\nbreak", Addr: "127.0.0.1:7401"}}
	must(t, d.SavePeers(want))
	if got, err := d.Peers(); err != nil || !slices.Equal(got, want) {
		t.Fatalf("Peers() = %v, %v", got, err)
	}
	path := filepath.Join(d.Path(), "peers")
	good, err := os.ReadFile(path)
	must(t, err)
	var variants [][]byte
	for i := range good {
		variants = append(variants, good[:i])
		for bit := range 8 {
			flipped := bytes.Clone(good)
			flipped[i] ^= 1 << bit
			variants = append(variants, flipped)
		}
	}
	for _, content := range variants {
		must(t, os.WriteFile(path, content, 0o600))
		_, err := d.Peers()
		if _, ok := errors.AsType[*DamagedError](err); !ok {
			t.Fatalf("%q gave %v", content, err)
		}
		wantError(t, err, path, "--peers")
	}
}

func TestClientReadsWithoutTheLock(t *testing.T) {
	d := open(t, t.TempDir())
	if _, err := ReadAPI(d.Path()); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("ReadAPI of a new folder: %v", err)
	}
	if _, err := ReadOwnerToken(d.Path()); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("ReadOwnerToken of a new folder: %v", err)
	}
	must(t, d.SaveAPI(API{URL: "http://127.0.0.1:7400", CA: []byte("pem\n")}))
	must(t, d.SaveOwnerToken("moot_token"))
	if api, err := ReadAPI(d.Path()); err != nil || api.URL != "http://127.0.0.1:7400" || string(api.CA) != "pem\n" {
		t.Errorf("ReadAPI() = %+v, %v", api, err)
	}
	if token, err := ReadOwnerToken(d.Path()); err != nil || token != "moot_token" {
		t.Errorf("ReadOwnerToken() = %q, %v", token, err)
	}
	must(t, d.WriteFile(OwnerTokenFile, []byte("\r\n")))
	_, err := ReadOwnerToken(d.Path())
	wantError(t, err, OwnerTokenFile, "empty")
}

func TestReaderNeverSeesHalfAWrite(t *testing.T) {
	d := open(t, t.TempDir())
	must(t, d.SaveAPI(API{URL: "first"}))
	var writer sync.WaitGroup
	defer writer.Wait()
	writer.Go(func() {
		for i := range 20 {
			if err := d.SaveAPI(API{URL: strings.Repeat("x", i*1000)}); err != nil {
				t.Error(err)
			}
		}
	})
	for last := false; !last && !t.Failed(); {
		api, err := ReadAPI(d.Path())
		must(t, err)
		last = len(api.URL) == 19000
	}
}
