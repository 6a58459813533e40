package lifecycle

import (
	"encoding/base64"
	"iter"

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
)

// A page ends with the thing that takes it past either of these, since commits wait for a read.
const (
	pageRecords = 500
	pageBytes   = 1 << 20
)

// section yields the records of one thing after another, each with the cursor that follows it.
type section func(tx *store.Tx, p *ops.Principal, after string) iter.Seq2[string, []contracts.BundleRecord]

var sections = []section{terms.Export, tables.Export, documents.Export, knowledge.Export, evaluations.Export, learning.Export}

func beginExport(tx *store.Tx, c *ops.Call, _ *contracts.Empty) (*store.Count, error) {
	ledger.Append(tx, contracts.LedgerDomainExported, c.Caller.Account, c.Caller.Domain, ops.Object{}.Bool("limited", len(c.Caller.AllowedTypes) > 0))
	return &store.Count{N: tx.Now}, nil
}

func showHeader(tx *store.Tx, _ *ops.Call, _ *contracts.Empty, began *store.Count) (*contracts.BundleHeader, error) {
	return &contracts.BundleHeader{Format: contracts.BundleFormat, Domain: access.Settings(tx), ExportedAt: ops.Time(began.N)}, nil
}

// A page's cursor is a section's place in one byte, and that section's own cursor.
func readExport(tx *store.Tx, c *ops.Call, in *contracts.ReadExport) (*contracts.BundlePage, error) {
	cursor, err := base64.RawURLEncoding.DecodeString(in.After)
	if err != nil {
		return nil, contracts.ErrInvalid.Errorf("after is %.60q: give the next of the page before", in.After)
	}
	first, after := 0, ""
	if len(cursor) > 0 {
		first, after = int(cursor[0]), string(cursor[1:])
	}
	page, bytes := &contracts.BundlePage{Records: []contracts.BundleRecord{}}, 0
	for i := first; i < len(sections); i, after = i+1, "" {
		for next, records := range sections[i](tx, &c.Caller, after) {
			for _, r := range records {
				page.Records, bytes = append(page.Records, r), bytes+weight(&r)
			}
			if len(page.Records) >= pageRecords || bytes >= pageBytes {
				page.Next = base64.RawURLEncoding.EncodeToString(append([]byte{byte(i)}, next...))
				return page, nil
			}
		}
	}
	return page, nil
}

// weight is about the size of the parts of a record that can be large.
func weight(r *contracts.BundleRecord) (bytes int) {
	switch {
	case r.Contract != nil:
		return len(r.Contract.Schema) + len(r.Contract.ResultSchema) + ops.TextSize(r.Contract.Senders...) + ops.TextSize(r.Contract.Receivers...)
	case r.Table != nil:
		for _, column := range r.Table.Columns {
			bytes += 32 + ops.TextSize(column.Name, column.Unit)
		}
		return bytes + len(r.Table.Report) + ops.TextSize(r.Table.Notes...) + ops.TextSize(r.Table.Doubts...)
	case r.Document != nil:
		return ops.TextSize(r.Document.Text)
	case r.Value != nil:
		return len(r.Value.Value)
	case r.QuestionSet != nil:
		for _, q := range r.QuestionSet.Questions {
			bytes += 128 + ops.TextSize(q.Text, q.Table) + len(q.Expected)
		}
	case r.Marks != nil:
		for _, row := range r.Marks.Rows {
			bytes += 64 + ops.TextSize(row.Table, row.By)
		}
	case r.Item != nil:
		for _, s := range r.Item.Sides {
			bytes += 128 + ops.TextSize(s.Supporters...) + ops.TextSize(s.Evidence...)
		}
	}
	return bytes
}
