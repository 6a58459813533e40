package structure

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/agents/internal/definitions"
	"github.com/moot/moot/agents/internal/writes"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// The bounds on what documents cost.
const (
	documentBytes   = 4 << 20                 // of the newest documents, which an upload is held against
	statedTables    = 100                     // that one document is held against
	statedFileBytes = contracts.MaxTableBytes // of their files
)

// statement is what a document says about a column.
type statement struct {
	definitions.Statement
	in contracts.DocumentSummary
}

// source is the evidence of a candidate that a document gave.
type source struct {
	Source   contracts.ConceptSource `json:"source"`
	Document string                  `json:"document,omitzero"`
	Line     int                     `json:"line,omitzero"`
}

// evidence names the document only to those who may read it.
func (s statement) evidence(label contracts.DataTypes) json.RawMessage {
	if !slices.Contains(label, s.in.DataType) {
		return writes.Encode(source{Source: contracts.SourceDocument})
	}
	return writes.Encode(source{contracts.SourceDocument, s.in.Name, s.Line})
}

// concerns keeps a document that has a data type to the tables of that type.
func (s statement) concerns(dataType string) bool {
	return s.in.DataType == "" || s.in.DataType == dataType
}

// documented reports a candidate that a document gave.
func documented(item contracts.KnowledgeItem) bool {
	return item.Tier == contracts.TierCandidate && slices.ContainsFunc(item.Evidence, func(piece json.RawMessage) bool {
		var s source
		return json.Unmarshal(piece, &s) == nil && s.Source == contracts.SourceDocument
	})
}

// byPeople reports an item that says how to read a column, where others say what was found.
func byPeople(item contracts.KnowledgeItem) bool { return catalog.Confirmed(item) || documented(item) }

// cite asserts a candidate, with a statement as its evidence.
func (w *work) cite(key string, value json.RawMessage, label contracts.DataTypes, s statement) {
	item, evidence := w.items.All[key], []json.RawMessage{s.evidence(label)}
	writes.Add(&w.batch, contracts.KnowledgeAssert, contracts.AssertKnowledge{Key: key, Value: value, BaseVersion: item.Version, Evidence: evidence, DataTypes: label})
	w.items.Put(contracts.KnowledgeItem{Key: key, Value: value, Version: item.Version + 1, Tier: contracts.TierCandidate, Evidence: evidence})
}

func (w *work) statementsIn(ctx context.Context, name string) (statements []statement, _ error) {
	got, err := client.Do(ctx, w.client, contracts.DocumentGet, contracts.GetDocument{Name: name})
	if errors.Is(err, contracts.ErrNotFound) {
		return nil, nil
	}
	for _, s := range definitions.Statements(got.Document.Text) {
		statements = append(statements, statement{s, got.Document.DocumentSummary})
	}
	return statements, err
}

// takeDocument makes candidates of what a document says about the tables.
func (w *work) takeDocument(ctx context.Context, n notice) error {
	statements, err := w.statementsIn(ctx, n.Name)
	if err != nil || len(statements) == 0 || !w.job.Authorization.Learn {
		return err
	}
	tables, err := catalog.ListTables(ctx, w.client)
	untitle(statements, tables)
	taken, bytes := 0, int64(0)
	for _, t := range tables {
		if !slices.ContainsFunc(statements, func(s statement) bool { return s.concerns(t.DataType) && len(s.columnsOf(t.Name, t.Columns)) > 0 }) {
			continue
		}
		if taken == statedTables || bytes >= statedFileBytes {
			break
		}
		taken, bytes = taken+1, bytes+t.Bytes
		if err := w.holdAgainst(ctx, t.Name, statements); err != nil && !gone(err) {
			return err
		}
	}
	return err
}

func (w *work) holdAgainst(ctx context.Context, table string, statements []statement) error {
	w.batch.Calls = nil
	if err := w.open(ctx, contracts.GetTable{Name: table}); err != nil {
		return err
	}
	was, err := w.study(ctx, w.decided())
	if err != nil {
		return err
	}
	now, changed, err := w.heedColumns(ctx, was, statements, true)
	if err != nil {
		return err
	}
	joined, err := w.heedJoins(ctx, now, statements)
	if err != nil {
		return err
	}
	// After a death, the candidates may be there without the rest.
	if event := w.changes(w.table.Columns, now); len(changed) > 0 || len(joined) > 0 || w.job.Attempt > 1 && w.outdated(now) {
		label := w.label()
		for _, j := range joined {
			label = label.With(w.labelOf(j))
		}
		event.ChangedColumns, event.JoinsChanged = slices.Compact(slices.Sorted(slices.Values(append(event.ChangedColumns, changed...)))), len(joined) > 0
		writes.Add(&w.batch, contracts.TableSettle, w.description(now, nil))
		publish(w, contracts.EventStructureChanged, table, event, label)
	}
	if len(joined) > 0 {
		w.announceJoins(table)
	}
	return w.flush(ctx)
}

// heedDocuments holds a new version against the documents that came before it.
func (w *work) heedDocuments(ctx context.Context, s *study) (_ *study, joined bool, _ error) {
	page, err := client.Do(ctx, w.client, contracts.DocumentList, contracts.ListDocuments{Limit: contracts.MaxDocuments})
	if err != nil {
		return nil, false, err
	}
	slices.SortStableFunc(page.Items, func(a, b contracts.DocumentSummary) int { return b.RegisteredAt.Compare(a.RegisteredAt) })
	var statements []statement
	bytes := int64(0)
	for _, d := range page.Items {
		if bytes += max(d.Bytes, documentBytes/100); bytes > documentBytes {
			break
		}
		older, err := w.statementsIn(ctx, d.Name)
		if err != nil {
			return nil, false, err
		}
		statements = append(older, statements...)
	}
	if len(statements) == 0 {
		return s, false, nil
	}
	tables, err := catalog.ListTables(ctx, w.client)
	if err != nil {
		return nil, false, err
	}
	untitle(statements, append(tables, contracts.TableSummary{Name: w.table.Name, Columns: columnsIn(s)}))
	if s, _, err = w.heedColumns(ctx, s, statements, false); err != nil {
		return nil, false, err
	}
	joins, err := w.heedJoins(ctx, s, statements)
	return s, len(joins) > 0, err
}

// recheckDocumented turns stale what documents said, and a new version's cells or its uploader deny.
func (w *work) recheckDocumented(ctx context.Context) error {
	columns := w.items.Columns(w.table.Name)
	if !slices.ContainsFunc(columns, func(c catalog.Item[contracts.ColumnStructure]) bool { return documented(c.KnowledgeItem) }) {
		return nil
	}
	with, err := w.study(ctx, w.decided())
	without, other := w.study(ctx, w.items.Reading(w.table.Name, w.table.Version, catalog.Confirmed))
	if err = cmp.Or(err, other); gone(err) {
		return nil // the upload goes on to deal with that
	} else if err != nil {
		return err
	}
	for _, c := range columns {
		if r := c.Says.Column; documented(c.KnowledgeItem) && with.place(r.Name) >= 0 && (!bearsOut(r, without, with) || w.againstHints(r)) {
			w.retire(c.Key, "a new version of the table speaks against the document")
			w.note("column %q is not as a document says, so that is stale", r.Name)
		}
	}
	return nil
}
