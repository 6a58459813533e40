package evaluations

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/console/internal/site"
)

type run = contracts.Run[contracts.Evaluation]

func listRuns(v *site.Visit) error {
	page, err := v.Client.EvaluationList(v.Context(), contracts.ListRuns{After: v.Query("after"), Limit: pageItems})
	if err != nil {
		return err
	}
	return site.Render(v, "evaluation runs", page)
}

type runView struct {
	contracts.Run[contracts.Evaluation]
	// Worse has what passed once, and Others the rest, with those that fail first.
	Worse, Others []contracts.EvaluatedQuestion
}

func showRun(v *site.Visit) error {
	id, err := site.NumberOf("run", v.Query("id"), "Evaluations")
	if err != nil {
		return err
	}
	one, err := v.Client.EvaluationGet(v.Context(), contracts.GetRun{ID: id})
	if err != nil {
		return err
	}
	view := runView{Run: one.Evaluation}
	var passed []contracts.EvaluatedQuestion
	for _, q := range view.Report.Questions {
		switch {
		case q.Trend == contracts.TrendWorse:
			view.Worse = append(view.Worse, q)
		case q.Passed:
			passed = append(passed, q)
		default:
			view.Others = append(view.Others, q)
		}
	}
	view.Others = slices.Concat(view.Others, passed)
	v.Title = fmt.Sprintf("Run %d of %s", view.ID, view.Target)
	return site.Render(v, "evaluation", view)
}

func startRun(v *site.Visit) error {
	if err := v.ParseForm(); err != nil {
		return err
	}
	outcome, err := site.Report[contracts.EvaluationOutcome](v.Client.EvaluationRun(v.Context(), contracts.RunEvaluation{Name: v.Field("name"), Wait: site.AgentWait()}, v.Key()))
	if err != nil {
		return err
	}
	if len(outcome.Evaluations) != 1 {
		return v.Done("")
	}
	return v.Done(v.Link("evaluation", "id", strconv.FormatUint(outcome.Evaluations[0].ID, 10)))
}

// percentOf rounds down, so that only a run without a failure has 100%.
func percentOf(part, whole int) string { return fmt.Sprint(100*part/max(whole, 1), "%") }

// inWords gives a value, a list or rows with a line for each item.
func inWords(answer json.RawMessage) string {
	var lines []string
	for _, row := range itemsOf(answer) {
		var cells []string
		for _, cell := range itemsOf(row) {
			if text := site.Text(cell); string(cell) == "null" || text == "" {
				cells = append(cells, "(empty)")
			} else {
				cells = append(cells, text)
			}
		}
		lines = append(lines, strings.Join(cells, " · "))
	}
	if len(lines) == 0 {
		return "(no rows)"
	}
	return site.Clip(strings.Join(lines, "\n"), 600)
}

func itemsOf(value json.RawMessage) (items []json.RawMessage) {
	if json.Unmarshal(value, &items) != nil || items == nil {
		return []json.RawMessage{value}
	}
	return items
}
