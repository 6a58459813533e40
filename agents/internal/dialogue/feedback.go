package dialogue

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/moot/moot/agents"
	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// earlier is a question's result, with its payload read.
type earlier struct {
	contracts.QueryAnswer
	stored contracts.Result
	state  contracts.TaskState
}

func readAnswer(ctx context.Context, c *client.Client, id string) (*earlier, error) {
	got, err := c.QuestionGet(ctx, contracts.GetQuestion{RequestID: id})
	e := &earlier{stored: got.Result, state: got.State}
	_ = json.Unmarshal(got.Result.ResultPayload, &e.QueryAnswer) // one that failed has no payload
	return e, err
}

func (e *earlier) calculated() bool { return e.Plan != nil && len(e.stored.EvidenceList) > 0 }

// subject is the same for the askings that count as one question.
func (e *earlier) subject() string {
	if e.Plan == nil {
		return digest(stems(e.Text))
	}
	plan, _ := json.Marshal(e.Plan) // it holds only text, numbers and flags
	return digest(string(plan))
}

// final spares a refusal the further attempts, which would fare no better.
func final(err error) error {
	for _, code := range []contracts.Code{contracts.ErrInvalid, contracts.ErrNotFound, contracts.ErrConflict, contracts.ErrDenied} {
		if errors.Is(err, code) {
			return agents.Permanent(err)
		}
	}
	return err
}

// about reads the input of feedback, and the answer that it is about.
func about[In any](ctx context.Context, t *turn, op contracts.Op[In, contracts.OneResult], example string) (*In, error) {
	decoded, err := op.Decode(t.job.Request.RequestPayload)
	if err != nil {
		return nil, contracts.ErrInvalid.Errorf("%s; a right payload is %s", contracts.AsError(err).Detail, example)
	}
	id := decoded.(contracts.AboutQuestion).QuestionID()
	if t.origin, err = readAnswer(ctx, t.job.Client(), id); err != nil {
		return nil, err
	}
	if t.origin.state != contracts.TaskDone || t.origin.Text == "" && t.origin.Plan == nil {
		return nil, contracts.ErrConflict.Errorf("%q has no answer to give feedback on: question.get shows how it stands", id)
	}
	return any(decoded).(*In), nil
}

// tableOf loads the tables of the answer that feedback is about, and finds the one whose rows it names.
func (t *turn) tableOf(ctx context.Context, name string, rows []int) (*sheet.Catalog, *sheet.Table, error) {
	origin := t.origin
	if !origin.calculated() {
		return nil, nil, contracts.ErrConflict.Errorf("question %q has no calculated answer, and so no rows: give a verdict or a correction", origin.stored.RequestID)
	}
	loaded, err := help(ctx, t.Agent, unitRetrieval, func(ctx context.Context) (*catalog.Loaded, error) {
		return recall(ctx, t.Tables, t.job.Client(), origin.Plan, origin.Tables)
	})
	if err != nil {
		return nil, nil, err
	}
	table := loaded.Table(cmp.Or(name, origin.Plan.Table))
	if table == nil {
		return nil, nil, contracts.ErrInvalid.Errorf("table is %q, and the answer rests on %q: give one of them, or leave it out", name, tablesOf(origin.Plan))
	}
	if len(rows) > 0 && slices.Max(rows) > table.Rows() {
		return nil, nil, contracts.ErrInvalid.Errorf("there is no row %d, as version %d of %q has %s: give the ROW of evidence.get, and not the LINE",
			slices.Max(rows), table.Version, table.Name, rowsText(table.Rows()))
	}
	return loaded.Catalog, table, nil
}

