package main

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moot/moot/contracts"
)

type investigation = contracts.Run[contracts.Investigation]

func (a *app) investigations() *cobra.Command {
	get := operation(a, contracts.InvestigationGet, verb{"get [ID]", "id", "moot investigation get 1\nmoot investigation get --target revenue"},
		func(out contracts.OneInvestigation) { a.showInvestigation(out.Investigation) })
	return group("investigation", "Have unknown terms and wrong answers looked into, and review what is found",
		"moot investigation list\nmoot investigation review 1 --means 'price times quantity'",
		refusable(a, contracts.InvestigationStart.Operation, verb{"start [TARGET]", "target", `
moot investigation start revenue
moot investigation start --question "total weight by customer"
moot investigation start --table orders`}, a.showStarted),
		operation(a, contracts.InvestigationList, verb{"list", "", "moot investigation list"},
			table(a, "ID TARGET STATUS TRIGGER JOINED SUMMARY", func(run investigation) []string {
				return []string{count(run.ID), run.Target, string(run.Report.Status), run.Trigger.RequestType, count(run.Joined), run.Report.Summary}
			})),
		get,
		refusable(a, contracts.InvestigationReview.Operation, verb{"review [ID]", "id", `
moot investigation review 1 --candidate 2
moot investigation review --target revenue --means "price times quantity" --tier approved
moot investigation review 3 --dismiss --reason "It was a typing error"`}, a.showReviewed),
	)
}

func (a *app) showStarted(out contracts.OneResult) {
	var outcome contracts.InvestigationOutcome
	if json.Unmarshal(out.Result.ResultPayload, &outcome) == nil && outcome.Investigation.ID != 0 {
		a.showInvestigation(outcome.Investigation)
		a.showRemarks(out.Result.UserNotesList, nil)
	}
}

func (a *app) showReviewed(out contracts.ReviewedInvestigation) {
	if out.Result == nil || out.Result.ResultStatus == contracts.ResultOK {
		a.showStanding(out.Investigation)
	}
	if out.Result != nil {
		a.showRemarks(out.Result.UserNotesList, nil)
	}
}

func (a *app) showStanding(run investigation) {
	report := run.Report
	var review, concept string
	if r := report.Review; r != nil && r.Dismissed {
		review = strings.TrimSuffix(r.By+" dismissed it: "+r.Reason, ": ")
	} else if r != nil {
		review = fmt.Sprintf("%s says that %s is %s", r.By, r.Name, r.Means)
	}
	if item := report.ResolvedBy; item != nil {
		concept = fmt.Sprintf("%s (%s)", item.Key, item.Tier)
	}
	a.screen.Fields("id", count(run.ID), "target", run.Target, "status", string(report.Status), "found", report.Summary, "review", review, "resolved by", concept)
}

func (a *app) showInvestigation(run investigation) {
	a.showStanding(run)
	report := run.Report
	block := func(header string, rows [][]string) {
		if len(rows) > 0 {
			a.screen.Line("")
			a.screen.Table(append([][]string{strings.Fields(header)}, rows...))
		}
	}
	block("CAUSE TABLE COLUMN DETAIL", rowsOf(report.Causes, func(_ int, c contracts.DataCause) []string {
		return []string{string(c.Kind), c.Table, c.Column, c.Detail}
	}))
	block("CANDIDATE NAME MEANS TABLE SCORE EVIDENCE", rowsOf(report.Candidates, func(i int, c contracts.InvestigationCandidate) []string {
		return []string{count(i + 1), c.Name, c.Means, c.Table, count(c.Score), strings.Join(c.Evidence, " ")}
	}))
	block("PASSAGE", rowsOf(report.Passages, func(_ int, text string) []string { return []string{text} }))
	block("QUESTION", rowsOf(report.Questions, func(_ int, text string) []string { return []string{text} }))
	block("TRIGGER BY AT TASK", rowsOf(append([]contracts.RunTrigger{run.Trigger}, run.JoinedBy...), func(_ int, t contracts.RunTrigger) []string {
		return []string{t.RequestType, t.Requester, moment(t.SubmittedAt), t.RequestID}
	}))
	for _, helper := range report.Helpers {
		if helper.Failure != "" {
			a.screen.Line("warning: the request to %s gave nothing: %s", helper.Unit, helper.Failure)
		}
	}
}

func rowsOf[T any](items []T, row func(int, T) []string) (rows [][]string) {
	for i, item := range items {
		rows = append(rows, row(i, item))
	}
	return rows
}
