package consensus

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"

	"github.com/hashicorp/raft"
	"github.com/vmihailenco/msgpack/v5"
)

const (
	// MaxEntryBytes bounds an encoded entry.
	MaxEntryBytes = 2 << 20
	// MaxCommandBytes bounds a command, which has to fit one entry.
	MaxCommandBytes = MaxEntryBytes - entryOverhead - commandOverhead

	entryFields     = 7
	entryOverhead   = 64
	commandOverhead = 5
	checksumBytes   = 4
)

// Entry is one step of the log. Those that Raft makes for itself have only an Index.
type Entry struct {
	Index   uint64
	Version uint16
	// Time is the leader's clock, and Since the time from which it could commit
	// without a break, both in Unix microseconds. Since is never after Time.
	Time, Since int64
	// Commands share memory with the log: they may be kept, and must not be changed.
	Commands [][]byte
}

// origin names an entry before it has an index. A term has one leader, so no two are equal.
type origin struct{ term, serial uint64 }

func checksum(sum uint32, data []byte) uint32 {
	return crc32.Update(sum, crc32.MakeTable(crc32.Castagnoli), data)
}

// encodeEntry writes the msgpack array [version, time, since, term, serial,
// commands, checksum]. The last four bytes are the CRC-32C of all before them.
func encodeEntry(e Entry, from origin) []byte {
	size := entryOverhead
	for _, command := range e.Commands {
		size += commandOverhead + len(command)
	}
	buf := bytes.NewBuffer(make([]byte, 0, size))
	enc := msgpack.GetEncoder()
	defer msgpack.PutEncoder(enc)
	enc.Reset(buf)
	// Writes to a bytes.Buffer cannot fail.
	_ = enc.EncodeArrayLen(entryFields)
	_ = enc.EncodeUint(uint64(e.Version))
	_ = enc.EncodeInt(e.Time)
	_ = enc.EncodeInt(e.Since)
	_ = enc.EncodeUint(from.term)
	_ = enc.EncodeUint(from.serial)
	_ = enc.EncodeArrayLen(len(e.Commands))
	for _, command := range e.Commands {
		_ = enc.EncodeBytesLen(len(command))
		buf.Write(command)
	}
	_ = enc.EncodeUint32(0)
	return appendChecksum(buf.Bytes()[:buf.Len()-checksumBytes])
}

func appendChecksum(data []byte) []byte {
	return binary.BigEndian.AppendUint32(data, checksum(0, data))
}

// cutChecksum undoes appendChecksum.
func cutChecksum(data []byte) ([]byte, error) {
	end := len(data) - checksumBytes
	if end < 0 || checksum(0, data[:end]) != binary.BigEndian.Uint32(data[end:]) {
		return nil, errors.New("wrong checksum")
	}
	return data[:end], nil
}

// decodeEntry copies no command. It compares each length with the bytes that are
// left, because msgpack's own limit on allocation never applies.
func decodeEntry(data []byte) (e Entry, from origin, err error) {
	if len(data) > MaxEntryBytes {
		return e, from, fmt.Errorf("%d bytes are too many for an entry", len(data))
	}
	if _, err := cutChecksum(data); err != nil {
		return e, from, err
	}
	rest := bytes.NewReader(data)
	dec := msgpack.GetDecoder()
	defer msgpack.PutDecoder(dec)
	dec.Reset(rest)

	fields, err1 := dec.DecodeArrayLen()
	version, err2 := dec.DecodeUint64()
	if errors.Join(err1, err2) != nil || fields != entryFields || version > math.MaxUint16 {
		return e, from, fmt.Errorf("unknown layout of format version %d: a newer release wrote it", version)
	}
	stamp, err1 := dec.DecodeInt64()
	since, err2 := dec.DecodeInt64()
	term, err3 := dec.DecodeUint64()
	serial, err4 := dec.DecodeUint64()
	count, err5 := dec.DecodeArrayLen()
	if errors.Join(err1, err2, err3, err4, err5) != nil || count < 0 || count > rest.Len()/2 {
		return e, from, errors.New("malformed header")
	}
	commands := make([][]byte, count)
	for i := range commands {
		size, err := dec.DecodeBytesLen()
		if err != nil || size < 0 || size > rest.Len() {
			return e, from, fmt.Errorf("malformed command %d", i)
		}
		start := len(data) - rest.Len()
		commands[i] = data[start : start+size : start+size]
		_, _ = rest.Seek(int64(size), io.SeekCurrent)
	}
	if rest.Len() != 1+checksumBytes {
		return e, from, errors.New("malformed ending")
	}
	return Entry{Version: uint16(version), Time: stamp, Since: since, Commands: commands}, origin{term, serial}, nil
}

// entryOf gives what a machine sees of one of Raft's records.
func entryOf(record *raft.Log) (Entry, origin, error) {
	if record.Type != raft.LogCommand {
		return Entry{Index: record.Index}, origin{}, nil
	}
	e, from, err := decodeEntry(record.Data)
	if err != nil {
		return Entry{}, origin{}, fmt.Errorf("entry %d: %w", record.Index, err)
	}
	if from.term != record.Term {
		// Its leader lost the seat and won it back before Raft took the entry. It
		// carries a Since from before that break, so every node leaves it out.
		return Entry{Index: record.Index}, origin{}, nil
	}
	e.Index = record.Index
	return e, from, nil
}
