package contracts

import (
	"cmp"
	"strings"
	"time"
)

// Limits on questions about tables.
const (
	MaxQuestionBytes = 2000
	MaxAnswerRows    = 1000 // in one answer; its total_rows counts the rest too
	// DefaultQuestionTime is how long the work on a question without a deadline
	// may take. It starts again when a choice is answered.
	DefaultQuestionTime = time.Minute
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
	in.Wait = cmp.Or(in.Wait, new(Duration(MaxWait)))
	return cmp.Or(checkQuestion(in.Text), optionalName("thread_id", in.ThreadID), optionalName("table", in.Table), checkWait("wait", *in.Wait))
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
	Data      ReplayData `json:"data,omitzero" help:"same (the default) for the tables as they were read then, or newest."`
	Deadline  When       `json:"deadline,omitzero" help:"A time or a duration, at which the answer is partial (1m of work)."`
	Wait      *Duration  `json:"wait,omitzero" help:"How long to wait for the result, at most 5m (5m). After that, question.get gives it."`
}

func (in *ReplayQuestion) prepare() error {
	in.Data, in.Wait = cmp.Or(in.Data, ReplaySame), cmp.Or(in.Wait, new(Duration(MaxWait)))
	return cmp.Or(CheckName("request_id", in.RequestID), checkChoice("data", in.Data, ReplaySame, ReplayNewest), checkWait("wait", *in.Wait))
}

func (in *ReplayQuestion) waitField() *Duration { return in.Wait }

// QuestionResult is the output of the operations on a question.
type QuestionResult struct {
	RequestID string    `json:"request_id" help:"The question's task."`
	State     TaskState `json:"state" help:"done; waiting for the answer to a choice; canceled; or, if the wait ran out, queued or claimed."`
	Result    *Result   `json:"result,omitzero" help:"The result envelope, unless the wait ran out."`
}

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

// Check reports what is wrong with a query, whatever the tables hold.
func (q *Query) Check() error {
	if q.Plan != nil && q.Text == "" {
		return nil
	}
	return cmp.Or(checkQuestion(q.Text), optionalName("table", q.Table))
}
