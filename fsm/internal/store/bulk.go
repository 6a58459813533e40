package store

import (
	"slices"
	"sync"

	"github.com/cockroachdb/pebble/v2"
)

const (
	// bulkBytes in one write-out make a range bulk.
	bulkBytes = 32 << 10
	// A series is the keys that differ only in their last counterBytes.
	counterBytes = 6
	maxBulk      = 48
)

// bulkRanges has the tables, and the series within one, that lately took many writes.
// Pebble gives each of them files of its own. Most only grow at their ends, and
// a file that reached from one such end to the next would overlap all the old
// rows between them, which every compaction would then write again.
type bulkRanges struct {
	mu       sync.Mutex
	prefixes []string // the latest last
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

// endOfFile is a pebble.SpanPolicyFunc: a file ends where a bulk range starts or ends.
func (b *bulkRanges) endOfFile(start []byte) (pebble.SpanPolicy, []byte, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	end := ""
	for _, prefix := range b.prefixes {
		for _, bound := range [...]string{prefix, prefixEnd(prefix)} {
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
