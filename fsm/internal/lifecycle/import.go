package lifecycle

import (
	"encoding/hex"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/access"
	"github.com/moot/moot/fsm/internal/documents"
	"github.com/moot/moot/fsm/internal/evaluations"
	"github.com/moot/moot/fsm/internal/knowledge"
	"github.com/moot/moot/fsm/internal/learning"
	"github.com/moot/moot/fsm/internal/ledger"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/tables"
	"github.com/moot/moot/fsm/internal/terms"
	"github.com/moot/moot/fsm/internal/timers"
)

const (
	maxImports = 16                     // under way in the swarm
	maxPause   = 5 * 60 * timers.Second // between two calls of one
)

var imports = store.SwarmTable[arrival](store.Imports) // by id

// arrival is an import. Its records go straight into the tables of a domain that
// has no name yet. They make no event, timer or row outside those, so dropping the
// tables leaves nothing.
type arrival struct {
	id, account    string
	name, admin    string
	domain         store.Domain
	records, bytes int64
	lacking        int64 // versions whose files are not whole
	time, due      int64 // of its last call, and of its timer
}

func (a *arrival) Fields(c *store.Codec) {
	store.String(c, 1, &a.id)
	store.String(c, 2, &a.account)
	store.String(c, 3, &a.name)
	store.String(c, 4, &a.admin)
	store.Uint(c, 5, &a.domain)
	store.Int(c, 6, &a.records)
	store.Int(c, 7, &a.bytes)
	store.Int(c, 8, &a.lacking)
	store.Int(c, 9, &a.time)
	store.Int(c, 10, &a.due)
}

func (a *arrival) save(tx *store.Tx) { imports.Put(tx, store.K().Tail(a.id), a) }

func (a *arrival) timer() timers.Timer {
	return timers.Timer{Due: a.due, Kind: timers.ImportCheck, ID: a.id}
}

// within runs a function in the domain that is arriving.
func (a *arrival) within(tx *store.Tx, run func()) {
	defer tx.Bind(tx.Domain())
	tx.Bind(a.domain)
	run()
}

func (a *arrival) end(tx *store.Tx) {
	a.timer().Cancel(tx)
	imports.Delete(tx, store.K().Tail(a.id))
}

func (a *arrival) abandon(tx *store.Tx) {
	a.end(tx)
	a.within(tx, func() {
		removed, lasting, _ := Fates()
		tx.DropTables(append(removed, lasting...)...)
	})
}

// CheckImport is the callback of timers.ImportCheck. It does not count the time in
// which the swarm was away.
func CheckImport(tx *store.Tx, id string) {
	switch a := imports.Get(tx, store.K().Tail(id)); {
	case a == nil:
	case max(a.time, tx.Since)+maxPause <= tx.Now:
		a.abandon(tx)
	default:
		a.due = max(a.time, tx.Since) + maxPause
		a.timer().Set(tx)
		a.save(tx)
	}
}

func beginImport(tx *store.Tx, c *ops.Call, in *contracts.ImportDomain) (*store.Ref, error) {
	id := hex.EncodeToString(c.Seed[:])
	switch err := access.CheckNew(tx, in.Name, in.Admin); {
	case err != nil:
		return nil, err
	case imports.Get(tx, store.K().Tail(id)) != nil:
		return &store.Ref{ID: id}, nil // the same command, proposed again after its key had gone
	case imports.Len(tx) >= maxImports:
		return nil, contracts.ErrOverloaded.Errorf("the swarm has %d imports under way: wait for one to end", maxImports)
	}
	a := &arrival{id: id, account: c.Caller.Account, name: in.Name, admin: in.Admin, domain: access.Reserve(tx), time: tx.Now, due: tx.Now + maxPause}
	a.timer().Set(tx)
	a.save(tx)
	return &store.Ref{ID: id}, nil
}

func showImport(_ *store.Tx, _ *ops.Call, _ *contracts.ImportDomain, ref *store.Ref) (*contracts.Import, error) {
	return &contracts.Import{ID: ref.ID}, nil
}

