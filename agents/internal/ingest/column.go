package ingest

import (
	"cmp"
	"hash/maphash"
	"math/bits"
	"slices"
	"strings"
)

// rawColumn keeps each distinct text once. Until it is compacted, code 0 is the empty cell.
type rawColumn struct {
	name   string
	unit   string // from the header
	codes  []uint32
	texts  []string
	counts []uint32        // of rows, for each text, once the column is compacted
	native []bool          // the texts that the format itself calls numbers; it may be shorter than texts
	slots  []slot          // an open hash table
	arena  strings.Builder // new texts share its allocation
}

// They place texts in the hash table, and change no code.
var (
	seed = maphash.MakeSeed()
	salt = maphash.String(seed, "salt")
)

func newColumn() *rawColumn { return &rawColumn{texts: []string{""}} }

func (c *rawColumn) intern(text string) uint32 {
	if text == "" {
		return 0
	}
	if c.slots == nil {
		// While each text is greater than the last, as ids and times often are, it is new without a look-up.
		last := c.texts[len(c.texts)-1]
		switch order := cmp.Or(cmp.Compare(len(text), len(last)), strings.Compare(text, last)); {
		case order == 0:
			return uint32(len(c.texts) - 1)
		case order > 0:
			return c.add(text)
		}
		c.slots = make([]slot, 1<<bits.Len(uint(2*len(c.texts))))
		for code := 1; code < len(c.texts); code++ {
			c.place(slot{keyOf(c.texts[code]), uint32(code)})
		}
	}
	key := keyOf(text)
	at := c.home(key)
	for ; c.slots[at].code != 0; at = (at + 1) & (len(c.slots) - 1) {
		if s := c.slots[at]; s.key == key && (len(text) < 8 || c.texts[s.code] == text) {
			return s.code
		}
	}
	code := c.add(text)
	if c.slots[at] = (slot{key, code}); len(c.texts)*3 > len(c.slots)*2 {
		old := c.slots
		c.slots = make([]slot, 2*len(old))
		for _, s := range old {
			if s.code != 0 {
				c.place(s)
			}
		}
	}
	return code
}

type slot struct {
	key  uint64
	code uint32
}

// keyOf is a short text itself, so that finding one touches no memory but its slot, and else a hash.
func keyOf(text string) uint64 {
	if len(text) >= 8 {
		return maphash.String(seed, text) | 1<<63
	}
	key := uint64(len(text))
	for i := range len(text) {
		key = key<<8 | uint64(text[i])
	}
	return key
}

func (c *rawColumn) home(key uint64) int {
	high, low := bits.Mul64(key^salt, 0x9e3779b97f4a7c15)
	return int((high^low)>>16) & (len(c.slots) - 1)
}

func (c *rawColumn) add(text string) uint32 {
	if c.arena.Cap()-c.arena.Len() < len(text) {
		size := max(len(text), min(2*c.arena.Cap(), 64<<10))
		c.arena.Reset()
		c.arena.Grow(size)
	}
	c.arena.WriteString(text)
	c.texts = append(roomy(c.texts), c.arena.String()[c.arena.Len()-len(text):])
	return uint32(len(c.texts) - 1)
}

func (c *rawColumn) place(s slot) {
	at := c.home(s.key)
	for c.slots[at].code != 0 {
		at = (at + 1) & (len(c.slots) - 1)
	}
	c.slots[at] = s
}

// roomy doubles a full slice, where append would copy a long one every quarter.
func roomy[T any](s []T) []T {
	if len(s) < cap(s) {
		return s
	}
	return slices.Grow(s, len(s))
}

func (c *rawColumn) isNative(code int) bool { return code < len(c.native) && c.native[code] }

func (c *rawColumn) compact() {
	c.counts = make([]uint32, len(c.texts))
	for _, code := range c.codes {
		c.counts[code]++
	}
	if !slices.Contains(c.counts, 0) {
		return
	}
	if c.native != nil {
		c.native = resized(c.native, len(c.texts))
	}
	renamed, kept := make([]uint32, len(c.texts)), 0
	for code, count := range c.counts {
		if count > 0 {
			renamed[code], c.texts[kept], c.counts[kept] = uint32(kept), c.texts[code], count
			if c.native != nil {
				c.native[kept] = c.native[code]
			}
			kept++
		}
	}
	c.texts, c.counts = c.texts[:kept], c.counts[:kept]
	for row, code := range c.codes {
		c.codes[row] = renamed[code]
	}
}