// takeFeedback is the first step of submit_feedback. If rows are moved, the other
// steps follow as for a replay.
func (t *turn) takeFeedback(ctx context.Context) error {
	in, err := about(ctx, t, contracts.FeedbackSubmit, `{"request_id": "...", "verdict": "wrong", "correction": "revenue is price times quantity"}`)
	if err != nil {
		return final(err)
	}
	origin := t.origin
	record := contracts.RecordFeedback{Question: in.Question, Verdict: in.Verdict, Subject: origin.subject()}
	if in.ChangesRows() {
		tables, table, err := t.tableOf(ctx, in.Table, slices.Concat(in.IncludeRows, in.ExcludeRows, in.RestoreRows))
		if err != nil {
			return final(err)
		}
		if len(in.IncludeRows) > 0 && table.Name != origin.Plan.Table {
			return final(contracts.ErrInvalid.Errorf("the plan counts rows of %q, so only those can be included: restore_rows brings back a row of %q", origin.Plan.Table, table.Name))
		}
		record.Calculation, record.Table = calculationOf(origin.Plan, tables), table.Name
		record.Include, record.Exclude, record.Restore, record.RestoreAll = in.IncludeRows, in.ExcludeRows, in.RestoreRows, in.RestoreAll
	}
	if _, err := client.Do(ctx, t.job.Client(), contracts.FeedbackRecord, record); err != nil {
		return final(err)
	}
	said := "Your correction is noted."
	if in.Verdict != "" {
		said = fmt.Sprintf("The answer is noted as %s.", in.Verdict)
	}
	if in.Correction != "" {
		if err := t.passOn(ctx, in.Correction); err != nil {
			return err
		}
	}
	if t.answer.ThreadID = origin.ThreadID; !in.ChangesRows() {
		t.out.Status, t.answer.Answer = contracts.ResultOK, said
		return nil
	}
	if in.Verdict != "" {
		t.note("%s", said)
	}
	t.query = contracts.Query{Text: origin.Text, Plan: origin.Plan, Tables: origin.Tables, ReplayOf: in.Question, PlannedBy: origin.PlannedBy}
	t.answer.Text, t.answer.ReplayOf = origin.Text, in.Question
	return nil
}

// confirmRows is the one step of confirm_evidence.
func (t *turn) confirmRows(ctx context.Context) error {
	in, err := about(ctx, t, contracts.EvidenceConfirm, `{"request_id": "...", "row": 2}`)
	if err != nil {
		return final(err)
	}
	tables, table, err := t.tableOf(ctx, in.Table, in.Rows)
	if err != nil {
		return final(err)
	}
	record := contracts.RecordFeedback{Question: in.Question, Calculation: calculationOf(t.origin.Plan, tables), Table: table.Name}
	if in.Withdraw {
		record.Withdraw, t.answer.Answer = in.Rows, fmt.Sprintf("You no longer confirm %s of %q.", rowsText(len(in.Rows)), table.Name)
	} else {
		record.Confirm, t.answer.Answer = in.Rows, fmt.Sprintf("You have confirmed %s of %q.", rowsText(len(in.Rows)), table.Name)
		err = t.checkSources(ctx, tables, table.Name, in.Rows)
	}
	if err == nil {
		_, err = client.Do(ctx, t.job.Client(), contracts.FeedbackRecord, record)
	}
	t.out.Status, t.answer.ThreadID = contracts.ResultOK, t.origin.ThreadID
	return final(err)
}

// checkSources does not say which row is no source, as agents can read a task's reason.
func (t *turn) checkSources(ctx context.Context, tables *sheet.Catalog, table string, rows []int) error {
	t.moved = movedIn(t.origin.stored)
	result, err := t.run(ctx, tables, t.origin.Plan)
	if err != nil {
		return err
	}
	strangers := len(rows)
	for _, source := range result.Sources {
		for row := range source.Rows.All() {
			if _, found := slices.BinarySearch(rows, int(row)+1); found && source.Table == table {
				strangers--
			}
		}
	}
	if strangers > 0 {
		return contracts.ErrInvalid.Errorf("the answer does not rest on %s that you gave: evidence.get lists its rows of %q, and feedback.submit includes others", rowsText(strangers), table)
	}
	return nil
}
