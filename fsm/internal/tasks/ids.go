package tasks

import (
	"encoding/binary"
	"encoding/hex"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// names finds the tasks that their submitters named. The others need no row.
var names = store.DomainTable[number](store.TaskNames)

// newID makes a version 7 UUID whose counter is the task's number, in 42 bits.
func newID(now int64, seq uint64, seed [16]byte) string {
	var b [16]byte
	binary.BigEndian.PutUint64(b[:], uint64(now/1000)<<16|0x7000|seq>>30&0xfff)
	binary.BigEndian.PutUint32(b[8:], 0x8000_0000|uint32(seq)&0x3fff_ffff)
	copy(b[12:], seed[12:])

	text := make([]byte, 0, 36)
	for _, group := range [...][]byte{b[:4], b[4:6], b[6:8], b[8:10]} {
		text = append(hex.AppendEncode(text, group), '-')
	}
	return string(hex.AppendEncode(text, b[10:]))
}

// seqIn returns the number that an id has if newID made it.
func seqIn(id string) (uint64, bool) {
	if len(id) != 36 || id[14] != '7' {
		return 0, false
	}
	b, err := hex.DecodeString(id[14:18] + id[19:23] + id[24:28])
	if err != nil {
		return 0, false
	}
	return uint64(binary.BigEndian.Uint16(b)&0xfff)<<30 | uint64(binary.BigEndian.Uint32(b[2:])&0x3fff_ffff), true
}

func lookUp(tx *store.Tx, id string) *task {
	if seq, ok := seqIn(id); ok {
		if t := load(tx, seq); t != nil && t.id == id {
			return t
		}
	}
	if n := names.Get(tx, store.K().Tail(id)); n != nil {
		return load(tx, n.seq)
	}
	return nil
}

// find is lookUp for an id that the caller gave in a field. What its label
// hides from the caller is not there.
func find(tx *store.Tx, c *ops.Call, field, id string) (*task, error) {
	if t := lookUp(tx, id); t != nil && t.seenBy(tx, &c.Caller) {
		return t, nil
	}
	return nil, contracts.ErrNotFound.Errorf(
		"%s names no task of this domain: check %q against task.list; finished tasks go when their retention ends", field, id)
}
