package contracts

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// The request types of feedback. Their payloads name rows, and so count as evidence.
const (
	RequestSubmitFeedback  = "submit_feedback"
	RequestConfirmEvidence = "confirm_evidence"
)

// The operations on what people say about answers. The result_payload of the
// first two is a [QueryAnswer], which has a plan if rows were changed.
var (
	FeedbackSubmit = declareErrand[SubmitFeedback]("feedback.submit", RequestSubmitFeedback, MayGiveFeedback,
		"Say that an answer is right or wrong, correct it, or include or leave out rows.")
	EvidenceConfirm = declareErrand[ConfirmEvidence]("evidence.confirm", RequestConfirmEvidence, MayConfirmEvidence,
		"Confirm that rows belong to the evidence of an answer.")
	FeedbackList = grant(declare[ListFeedback, Page[MarkedRows]]("feedback.list", read, MayViewEvidence,
		"List the rows that people have included, left out or confirmed, by calculation."), AgentDialogue)
)

// Limits on marked rows.
const (
	// MaxMarkedRows is how many marks one calculation can have.
	MaxMarkedRows = 500
	// MaxMarkedCalculations is how many a domain keeps. The one that was changed longest ago makes room.
	MaxMarkedCalculations = 2000
)

// AboutQuestion is an input that is refused unless the caller may read a question.
// It is for moot's own packages, and promises nothing.
type AboutQuestion interface{ QuestionID() string }

// Judgement is what a person holds an answer to be.
type Judgement string

// The judgements.
const (
	JudgedRight Judgement = "right"
	JudgedWrong Judgement = "wrong"
)

// SubmitFeedback is the input of feedback.submit. Rows are counted from 1 without
// the header, as evidence.get has them.
type SubmitFeedback struct {
	Question    string    `json:"request_id" help:"The question whose answer is meant."`
	Verdict     Judgement `json:"verdict,omitzero" help:"right or wrong. Only your last on an answer counts."`
	Correction  string    `json:"correction,omitzero" help:"What is wrong. If it defines a word, as in: revenue is price times quantity, it becomes an opinion on that concept."`
	IncludeRows []int     `json:"include_rows,omitzero" help:"Rows to count although they do not meet the question's condition."`
	ExcludeRows []int     `json:"exclude_rows,omitzero" help:"Rows to leave out."`
	RestoreRows []int     `json:"restore_rows,omitzero" help:"Rows that are no longer to be included or left out."`
	RestoreAll  bool      `json:"restore_all,omitzero" help:"Take back all that was included or left out of this calculation."`
	Table       string    `json:"table,omitzero" help:"The table of those rows, if not the plan's own."`
	Wait        *Duration `json:"wait,omitzero" help:"How long to wait for the result, at most 5m (5m)."`
}

// QuestionID names the question.
// It is for moot's own packages, and promises nothing.
func (in *SubmitFeedback) QuestionID() string { return in.Question }

// ChangesRows reports whether the answer is to be calculated again.
// It is for moot's own packages, and promises nothing.
func (in *SubmitFeedback) ChangesRows() bool {
	return in.RestoreAll || len(in.IncludeRows)+len(in.ExcludeRows)+len(in.RestoreRows) > 0
}

func (in *SubmitFeedback) prepare() error {
	if in.Correction = strings.TrimSpace(in.Correction); in.Verdict == "" && in.Correction == "" && !in.ChangesRows() {
		return ErrInvalid.Errorf(`the feedback says nothing: give verdict, correction, include_rows or exclude_rows, as in {"request_id": "...", "verdict": "wrong"}`)
	}
	if len(in.Correction) > MaxQuestionBytes {
		return ErrInvalid.Errorf("correction has %d bytes: give at most %d, and register a longer text as a document", len(in.Correction), MaxQuestionBytes)
	}
	err := cmp.Or(CheckName("request_id", in.Question), checkChoice("verdict", cmp.Or(in.Verdict, JudgedRight), JudgedRight, JudgedWrong),
		checkRows("include_rows", &in.IncludeRows), checkRows("exclude_rows", &in.ExcludeRows), checkRows("restore_rows", &in.RestoreRows),
		optionalName("table", in.Table), checkErrandWait(&in.Wait))
	all := slices.Sorted(slices.Values(slices.Concat(in.IncludeRows, in.ExcludeRows, in.RestoreRows)))
	for i := 1; i < len(all) && err == nil; i++ {
		if all[i] == all[i-1] {
			err = ErrInvalid.Errorf("row %d is in two of include_rows, exclude_rows and restore_rows: keep it in one", all[i])
		}
	}
	return err
}

