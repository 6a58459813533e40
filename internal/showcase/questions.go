package showcase

import (
	"fmt"

	"github.com/moot/moot/contracts"
)

func (s *script) questions() {
	// Three askings of an unknown word start an investigation.
	for _, text := range []string{"What is the total profit?", "Profit by product", "Average profit in 2025"} {
		do(s, s.analyst, contracts.QuestionAsk, contracts.AskQuestion{Text: text})
	}
	s.ask("bulk-orders", "How many bulk orders are there?")
	s.ask("cities", "Total revenue by city")
	s.ask("revenue", "Total revenue by month in 2025")
	best := s.ask("revenue", "Top 3 products by revenue")
	s.succeed(do(s, s.owner, contracts.FeedbackSubmit, contracts.SubmitFeedback{Question: best, Verdict: contracts.JudgedRight}))

	s.succeed(do(s, s.analyst, contracts.InvestigationStart, contracts.StartInvestigation{Term: "profit"}))
	s.await("evaluation.regressed", nil)
	s.await("exploratory_question", nil)
}

func (s *script) ask(thread, text string) (id string) {
	answer := do(s, s.owner, contracts.QuestionAsk, contracts.AskQuestion{Text: text, ThreadID: thread})
	s.succeed(answer)
	if s.err != nil {
		return ""
	}
	return answer.Result.RequestID
}

// succeed is for the built-in agents, whose refusal is a result and no error.
func (s *script) succeed(out contracts.OneResult) {
	if result := out.Result; s.err == nil && result.ResultStatus != contracts.ResultOK {
		s.check(result.RequestID, fmt.Errorf("it ended as %s (%s): %s", result.ResultStatus, result.Reason, result.ResultPayload))
	}
}