func own(tx *store.Tx, c *ops.Call, id string) (*arrival, error) {
	if a := imports.Get(tx, store.K().Tail(id)); a != nil && a.account == c.Caller.Account {
		return a, nil
	}
	return nil, contracts.ErrNotFound.Errorf("there is no import %q of yours; one is dropped after 5 minutes without a record: import the bundle again", id)
}

func askImport(tx *store.Tx, c *ops.Call, in *contracts.PutImport) *ops.Question {
	if contract := in.Records[0].Contract; contract != nil {
		return terms.AskImport(tx, c, contract)
	}
	return nil
}

func putImport(tx *store.Tx, c *ops.Call, in *contracts.PutImport) (*store.Empty, error) {
	a, err := own(tx, c, in.ID)
	if err != nil {
		return nil, err
	}
	if in.Offset != a.records {
		return nil, contracts.ErrConflict.Errorf("offset is %d, and the import has %d records: send them in order, each once", in.Offset, a.records)
	}
	for i := range in.Records {
		if a.within(tx, func() { err = a.take(tx, c, &in.Records[i]) }); err != nil {
			return nil, in.Fault(i, err)
		}
	}
	a.records, a.time = a.records+int64(len(in.Records)), tx.Now
	a.save(tx)
	return &store.Empty{}, nil
}

func (a *arrival) take(tx *store.Tx, c *ops.Call, r *contracts.BundleRecord) error {
	if a.bytes += int64(weight(r)); r.Table != nil {
		a.bytes += r.Table.Bytes
	}
	switch {
	case a.bytes > contracts.MaxBundleBytes:
		return contracts.ErrTooLarge.Errorf("the bundle holds more than 16 GiB, which is the most: delete some tables, and export the domain again")
	case r.Contract != nil:
		return terms.Import(tx, c, r.Contract)
	case r.Table != nil:
		a.lacking++
		return tables.ImportVersion(tx, a.id, r.Table)
	case r.Document != nil:
		return documents.Import(tx, r.Document)
	case r.Value != nil:
		return knowledge.ImportValue(tx, r.Value)
	case r.QuestionSet != nil:
		return evaluations.Import(tx, r.QuestionSet)
	case r.Marks != nil:
		return learning.Import(tx, r.Marks)
	case r.Item != nil:
		return knowledge.ImportItem(tx, c, r.Item)
	}
	whole, err := tables.ImportChunk(tx, a.id, r.Chunk)
	if whole {
		a.lacking--
	}
	return err
}

func finishImport(tx *store.Tx, c *ops.Call, in *contracts.FinishImport) (*arrival, error) {
	a, err := own(tx, c, in.ID)
	if err != nil {
		return nil, err
	}
	if in.Records != a.records || a.lacking != 0 {
		return nil, contracts.ErrInvalid.Errorf("%d of %d records have come, and %d tables lack a part of their file: export the domain again", a.records, in.Records, a.lacking)
	}
	if err := access.CheckNew(tx, a.name, a.admin); err != nil {
		return nil, err
	}
	record := func() {
		ledger.Append(tx, contracts.LedgerDomainImported, a.account, a.name, ops.Object{}.Text("from", in.Header.Domain.Name).Number("records", a.records).Text("sha256", in.SHA256))
	}
	a.end(tx)
	a.within(tx, func() {
		access.Launch(tx, c, a.name, a.admin, in.Header.Domain)
		record()
	})
	record()
	return a, nil
}

func showImported(tx *store.Tx, _ *ops.Call, _ *contracts.FinishImport, a *arrival) (*contracts.ImportedDomain, error) {
	out := &contracts.ImportedDomain{Records: a.records}
	a.within(tx, func() { out.Domain = access.Settings(tx) })
	return out, nil
}

func cancelImport(tx *store.Tx, c *ops.Call, in *contracts.Import) (*store.Empty, error) {
	a, err := own(tx, c, in.ID)
	if err == nil {
		a.abandon(tx)
	}
	return &store.Empty{}, err
}