func (in *SubmitFeedback) waitField() *Duration { return in.Wait }

func checkRows(field string, rows *[]int) error {
	if *rows = slices.Compact(slices.Sorted(slices.Values(*rows))); len(*rows) > MaxMarkedRows {
		return ErrInvalid.Errorf("%s has %d rows: give at most %d, or ask with a condition", field, len(*rows), MaxMarkedRows)
	}
	for _, row := range *rows {
		if row < 1 || row > math.MaxInt32 {
			return ErrInvalid.Errorf("%s has %d: count rows from 1, as evidence.get does", field, row)
		}
	}
	return nil
}

// ConfirmEvidence is the input of evidence.confirm.
type ConfirmEvidence struct {
	Question string    `json:"request_id" help:"The question whose evidence is meant."`
	Row      int       `json:"row,omitzero" nonzero:"1 or more" help:"The row, as evidence.get numbers it."`
	Rows     []int     `json:"rows,omitzero" help:"Several rows."`
	Table    string    `json:"table,omitzero" help:"Their table, if not the plan's own."`
	Withdraw bool      `json:"withdraw,omitzero" help:"Take your confirmation back."`
	Wait     *Duration `json:"wait,omitzero" help:"How long to wait for the result, at most 5m (5m)."`
}

// QuestionID names the question.
// It is for moot's own packages, and promises nothing.
func (in *ConfirmEvidence) QuestionID() string { return in.Question }

func (in *ConfirmEvidence) prepare() error {
	if in.Row != 0 {
		in.Row, in.Rows = 0, append(in.Rows, in.Row)
	}
	if len(in.Rows) == 0 {
		return ErrInvalid.Errorf(`row is missing: give one that evidence.get shows, as in {"request_id": "...", "row": 2}`)
	}
	return cmp.Or(CheckName("request_id", in.Question), checkRows("rows", &in.Rows), optionalName("table", in.Table), checkErrandWait(&in.Wait))
}

func (in *ConfirmEvidence) waitField() *Duration { return in.Wait }

// RowMark is what a person has said about a row in one calculation.
type RowMark string

// The marks.
const (
	RowIncluded  RowMark = "included"
	RowExcluded  RowMark = "excluded"
	RowConfirmed RowMark = "confirmed"
)

// MarkedRow is a row with a mark.
type MarkedRow struct {
	Table string  `json:"table" help:"The table."`
	Row   int     `json:"row" help:"The row, counted from 1 without the header."`
	Mark  RowMark `json:"mark" help:"included, excluded or confirmed."`
	By    string  `json:"by" help:"Who said so."`
}

// MarkedRows are the marks of one plan on certain versions of its tables.
type MarkedRows struct {
	Calculation string      `json:"calculation" help:"The name of that plan on those versions."`
	RequestID   string      `json:"request_id,omitzero" help:"The answer on which they were last changed, while you can read it."`
	Rows        []MarkedRow `json:"rows" help:"The rows."`
}

// ListFeedback is the input of feedback.list.
type ListFeedback struct {
	Calculation string `json:"calculation,omitzero" help:"Only this calculation."`
	After       string `json:"after,omitzero" help:"The next of the page before."`
	Limit       int    `json:"limit,omitzero" help:"The most items on the page (100, at most 1000)."`
	Stale       bool   `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *ListFeedback) prepare() error {
	return cmp.Or(optionalName("calculation", in.Calculation), checkPage(in.After, &in.Limit))
}
