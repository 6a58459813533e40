package tables

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// What the agent made of a file is in two rows, by upload. A list reads only the
// first, which holds no cell.
var (
	shapes  = store.DomainTable[shape](store.TableShapes)
	reports = store.DomainTable[report](store.TableReports)
)

type shape struct {
	rows    int64
	columns []column
}

func (s *shape) Fields(c *store.Codec) {
	store.Int(c, 1, &s.rows)
	store.List(c, 2, &s.columns)
}

func (s *shape) show() []contracts.TableColumn {
	out := make([]contracts.TableColumn, len(s.columns))
	for i, col := range s.columns {
		out[i] = contracts.TableColumn{Name: col.name, Type: col.kind, Unit: col.unit}
	}
	return out
}

type column struct {
	name string
	kind contracts.ColumnType
	unit string
}

func (r *column) Fields(c *store.Codec) {
	store.String(c, 1, &r.name)
	store.String(c, 2, &r.kind)
	store.String(c, 3, &r.unit)
}

type report struct {
	notes, doubts []string
	details       string
}

func (r *report) Fields(c *store.Codec) {
	store.Strings(c, 1, &r.notes)
	store.Strings(c, 2, &r.doubts)
	store.String(c, 3, &r.details)
}

func describe(tx *store.Tx, in *contracts.SettleTable) {
	s := &shape{rows: in.Rows}
	for _, col := range in.Columns {
		s.columns = append(s.columns, column{col.Name, col.Type, col.Unit})
	}
	shapes.Put(tx, keyOf(in.Upload), s)
	reports.Put(tx, keyOf(in.Upload), &report{in.Notes, in.Doubts, string(in.Report)})
}

type hints struct {
	fileName, format, encoding, separator, sheet string
	headerLine                                   int
	decimalMark                                  string
	dayFirst, totalsRow                          answer
}

func (h *hints) Fields(c *store.Codec) {
	store.String(c, 1, &h.fileName)
	store.String(c, 2, &h.format)
	store.String(c, 3, &h.encoding)
	store.String(c, 4, &h.separator)
	store.String(c, 5, &h.sheet)
	store.Int(c, 6, &h.headerLine)
	store.String(c, 7, &h.decimalMark)
	store.Uint(c, 8, &h.dayFirst)
	store.Uint(c, 9, &h.totalsRow)
}

func hintsOf(in *contracts.UploadTable) hints {
	return hints{in.FileName, in.Format, in.Encoding, in.Separator, in.Sheet, in.HeaderLine, in.DecimalMark, answerOf(in.DayFirst), answerOf(in.TotalsRow)}
}

func (h *hints) show() contracts.ReadingHints {
	return contracts.ReadingHints{
		FileName: h.fileName, Format: h.format, Encoding: h.encoding, Separator: h.separator, Sheet: h.sheet,
		HeaderLine: h.headerLine, DecimalMark: h.decimalMark, DayFirst: h.dayFirst.show(), TotalsRow: h.totalsRow.show(),
	}
}

// answer is a flag that may be left out. The values are stored.
type answer uint8

const (
	unsaid answer = iota
	no
	yes
)

func answerOf(flag *bool) answer {
	switch {
	case flag == nil:
		return unsaid
	case *flag:
		return yes
	}
	return no
}

func (a answer) show() *bool {
	if a == unsaid {
		return nil
	}
	return new(a == yes)
}

// show is for an upload that is ready or being read.
func (u *upload) show(tx *store.Tx, p *ops.Principal) contracts.Table {
	h, s, r := heads.GetOrZero(tx, keyOf(u.name)), shapes.GetOrZero(tx, keyOf(u.id)), reports.GetOrZero(tx, keyOf(u.id))
	out := contracts.Table{
		Name: u.name, Version: u.version, Versions: []uint64{}, DataType: u.dataType, Upload: u.id,
		Rows: s.rows, Columns: s.show(), Notes: ops.List(r.notes), Doubts: ops.List(r.doubts), Report: ops.JSON(r.details), Hints: u.hints[0].show(),
		Bytes: u.bytes, Chunks: u.chunks, Digest: u.digest, UploadedBy: u.account, UploadedAt: ops.Time(u.time),
	}
	for _, id := range h.uploads {
		if kept := load(tx, id); allowed(p, kept.dataType) {
			out.Versions = append(out.Versions, kept.version)
		}
	}
	return out
}
