package main

import (
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

const feedbackExamples = `moot feedback ID right
moot feedback ID wrong "revenue is price times quantity"
moot feedback ID --exclude-rows 3,7
moot feedback ID --restore-all`

// feedback is feedback.submit by itself too, as that is what people type.
func (a *app) feedback() *cobra.Command {
	cmd := a.submitFeedback("feedback", feedbackExamples)
	cmd.AddCommand(
		a.submitFeedback("submit", strings.ReplaceAll(feedbackExamples, "feedback", "feedback submit")),
		operation(a, contracts.FeedbackList, verb{"list", "", "moot feedback list"}, a.showMarkedRows),
	)
	return cmd
}

func (a *app) submitFeedback(name, examples string) *cobra.Command {
	return a.answering(contracts.FeedbackSubmit.Operation, verb{name + " ID [VERDICT] [CORRECTION]", "request_id verdict correction", examples})
}

func (a *app) showMarkedRows(page contracts.Page[contracts.MarkedRows]) {
	rows := [][]string{strings.Fields("QUESTION TABLE ROW MARK BY")}
	for _, calculation := range page.Items {
		for _, m := range calculation.Rows {
			rows = append(rows, []string{calculation.RequestID, m.Table, strconv.Itoa(m.Row), string(m.Mark), m.By})
		}
	}
	a.screen.Table(rows)
}

// judge is /right and /wrong, after which a correction may follow.
func (t *talk) judge(ctx context.Context, c *client.Client, verdict contracts.Judgement, correction string) error {
	if t.last.State != contracts.TaskDone {
		t.screen.Remark("There is no answer to judge.")
		return nil
	}
	input, _ := json.Marshal(contracts.SubmitFeedback{Question: t.last.Result.RequestID, Verdict: verdict, Correction: correction}) // it holds only text
	output, err := c.Call(ctx, contracts.FeedbackSubmit.Name(), input, t.write.options()...)
	if errors.Is(err, contracts.ErrDenied) {
		t.screen.Remark("Your role gives no feedback.")
		return nil
	} else if err != nil {
		return err
	}
	aside := *t // so that the answer stays the last
	return aside.take(output)
}
