package contracts

// StructureGet is served by the node that takes it, which reads the table as a question would.
var StructureGet = declare[GetStructure, Structure]("structure.get", read|byNode, MayCurate,
	"Show how a table is read now: its columns, keys and joins, each with its tier.")

// GetStructure is the input of structure.get.
type GetStructure struct {
	Table string `json:"table" help:"The table."`
}

func (in *GetStructure) prepare() error  { return CheckName("table", in.Table) }
func (in *GetStructure) names() []string { return []string{in.Table} }

// Structure is the newest version of a table, as its knowledge items have it read.
type Structure struct {
	Table   string        `json:"table" help:"The table."`
	Version uint64        `json:"version" help:"Its newest version."`
	Rows    int           `json:"rows" help:"The number of rows."`
	Item    KnowledgeTier `json:"item" help:"The table's knowledge item. Unless it is usable, questions about the table are declined."`
	File    FileReading   `json:"file" help:"How the file is read."`
	Columns []KnownColumn `json:"columns" help:"The columns, in order."`
	Joins   []KnownJoin   `json:"joins" help:"The joins from and to the table, also those that are stale or rejected."`
	Notes   []string      `json:"notes" help:"What was decided in reading the file."`
	Doubts  []string      `json:"doubts" help:"What was guessed, and where the data speaks against what is confirmed."`
}

// KnownColumn is a column of a [Structure].
type KnownColumn struct {
	ColumnProfile
	DecimalMark string        `json:"decimal_mark,omitzero" help:"A point or a comma, if its numbers have either."`
	DateOrder   string        `json:"date_order,omitzero" help:"dmy, mdy or ymd, if its dates do not say."`
	EmptyTexts  []string      `json:"empty_texts,omitzero" help:"The texts that people have said to mean an empty cell."`
	Item        KnowledgeTier `json:"item" help:"The column's own knowledge item, or else the table's."`
}

// KnownJoin is a join of a [Structure].
type KnownJoin struct {
	Join
	Item KnowledgeTier `json:"item" help:"Its knowledge item."`
}
