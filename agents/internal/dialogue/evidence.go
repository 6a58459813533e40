package dialogue

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/moot/moot/agents/internal/calculator"
	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

const (
	tracingsKept   = 16 // each takes at most a bit for a row of its tables
	tracingsAtOnce = 4
)

// Evidence serves evidence.get. An answer stores only its plan and its tables'
// versions, so it is small whatever it rests on, and any node finds its rows.
type Evidence struct {
	tables *catalog.Catalog
	seats  chan struct{}

	mu sync.Mutex
	// kept spares each page but the first the calculation.
	kept []tracing
}

type tracing struct {
	of      [sha256.Size]byte
	sources []calculator.Source
}

// NewEvidence reads through a node's catalog.
func NewEvidence(tables *catalog.Catalog) *Evidence {
	return &Evidence{tables: tables, seats: make(chan struct{}, tracingsAtOnce)}
}

// Page gives source rows. The answer and its tables are asked for with the
// caller's own client each time, so the swarm decides what that may see.
func (e *Evidence) Page(ctx context.Context, c *client.Client, in contracts.GetEvidence) (*contracts.Page[contracts.SourceRow], error) {
	skip := 0
	if in.After != "" {
		var err error
		if skip, err = strconv.Atoi(in.After); err != nil || skip < 0 {
			return nil, contracts.ErrInvalid.Errorf("after is %.40q: give the next of the page before", in.After)
		}
	}
	got, err := c.QuestionGet(ctx, contracts.GetQuestion{RequestID: in.RequestID})
	if err != nil {
		return nil, err
	}
	var answer contracts.QueryAnswer
	switch {
	case len(got.Result.EvidenceList) == 0 || json.Unmarshal(got.Result.ResultPayload, &answer) != nil || answer.Plan == nil:
		return nil, contracts.ErrConflict.Errorf("question %q has no calculated answer, and so no evidence: question.get says why", in.RequestID)
	case in.ResultRow > len(answer.Rows):
		return nil, contracts.ErrInvalid.Errorf("result_row is %d, and the answer has %d rows: give one of them, or leave it out", in.ResultRow, len(answer.Rows))
	case in.Table != "" && !slices.Contains(tablesOf(answer.Plan), in.Table):
		return nil, contracts.ErrInvalid.Errorf("table is %q, and the answer rests on %q: give one of them, or leave it out", in.Table, tablesOf(answer.Plan))
	}
	loaded, err := recall(ctx, e.tables, c, answer.Plan, answer.Tables)
	if err != nil {
		return nil, err
	}
	sources, err := e.trace(ctx, c.Domain(), got.Result, &answer, loaded.Catalog, in.ResultRow)
	if err != nil {
		return nil, err
	}
	if in.Table != "" {
		sources = slices.DeleteFunc(slices.Clone(sources), func(s calculator.Source) bool { return s.Table != in.Table })
	}
	marks, err := marksOf(ctx, c, calculationOf(answer.Plan, loaded.Catalog))
	if err != nil {
		return nil, err
	}
	// Confirmations are those of now, and what is included is what was then.
	marks = slices.DeleteFunc(marks, func(m contracts.MarkedRow) bool { return m.Mark != contracts.RowConfirmed })
	page := pageOf(loaded.Catalog, sources, skip, in.Limit)
	showMarks(page.Items, append(marks, movedIn(got.Result)...))
	return page, nil
}

// trace finds the sources of an answer, or of one of its rows from 1.
func (e *Evidence) trace(ctx context.Context, domain string, stored contracts.Result, answer *contracts.QueryAnswer, tables *sheet.Catalog, row int) ([]calculator.Source, error) {
	of := sha256.Sum256(fmt.Appendf(nil, "%s %s %d %v %s", domain, stored.TraceID, row, movedIn(stored), stored.ResultPayload))
	e.mu.Lock()
	kept := e.kept
	e.mu.Unlock()
	if i := slices.IndexFunc(kept, func(t tracing) bool { return t.of == of }); i >= 0 {
		return kept[i].sources, nil
	}
	select {
	case e.seats <- struct{}{}:
		defer func() { <-e.seats }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	result, err := runMoved(ctx, tables, answer.Plan, movedIn(stored))
	if err != nil {
		return nil, err
	}
	if !reproduces(result, answer) {
		return nil, contracts.ErrConflict.Errorf("this release of moot gets another result from the plan of question %q, so its rows would be no evidence: replay the question", stored.RequestID)
	}
	sources := result.Sources
	if row > 0 {
		sources = result.RowSources(row - 1)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.kept = slices.Concat(e.kept[max(0, len(e.kept)-tracingsKept+1):], []tracing{{of, sources}})
	return sources, nil
}

func reproduces(result *calculator.Result, answer *contracts.QueryAnswer) bool {
	return result.Total == answer.TotalRows && slices.EqualFunc(result.Rows, answer.Rows, func(values []calculator.Value, cells []json.RawMessage) bool {
		return slices.EqualFunc(values, cells, func(value calculator.Value, cell json.RawMessage) bool {
			var then, now string
			written, err := value.MarshalJSON()
			return err == nil && string(written) == string(cell) || json.Unmarshal(cell, &then) == nil && json.Unmarshal(written, &now) == nil && then == now
		})
	})
}

// pageOf takes the rows of all sources as one list.
func pageOf(tables *sheet.Catalog, sources []calculator.Source, skip, limit int) *contracts.Page[contracts.SourceRow] {
	page, before, bytes := &contracts.Page[contracts.SourceRow]{Items: []contracts.SourceRow{}}, 0, 0
	for _, source := range sources {
		table := tables.Table(source.Table)
		for _, row := range source.Rows.Page(max(0, skip-before), limit+1) {
			item := contracts.SourceRow{Table: table.Name, Version: table.Version, Row: int(row) + 1, Line: int(table.Lines[row]), Cells: cellsOf(table, row)}
			bytes += len(item.Cells) + len(item.Table) + 100
			if len(page.Items) == limit || len(page.Items) > 0 && bytes > contracts.MaxPageBytes {
				page.Next = strconv.Itoa(skip + len(page.Items))
				return page
			}
			page.Items = append(page.Items, item)
		}
		before += source.Rows.Len()
	}
	return page
}

func cellsOf(table *sheet.Table, row uint32) json.RawMessage {
	object := []byte{'{'}
	for i, column := range table.Columns {
		if i > 0 {
			object = append(object, ',')
		}
		object, _ = jsontext.AppendQuote(object, column.Name) // what is not UTF-8 becomes U+FFFD
		object, _ = jsontext.AppendQuote(append(object, ':'), column.Texts[column.Codes[row]])
	}
	return append(object, '}')
}
