package gossip

import (
	"bytes"
	"math"
	"strings"
	"testing"
)

// These are the bytes of the first release, with fields that a later one might add.
const (
	laterMeta    = `{"id":"a","n":"ann","c":"127.0.0.1:7401","u":"http://a","r":true,"zone":{"rack":[1,2]}}`
	laterMessage = `{"from":"a.1","asked":5,"new":[{}],"report":{"serial":2,"clock":9,"digest":` +
		`{"release":"2.0.0","entry":4,"load":0.5,"term":3,"leader":"b","applied":18446744073709551615,"hash":"beef",` +
		`"marks":[{"i":1024,"h":"f00d","by":"x"}],"proposals":["aa"]}}}`
)

func TestFieldsOfLaterReleasesAreIgnored(t *testing.T) {
	meta, err := decodeMeta([]byte(laterMeta))
	if want := (Meta{"a", "ann", "127.0.0.1:7401", "http://a", true}); err != nil || meta != want {
		t.Errorf("got %+v, %v", meta, err)
	}
	m, err := decodeMessage([]byte(laterMessage))
	must(t, err)
	want := message{From: "a.1", Asked: 5, Report: &report{Serial: 2, Clock: 9, Digest: Digest{
		Release: "2.0.0", EntryVersion: 4, Load: 0.5, Term: 3, Leader: "b",
		Applied: math.MaxUint64, StateHash: "beef", Marks: []Mark{{1024, "f00d"}},
	}}}
	if !bytes.Equal(m.encode(), want.encode()) {
		t.Errorf("got %s", m.encode())
	}
}

func TestLargeDigestKeepsItsLatestMarks(t *testing.T) {
	digest := Digest{Load: math.NaN()}
	for i := range uint64(100) {
		digest.Marks = append(digest.Marks, Mark{100 - i, strings.Repeat("f", 200)})
	}
	encoded := message{From: "a.1", Report: &report{Digest: digest.sendable()}}.encode()
	m, err := decodeMessage(encoded)
	must(t, err)
	if marks := m.Report.Digest.Marks; len(encoded) > maxSent || len(marks) < 2 || marks[len(marks)-1].Index != 100 {
		t.Errorf("%d bytes: %s", len(encoded), encoded)
	}
}

func FuzzDecodeMeta(f *testing.F) {
	f.Add([]byte(laterMeta))
	f.Add([]byte("null"))
	f.Fuzz(func(t *testing.T, input []byte) {
		meta, err := decodeMeta(input)
		if err != nil {
			return
		}
		if meta.ID == "" {
			t.Fatalf("%q names nobody", input)
		}
		// Escapes can make it longer than it came, and then it is never sent.
		if again, err := decodeMeta(meta.encode()); meta.Check() == nil && (err != nil || again != meta) {
			t.Fatalf("%q became %+v, %v", input, again, err)
		}
	})
}

func FuzzDecodeDigest(f *testing.F) {
	f.Add([]byte(laterMessage))
	f.Add([]byte(`{"from":"a.1","reply":"127.0.0.1:7401","report":null}`))
	f.Fuzz(func(t *testing.T, input []byte) {
		m, err := decodeMessage(input)
		if err != nil {
			return
		}
		encoded := m.encode()
		again, err := decodeMessage(encoded)
		if len(encoded) <= maxReceived && (err != nil || !bytes.Equal(again.encode(), encoded)) {
			t.Fatalf("%q does not survive a round trip: %v", input, err)
		}
	})
}
