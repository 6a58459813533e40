package store

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/cockroachdb/pebble/v2"
)

const (
	// A write-out makes a range bulk by giving it bulkBytes, with each key
	// counted as keyCost more than its bytes: compactions pay mostly by the key.
	bulkBytes = 32 << 10
	keyCost   = 48
	// A series is the keys that differ only in their last counterBytes.
	counterBytes = 6
	// A stripe is so many rows of a series whose keys end in a number.
	stripeRows = 1 << 17
	maxBulk    = 64
)

// bulkRanges has the tables, and the series within one, that lately took many
// writes. Pebble gives each of them, and each stripe, files of its own. Most are
// written only at a few places, such as the head and the tail of a queue, and a
// file that reached from one such place to the next would overlap all the old
// rows between them, which every compaction would then write again.
type bulkRanges struct {
	mu       sync.Mutex
	prefixes []string // the latest last
}

// survey finds the bulk ranges of a write-out, from its keys in order.
type survey struct {
	bulk          *bulkRanges
	table, series run
}

func (s *survey) add(key string, valueSize int) {
	size := len(key) + valueSize + keyCost
	s.table.add(s.bulk, key[:tableOffset+1], size)
	s.series.add(s.bulk, key[:max(tableOffset+1, len(key)-counterBytes)], size)
}

// run adds up what a write-out has under one prefix after another.
type run struct {
	prefix string
	size   int
}

func (r *run) add(b *bulkRanges, prefix string, size int) {
	if prefix != r.prefix {
		*r = run{prefix: prefix}
	}
	if r.size < bulkBytes && r.size+size >= bulkBytes {
		b.note(prefix)
	}
	r.size += size
}

func (b *bulkRanges) note(prefix string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.prefixes = append(slices.DeleteFunc(b.prefixes, func(p string) bool { return p == prefix }), prefix)
	b.prefixes = b.prefixes[max(0, len(b.prefixes)-maxBulk):]
}

// endOfFile is a pebble.SpanPolicyFunc: a file ends where a bulk range
// starts or ends, and with its stripe.
func (b *bulkRanges) endOfFile(start []byte) (pebble.SpanPolicy, []byte, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	end := ""
	for _, prefix := range b.prefixes {
		for _, bound := range [...]string{prefix, prefixEnd(prefix), stripeEnd(prefix, start)} {
			if bound > string(start) && (end == "" || bound < end) {
				end = bound
			}
		}
	}
	if end == "" {
		return pebble.SpanPolicy{}, nil, nil
	}
	return pebble.SpanPolicy{}, []byte(end), nil
}

// stripeEnd gives the key after the stripe of a key, or nothing if the key is no
// number of the series. Text never has the zero bytes with which a number starts.
func stripeEnd(series string, key []byte) string {
	number := len(key) - 8
	if len(key) != len(series)+counterBytes || number <= tableOffset || key[number] != 0 || string(key[:len(series)]) != series {
		return ""
	}
	last := binary.BigEndian.Uint64(key[number:]) | (stripeRows - 1)
	return string(binary.BigEndian.AppendUint64(key[:number:number], last+1))
}
