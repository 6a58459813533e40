package contracts

import (
	"cmp"
	"encoding/json"
	"time"
)

// The operations on tables. A table whose data type the caller is not allowed is
// not_found, and so is one without a data type, to an account that is limited.
var (
	TableList = declare[ListTables, Page[TableSummary]]("table.list", read, MayViewDomain,
		"List the tables, by name, with their columns and without any cell.")
	TableGet = grant(declare[GetTable, OneTable]("table.get", read, MayCurate,
		"Show a version of a table, and what was decided in reading its file."))
	TableGetChunk = grant(declare[GetChunk, Chunk]("table.get_chunk", read, MayCurate,
		"Read 256 KiB of a table's file, as it was uploaded."))
	TableDelete = declare[DeleteTable, DeletedTable]("table.delete", write|shrinks, MayCurate,
		"Delete a table with all its versions.")
)

// EventTableDeleted also reaches [AgentStructure], as a task.
var EventTableDeleted = declareEvent("table.deleted", MayViewDomain, "table version data_type",
	"A table was deleted, with all its versions up to this one.")

// The ledger's entries about tables. They are sealed to accounts that are not
// allowed the table's data type.
var (
	LedgerTableUploaded = ledgerKind("table_uploaded", "The table that is the subject got a new version.")
	LedgerTableDeleted  = ledgerKind("table_deleted", "The table that is the subject was deleted.")
)

// Limits on tables.
const (
	MaxTableBytes    = 256 << 20
	ChunkBytes       = 256 << 10 // every chunk of a file but the last
	MaxTableVersions = 10        // that are kept of one table
	MaxTables        = 10_000    // in one domain
)

// TableColumn is a column, as the list of tables shows it.
type TableColumn struct {
	Name string     `json:"name" help:"Its name."`
	Type ColumnType `json:"type" help:"text, number or date."`
	Unit string     `json:"unit,omitzero" help:"The unit of its numbers, such as $ or %."`
}

// TableSummary is the newest version of a table. It holds no cell.
type TableSummary struct {
	Name       string        `json:"name" help:"The table's name."`
	Version    uint64        `json:"version" help:"It rises with each upload, and never repeats for a name, even after a delete."`
	DataType   string        `json:"data_type,omitzero" help:"The data type that an account must be allowed, if it is limited."`
	Upload     string        `json:"upload" help:"The id of the upload that made this version."`
	Rows       int64         `json:"rows" help:"The number of rows."`
	Columns    []TableColumn `json:"columns" help:"The columns, in order."`
	Bytes      int64         `json:"bytes" help:"The size of the file."`
	UploadedBy string        `json:"uploaded_by" help:"The account that uploaded it."`
	UploadedAt time.Time     `json:"uploaded_at" help:"When the file had arrived."`
}

// Table is one version of a table.
type Table struct {
	Name       string          `json:"name" help:"The table's name."`
	Version    uint64          `json:"version" help:"It rises with each upload, and never repeats for a name, even after a delete."`
	Versions   []uint64        `json:"versions" help:"The versions that are kept, oldest first."`
	DataType   string          `json:"data_type,omitzero" help:"The data type that an account must be allowed, if it is limited."`
	Upload     string          `json:"upload" help:"The id of the upload that made this version."`
	Rows       int64           `json:"rows" help:"The number of rows."`
	Columns    []TableColumn   `json:"columns" help:"The columns, in order."`
	Notes      []string        `json:"notes" help:"What was decided in reading the file."`
	Doubts     []string        `json:"doubts" help:"What the file leaves open, and was guessed."`
	Report     json.RawMessage `json:"report,omitzero" help:"The details of how the file was read."`
	Hints      ReadingHints    `json:"hints" help:"What the uploader said about the file."`
	Bytes      int64           `json:"bytes" help:"The size of the file."`
	Chunks     int             `json:"chunks" help:"The number of its chunks."`
	Digest     string          `json:"digest" help:"The SHA-256 of the chunks' SHA-256 sums, in hex."`
	UploadedBy string          `json:"uploaded_by" help:"The account that uploaded it."`
	UploadedAt time.Time       `json:"uploaded_at" help:"When the file had arrived."`
}

// OneTable is the output of table.upload and table.get.
type OneTable struct {
	Table Table `json:"table" help:"The table."`
}

// ListTables is the input of table.list.
type ListTables struct {
	After string `json:"after,omitzero" help:"The next of the page before."`
	Limit int    `json:"limit,omitzero" help:"The most items on the page (100, at most 1000)."`
	Stale bool   `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *ListTables) prepare() error { return checkPage(in.After, &in.Limit) }

// GetTable is the input of table.get.
type GetTable struct {
	Name    string `json:"name" help:"The table."`
	Version uint64 `json:"version,omitzero" help:"The version (the newest)."`
	Upload  string `json:"upload,omitzero" help:"In place of a version, the id of its upload. A built-in agent also gets a file that is yet to be read."`
	Stale   bool   `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *GetTable) prepare() error {
	if in.Version != 0 && in.Upload != "" {
		return ErrInvalid.Errorf("version and upload are both given: keep one")
	}
	return cmp.Or(CheckName("name", in.Name), optionalName("upload", in.Upload))
}

// GetChunk is the input of table.get_chunk.
type GetChunk struct {
	Name   string `json:"name" help:"The table."`
	Upload string `json:"upload" help:"The version's upload, as table.get gives it."`
	Index  int    `json:"index,omitzero" help:"The chunk's place in the file, from 0."`
	Stale  bool   `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *GetChunk) prepare() error {
	return cmp.Or(CheckName("name", in.Name), CheckName("upload", in.Upload), checkChunkIndex(in.Index))
}

// Chunk is the output of table.get_chunk.
type Chunk struct {
	Data []byte `json:"data" help:"The bytes, in base64."`
}

// DeleteTable is the input of table.delete.
type DeleteTable struct {
	Name string `json:"name" help:"The table."`
}

func (in *DeleteTable) prepare() error { return CheckName("name", in.Name) }

// DeletedTable is the output of table.delete.
type DeletedTable struct {
	Name    string `json:"name" help:"The table's name."`
	Version uint64 `json:"version" help:"Its last version."`
}

func (in *GetTable) names() []string    { return []string{in.Name} }
func (in *GetChunk) names() []string    { return []string{in.Name} }
func (in *DeleteTable) names() []string { return []string{in.Name} }
