package tables

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/timers"
)

// A chunk's bytes are written once, and read only for a caller: counting its uses,
// and deleting it, touch small rows alone.
var (
	parts    = store.DomainTable[part](store.UploadParts)      // by upload and index
	uses     = store.DomainTable[store.Count](store.ChunkUses) // by hash
	contents = store.DomainTable[content](store.Chunks)        // by hash
)

type part struct {
	hash  string
	bytes int
}

func (p *part) Fields(c *store.Codec) {
	store.String(c, 1, &p.hash)
	store.Int(c, 2, &p.bytes)
}

type content struct{ data string }

func (r *content) Fields(c *store.Codec) { store.String(c, 1, &r.data) }

func partsOf(id string) store.Key { return store.K().Str(id) }

func (u *upload) addChunk(tx *store.Tx, index int, data []byte) error {
	sum := sha256.Sum256(data)
	key, hash := partsOf(u.id).Uint(uint64(index)), string(sum[:])
	if had := parts.Get(tx, key); had != nil {
		if had.hash != hash {
			return contracts.ErrConflict.Errorf("chunk %d of this upload has come with other bytes: begin another upload", index)
		}
		return nil
	}
	parts.Insert(tx, key, &part{hash, len(data)})
	if count(tx, uses, keyOf(hash), 1) == 1 {
		contents.Insert(tx, keyOf(hash), &content{string(data)})
	}
	u.chunks, u.bytes = u.chunks+1, u.bytes+int64(len(data))
	return nil
}

func (u *upload) chunk(tx *store.Tx, index int) []byte {
	return []byte(contents.Get(tx, keyOf(parts.Get(tx, partsOf(u.id).Uint(uint64(index))).hash)).data)
}

// digestOfChunks fails unless the chunks make a whole file.
func (u *upload) digestOfChunks(tx *store.Tx) (string, error) {
	sums, next := sha256.New(), 0
	for key, p := range parts.Scan(tx, partsOf(u.id)) {
		if key.Uint() != uint64(next) {
			return "", contracts.ErrInvalid.Errorf("chunk %d of the upload is missing: send it", next)
		}
		if next++; next < u.chunks && p.bytes != contracts.ChunkBytes {
			return "", contracts.ErrInvalid.Errorf("chunk %d has %d bytes, and is not the last: begin again, with chunks of %d", next-1, p.bytes, contracts.ChunkBytes)
		}
		sums.Write([]byte(p.hash))
	}
	return hex.EncodeToString(sums.Sum(nil)), nil
}

// Free lets go of an upload's chunks. It is also the callback of the timer by
// which it goes on, when they are too many for one entry.
func Free(tx *store.Tx, id string) {
	for key, p := range parts.Scan(tx, partsOf(id)) {
		if tx.Busy() {
			timers.Timer{Due: tx.Now, Kind: timers.ChunkRemoval, ID: id}.Set(tx)
			return
		}
		parts.Delete(tx, partsOf(id).Uint(key.Uint()))
		if count(tx, uses, keyOf(p.hash), -1) == 0 {
			contents.Delete(tx, keyOf(p.hash))
		}
	}
}
