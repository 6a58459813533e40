package store

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"reflect"
	"testing"

	"pgregory.net/rapid"
)

type sample struct {
	n     uint32
	delta int64
	flag  bool
	text  string
	names []string
	refs  []Ref
}

func (s *sample) Fields(c *Codec) {
	Uint(c, 1, &s.n)
	Int(c, 2, &s.delta)
	Bool(c, 3, &s.flag)
	String(c, 4, &s.text)
	Strings(c, 5, &s.names)
	List(c, 70, &s.refs)
}

// otherVersion has retired most of sample's fields, and gained one.
type otherVersion struct{ text, added string }

func (o *otherVersion) Fields(c *Codec) {
	String(c, 4, &o.text)
	String(c, 9, &o.added)
}

var full = sample{300, -2, true, "hi", []string{"a", ""}, []Ref{{"x"}, {}}}

func TestCodecBytesArePinned(t *testing.T) {
	const want = "02ac02" + "0403" + "0601" + "09026869" + "0b01610b00" + "8d0103030178" + "8d0100"
	data := Encode(&full)
	if got := hex.EncodeToString([]byte(data)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	var back sample
	if err := Decode(data, &back); err != nil || !reflect.DeepEqual(back, full) {
		t.Errorf("read back %+v, %v", back, err)
	}
	progress := Encode(&Progress{Applied: 2, Hash: 3, Marks: []Mark{{4, 5}}, format: 1})
	if got := hex.EncodeToString([]byte(progress)); got != "020104020603090402040405" {
		t.Errorf("progress is %s", got)
	}
}

func TestRecordsCanGainAndLoseFields(t *testing.T) {
	var got otherVersion
	if err := Decode(Encode(&full), &got); err != nil || got != (otherVersion{text: "hi"}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestCutRecordIsMalformed(t *testing.T) {
	data := Encode(&sample{text: "hello"})
	for n := 1; n < len(data); n++ {
		if Decode(data[:n], new(sample)) == nil {
			t.Errorf("%d of %d bytes passed", n, len(data))
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(Encode(&full))
	f.Fuzz(func(t *testing.T, data string) {
		var first, second sample
		if Decode(data, &first) != nil {
			return
		}
		if err := Decode(Encode(&first), &second); err != nil || !reflect.DeepEqual(first, second) {
			t.Errorf("%+v came back as %+v, %v", first, second, err)
		}
	})
}

func TestKeysSortAsTheirParts(t *testing.T) {
	text := rapid.SliceOfN(rapid.SampledFrom([]byte{0, 1, 'a', 0xff}), 0, 3)
	rapid.Check(t, func(t *rapid.T) {
		s1, s2 := string(text.Draw(t, "s1")), string(text.Draw(t, "s2"))
		n1, n2 := rapid.Int64().Draw(t, "n1"), rapid.Int64().Draw(t, "n2")
		k1, k2 := K().Str(s1).Int(n1), K().Str(s2).Int(n2)
		if bytes.Compare(k1, k2) != cmp.Or(cmp.Compare(s1, s2), cmp.Compare(n1, n2)) {
			t.Fatalf("%q and %q are in the wrong order", k1, k2)
		}
		if p := Parts(k1); p.Str() != s1 || p.Int() != n1 || p.Tail() != "" {
			t.Fatalf("%q does not come apart", k1)
		}
	})
}
