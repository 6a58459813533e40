package store

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// largeBlock is above any read of a table file that is not one whole block.
const largeBlock = 64 << 10

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// checkedFS finds damage in a large block before Pebble does. Pebble would look
// for the flipped bit by summing the block 327,680 times, and a node that hangs
// so for half a minute blames its disk and advises a restart.
type checkedFS struct{ vfs.FS }

func (c checkedFS) Unwrap() vfs.FS { return c.FS }

func (c checkedFS) Open(name string, options ...vfs.OpenOption) (vfs.File, error) {
	f, err := c.FS.Open(name, options...)
	if err != nil || !isTableFile(name) {
		return f, err
	}
	return checkedFile{f}, nil
}

type checkedFile struct{ vfs.File }

// ReadAt knows that a block ends in its CRC, masked as LevelDB's format has it.
func (f checkedFile) ReadAt(block []byte, offset int64) (int, error) {
	n, err := f.File.ReadAt(block, offset)
	if n < largeBlock || n < len(block) {
		return n, err
	}
	if sum := crc32.Checksum(block[:n-4], castagnoli); (sum>>15|sum<<17)+0xa282ead8 != binary.LittleEndian.Uint32(block[n-4:]) {
		return 0, fmt.Errorf("%w: the block of %d bytes at %d has a wrong checksum", pebble.ErrCorruption, n, offset)
	}
	return n, err
}
