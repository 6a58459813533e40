package wording_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/moot/moot/agents/internal/calculator"
	"github.com/moot/moot/agents/internal/calculator/plantest"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/agents/internal/wording"
	"github.com/moot/moot/contracts"
)

func TestTemplatesPassTheGuardAndAlteredOnesDoNot(t *testing.T) {
	plantest.Check(t, 500, func(t *rapid.T, catalog *sheet.Catalog, plan *contracts.QueryPlan) {
		result, err := calculator.Run(t.Context(), catalog, plan)
		if err != nil {
			return
		}
		sentence := wording.Sentence(plan, result)
		if err := wording.Guard(sentence, plan, result); err != nil {
			t.Fatalf("%s\n%v", sentence, err)
		}
		if steps := wording.Steps(plan); len(steps) < 2 || strings.Contains(strings.Join(steps, ""), "%!") {
			t.Fatalf("the steps are %q", steps)
		}
		open := strings.TrimSuffix(sentence, ".")
		altered := []string{open + ", up from 86,753.", open + ", as in Lisbon.", open + ", of eighty-seven.", "Lisbon: " + sentence, "Here it is."}
		for _, other := range alterations(result) {
			if changed := wording.Sentence(plan, other); changed != sentence {
				altered = append(altered, changed)
			}
		}
		for _, changed := range altered {
			if wording.Guard(changed, plan, result) == nil {
				t.Fatalf("the guard passes\n%s\nin place of\n%s", changed, sentence)
			}
		}
	})
}

// alterations gives results that differ in their first row, so that their templates are false sentences.
func alterations(result *calculator.Result) (all []*calculator.Result) {
	if len(result.Rows) == 0 {
		return nil
	}
	with := func(column int, v calculator.Value) {
		other := *result
		other.Rows = append([][]calculator.Value{append([]calculator.Value{}, result.Rows[0]...)}, result.Rows[1:]...)
		other.Rows[0][column] = v
		all = append(all, &other)
	}
	single := len(result.Rows) == 1 && len(result.Columns) == 1
	for c, v := range result.Rows[0] {
		switch {
		case v.Kind == calculator.Number:
			with(c, calculator.Value{Kind: v.Kind, Text: "86753"})
			if single && v.Text != "0" {
				with(c, calculator.Value{Kind: v.Kind, Text: strings.TrimPrefix("-"+v.Text, "--")})
			}
		case v.Kind == calculator.Text:
			with(c, calculator.Value{Kind: v.Kind, Text: "Lisbon"})
		case v.Kind == calculator.Date:
			with(c, calculator.Value{Kind: v.Kind, Text: "2011-11-17"})
		case v.Kind == calculator.YesNo && single:
			with(c, calculator.Value{Kind: v.Kind, Text: map[string]string{"true": "false", "false": "true"}[v.Text]})
		}
	}
	// The second row's value beside the first row's name, where both names and both values tell the rows apart.
	if rows := result.Rows; len(rows) == 2 && len(rows[0]) == 2 && rows[0][0].Kind == calculator.Text && rows[1][0].Kind == calculator.Text &&
		rows[0][0].Text != rows[1][0].Text && rows[0][1].Kind == calculator.Number && rows[1][1].Kind == calculator.Number && len(rows[0][1].Text+rows[1][1].Text) < 6 {
		with(1, rows[1][1])
	}
	return all
}
