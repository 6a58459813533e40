package dialogue

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"sync"
	"time"

	"github.com/moot/moot/agents/internal/calculator"
	"github.com/moot/moot/agents/internal/choose"
	"github.com/moot/moot/agents/internal/interpreter"
	"github.com/moot/moot/contracts"
)

// deliver is step 6. The evidence is always stored: the swarm leaves it out for
// whoever may not see it.
func (t *turn) deliver(ctx context.Context) error {
	if cmp.Or(t.out.Status, contracts.ResultOK) == contracts.ResultOK && len(t.out.FailedUnits) > 0 {
		t.out.Status, t.out.Reason = contracts.ResultPartial, contracts.ReasonHelperFailed
	}
	t.out.Status = cmp.Or(t.out.Status, contracts.ResultOK)
	t.out.Payload, t.out.Notes = withLists(t.answer), choose.Distinct(t.out.Notes)
	if t.result != nil {
		for _, source := range t.result.Sources {
			t.out.Evidence = append(t.out.Evidence, evidenceOf(source, t.moved))
		}
		if t.decision != nil {
			t.out.Evidence = append(t.out.Evidence, t.decision)
		}
	}
	// Side by side, the two writes mostly share one flush of the log.
	var (
		learning sync.WaitGroup
		unlearnt error
	)
	learning.Go(func() { unlearnt = t.learn(ctx) })
	err := t.record(ctx)
	learning.Wait()
	return cmp.Or(err, unlearnt)
}

// record puts the turn in its thread. It does so before the result is handed in,
// so that whoever has an answer can follow on from it.
func (t *turn) record(ctx context.Context) error {
	if t.thread == nil || t.byAgent() {
		return nil
	}
	request, c, now := t.job.Request, t.job.Client(), time.Now()
	said := remark{RequestID: request.RequestID, Slots: t.reading.Slots}
	if said.Unanswered = t.result == nil; said.Unanswered {
		said.Slots = nil
	} else if said.Slots != nil && !t.learns() { // whose choices hold for one turn
		said.Slots = &interpreter.Slots{Table: said.Slots.Table, Turns: said.Slots.Turns}
	}
	isNew := t.thread.version == 0
	if t.query.Plan != nil || isNew && said.Unanswered {
		return nil
	}
	if err := t.thread.record(ctx, c, said, now); err != nil {
		return err
	}
	if isNew && sha256.Sum256([]byte(request.RequestID))[0]%sweepEvery == 0 {
		if err := sweep(ctx, c, request.Requester.InternalUserID, request.RequestID, now); err != nil {
			t.Logger.Debug("old threads are left to the next sweep", "error", err)
		}
	}
	return nil
}

func evidenceOf(source calculator.Source, moved []contracts.MarkedRow) contracts.Evidence {
	entry := contracts.Evidence{Kind: contracts.EvidenceRows, Table: source.Table, Version: source.Version, RowCount: new(source.Rows.Len()), Rows: []int{}}
	entry.Included, entry.Excluded = rowsOf(moved, source.Table, contracts.RowIncluded), rowsOf(moved, source.Table, contracts.RowExcluded)
	for _, row := range source.Rows.Page(0, contracts.MaxListedSourceRows) {
		entry.Rows = append(entry.Rows, int(row)+1)
	}
	return entry
}

// withLists gives an answer in which no list is null.
func withLists(answer contracts.QueryAnswer) contracts.QueryAnswer {
	answer.Columns, answer.Steps = append([]string{}, answer.Columns...), append([]string{}, answer.Steps...)
	answer.Rows, answer.Knowledge = append([][]json.RawMessage{}, answer.Rows...), append([]contracts.KnowledgeUsed{}, answer.Knowledge...)
	return answer
}
