package contracts

import (
	"cmp"
	"fmt"
	"time"
)

// BundleFormat is the newest format of bundles that this release reads, and the one that it writes.
const BundleFormat = 1

// Limits on a bundle.
const (
	MaxBundleBytes     = 16 << 30
	MaxBundleLineBytes = MaxInputBytes - 1<<10 // a record has to fit in one call
)

// BundleHeader is the first line of a bundle. That is JSON Lines: the header, any
// number of [BundleRecord], and the line that [BundleEnd] gives.
type BundleHeader struct {
	Format     int       `json:"moot_bundle" help:"The version of the format."`
	Domain     Domain    `json:"domain" help:"The domain that was exported, with its settings."`
	ExportedAt time.Time `json:"exported_at" help:"When the export began."`
}

// CheckBundleFormat refuses a format that this release cannot read.
// It is for moot's own packages, and promises nothing.
func CheckBundleFormat(format int) error {
	switch {
	case format > BundleFormat:
		return ErrInvalid.Errorf("the bundle has format %d, and this release reads up to %d: upgrade moot, and import it again", format, BundleFormat)
	case format < 1:
		return ErrInvalid.Errorf(`that is no bundle, or its start was altered: give a file that "moot domain export" wrote, unpacked if it was compressed`)
	}
	return nil
}

func (h *BundleHeader) check() error {
	d := &h.Domain
	set := SetDomain{Retention: &d.Retention, MaxDepth: &d.MaxDepth, MaxDescendants: &d.MaxDescendants, UsableTier: d.UsableTier}
	return cmp.Or(CheckBundleFormat(h.Format), CheckName("the exported domain's name", d.Name), set.prepare())
}

// BundleEnd gives a bundle's last line, from the number of its records and the
// SHA-256 of every byte before that line. It has one spelling, so no byte of a
// bundle can change unseen.
// It is for moot's own packages, and promises nothing.
func BundleEnd(records int64, sum []byte) []byte {
	return fmt.Appendf(nil, `{"end":{"records":%d,"sha256":"%x"}}`+"\n", records, sum)
}

// BundleFailure is the last line of an export that failed after it had begun.
type BundleFailure struct {
	Failed *Error `json:"failed"`
}

// BundleRecord is one line of a bundle. It has exactly one of its fields.
type BundleRecord struct {
	Contract    *PutContract       `json:"contract,omitzero" help:"A version of a contract."`
	Table       *Table             `json:"table,omitzero" help:"A version of a table, after the earlier ones."`
	Document    *BundleDocument    `json:"document,omitzero" help:"A glossary or notes."`
	Value       *BundleValue       `json:"value,omitzero" help:"A value or a piece of evidence, before the item that has it."`
	Item        *BundleItem        `json:"item,omitzero" help:"A knowledge item."`
	QuestionSet *BundleQuestionSet `json:"question_set,omitzero" help:"A question set."`
	Marks       *BundleMarks       `json:"marks,omitzero" help:"The rows that feedback has included, left out or confirmed in one calculation."`
	Chunk       *BundleChunk       `json:"chunk,omitzero" help:"A part of a table's file, after its version and the earlier parts."`
}

func (r *BundleRecord) check() error {
	var found []error
	if r.Contract != nil {
		found = append(found, r.Contract.prepare())
	}
	if r.Table != nil {
		found = append(found, r.Table.check())
	}
	if r.Document != nil {
		found = append(found, r.Document.check())
	}
	if r.Value != nil {
		found = append(found, r.Value.check())
	}
	if r.Item != nil {
		found = append(found, r.Item.check())
	}
	if r.QuestionSet != nil {
		found = append(found, r.QuestionSet.check())
	}
	if r.Marks != nil {
		found = append(found, r.Marks.check())
	}
	if r.Chunk != nil {
		found = append(found, (&PutChunk{Name: r.Chunk.Table, Upload: "any", Index: r.Chunk.Index, Data: r.Chunk.Data}).prepare())
	}
	if len(found) != 1 {
		return ErrInvalid.Errorf("the record has %d fields: give exactly one", len(found))
	}
	return found[0]
}

// BundleChunk is 256 KiB of a table's file, or its rest.
type BundleChunk struct {
	Table   string `json:"table" help:"The table."`
	Version uint64 `json:"version" help:"Its version."`
	Index   int    `json:"index" help:"The chunk's place in the file, from 0."`
	Data    []byte `json:"data" help:"The bytes, in base64."`
}

// check holds a bundle's table to what an upload and its reading are held to.
func (t *Table) check() error {
	h := t.Hints
	upload := UploadTable{t.Name, t.DataType, h.FileName, h.Format, h.Encoding, h.Separator, h.Sheet, h.HeaderLine, h.DecimalMark, h.DayFirst, h.TotalsRow}
	if err := cmp.Or(upload.prepare(), CheckTableSize(t.Bytes), checkVersion(t.Version), CheckName("uploaded_by", t.UploadedBy), checkPayload("report", &t.Report)); err != nil {
		return err
	}
	t.Hints.Separator = upload.Separator
	if t.Bytes < 1 || int64(t.Chunks) != (t.Bytes+ChunkBytes-1)/ChunkBytes || t.Rows < 0 || len(t.Columns) == 0 {
		return ErrInvalid.Errorf("table %s has %d bytes in %d chunks, %d rows and %d columns, which no file has: export the domain again",
			quote(t.Name), t.Bytes, t.Chunks, t.Rows, len(t.Columns))
	}
	for _, column := range t.Columns {
		if err := checkChoice("a column's type", column.Type, "text", "number", "date"); err != nil {
			return err
		}
	}
	return nil
}

// checkVersion leaves room for all the versions that may follow.
func checkVersion(version uint64) error {
	if version == 0 || version > MaxFence/2 {
		return ErrInvalid.Errorf("version is %d: give 1 to %d", version, MaxFence/2)
	}
	return nil
}

// BundleDocument is the newest version of a document.
type BundleDocument struct {
	Name         string    `json:"name" help:"Its name."`
	Version      uint64    `json:"version" help:"Its version."`
	DataType     string    `json:"data_type,omitzero" help:"Its data type."`
	RegisteredBy string    `json:"registered_by" help:"The account that registered it."`
	RegisteredAt time.Time `json:"registered_at" help:"When."`
	Text         string    `json:"text" help:"Its text."`
}

func (d *BundleDocument) check() error {
	in := RegisterDocument{Name: d.Name, Text: d.Text, DataType: d.DataType}
	return cmp.Or(in.prepare(), checkVersion(d.Version), CheckName("registered_by", d.RegisteredBy))
}
