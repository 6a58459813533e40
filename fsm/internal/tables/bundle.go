package tables

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// Export yields the versions that p may see, by name and oldest first, from behind
// a cursor that it gave or from the start. The caller has to bound the loop.
func Export(tx *store.Tx, p *ops.Principal, after string) iter.Seq2[string, []contracts.BundleRecord] {
	return func(yield func(string, []contracts.BundleRecord) bool) {
		versions := func(name string, above uint64) bool {
			h := visible(tx, p, name)
			for i := 0; h != nil && i < len(h.uploads); i++ {
				if u := load(tx, h.uploads[i]); u.version > above && allowed(p, u.dataType) &&
					!yield(fmt.Sprint(u.version, " ", name), []contracts.BundleRecord{{Table: new(u.show(tx, p))}}) {
					return false
				}
			}
			return true
		}
		number, last, _ := strings.Cut(after, " ")
		if version, err := strconv.ParseUint(number, 10, 64); err == nil && !versions(last, version) {
			return
		}
		for name := range heads.After(tx, nil, store.Parts(last)) {
			if !versions(name.Tail(), 0) {
				return
			}
		}
	}
}

// importedID stands for the upload that a version came by in its old swarm.
func importedID(importID, name string, version uint64) string {
	sum := sha256.Sum256(store.K().Str(importID).Str(name).Uint(version))
	return hex.EncodeToString(sum[:16])
}

// ImportVersion adds a version to a domain that no call reaches yet. The domain
// must not appear before ImportChunk has reported its file whole.
func ImportVersion(tx *store.Tx, importID string, in *contracts.Table) error {
	h := heads.GetOrZero(tx, keyOf(in.Name))
	switch {
	case in.Version <= uint64(numbers.GetOrZero(tx, keyOf(in.Name)).N):
		return contracts.ErrInvalid.Errorf("version %d of table %q comes twice, or after a later one: export the domain again", in.Version, in.Name)
	case len(h.uploads) == contracts.MaxTableVersions || len(h.uploads) == 0 && count(tx, tally, nil, 1) > contracts.MaxTables:
		return contracts.ErrTooLarge.Errorf("a domain has at most %d tables, of %d versions each: export the domain again", contracts.MaxTables, contracts.MaxTableVersions)
	}
	given := in.Hints
	u := &upload{
		id: importedID(importID, in.Name, in.Version), name: in.Name, dataType: in.DataType, account: in.UploadedBy, status: contracts.UploadReady,
		time: ops.Past(tx, in.UploadedAt), version: in.Version, bytes: in.Bytes, chunks: in.Chunks, digest: in.Digest,
		hints: []hints{{given.FileName, given.Format, given.Encoding, given.Separator, given.Sheet, given.HeaderLine, given.DecimalMark, answerOf(given.DayFirst), answerOf(given.TotalsRow)}},
	}
	u.save(tx)
	describe(tx, &contracts.SettleTable{Upload: u.id, Rows: in.Rows, Columns: in.Columns, Notes: in.Notes, Doubts: in.Doubts, Report: in.Report})
	h.uploads = append(h.uploads, u.id)
	heads.Put(tx, keyOf(u.name), h)
	numbers.Put(tx, keyOf(u.name), &store.Count{N: int64(u.version)})
	return nil
}

// ImportChunk adds the next chunk of an imported version, and reports whether that
// makes its file whole.
func ImportChunk(tx *store.Tx, importID string, in *contracts.BundleChunk) (whole bool, err error) {
	u := load(tx, importedID(importID, in.Table, in.Version))
	if u == nil {
		return false, contracts.ErrInvalid.Errorf("a chunk comes before version %d of table %q: export the domain again", in.Version, in.Table)
	}
	has := func(index int) bool { return parts.Get(tx, partsOf(u.id).Uint(uint64(index))) != nil }
	if has(in.Index) || in.Index > 0 && !has(in.Index-1) || int64(len(in.Data)) != min(u.bytes-int64(in.Index)*contracts.ChunkBytes, contracts.ChunkBytes) {
		return false, contracts.ErrInvalid.Errorf("chunk %d of table %q is out of its order, or has the wrong size: export the domain again", in.Index, in.Table)
	}
	counted := *u // the stored record has the counts of the whole file already
	if err := counted.addChunk(tx, in.Index, in.Data); err != nil || in.Index < u.chunks-1 {
		return false, err
	}
	digest, err := u.digestOfChunks(tx)
	if err == nil && digest != u.digest {
		err = contracts.ErrInvalid.Errorf("the file of table %q does not match its digest: export the domain again", in.Table)
	}
	return true, err
}
