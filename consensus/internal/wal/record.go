package wal

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"slices"
	"time"

	"github.com/hashicorp/raft"
)

// A record is a header, its extensions and data, and a closing mark. The header,
// in big-endian order:
//
//	0 mark          10 term             26 offset of its batch      38 checksum of the two
//	1 Raft type     18 time (Unix ns)   30 size of the extensions   42 checksum of the header
//	2 index                             34 size of the data
//
// Checksums are CRC-32C from the segment's random id, so that neither a payload
// nor a stray block of another file can pass for a record.
const (
	mark        = 0xa5 // no single flipped bit makes it zero
	headerBytes = 46
	sectorBytes = 512
)

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	order      = binary.BigEndian
)

func checksum(id uint64, data []byte) uint32 { return crc32.Update(uint32(id), castagnoli, data) }

func appendRecord(out []byte, id uint64, batch int64, record *raft.Log) []byte {
	start := len(out)
	var appended int64
	if !record.AppendedAt.IsZero() {
		appended = record.AppendedAt.UnixNano()
	}
	out = append(out, mark, byte(record.Type))
	out = order.AppendUint64(order.AppendUint64(order.AppendUint64(out, record.Index), record.Term), uint64(appended))
	out = order.AppendUint32(order.AppendUint32(order.AppendUint32(out, uint32(batch)), uint32(len(record.Extensions))), uint32(len(record.Data)))
	out = append(append(order.AppendUint64(out, 0), record.Extensions...), record.Data...)
	header := out[start : start+headerBytes]
	order.PutUint32(header[38:], checksum(id, out[start+headerBytes:]))
	order.PutUint32(header[42:], checksum(id, header[:42]))
	return append(out, mark)
}

// sizeOf gives the size of the record that data starts with, if its header is whole.
func sizeOf(data []byte, id uint64) (size int64, ok bool) {
	if len(data) < headerBytes || data[0] != mark || checksum(id, data[:42]) != order.Uint32(data[42:]) {
		return 0, false
	}
	return headerBytes + int64(order.Uint32(data[30:])) + int64(order.Uint32(data[34:])) + 1, true
}

// parseRecord fills in a record that shares memory with data.
func parseRecord(data []byte, id uint64, record *raft.Log) (size int64, ok bool) {
	if size, ok = sizeOf(data, id); !ok || size > int64(len(data)) {
		return 0, false
	}
	body := data[headerBytes : size-1]
	if data[size-1] != mark || checksum(id, body) != order.Uint32(data[38:]) {
		return 0, false
	}
	split := order.Uint32(data[30:])
	*record = raft.Log{
		Type: raft.LogType(data[1]), Index: order.Uint64(data[2:]), Term: order.Uint64(data[10:]),
		Extensions: body[:split:split], Data: slices.Clip(body[split:]),
	}
	if appended := int64(order.Uint64(data[18:])); appended != 0 {
		record.AppendedAt = time.Unix(0, appended)
	}
	return size, true
}

// neverFinished reports whether the lack of a good record at an offset is the
// end of the log: nothing was written there, or a crash tore the write. A tear
// leaves whole sectors, or all from some point on, as they were: zero or absent.
// And no later batch can exist, as that is written only after this one's sync.
func neverFinished(data []byte, id uint64, at int) bool {
	for i := at + 1; i < len(data); i++ {
		if _, ok := sizeOf(data[i:], id); ok && int(order.Uint32(data[i+26:])) > at {
			return false
		}
	}
	size, ok := sizeOf(data[at:], id)
	if !ok {
		size = headerBytes
	}
	if size > int64(len(data)-at) {
		return true
	}
	end := at + int(size)
	for from := at; from < end; from += sectorBytes - from%sectorBytes {
		if allZero(data[from:min(from+sectorBytes-from%sectorBytes, len(data))]) {
			return true
		}
	}
	return allZero(data[end-1:])
}

func allZero(data []byte) bool { return len(bytes.TrimLeft(data, "\x00")) == 0 }
