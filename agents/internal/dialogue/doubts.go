package dialogue

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/moot/moot/agents/internal/calculator"
	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/contracts"
)

// editWait is how long an answer waits for A6 to take a learner's decision.
const editWait = 15 * time.Second

func labels(doubt catalog.Doubt) (all []string) {
	for _, option := range doubt.Options {
		all = append(all, option.Label)
	}
	return all
}

func subjectOf(doubt catalog.Doubt) string {
	if doubt.Column == "" {
		return fmt.Sprintf("the table %q", doubt.Table)
	}
	return fmt.Sprintf("the column %q of %q", doubt.Column, doubt.Table)
}

// questionOf also tells doubts apart, as an answer names only its question.
func questionOf(doubt catalog.Doubt) string {
	return fmt.Sprintf("The answer depends on how %s is read: %s. Which is right?", subjectOf(doubt), strings.TrimSuffix(doubt.Question, "."))
}

// bearsOn reports a doubt about a column of the plan, or about the file of one of its tables.
func bearsOn(doubt catalog.Doubt, plan *contracts.QueryPlan) bool {
	return uses(plan, doubt.Table, doubt.Column) || doubt.Column == "" && slices.Contains(tablesOf(plan), doubt.Table)
}

// askIfItMatters opens a choice if the result would be another had a guess about
// a column gone the other way. A guess that changes nothing is left to a note.
func (t *turn) askIfItMatters(ctx context.Context, result *calculator.Result) error {
	plan := t.reading.Plan
	for _, doubt := range t.loaded.Doubts {
		if len(t.query.Tables) > 0 || len(doubt.Options) < 2 || !bearsOn(doubt, plan) || slices.Contains(t.settled, questionOf(doubt)) {
			continue
		}
		for _, option := range doubt.Options[1:] {
			var other *calculator.Result
			otherwise, err := t.load(ctx, &option.Edit)
			if err == nil {
				other, err = t.run(ctx, otherwise.Catalog, plan)
			}
			_, unreadable := errors.AsType[*catalog.Unreadable](err)
			switch {
			case unreadable || errors.Is(err, contracts.ErrInvalid): // the question makes no sense that way
			case err != nil:
				return err
			case !sameValues(result, other):
				t.ask(questionOf(doubt), labels(doubt))
				return nil
			}
		}
	}
	return nil
}

// heedAnswers reads the tables as the asker has said. That is done before the
// question is interpreted, which depends on the columns' values.
func (t *turn) heedAnswers(ctx context.Context) (err error) {
	for i := 0; i < len(t.loaded.Doubts); i++ {
		doubt := t.loaded.Doubts[i]
		if slices.Contains(t.settled, questionOf(doubt)) {
			continue
		}
		label, answered := t.answered(questionOf(doubt), labels(doubt))
		if !answered {
			continue
		}
		edit := doubt.Options[slices.Index(labels(doubt), label)].Edit
		t.edits, t.settled = append(t.edits, edit), append(t.settled, questionOf(doubt))
		if t.teach(ctx, edit) {
			t.note("I read %s as you said (%s), now and in later answers.", subjectOf(doubt), label)
			err = t.openView(ctx)
		} else {
			t.note("I read %s as you said (%s), for this answer only.", subjectOf(doubt), label)
		}
		if err == nil {
			t.loaded, err = t.load(ctx, nil)
		}
		if err != nil {
			return err
		}
		i = -1 // the doubts are others now
	}
	return nil
}

// teach passes a decision to A6 if the task may learn, and reports whether A6 took it.
func (t *turn) teach(ctx context.Context, edit contracts.EditStructure) bool {
	if !t.job.Authorization.Learn {
		return false
	}
	ctx, stop := within(ctx, toDoWithout)
	defer stop()
	edit.Reason = "the answer to a choice"
	payload, _ := json.Marshal(edit) // it holds only text and flags
	child, err := t.job.Submit(ctx, contracts.SubmitTask{
		RequestType: contracts.RequestStructureEdit, RequestPayload: payload, RequestID: "edit-" + digest(t.job.Request.RequestID+string(payload)),
	})
	if err != nil {
		return false
	}
	got, err := t.job.Client().TaskGet(ctx, contracts.GetTask{RequestID: child.Request.RequestID, Wait: contracts.Duration(editWait)})
	return err == nil && got.Task.State == contracts.TaskDone && got.Task.Result != nil && got.Task.Result.ResultStatus == contracts.ResultOK
}
