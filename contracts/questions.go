package contracts

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
)

// The operations on questions about tables. Each question is a task of the type
// execute_query, and its result_payload is a [QueryAnswer].
var (
	QuestionAsk = declareErrand[AskQuestion]("question.ask", RequestExecuteQuery, MayAsk,
		"Ask a question about the domain's tables, and wait for the answer.")
	QuestionGet = declare[GetQuestion, OneResult]("question.get", read, MayViewAnswers,
		"Read the answer to a question, or wait for it.")
	QuestionReplay = declare[ReplayQuestion, OneResult]("question.replay", write|lingers, MayAsk,
		"Run the plan of an earlier answer again, on the same or the newest data.")
)

// Limits on questions about tables.
const (
	MaxQuestionBytes = 2000
	// DefaultQuestionTime is how long the work on a question without a deadline
	// may take. It starts again when a choice is answered.
	DefaultQuestionTime = time.Minute
	// DefaultChoiceTime is how long such a question waits for that answer.
	DefaultChoiceTime = day
)

// AskQuestion is the input of question.ask. A thread belongs to the account that
// asks, and one that is unknown or has expired starts empty.
type AskQuestion struct {
	Text     string    `json:"text" help:"The question, in English."`
	ThreadID string    `json:"thread_id,omitzero" help:"The conversation to go on with: an earlier answer's thread_id, or a name of your own."`
	Table    string    `json:"table,omitzero" help:"The table that it is about, if several could be meant."`
	Deadline When      `json:"deadline,omitzero" help:"A time or a duration, at which the answer is partial (1m of work, and a day to answer a choice)."`
	Wait     *Duration `json:"wait,omitzero" help:"How long to wait for the result, at most 5m (5m). After that, question.get gives it."`
}

func (in *AskQuestion) prepare() error {
	return cmp.Or(checkQuestion(in.Text), optionalName("thread_id", in.ThreadID), optionalName("table", in.Table), checkErrandWait(&in.Wait))
}

func (in *AskQuestion) waitField() *Duration { return in.Wait }

func checkQuestion(text string) error {
	switch {
	case strings.TrimSpace(text) == "":
		return ErrInvalid.Errorf(`text is missing: ask something, such as "how many orders are there?"`)
	case len(text) > MaxQuestionBytes:
		return ErrInvalid.Errorf("text has %d bytes: ask one thing at a time, in at most %d", len(text), MaxQuestionBytes)
	}
	return nil
}

// GetQuestion is the input of question.get.
type GetQuestion struct {
	RequestID string   `json:"request_id" help:"The question, as its result names it."`
	Wait      Duration `json:"wait,omitzero" help:"How long to wait until it has a result, at most 5m."`
	Stale     bool     `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *GetQuestion) prepare() error {
	return cmp.Or(CheckName("request_id", in.RequestID), checkWait("wait", in.Wait))
}

func (in *GetQuestion) waitField() *Duration { return &in.Wait }

// ReplayData says on which versions of the tables a plan runs again.
type ReplayData string

// The choices of data.
const (
	ReplaySame   ReplayData = "same"
	ReplayNewest ReplayData = "newest"
)

// ReplayQuestion is the input of question.replay.
type ReplayQuestion struct {
	RequestID string     `json:"request_id" help:"The question whose plan is run again."`
	On        ReplayData `json:"on,omitzero" help:"same (the default) for the tables as they were read then, or newest."`
	Deadline  When       `json:"deadline,omitzero" help:"A time or a duration, at which the answer is partial (1m of work)."`
	Wait      *Duration  `json:"wait,omitzero" help:"How long to wait for the result, at most 5m (5m). After that, question.get gives it."`
}

func (in *ReplayQuestion) prepare() error {
	in.On = cmp.Or(in.On, ReplaySame)
	return cmp.Or(CheckName("request_id", in.RequestID), checkChoice("on", in.On, ReplaySame, ReplayNewest), checkErrandWait(&in.Wait))
}

func (in *ReplayQuestion) waitField() *Duration { return in.Wait }

// Query is the payload of an execute_query task. It has a text, or a plan, or
// both if the plan is that of an earlier answer.
type Query struct {
	Text  string `json:"text,omitzero" help:"The question."`
	Table string `json:"table,omitzero" help:"The table that it is about."`

	Plan     *QueryPlan     `json:"plan,omitzero" help:"A plan to check and run, in place of interpreting the text."`
	Tables   []TableReading `json:"tables,omitzero" help:"The versions that the plan runs on. The newest, if left out."`
	ReplayOf string         `json:"replay_of,omitzero" help:"The question that the plan comes from."`
	// PlannedBy keeps a model's plan from passing for a person's when it is run again.
	PlannedBy Author `json:"planned_by,omitzero" help:"Who made that plan."`
}

// ParseQuery reads the payload of an execute_query task, and checks what does
// not depend on the tables.
// It is for moot's own packages, and promises nothing.
func ParseQuery(payload json.RawMessage) (Query, error) {
	var q Query
	if err := jsonv2.Unmarshal(payload, &q, jsonv2.RejectUnknownMembers(true)); err != nil {
		return q, ErrInvalid.Errorf(`execute_query needs a request_payload such as {"text": "how many orders are there?"}, with no other field but table or plan`)
	}
	if len(q.Tables) > maxNames || q.Plan == nil && (q.Tables != nil || q.ReplayOf != "") {
		return q, ErrInvalid.Errorf("tables and replay_of go with a plan, and tables has at most %d entries: use question.replay", maxNames)
	}
	if q.Plan != nil && q.Text == "" {
		return q, nil
	}
	return q, cmp.Or(checkQuestion(q.Text), optionalName("table", q.Table))
}
