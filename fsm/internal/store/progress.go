package store

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"
)

const (
	// format is the version of the layout of keys and records.
	format = 1

	progressKey = "\x00\x00\x00\x00\x00"

	// MarkEvery is the distance between the indexes at which the hash is noted.
	MarkEvery = 256
	marksKept = 8
)

// Progress is how far a state has come. Two nodes with the same Applied have
// the same Progress, unless one of them has gone wrong.
type Progress struct {
	Applied uint64
	// Hash runs over all that every entry wrote. It finds accidents, not forgeries.
	Hash uint64
	// Marks are the hashes at the latest multiples of MarkEvery, oldest first.
	// The slice is shared, and must not be changed.
	Marks []Mark

	format uint64
}

// Mark is the running hash as it was after the entry at Index.
type Mark struct{ Index, Hash uint64 }

// Fields implements Record.
func (p *Progress) Fields(c *Codec) {
	Uint(c, 1, &p.format)
	Uint(c, 2, &p.Applied)
	Uint(c, 3, &p.Hash)
	List(c, 4, &p.Marks)
}

// Fields implements Record.
func (m *Mark) Fields(c *Codec) {
	Uint(c, 1, &m.Index)
	Uint(c, 2, &m.Hash)
}

func (p *Progress) after(index uint64, journal []change) *Progress {
	next := *p
	next.Applied = index
	if len(journal) > 0 {
		next.Hash = hashChanges(p.Hash, journal)
	}
	// Indexes may be skipped, and every node must note the same marks anyway.
	last := index / MarkEvery
	for n := max(p.Applied/MarkEvery, max(last, marksKept)-marksKept) + 1; n <= last; n++ {
		mark := Mark{n * MarkEvery, p.Hash}
		if mark.Index == index {
			mark.Hash = next.Hash
		}
		kept := next.Marks[max(0, len(next.Marks)-marksKept+1):]
		next.Marks = append(slices.Clip(kept), mark)
	}
	return &next
}

func hashChanges(previous uint64, journal []change) uint64 {
	var h xxhash.Digest
	h.ResetWithSeed(previous)
	gathered := make([]byte, 0, 4<<10) // short writes are slow
	for i := range journal {
		c := &journal[i]
		if c.kind == changeEvict {
			continue
		}
		gathered = binary.BigEndian.AppendUint32(append(gathered, byte(c.kind)), uint32(len(c.key)))
		gathered = binary.BigEndian.AppendUint32(gathered, uint32(len(c.value)))
		if gathered = append(append(gathered, c.key...), c.value...); len(gathered) > 3<<10 {
			_, _ = h.Write(gathered)
			gathered = gathered[:0]
		}
	}
	_, _ = h.Write(gathered)
	return h.Sum64()
}

func (d *disk) readProgress() (*Progress, error) {
	l, err := d.read(progressKey)
	if err != nil {
		return nil, err
	}
	if !l.found {
		return &Progress{format: format}, nil
	}
	p := new(Progress)
	if err := Decode(l.value, p); err != nil {
		return nil, d.health.damaged(d.health.dir, err)
	}
	if p.format != format {
		return nil, fmt.Errorf("the state has format %d, and this release reads format %d: run the release that wrote it, or a newer one", p.format, format)
	}
	return p, nil
}
