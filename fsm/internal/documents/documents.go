// Package documents keeps the newest version of each glossary or note. It never
// looks into a text: the built-in agents read each one when it is registered.
//
// The package makes no compatibility promise.
package documents

import (
	"cmp"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ledger"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// All are by name. A list reads no text.
var (
	heads   = store.DomainTable[head](store.DocumentHeads)
	texts   = store.DomainTable[store.Ref](store.DocumentTexts)
	numbers = store.DomainTable[store.Count](store.DocumentNumbers) // the last version, which outlives a delete
)

type head struct {
	version           uint64
	dataType, account string
	bytes, time       int64
}

func (h *head) Fields(c *store.Codec) {
	store.Uint(c, 1, &h.version)
	store.String(c, 2, &h.dataType)
	store.String(c, 3, &h.account)
	store.Int(c, 4, &h.bytes)
	store.Int(c, 5, &h.time)
}

func (h *head) label() contracts.DataTypes { return contracts.DataTypes{h.dataType} }

func (h *head) show(name string) contracts.DocumentSummary {
	return contracts.DocumentSummary{Name: name, Version: h.version, DataType: h.dataType, Bytes: h.bytes, RegisteredBy: h.account, RegisteredAt: ops.Time(h.time)}
}

func (h *head) showWhole(tx *store.Tx, name string) contracts.Document {
	return contracts.Document{DocumentSummary: h.show(name), Text: texts.GetOrZero(tx, keyOf(name)).ID}
}

func (h *head) record(tx *store.Tx, c *ops.Call, kind contracts.LedgerKind, name string) {
	ledger.Seal{DataTypes: h.label(), Seed: string(c.Seed[:])}.Append(tx, kind, c.Caller.Account, name,
		ops.Object{}.Number("version", int64(h.version)).TextIfAny("data_type", h.dataType).Number("bytes", h.bytes))
}

func keyOf(name string) store.Key { return store.K().Tail(name) }

// Register adds the area's operations.
func Register(r *ops.Registry) {
	ops.Write(r, contracts.DocumentRegister, register, showRegistered)
	ops.Read(r, contracts.DocumentList, list)
	ops.Read(r, contracts.DocumentGet, get)
	ops.Write(r, contracts.DocumentDelete, remove, showRemoved)
}

// dataTypeOf gives the data type of a document's next version, or why p may not add one.
func dataTypeOf(tx *store.Tx, p *ops.Principal, in *contracts.RegisterDocument) (string, error) {
	dataType, old := in.DataType, heads.Get(tx, keyOf(in.Name))
	if dataType != "" && !p.Sees(contracts.DataTypes{dataType}) {
		return "", contracts.ErrDenied.Errorf("%q is limited to the data types %q: give one of them as data_type", p.Account, p.AllowedTypes)
	}
	if old != nil && p.Sees(old.label()) {
		return cmp.Or(dataType, old.dataType), nil
	}
	if dataType == "" && len(p.AllowedTypes) == 1 {
		dataType = p.AllowedTypes[0]
	}
	switch {
	case !p.Sees(contracts.DataTypes{dataType}):
		return "", contracts.ErrInvalid.Errorf("data_type is missing, and %q is limited to the data types %q: give one of them", p.Account, p.AllowedTypes)
	case old != nil:
		return "", contracts.ErrConflict.Errorf("the name %q is not available to %q: pick another", in.Name, p.Account)
	case heads.Len(tx) >= contracts.MaxDocuments:
		return "", contracts.ErrConflict.Errorf("the domain has %d documents, which is the most: delete some", contracts.MaxDocuments)
	}
	return dataType, nil
}

func register(tx *store.Tx, c *ops.Call, in *contracts.RegisterDocument) (*head, error) {
	dataType, err := dataTypeOf(tx, &c.Caller, in)
	if err != nil {
		return nil, err
	}
	key := keyOf(in.Name)
	version := numbers.GetOrZero(tx, key).N + 1
	h := &head{version: uint64(version), dataType: dataType, account: c.Caller.Account, bytes: int64(len(in.Text)), time: tx.Now}
	numbers.Put(tx, key, &store.Count{N: version})
	heads.Put(tx, key, h)
	texts.Put(tx, key, &store.Ref{ID: in.Text})
	h.record(tx, c, contracts.LedgerDocumentRegistered, in.Name)
	tx.Emit(store.Event{
		Type: contracts.EventDocumentRegistered.Name(), Subject: in.Name, Principal: c.Caller.Account, TraceID: c.Trace.TraceID(), DataTypes: h.label(),
		Payload: ops.Object{}.Text("name", in.Name).Number("version", version).Text("data_type", dataType).String(),
	})
	return h, nil
}

func showRegistered(_ *store.Tx, _ *ops.Call, in *contracts.RegisterDocument, h *head) (*contracts.DocumentSummary, error) {
	return new(h.show(in.Name)), nil
}

func list(tx *store.Tx, c *ops.Call, in *contracts.ListDocuments) (*contracts.Page[contracts.DocumentSummary], error) {
	pager := ops.NewPager[contracts.DocumentSummary](in.Limit)
	for key, h := range heads.After(tx, nil, store.Parts(in.After)) {
		if name := key.Tail(); c.Caller.Sees(h.label()) && !pager.Add(h.show(name), name, 192+ops.TextSize(name, h.dataType, h.account)) {
			break
		}
	}
	return pager.Page(), nil
}

func find(tx *store.Tx, p *ops.Principal, name string) (*head, error) {
	if h := heads.Get(tx, keyOf(name)); h != nil && p.Sees(h.label()) {
		return h, nil
	}
	return nil, contracts.ErrNotFound.Errorf(`there is no document %q in this domain: "moot document list" shows the documents`, name)
}

func get(tx *store.Tx, c *ops.Call, in *contracts.GetDocument) (*contracts.OneDocument, error) {
	h, err := find(tx, &c.Caller, in.Name)
	if err != nil {
		return nil, err
	}
	return &contracts.OneDocument{Document: h.showWhole(tx, in.Name)}, nil
}

func remove(tx *store.Tx, c *ops.Call, in *contracts.DeleteDocument) (*store.Count, error) {
	h, err := find(tx, &c.Caller, in.Name)
	if err != nil {
		return nil, err
	}
	heads.Delete(tx, keyOf(in.Name))
	texts.Delete(tx, keyOf(in.Name))
	h.record(tx, c, contracts.LedgerDocumentDeleted, in.Name)
	return &store.Count{N: int64(h.version)}, nil
}

func showRemoved(_ *store.Tx, _ *ops.Call, in *contracts.DeleteDocument, last *store.Count) (*contracts.DeletedDocument, error) {
	return &contracts.DeletedDocument{Name: in.Name, Version: uint64(last.N)}, nil
}

// Reset removes the domain's documents. The caller puts that on record. No
// version's number is used again.
func Reset(tx *store.Tx) {
	heads.Drop(tx, nil)
	texts.Drop(tx, nil)
}
