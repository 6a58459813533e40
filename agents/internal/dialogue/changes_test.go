package dialogue_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/moot/moot"
	"github.com/moot/moot/contracts"
)

const (
	sales        = "product,price,quantity\nTea,2,3\nCoffee,5,2\nTea,2,10\n"
	moreSales    = sales + "Tea,1,1\n"
	totalRevenue = "total revenue"
)

func (a asker) change(changes ...contracts.ConceptChange) {
	a.t.Helper()
	if out := must(a.ConceptApply(a.t.Context(), contracts.ApplyConcepts{Changes: changes}))(a.t); out.Result.ResultStatus != contracts.ResultOK {
		a.t.Fatalf("got %+v", out.Result)
	}
}

func (r reply) concept() contracts.KnowledgeUsed {
	return r.Knowledge[slices.IndexFunc(r.Knowledge, func(used contracts.KnowledgeUsed) bool { return strings.Contains(used.Key, "revenue") })]
}

// dropped sums what A0 has dropped from its cache, and checks that an event has reached it.
func (a asker) dropped(event string) (sum int, reached bool) {
	for _, task := range a.rest() {
		var result struct{ Dropped int }
		if task.Holder == string(contracts.AgentDialogue) && json.Unmarshal(task.Result.ResultPayload, &result) == nil {
			sum, reached = sum+result.Dropped, reached || task.Request.RequestType == event
		}
	}
	return sum, reached
}

// Each event is set off by its sender's real work, after "total revenue" has been answered.
func TestPairsOfTheDutiesOfA0(t *testing.T) {
	node := start(t, moot.Config{})
	for event, test := range map[string]struct {
		cause func(asker, reply)
		// For conversation, retrieval and quality.
		outdated string
		next     func(reply)
		figure   func(contracts.Quality) int64
	}{
		"data_updated": {
			cause:    func(a asker, _ reply) { a.upload("sales", moreSales) },
			outdated: "at version 2 now", next: func(r reply) { r.gives("[[37]]") },
		},
		"confirmed_reuse": {
			cause: func(a asker, _ reply) {
				must(a.StructureConfirm(a.t.Context(), contracts.ConfirmStructure{Table: "sales"}))(a.t)
				a.upload("sales", moreSales)
			},
			outdated: "at version 2 now", next: func(r reply) { equal(r.t, "tier", r.gives("[[37]]").Knowledge[0].Tier, contracts.TierConfirmed) },
			figure: func(q contracts.Quality) int64 { return q.ConfirmedReuses },
		},
		"structure_changed": {
			cause: func(a asker, _ reply) {
				must(a.StructureEdit(a.t.Context(), contracts.EditStructure{Table: "sales", Column: "price", Unit: new("$")}))(a.t)
			},
			outdated: "structure of the table", next: func(r reply) { r.gives("[[36]]") },
			figure: func(q contracts.Quality) int64 { return q.StructureChanges },
		},
		"meaning_changed": {
			cause: func(a asker, _ reply) {
				a.change(contracts.ConceptChange{Text: "revenue is price plus quantity", Replace: true})
			},
			outdated: "revenue", next: func(r reply) { r.gives("[[24]]") },
			figure: func(q contracts.Quality) int64 { return q.MeaningChanges },
		},
		"node_state_changed": {
			cause: func(a asker, _ reply) {
				a.change(contracts.ConceptChange{Action: contracts.ActionOff, Name: "revenue"})
			},
			outdated: "revenue", next: func(r reply) { r.declines() },
		},
		"knowledge_changed": {
			cause: func(a asker, r reply) {
				must(a.KnowledgeTransition(a.t.Context(), contracts.TransitionKnowledge{Key: r.concept().Key, Version: r.concept().Version, To: contracts.TierApproved}))(a.t)
			},
			outdated: "is approved now", next: func(r reply) { equal(r.t, "tier", r.gives("[[36]]").concept().Tier, contracts.TierApproved) },
		},
	} {
		t.Run(event, func(t *testing.T) {
			t.Parallel()
			a := newDomain(t, node, event, "sales", sales)
			a.change(contracts.ConceptChange{Text: "revenue is price times quantity"})
			a.rest()
			first, before := a.askIn("t", totalRevenue).gives("[[36]]"), a.quality()
			outdated := func() string {
				return strings.Join(must(a.QuestionGet(t.Context(), contracts.GetQuestion{RequestID: first.RequestID}))(t).Outdated, " ")
			}
			equal(t, "a new answer's marks", outdated(), "")

			test.cause(a, first)
			if dropped, reached := a.dropped(event); dropped != 1 || !reached {
				t.Errorf("%d results were dropped, and the event reached A0: %v", dropped, reached)
			}
			if got := outdated(); !strings.Contains(got, test.outdated) {
				t.Errorf("the answer is outdated by %q, want %q", got, test.outdated)
			}
			if test.figure != nil {
				equal(t, "the figure", test.figure(a.quality()), test.figure(before)+1)
			}
			next := a.ask(totalRevenue)
			if test.next(next); next.Cached {
				t.Error("the next answer is from the cache")
			}
			if next.ResultStatus == contracts.ResultOK {
				a.askIn("t", "and for Coffee?").says("The answer before this one is outdated")
			}
		})
	}

	t.Run("exploratory_question", func(t *testing.T) {
		t.Parallel()
		a := newDomain(t, node, "suggestions", "rain", "day,town,rainfall\n2021-01-05,Oslo,10\n2021-06-05,Bern,12\n2022-01-05,Oslo,30\n2022-06-05,Bern,\n"+
			"2023-01-05,Oslo,60\n2023-06-05,Bern,\n2024-01-05,Oslo,900\n2024-06-05,Bern,70\n")
		a.rest()
		suggested := payloadsOf[json.RawMessage](a, contracts.EventExploratoryQuestion)
		if q := a.quality(); len(suggested) == 0 || q.ExploratoryQuestions != int64(len(suggested)) || q.Answers+q.Declines+q.Choices != 0 {
			t.Errorf("after %d suggestions, which A8 has tried, the figures are %+v", len(suggested), q)
		}
	})

	t.Run("meaning_opinion, repeated_rejection and deliberation_question", func(t *testing.T) {
		t.Parallel()
		a := newDomain(t, node, "correction", "sales", sales)
		a.feedback(a.ask(totalRevenue).declines(), contracts.SubmitFeedback{Correction: "revenue is price times quantity"}).says(`opinion on the concept "revenue"`)
		r := a.ask(totalRevenue).gives("[[36]]")
		equal(t, "demand", a.demand(), []string{"revenue met 1"})
		a.rest()
		before := a.quality().DeliberationQuestions
		for _, text := range []string{totalRevenue, "highest revenue", "lowest revenue", "median revenue"} {
			a.feedback(a.ask(text), wrong)
		}
		equal(t, "rejected", a.rejected(), []string{"meaning " + r.concept().Key})
		a.rest()
		equal(t, "deliberation questions", a.quality().DeliberationQuestions, before+1)
		a.feedback(r, contracts.SubmitFeedback{Correction: "margin is zorbles minus price"}).says("changed no concept")
	})
}
