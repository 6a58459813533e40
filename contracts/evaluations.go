package contracts

import (
	"cmp"
	"encoding/json"
)

// The operations on A4's runs. The target of a run is its question set. The
// result_payload of run_evaluation is an [EvaluationOutcome].
var (
	EvaluationRun = declareErrand[RunEvaluation]("evaluation.run", RequestRunEvaluation, MayInvestigate,
		"Run the confirmed question sets, or one of them, and wait for the report.")
	EvaluationGet = declare[GetRun, OneEvaluation]("evaluation.get", read, MayReadWork,
		"Show a run of a question set, which is its target, with each question.")
	EvaluationList = declare[ListRuns, Page[Run[Evaluation]]]("evaluation.list", read, MayReadWork,
		"List the runs of question sets, newest first.")
)

// EventEvaluationRegressed is A4's. It names questions, and holds no answer.
var EventEvaluationRegressed = declareEvent("evaluation.regressed", MayReadWork, "question_set id passed total worse questions",
	"Questions of a set that were answered as expected no longer are.")

// RunEvaluation is the input of evaluation.run.
type RunEvaluation struct {
	Name string    `json:"name,omitzero" help:"The question set. Without it, all that are confirmed."`
	Wait *Duration `json:"wait,omitzero" help:"How long to wait for the result, at most 5m (5m). After that, evaluation.get gives it."`
}

func (in *RunEvaluation) prepare() error {
	return cmp.Or(optionalName("name", in.Name), checkErrandWait(&in.Wait))
}

func (in *RunEvaluation) waitField() *Duration { return in.Wait }

// EvaluationOutcome sums up the runs that served one trigger.
type EvaluationOutcome struct {
	Total       int               `json:"total" help:"The questions of all sets."`
	Passed      int               `json:"passed" help:"Those that were answered as expected."`
	Accuracy    float64           `json:"accuracy" help:"passed over total."`
	Worse       []string          `json:"worse" help:"The questions that passed once, and fail now."`
	Better      []string          `json:"better" help:"Those that failed in the run before, and pass now."`
	Duplicate   bool              `json:"duplicate" help:"Nothing was run for this trigger: it joined the runs of others."`
	Evaluations []Run[Evaluation] `json:"evaluations" help:"The run of each set."`
}

// OneEvaluation is the output of evaluation.get.
type OneEvaluation struct {
	Evaluation Run[Evaluation] `json:"evaluation" help:"The run."`
}

// Evaluation is the report of one run of a question set.
type Evaluation struct {
	Version   uint64              `json:"version" help:"The version of the question set."`
	Total     int                 `json:"total" help:"Its questions."`
	Passed    int                 `json:"passed" help:"Those that were answered as expected."`
	Accuracy  float64             `json:"accuracy" help:"passed over total."`
	Worse     int                 `json:"worse" help:"Those that passed once, and fail now."`
	Better    int                 `json:"better" help:"Those that failed in the run before, and pass now."`
	Previous  uint64              `json:"previous,omitzero" help:"The run before."`
	Changes   []BasisChange       `json:"changes,omitzero" help:"Up to 50 things that changed since then."`
	Questions []EvaluatedQuestion `json:"questions,omitzero" help:"Each question. Lists leave them out."`
}

// Trend says how a question fares against earlier runs.
type Trend string

// The trends. A question that fares as before has none.
const (
	TrendWorse  Trend = "worse"
	TrendBetter Trend = "better"
)

// EvaluatedQuestion is one question of a run. Long values are cut to their first rows.
type EvaluatedQuestion struct {
	Text      string          `json:"text" help:"The question."`
	Table     string          `json:"table,omitzero" help:"The table that the set names for it."`
	Passed    bool            `json:"passed" help:"Whether the answer was as expected."`
	Trend     Trend           `json:"trend,omitzero" help:"worse, until it passes again; or better, if it failed in the run before."`
	Since     uint64          `json:"since,omitzero" help:"If it is worse: the last run in which it passed."`
	Expected  json.RawMessage `json:"expected,omitzero" help:"What was expected; left out for a decline."`
	Actual    json.RawMessage `json:"actual,omitzero" help:"What was answered; left out if nothing was."`
	Reason    string          `json:"reason,omitzero" help:"Why there is no answer: declined, ambiguous, or a fault."`
	Changes   []BasisChange   `json:"changes,omitzero" help:"With a trend: up to 5 changes since it fared otherwise, to what its answers used."`
	RequestID string          `json:"request_id" help:"The question's task, for question.get and evidence.get."`
}

// BasisChange is a knowledge item or a table that is not as it was.
type BasisChange struct {
	Key      string `json:"key,omitzero" help:"The knowledge item."`
	Table    string `json:"table,omitzero" help:"Or the table."`
	From     uint64 `json:"from" help:"Its version before; 0 if it was not there."`
	To       uint64 `json:"to" help:"Its version now; 0 if it is gone."`
	FromTier Tier   `json:"from_tier,omitzero" help:"The item's tier before."`
	ToTier   Tier   `json:"to_tier,omitzero" help:"Its tier now."`
}
