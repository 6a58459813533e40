// Package tables keeps uploaded files as the versions of tables. It never looks
// into a file: a built-in agent reads each one, and settles it.
//
// A chunk is reached only through a version that the caller may see, and is sent
// whether or not the domain has it, so its hash opens and tells nothing. One upload
// of a table is read at a time, so versions are settled in the order of their numbers.
//
// The package makes no compatibility promise.
package tables

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

var (
	heads   = store.DomainTable[head](store.TableHeads)            // by name
	tally   = store.DomainTable[store.Count](store.TableTally)     // one row: how many heads
	numbers = store.DomainTable[store.Count](store.TableNumbers)   // by name: the last version, which outlives a delete
	uploads = store.DomainTable[upload](store.Uploads)             // by id
	open    = store.DomainTable[store.Count](store.UploadsOpen)    // by account: how many it has that have not ended
	reading = store.DomainTable[store.Ref](store.UploadsInReading) // by name
)

// head is a table that has a version.
type head struct {
	uploads []string // of the versions that are kept, oldest first
}

func (h *head) Fields(c *store.Codec) { store.Strings(c, 1, &h.uploads) }

func (h *head) newest(tx *store.Tx) *upload { return load(tx, h.uploads[len(h.uploads)-1]) }

// upload is a file, and once it is ready a version.
type upload struct {
	id, name, dataType string
	account            string
	status             contracts.UploadStatus
	time               int64 // of the last chunk, or of the finish
	due                int64 // of its timer, or zero
	version            uint64
	bytes              int64
	chunks             int
	digest             string
	hints              []hints // one, once it is finished
	unheeded           int     // checks in a row that found no agent at work
	code               contracts.Code
	cause              string
}

func (u *upload) Fields(c *store.Codec) {
	store.String(c, 1, &u.id)
	store.String(c, 2, &u.name)
	store.String(c, 3, &u.dataType)
	store.String(c, 4, &u.account)
	store.String(c, 5, &u.status)
	store.Int(c, 6, &u.time)
	store.Int(c, 7, &u.due)
	store.Uint(c, 8, &u.version)
	store.Int(c, 9, &u.bytes)
	store.Int(c, 10, &u.chunks)
	store.String(c, 11, &u.digest)
	store.List(c, 12, &u.hints)
	store.Int(c, 13, &u.unheeded)
	store.String(c, 14, &u.code)
	store.Remark(c, 15, &u.cause)
}

func keyOf(name string) store.Key { return store.K().Tail(name) }

func load(tx *store.Tx, id string) *upload { return uploads.Get(tx, keyOf(id)) }

func (u *upload) save(tx *store.Tx) { uploads.Put(tx, keyOf(u.id), u) }

// count adds to a number that has no row while it is zero.
func count(tx *store.Tx, table store.Table[store.Count, *store.Count], key store.Key, more int64) int64 {
	n := table.GetOrZero(tx, key)
	if n.N += more; n.N == 0 {
		table.Delete(tx, key)
	} else {
		table.Put(tx, key, n)
	}
	return n.N
}

// allowed keeps what has no data type from an account that is limited.
func allowed(p *ops.Principal, dataType string) bool {
	return p.Sees(contracts.DataTypes{dataType})
}

// visible gives a table if p may see its newest version, or nil.
func visible(tx *store.Tx, p *ops.Principal, name string) *head {
	if h := heads.Get(tx, keyOf(name)); h != nil && allowed(p, h.newest(tx).dataType) {
		return h
	}
	return nil
}

func noTable(name string) error {
	return contracts.ErrNotFound.Errorf(`there is no table %q in this domain: "moot table list" shows the tables`, name)
}

// Register adds the area's operations.
func Register(r *ops.Registry) {
	ops.Read(r, contracts.TableList, list)
	ops.Read(r, contracts.TableGet, get)
	ops.Read(r, contracts.TableGetChunk, getChunk)
	ops.Write(r, contracts.TableDelete, remove, showRemoved)
	ops.Write(r, contracts.TableBeginUpload, begin, showUpload[contracts.UploadTable])
	ops.Write(r, contracts.TablePutChunk, putChunk, ops.NoAnswer)
	ops.Write(r, contracts.TableFinishUpload, finish, showUpload[contracts.FinishUpload])
	ops.Read(r, contracts.TableGetUpload, getUpload)
	ops.Write(r, contracts.TableCancelUpload, cancel, ops.NoAnswer)
	ops.Write(r, contracts.TableSettle, settle, ops.NoAnswer)
}
