package contracts

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// TableStructure is the value of a table's knowledge item. While that is a
// candidate, its columns say what was found. Once confirmed, they also say how
// every version is read.
type TableStructure struct {
	Table   string          `json:"table" help:"The table."`
	File    FileReading     `json:"file,omitzero" help:"What people have decided about its file."`
	LinesOf uint64          `json:"lines_of,omitzero" help:"The version that the file's skip_lines and keep_lines are about."`
	Columns []ColumnReading `json:"columns" help:"Its columns."`
}

// ColumnStructure is the value of a column's knowledge item, which goes before its
// table's. A column has one only if there is something to say about it alone.
type ColumnStructure struct {
	Table  string        `json:"table" help:"The table."`
	Column ColumnReading `json:"column" help:"How the column is read."`
}

// Contradictions is the value of the item that lists where a version of a table
// goes against what people confirmed. Answers that rest on such a column say so.
type Contradictions struct {
	Table   string          `json:"table" help:"The table."`
	Version uint64          `json:"version" help:"Its version."`
	Columns []Contradiction `json:"columns" help:"The columns."`
}

// Contradiction is about one column, for as long as its item stays as it is.
type Contradiction struct {
	Column      string `json:"column" help:"The column."`
	Detail      string `json:"detail" help:"What was confirmed, and what the data shows."`
	Key         string `json:"key" help:"The item that was confirmed."`
	ItemVersion uint64 `json:"item_version" help:"That item's version."`
}

// TableKey is the key of a [TableStructure].
func TableKey(table string) string { return structureKey("table", table) }

// ColumnKey is the key of a [ColumnStructure].
func ColumnKey(table, column string) string { return structureKey("column", table, column) }

// ContradictionsKey is the key of a table's [Contradictions].
// It is for moot's own packages, and promises nothing.
func ContradictionsKey(table string) string { return structureKey("contradictions", table) }

// Key is the key of the join's knowledge item.
func (j Join) Key() string { return structureKey("join", j.Table, j.Column, j.ToTable, j.ToColumn) }

func structureKey(kind string, names ...string) string {
	return keyUnder(StructurePrefix+kind, names...)
}

// keyUnder escapes names, so that no two lists of them give one key. A key that
// would be too long ends in a hash.
func keyUnder(root string, names ...string) string {
	key := []byte(root)
	for _, name := range names {
		key = append(key, '/')
		for _, r := range name {
			if r == '%' || r == '/' || r < ' ' || r >= 0x7f && r < 0xa0 {
				key = hex.AppendEncode(append(key, '%'), []byte{byte(r)})
			} else {
				key = append(key, string(r)...)
			}
		}
	}
	if len(key) <= MaxNameBytes {
		return string(key)
	}
	sum := sha256.Sum256(key)
	tail := "%%" + hex.EncodeToString(sum[:12])
	return strings.ToValidUTF8(string(key[:MaxNameBytes-len(tail)]), "") + tail
}

// TableEvent is the payload of connectivity_built, data_updated, structure_changed
// and confirmed_reuse.
type TableEvent struct {
	Table   string `json:"table" help:"The table."`
	Version uint64 `json:"version" help:"Its newest version, or the last one if it was deleted."`

	Rows    int64  `json:"rows,omitzero" help:"In data_updated: the number of rows."`
	Deleted bool   `json:"deleted,omitzero" help:"In data_updated and structure_changed: the table is gone."`
	Joins   []Join `json:"joins,omitzero" help:"In connectivity_built: the joins from and to the table."`

	AddedColumns   []string `json:"added_columns,omitzero" help:"In structure_changed: the columns that are new."`
	LostColumns    []string `json:"lost_columns,omitzero" help:"In structure_changed: those that are gone."`
	ChangedColumns []string `json:"changed_columns,omitzero" help:"In structure_changed: those that are read in another way."`
	JoinsChanged   bool     `json:"joins_changed,omitzero" help:"In structure_changed: a join came or went."`

	Keys []string `json:"keys,omitzero" help:"In confirmed_reuse: the knowledge items that were kept."`
}

// MeaningConflict is the payload of meaning_conflict.
type MeaningConflict struct {
	Key     string `json:"key" help:"The knowledge item that people confirmed."`
	Detail  string `json:"detail" help:"What speaks against it, and what was done."`
	Table   string `json:"table,omitzero" help:"The table whose data speaks against it."`
	Version uint64 `json:"version,omitzero" help:"That table's version."`
}
