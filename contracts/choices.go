package contracts

import (
	"cmp"
	"encoding/json"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
)

// The operations on choices, which tasks open by needs_user. Without
// [MayCurate] a caller lists and answers only those of its own tasks.
var (
	ChoiceList = declare[ListChoices, Page[Choice]]("choice.list", read, MayAsk,
		"List the questions that tasks are waiting on.")
	ChoiceAnswer = declare[AnswerChoice, OneTask]("choice.answer", write, MayAsk,
		"Answer a task's question, which queues it again.")
)

// Question is the payload of a needs_user result. Asking costs no attempt.
type Question struct {
	Question string            `json:"question" help:"What is asked."`
	Options  []json.RawMessage `json:"options" help:"The answers on offer. If there are none, any answer will do."`
}

// ParseQuestion reads the payload of a needs_user result, which may have other
// fields too.
// It is for moot's own packages, and promises nothing.
func ParseQuestion(payload json.RawMessage) (Question, error) {
	var q Question
	if err := jsonv2.Unmarshal(payload, &q); err != nil || q.Question == "" {
		return q, ErrInvalid.Errorf(`needs_user needs a result_payload such as {"question": "Which year?", "options": ["2023", "2024"]}`)
	}
	return q, checkText("result_payload.question", q.Question)
}

// Choice is an open question.
type Choice struct {
	RequestID   string            `json:"request_id" help:"The task that waits."`
	RequestType string            `json:"request_type" help:"Its type."`
	Requester   string            `json:"requester" help:"The account that submitted it."`
	Question    string            `json:"question" help:"What is asked."`
	Options     []json.RawMessage `json:"options" help:"The answers on offer."`
	OpenedAt    time.Time         `json:"opened_at" help:"When it was asked."`
}

// Answer is a question that was answered.
type Answer struct {
	Question   string          `json:"question" help:"What was asked."`
	Answer     json.RawMessage `json:"answer" help:"The answer."`
	AnsweredBy string          `json:"answered_by" help:"The account that gave it."`
	AnsweredAt time.Time       `json:"answered_at" help:"When."`
}

// ListChoices is the input of choice.list.
type ListChoices struct {
	After string `json:"after,omitzero" help:"The next of the page before."`
	Limit int    `json:"limit,omitzero" help:"The most items on the page (100, at most 1000)."`
	Stale bool   `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *ListChoices) prepare() error { return checkPage(in.After, &in.Limit) }

// AnswerChoice is the input of choice.answer.
type AnswerChoice struct {
	RequestID string          `json:"request_id" help:"The task that waits."`
	Answer    json.RawMessage `json:"answer" help:"Any JSON. If the options are all strings or numbers, it must be one of them."`
}

func (in *AnswerChoice) prepare() error {
	if len(in.Answer) == 0 {
		return ErrInvalid.Errorf("answer is missing: give one of the choice's options")
	}
	return cmp.Or(CheckName("request_id", in.RequestID), checkPayload("answer", &in.Answer), checkText("answer", string(in.Answer)))
}
