package ledger

import (
	"cmp"
	"math/bits"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// hashes has the subtrees that each entry completed, by band and seq. A band is
// bandLevels levels of the tree. What a proof needs of one band lies close
// together, and the upper bands are small enough to stay in memory.
var hashes = store.LocalTable[store.Ref](store.LedgerHashes)

const bandLevels = 4

// tree is the stored hashes, as tlog reads them.
type tree struct{ tx *store.Tx }

func hashKey(level int, seq uint64) store.Key {
	return store.K().Byte(byte(level / bandLevels)).Uint(seq)
}

// at gives the hash of the subtree of 2^level entries that ends with seq.
func (t tree) at(level int, seq uint64) (hash tlog.Hash) {
	copy(hash[:], hashes.Get(t.tx, hashKey(level, seq)).ID[level%bandLevels*tlog.HashSize:])
	return hash
}

func (t tree) add(seq uint64, leaf tlog.Hash) {
	completed, _ := tlog.StoredHashesForRecordHash(int64(seq-1), leaf, t) // ReadHashes has no errors
	for level := 0; level < len(completed); level += bandLevels {
		var row []byte
		for _, hash := range completed[level:min(level+bandLevels, len(completed))] {
			row = append(row, hash[:]...)
		}
		hashes.Insert(t.tx, hashKey(level, seq), &store.Ref{ID: string(row)})
	}
}

func (t tree) ReadHashes(indexes []int64) ([]tlog.Hash, error) {
	found := make([]tlog.Hash, len(indexes))
	for i, index := range indexes {
		level, n := tlog.SplitStoredHashIndex(index)
		found[i] = t.at(level, uint64(n+1)<<level)
	}
	return found, nil
}

// checkpoint leaves the rest of the origin, and the signature, to the node.
func checkpoint(tx *store.Tx, c *ops.Call, _ *contracts.GetCheckpoint) (*contracts.Checkpoint, error) {
	out := &contracts.Checkpoint{Origin: c.Caller.Domain, Size: size(tx), Edge: []string{}}
	for end, last := uint64(0), max(out.Size, 1)-1; end < last; {
		level := bits.Len64(last-end) - 1
		end += 1 << level
		out.Edge = append(out.Edge, tree{tx}.at(level, end).String())
	}
	root, err := tlog.TreeHash(int64(out.Size), tree{tx})
	out.RootHash = root.String()
	return out, err
}

func prove(tx *store.Tx, c *ops.Call, in *contracts.ProveLedger) (*contracts.Proof, error) {
	now := size(tx)
	out := &contracts.Proof{Size: cmp.Or(in.Size, now), From: in.From, Inclusion: []string{}, Consistency: []string{}}
	if most := max(in.Size, in.Seq, in.From); most > now {
		return nil, contracts.ErrNotFound.Errorf(
			"the ledger has %d entries, not %d: check the domain; if a checkpoint of it covers more, the swarm was restored from an older backup", now, most)
	}
	if max(in.Seq, in.From) > out.Size {
		return nil, contracts.ErrInvalid.Errorf("seq and from must be at most size, which is %d: take a later checkpoint", out.Size)
	}
	t, n := tree{tx}, int64(out.Size)
	if in.Seq != 0 {
		path, err := tlog.ProveRecord(n, int64(in.Seq)-1, t)
		if err != nil {
			return nil, err
		}
		entry, _ := show(tx, &c.Caller, in.Seq)
		out.Entry, out.Inclusion = &entry, texts(path)
	}
	if in.From != 0 {
		path, err := tlog.ProveTree(n, int64(in.From), t)
		if err != nil {
			return nil, err
		}
		out.Consistency = texts(path)
	}
	root, err := tlog.TreeHash(n, t)
	out.RootHash = root.String()
	return out, err
}

func texts(path []tlog.Hash) []string {
	out := make([]string, len(path))
	for i, hash := range path {
		out[i] = hash.String()
	}
	return out
}
