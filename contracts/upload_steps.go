package contracts

import (
	"cmp"
	"encoding/json"
)

// The steps of table.upload: begin, put each chunk, finish, and wait for the
// outcome. A token that is narrowed to table.upload may take them.
var (
	TableBeginUpload = declare[UploadTable, Upload]("table.begin_upload", write, MayCurate,
		"Begin an upload whose chunks the caller sends itself.")
	TablePutChunk = declare[PutChunk, Empty]("table.put_chunk", write, MayCurate,
		"Send 256 KiB of an upload's file.")
	TableFinishUpload = declare[FinishUpload, Upload]("table.finish_upload", write, MayCurate,
		"Hand a file whose chunks have all been sent to the agent that reads it.")
	TableGetUpload = declare[GetUpload, Upload]("table.get_upload", read, MayCurate,
		"Show how an upload stands, or wait until its file has been read.")
	TableCancelUpload = declare[CancelUpload, Empty]("table.cancel_upload", write|shrinks, MayCurate,
		"Give up an upload that is not finished, and free its chunks.")
)

// TableSettle ends the reading of a file.
var TableSettle = grant(declare[SettleTable, Empty]("table.settle", write|shrinks, MayBeBuiltin,
	"Make an uploaded file a table's newest version, or refuse it."), AgentStructure)

// UploadStatus says how far an upload has come.
type UploadStatus string

// The statuses. In the last three no chunk of the file is kept.
const (
	UploadReceiving UploadStatus = "receiving" // chunks are coming, or it waits for another upload of the table
	UploadReading   UploadStatus = "reading"   // an agent is to read the file
	UploadReady     UploadStatus = "ready"     // it is a version of the table
	UploadRefused   UploadStatus = "refused"   // the file is no table
	UploadLapsed    UploadStatus = "lapsed"    // no agent read it; another try may work
	UploadRemoved   UploadStatus = "removed"   // it was a version, which is no longer kept
)

// Upload is a file on its way to being a table. How it ended is kept for a day.
type Upload struct {
	ID      string       `json:"id" help:"The upload's id."`
	Status  UploadStatus `json:"status" help:"receiving, reading, ready, refused, lapsed or removed."`
	Table   *Table       `json:"table,omitzero" help:"When it is ready: the version that it made."`
	Problem *Error       `json:"problem,omitzero" help:"When it is refused, lapsed or removed: the cause."`
}

// PutChunk is the input of table.put_chunk.
type PutChunk struct {
	Name   string `json:"name" help:"The table."`
	Upload string `json:"upload" help:"The upload's id."`
	Index  int    `json:"index,omitzero" help:"The chunk's place in the file, from 0. Chunks may come in any order."`
	Data   []byte `json:"data" help:"The bytes, in base64: 256 KiB, or fewer in the last chunk."`
}

func (in *PutChunk) prepare() error {
	if len(in.Data) == 0 || len(in.Data) > ChunkBytes {
		return ErrInvalid.Errorf("data has %d bytes: give 1 to %d", len(in.Data), ChunkBytes)
	}
	return cmp.Or(CheckName("name", in.Name), CheckName("upload", in.Upload), checkChunkIndex(in.Index))
}

func checkChunkIndex(index int) error {
	if index < 0 {
		return ErrInvalid.Errorf("index is %d: count chunks from 0", index)
	}
	return CheckTableSize(int64(min(index, MaxTableBytes))*ChunkBytes + 1)
}

// FinishUpload is the input of table.finish_upload. Under an idempotency key, the
// same table and digest make a repeat, whichever upload carried the file.
type FinishUpload struct {
	Table  UploadTable `json:"table" help:"The input of table.begin_upload."`
	Upload string      `json:"upload" help:"The upload's id."`
	Digest string      `json:"digest" help:"The SHA-256 of the chunks' SHA-256 sums, in hex."`
	Wait   Duration    `json:"wait,omitzero" help:"How long to wait while another upload of the table is being read (0)."`
}

func (in *FinishUpload) prepare() error {
	return cmp.Or(in.Table.prepare(), CheckName("upload", in.Upload), CheckName("digest", in.Digest), checkWait("wait", in.Wait))
}

func (in *FinishUpload) waitField() *Duration { return &in.Wait }

// Repeatable gives what a repeat of a call must have in common with it, under an
// idempotency key. That is the whole input, but for the id of an upload.
// It is for moot's own packages, and promises nothing.
func Repeatable(in Input) Input {
	if finish, ok := in.(*FinishUpload); ok {
		return &FinishUpload{Table: finish.Table, Digest: finish.Digest}
	}
	return in
}

// GetUpload is the input of table.get_upload.
type GetUpload struct {
	Name   string   `json:"name" help:"The table."`
	Upload string   `json:"upload" help:"The upload's id."`
	Wait   Duration `json:"wait,omitzero" help:"How long to wait while its file is being read (0)."`
}

func (in *GetUpload) prepare() error {
	return cmp.Or(CheckName("name", in.Name), CheckName("upload", in.Upload), checkWait("wait", in.Wait))
}

func (in *GetUpload) waitField() *Duration { return &in.Wait }

// CancelUpload is the input of table.cancel_upload.
type CancelUpload struct {
	Name   string `json:"name" help:"The table."`
	Upload string `json:"upload" help:"The upload's id."`
}

func (in *CancelUpload) prepare() error {
	return cmp.Or(CheckName("name", in.Name), CheckName("upload", in.Upload))
}

// SettleTable is the input of table.settle. For a version that is ready already,
// it replaces the description.
type SettleTable struct {
	Name     string          `json:"name" help:"The table."`
	Upload   string          `json:"upload" help:"The upload's id."`
	Refusal  string          `json:"refusal,omitzero" help:"Why the file is no table, and what to do. Nothing of it is kept."`
	TooLarge bool            `json:"too_large,omitzero" help:"With a refusal: its code is too_large, and not invalid."`
	Rows     int64           `json:"rows,omitzero" help:"The number of rows."`
	Columns  []TableColumn   `json:"columns,omitzero" help:"The columns. Whoever may list the table sees them."`
	Notes    []string        `json:"notes,omitzero" help:"What was decided in reading the file."`
	Doubts   []string        `json:"doubts,omitzero" help:"What the file leaves open."`
	Report   json.RawMessage `json:"report,omitzero" help:"The details of how the file was read."`
}

func (in *SettleTable) prepare() error {
	if (in.Refusal == "") == (len(in.Columns) == 0) {
		return ErrInvalid.Errorf("give either columns or a refusal")
	}
	return cmp.Or(CheckName("name", in.Name), CheckName("upload", in.Upload), checkText("refusal", in.Refusal), checkPayload("report", &in.Report))
}

func (in *PutChunk) names() []string     { return []string{in.Name} }
func (in *FinishUpload) names() []string { return []string{in.Table.Name} }
func (in *GetUpload) names() []string    { return []string{in.Name} }
func (in *CancelUpload) names() []string { return []string{in.Name} }

// whole gives the operation of which op is a step, or nil.
func whole(op *Operation) *Operation {
	switch op {
	case TableBeginUpload.Operation, TablePutChunk.Operation, TableFinishUpload.Operation, TableGetUpload.Operation, TableCancelUpload.Operation:
		return TableUpload.Operation
	case TableGetChunk.Operation:
		return TableGet.Operation
	}
	return wholeTransfer(op)
}
