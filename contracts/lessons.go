package contracts

import (
	"cmp"
	"encoding/json"
	"time"
)

// The operations by which A0 keeps what it learns. Each write counts once for the
// task under whose fence it is made, however often that is attempted.
var (
	QuestionRecord = grant(declare[RecordQuestion, Empty]("question.record", write, MayBeBuiltin,
		"Count a question, with its unknown terms and its choices."), AgentDialogue)
	QuestionListRecent = grant(declare[ListRecentQuestions, Page[RecentQuestion]]("question.list_recent", read, MayBeBuiltin,
		"List the latest questions of admins and learners."))
	QuestionRecordChange = grant(declare[RecordChange, Empty]("question.record_change", write, MayBeBuiltin,
		"Count the event that the task carries, and mark the answers that it outdates."), AgentDialogue)
	FeedbackRecord = grant(declare[RecordFeedback, MarkedRows]("feedback.record", write, MayBeBuiltin,
		"Keep a person's verdict on an answer, and the marks on its rows."), AgentDialogue)
)

// MaxRecentQuestions is how many different questions a domain keeps.
const MaxRecentQuestions = 200

// QuestionOutcome is how an attempt at a question ended.
type QuestionOutcome string

// The outcomes that are counted.
const (
	QuestionAnswered QuestionOutcome = "answered"
	QuestionDeclined QuestionOutcome = "declined"
	QuestionChoice   QuestionOutcome = "choice"
)

// UnknownTerm is a term as it was asked for, in lower case. Its key is the same for all its forms.
type UnknownTerm struct {
	Term string `json:"term" help:"The term."`
	Key  string `json:"key" help:"The stems of its words, with a space between two."`
}

// RecordQuestion is the input of question.record.
type RecordQuestion struct {
	Outcome QuestionOutcome `json:"outcome" help:"answered, declined or choice."`
	// Choices tells the attempts that open a choice apart.
	Choices  int             `json:"choices,omitzero" help:"How many choices were answered before."`
	Tables   []TableReading  `json:"tables,omitzero" help:"The tables of an answer, or those that the question may be about."`
	Unknown  []UnknownTerm   `json:"unknown,omitzero" help:"The terms for which it was declined."`
	Stems    string          `json:"stems,omitzero" help:"Those of an answered question's words, with a space between two."`
	Remember []Preference    `json:"remember,omitzero" help:"The choices that the asker made."`
	Question *RecentQuestion `json:"question,omitzero" help:"The question, unless it was given as a plan."`
}

func (in *RecordQuestion) prepare() error {
	return checkChoice("outcome", in.Outcome, QuestionAnswered, QuestionDeclined, QuestionChoice)
}

// RecentQuestion is the last asking of a question. It holds no result.
type RecentQuestion struct {
	RequestID string            `json:"request_id" help:"The question's task."`
	Text      string            `json:"text" help:"The question."`
	Table     string            `json:"table,omitzero" help:"The table that the asker named."`
	Follows   []string          `json:"follows,omitzero" help:"The questions that it follows on from."`
	Chosen    map[string]string `json:"chosen,omitzero" help:"The option that was taken in each choice, by its words."`
	Answered  bool              `json:"answered" help:"Whether it was answered, and not declined."`
	Plan      json.RawMessage   `json:"plan,omitzero" help:"The plan of its answer."`
	Keys      []string          `json:"keys,omitzero" help:"The knowledge items that the answer used."`
	AskedAt   time.Time         `json:"asked_at,omitzero" help:"When."`
	DataTypes DataTypes         `json:"data_types,omitzero" help:"The label of what tells of it."`
}

// ListRecentQuestions is the input of question.list_recent, whose one page has the newest first.
type ListRecentQuestions struct {
	Limit int `json:"limit,omitzero" help:"The most items (200)."`
}

func (in *ListRecentQuestions) prepare() error {
	return checkCount("limit", &in.Limit, MaxRecentQuestions, MaxPageItems)
}

// RecordChange is the input of question.record_change.
type RecordChange struct {
	Table string    `json:"table,omitzero" help:"The table whose structure has changed."`
	At    time.Time `json:"at" help:"The event's time."`
}

func (in *RecordChange) prepare() error { return optionalName("table", in.Table) }

// RecordFeedback is the input of feedback.record.
type RecordFeedback struct {
	Question string    `json:"request_id" help:"The question."`
	Verdict  Judgement `json:"verdict,omitzero" help:"right or wrong."`
	// Subject is the same for the askings that count as one question.
	Subject     string `json:"subject,omitzero" help:"A digest of the answer's plan, or of a declined question's words."`
	Calculation string `json:"calculation,omitzero" help:"The plan on its versions, if rows are marked."`
	Table       string `json:"table,omitzero" help:"The table of the rows."`
	Include     []int  `json:"include,omitzero" help:"Rows to include."`
	Exclude     []int  `json:"exclude,omitzero" help:"Rows to leave out."`
	Restore     []int  `json:"restore,omitzero" help:"Rows to be neither."`
	RestoreAll  bool   `json:"restore_all,omitzero" help:"Whether that goes for all."`
	Confirm     []int  `json:"confirm,omitzero" help:"Rows that the person confirms."`
	Withdraw    []int  `json:"withdraw,omitzero" help:"Rows that the person no longer confirms."`
}

func (in *RecordFeedback) prepare() error {
	return cmp.Or(CheckName("request_id", in.Question), optionalName("subject", in.Subject), optionalName("calculation", in.Calculation))
}
