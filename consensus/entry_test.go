package consensus

import (
	"bytes"
	"encoding/hex"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/hashicorp/raft"
)

var sampleEntry = Entry{Version: 1, Time: 1_700_000_000_000_000, Since: 1_600_000_000_000_000, Commands: asBytes("one", "", "three")}

func TestEntryBytesArePinned(t *testing.T) {
	const golden = "9701cf00060a24181e4000cf0005af3107a40000020393c4036f6e65c400c4057468726565ce8665af0c"
	data := encodeEntry(sampleEntry, origin{2, 3})
	if got := hex.EncodeToString(data); got != golden {
		t.Errorf("got %s", got)
	}
	if got, from, err := decodeEntry(data); err != nil || from != (origin{2, 3}) || !reflect.DeepEqual(got, sampleEntry) {
		t.Errorf("got %+v from %v, and error %v", got, from, err)
	}
}

func TestLargestCommandFitsAnEntry(t *testing.T) {
	e := Entry{Version: math.MaxUint16, Time: math.MaxInt64, Since: math.MinInt64, Commands: [][]byte{make([]byte, MaxCommandBytes)}}
	_, _, err := decodeEntry(encodeEntry(e, origin{math.MaxUint64, math.MaxUint64}))
	must(t, err)
}

func TestEveryFlipAndCutOfAnEntryIsNoticed(t *testing.T) {
	data := encodeEntry(sampleEntry, origin{2, 3})
	for i := range data {
		flipped := bytes.Clone(data)
		flipped[i] ^= 1 << (i % 8)
		for _, bad := range [][]byte{flipped, data[:i]} {
			if _, _, err := decodeEntry(bad); err == nil {
				t.Errorf("%x was accepted", bad)
			}
		}
	}
}

func TestEntryFromAnEarlierReignIsLeftOut(t *testing.T) {
	record := &raft.Log{Index: 9, Term: 4, Type: raft.LogCommand, Data: encodeEntry(sampleEntry, origin{2, 3})}
	if got, _, err := entryOf(record); err != nil || !reflect.DeepEqual(got, Entry{Index: 9}) {
		t.Errorf("got %+v, and error %v", got, err)
	}
}

// The input gets a right checksum, or nothing would reach the decoder.
func FuzzDecodeEntry(f *testing.F) {
	for _, e := range []Entry{{}, sampleEntry} {
		data := encodeEntry(e, origin{2, 3})
		f.Add(data[:len(data)-checksumBytes])
	}
	f.Add([]byte("\x97\x01\x00\x00\x00\x00\xdd\x7f\xff\xff\xff\xce"))
	f.Add([]byte("\x97\x01\x00\x00\x00\x00\x91\xc6\xff\xff\xff\xff\xce"))
	f.Fuzz(func(t *testing.T, body []byte) {
		e, from, err := decodeEntry(appendChecksum(slices.Clone(body)))
		if err != nil {
			return
		}
		again, fromAgain, err := decodeEntry(encodeEntry(e, from))
		if err != nil || from != fromAgain || !reflect.DeepEqual(e, again) {
			t.Errorf("%+v came back as %+v, with error %v", e, again, err)
		}
	})
}
