package tables

import (
	"cmp"
	"encoding/hex"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// maxOpen bounds the uploads of one account that have not ended.
const maxOpen = 100

// turnOf is woken when the reading of an upload of a table ends.
func turnOf(tx *store.Tx, name string) store.WaitKey {
	return tx.Domain().WaitKey(store.UploadsInReading, name)
}

// dataTypeOf gives the data type of a table's next version, or why p may not add one.
func dataTypeOf(tx *store.Tx, p *ops.Principal, in *contracts.UploadTable) (string, error) {
	dataType := in.DataType
	if dataType != "" && !allowed(p, dataType) {
		return "", contracts.ErrDenied.Errorf("%q is limited to the data types %q: give one of them as data_type", p.Account, p.AllowedTypes)
	}
	h := heads.Get(tx, keyOf(in.Name))
	if h != nil && allowed(p, h.newest(tx).dataType) {
		return cmp.Or(dataType, h.newest(tx).dataType), nil
	}
	if dataType == "" && len(p.AllowedTypes) == 1 {
		dataType = p.AllowedTypes[0]
	}
	switch {
	case !allowed(p, dataType):
		return "", contracts.ErrInvalid.Errorf("data_type is missing, and %q is limited to the data types %q: give one of them", p.Account, p.AllowedTypes)
	case h != nil:
		return "", contracts.ErrConflict.Errorf("the name %q is not available to %q: pick another", in.Name, p.Account)
	case tally.GetOrZero(tx, nil).N >= contracts.MaxTables:
		return "", contracts.ErrConflict.Errorf("the domain has %d tables, which is the most: delete some", contracts.MaxTables)
	}
	return dataType, nil
}

func begin(tx *store.Tx, c *ops.Call, in *contracts.UploadTable) (*store.Ref, error) {
	dataType, err := dataTypeOf(tx, &c.Caller, in)
	if err != nil {
		return nil, err
	}
	u := &upload{id: hex.EncodeToString(c.Seed[:]), name: in.Name, dataType: dataType, account: c.Caller.Account, status: contracts.UploadReceiving, time: tx.Now}
	if load(tx, u.id) != nil {
		return &store.Ref{ID: u.id}, nil // the same command, proposed again after its key had gone
	}
	if count(tx, open, keyOf(u.account), 1) > maxOpen {
		return nil, contracts.ErrOverloaded.Errorf("%q has %d uploads under way: wait for one to end", u.account, maxOpen)
	}
	u.checkAt(tx, tx.Now+maxPause)
	return &store.Ref{ID: u.id}, nil
}

// own gives an upload that the caller began, or nil.
func own(tx *store.Tx, c *ops.Call, name, id string) *upload {
	if u := load(tx, id); u != nil && u.name == name && u.account == c.Caller.Account && allowed(&c.Caller, u.dataType) {
		return u
	}
	return nil
}

func noUpload(name, id string) error {
	return contracts.ErrNotFound.Errorf("table %q has no upload %q of yours; one is dropped after 5 minutes without a chunk: upload the file again", name, id)
}

func receiving(tx *store.Tx, c *ops.Call, name, id string) (*upload, error) {
	switch u := own(tx, c, name, id); {
	case u == nil:
		return nil, noUpload(name, id)
	case u.status != contracts.UploadReceiving:
		return nil, contracts.ErrConflict.Errorf("the upload is finished already, and is %s: table.get_upload shows it", u.status)
	default:
		return u, nil
	}
}

func putChunk(tx *store.Tx, c *ops.Call, in *contracts.PutChunk) (*store.Empty, error) {
	u, err := receiving(tx, c, in.Name, in.Upload)
	if err != nil {
		return nil, err
	}
	if err := u.addChunk(tx, in.Index, in.Data); err != nil {
		return nil, err
	}
	u.time = tx.Now
	u.save(tx)
	return &store.Empty{}, nil
}

func finish(tx *store.Tx, c *ops.Call, in *contracts.FinishUpload) (*store.Ref, error) {
	u, err := receiving(tx, c, in.Table.Name, in.Upload)
	if err != nil {
		return nil, err
	}
	if reading.Get(tx, keyOf(u.name)) != nil {
		c.WaitOn = append(c.WaitOn, turnOf(tx, u.name))
		return &store.Ref{ID: u.id}, nil
	}
	// The table may have come, gone or changed its type since the upload began.
	if u.dataType, err = dataTypeOf(tx, &c.Caller, &in.Table); err != nil {
		return nil, err
	}
	switch u.digest, err = u.digestOfChunks(tx); {
	case err != nil:
		return nil, err
	case u.digest != in.Digest:
		return nil, contracts.ErrInvalid.Errorf("the digest is not that of the %d chunks that have come: send the rest, or begin again", u.chunks)
	case u.chunks == 0:
		return nil, contracts.ErrInvalid.Errorf("the file is empty: send a table, as the body of the request")
	}
	u.status, u.time, u.hints = contracts.UploadReading, tx.Now, []hints{hintsOf(&in.Table)}
	u.version = uint64(numbers.GetOrZero(tx, keyOf(u.name)).N) + 1
	u.checkAt(tx, tx.Now+checkEvery)
	reading.Insert(tx, keyOf(u.name), &store.Ref{ID: u.id})
	tx.Emit(u.event(c, contracts.EventUploadComplete, ops.Object{}.Text("table", u.name).Number("version", int64(u.version)).Text("upload", u.id)))
	return &store.Ref{ID: u.id}, nil
}

func (u *upload) event(c *ops.Call, kind *contracts.EventType, payload ops.Object) store.Event {
	return store.Event{
		Type: kind.Name(), Subject: u.name, Principal: c.Caller.Account, TraceID: c.Trace.TraceID(),
		Payload: payload.Text("data_type", u.dataType).String(), DataTypes: []string{u.dataType},
	}
}

func cancel(tx *store.Tx, c *ops.Call, in *contracts.CancelUpload) (*store.Empty, error) {
	u, err := receiving(tx, c, in.Name, in.Upload)
	if err != nil {
		return nil, err
	}
	u.abandon(tx)
	return &store.Empty{}, nil
}

func getUpload(tx *store.Tx, c *ops.Call, in *contracts.GetUpload) (*contracts.Upload, error) {
	u := own(tx, c, in.Name, in.Upload)
	if u == nil {
		return nil, noUpload(in.Name, in.Upload)
	}
	if u.status == contracts.UploadReading {
		c.WaitOn = append(c.WaitOn, turnOf(tx, u.name))
	}
	return showUpload(tx, c, in, &store.Ref{ID: u.id})
}

func showUpload[In any](tx *store.Tx, c *ops.Call, _ *In, ref *store.Ref) (*contracts.Upload, error) {
	u := load(tx, ref.ID)
	if u == nil || !allowed(&c.Caller, u.dataType) || u.status == contracts.UploadReady && visible(tx, &c.Caller, u.name) == nil {
		u = &upload{id: ref.ID, status: contracts.UploadRemoved}
	}
	out := &contracts.Upload{ID: u.id, Status: u.status}
	switch {
	case u.status == contracts.UploadReady:
		out.Table = new(u.show(tx, &c.Caller))
	case u.status == contracts.UploadRemoved:
		out.Problem = contracts.ErrConflict.Errorf("this upload was done, and its version is no longer kept: upload the file again, with a new idempotency key if it had one")
	case u.code != "":
		out.Problem = u.code.Errorf("%s", u.cause)
	}
	return out, nil
}
