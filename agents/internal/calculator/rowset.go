package calculator

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/moot/moot/agents/internal/sheet"
)

// Source names rows of one version of a table.
type Source struct {
	Table   string
	Version uint64
	Rows    RowSet
}

// AllBut names the rows of a table but for some, which are counted from 1.
func AllBut(table *sheet.Table, rows []int) Source {
	kept, rows := newBitmap(table.Rows()), slices.Sorted(slices.Values(rows))
	for row := range table.Rows() {
		if _, out := slices.BinarySearch(rows, row+1); !out {
			kept.add(uint32(row))
		}
	}
	return Source{Table: table.Name, Version: table.Version, Rows: kept.set()}
}

// RowSet holds places in a table, from 0. It takes at most a bit for each row of the table.
type RowSet struct {
	few  []uint32
	many bitmap
	size int
}

// Len is the number of rows.
func (s RowSet) Len() int { return s.size }

// All gives the rows in order.
func (s RowSet) All() iter.Seq[uint32] {
	if s.many == nil {
		return slices.Values(s.few)
	}
	return s.many.from(0)
}

// Page gives up to limit rows in order, after skipping offset of them.
func (s RowSet) Page(offset, limit int) []uint32 {
	offset = min(max(offset, 0), s.size)
	limit = min(max(limit, 0), s.size-offset)
	if s.many == nil {
		return slices.Clone(s.few[offset : offset+limit])
	}
	page := make([]uint32, 0, limit)
	for row := range s.many.from(offset) {
		if len(page) == limit {
			break
		}
		page = append(page, row)
	}
	return page
}

type bitmap []uint64

func newBitmap(size int) bitmap      { return make(bitmap, (size+63)/64) }
func (b bitmap) add(row uint32)      { b[row/64] |= 1 << (row % 64) }
func (b bitmap) has(row uint32) bool { return b[row/64]&(1<<(row%64)) != 0 }

// from gives the members in order, without the first few.
func (b bitmap) from(skip int) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		left := skip
		for i, word := range b {
			if n := bits.OnesCount64(word); n <= left {
				left -= n
				continue
			}
			for ; word != 0; word &= word - 1 {
				if left > 0 {
					left--
				} else if !yield(uint32(i*64 + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

func (b bitmap) count() (n int) {
	for _, word := range b {
		n += bits.OnesCount64(word)
	}
	return n
}

func (b bitmap) set() RowSet {
	size := b.count()
	if size > 2*len(b) {
		return RowSet{many: b, size: size}
	}
	return RowSet{few: slices.AppendSeq(make([]uint32, 0, size), b.from(0)), size: size}
}
