package main

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/moot/moot/contracts"
)

func (a *app) evaluation() *cobra.Command {
	return group("evaluation", "Run confirmed question sets, and see what got worse", "moot evaluation run\nmoot evaluation list",
		a.runEvaluation(),
		operation(a, contracts.EvaluationGet, verb{"get [ID]", "id", "moot evaluation get 3\nmoot evaluation get --target basics"}, func(out contracts.OneEvaluation) {
			a.showEvaluation(out.Evaluation, true)
		}),
		operation(a, contracts.EvaluationList, verb{"list [SET]", "target", "moot evaluation list"},
			table(a, "ID SET PASSED WORSE BETTER TRIGGER JOINED FINISHED", func(r contracts.Run[contracts.Evaluation]) []string {
				return []string{
					count(r.ID), r.Target, fmt.Sprintf("%d/%d", r.Report.Passed, r.Report.Total), count(r.Report.Worse), count(r.Report.Better),
					r.Trigger.RequestType, count(r.Joined), moment(r.FinishedAt),
				}
			})),
	)
}

func (a *app) suggestion() *cobra.Command {
	return group("suggestion", "See the questions that are worth asking", "moot suggestion list",
		operation(a, contracts.SuggestionList, verb{"list [TABLE]", "table", "moot suggestion list\nmoot suggestion list orders"},
			table(a, "INTEREST KIND QUESTION", func(s contracts.Suggestion) []string { return []string{count(s.Interest), string(s.Kind), s.Question} })),
	)
}

func (a *app) runEvaluation() *cobra.Command {
	var lenient bool
	v := verb{"run [NAME]", "name", "moot evaluation run\nmoot evaluation run basics --allow-failing"}
	call := errand(a, contracts.EvaluationRun.Operation, v, a.showOutcome, func(result contracts.Result) error {
		var outcome contracts.EvaluationOutcome
		if err := json.Unmarshal(result.ResultPayload, &outcome); err != nil {
			return err
		}
		if len(outcome.Worse) > 0 || outcome.Passed < outcome.Total && !lenient {
			return exitError{exitTaskFailed, fmt.Errorf("%d of %d questions failed, and %d got worse", outcome.Total-outcome.Passed, outcome.Total, len(outcome.Worse))}
		}
		return nil
	})
	call.Long += "\n\nThe exit status is 6 if a question is not answered as expected, or if there is no report."
	call.Flags().BoolVar(&lenient, "allow-failing", false, "exit with 6 only for a question that has passed before")
	return a.asClient(a.withJSON(call.Command))
}

func (a *app) showOutcome(out contracts.OneResult) {
	var outcome contracts.EvaluationOutcome
	if out.Result.ResultStatus != contracts.ResultOK || json.Unmarshal(out.Result.ResultPayload, &outcome) != nil {
		return
	}
	for _, run := range outcome.Evaluations {
		a.showEvaluation(run, false)
	}
	for _, note := range out.Result.UserNotesList {
		a.screen.Line("note: %s", note)
	}
}

// showEvaluation leaves out the questions that pass as before, unless all are wanted.
func (a *app) showEvaluation(run contracts.Run[contracts.Evaluation], all bool) {
	r := run.Report
	a.screen.Line("%s: %d of %d passed (%d%%), %d worse, %d better, in run %d", run.Target, r.Passed, r.Total, 100*r.Passed/max(r.Total, 1), r.Worse, r.Better, run.ID)
	if all {
		a.screen.Line("set off by %s from %s; %d other triggers joined it", run.Trigger.RequestType, run.Trigger.Requester, run.Joined)
	}
	for _, q := range r.Questions {
		switch {
		case q.Trend == "" && q.Passed && !all:
			continue
		case q.Trend == "" && q.Passed:
			a.screen.Line("passed: %s", q.Text)
			continue
		}
		a.screen.Line("%s: %s", cmp.Or(string(q.Trend), "failed"), q.Text)
		if q.Expected != nil {
			a.screen.Line("  expected %s", string(q.Expected))
		}
		a.screen.Line("  actual   %s", cmp.Or(string(q.Actual), q.Reason))
		for _, c := range q.Changes {
			a.screen.Line("  changed  %s", describeChange(c))
		}
	}
}

func describeChange(c contracts.BasisChange) string {
	side := func(version uint64, tier contracts.Tier) string {
		switch {
		case version == 0:
			return "nothing"
		case c.FromTier == c.ToTier:
			return fmt.Sprintf("version %d", version)
		}
		return fmt.Sprintf("version %d (%s)", version, tier)
	}
	return fmt.Sprintf("%s, from %s to %s", cmp.Or(c.Key, "table "+c.Table), side(c.From, c.FromTier), side(c.To, c.ToTier))
}
