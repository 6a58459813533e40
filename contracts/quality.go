package contracts

// QualityGet gives the figures of the work that may learn.
var QualityGet = declare[GetQuality, Quality]("quality.get", read, MayViewDomain,
	"Count the answers, declines, choices and feedback of the domain's admins and learners.")

// RejectionThreshold is the rejection of one thing that publishes repeated_rejection.
const RejectionThreshold = 3

// GetQuality is the input of quality.get.
type GetQuality struct {
	Stale bool `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (*GetQuality) prepare() error { return nil }

// Quality is the output of quality.get. It leaves out what concerns tables that
// the caller may not see.
type Quality struct {
	Answers       int64 `json:"answers" help:"The questions that were answered."`
	Declines      int64 `json:"declines" help:"Those that were declined."`
	Choices       int64 `json:"choices" help:"The choices that were opened."`
	Confirmations int64 `json:"confirmations" help:"How often a person holds an answer to be right."`
	Rejections    int64 `json:"rejections" help:"How often a person holds one to be wrong."`
	ConfirmedRows int64 `json:"confirmed_rows" help:"How often a person has confirmed a row of evidence."`

	MeaningChanges        int64 `json:"meaning_changes" help:"The meaning_changed events."`
	StructureChanges      int64 `json:"structure_changes" help:"The structure_changed events."`
	ConfirmedReuses       int64 `json:"confirmed_reuses" help:"The confirmed_reuse events."`
	DeliberationQuestions int64 `json:"deliberation_questions" help:"The deliberation_question events."`
	ExploratoryQuestions  int64 `json:"exploratory_questions" help:"The exploratory_question events."`
}

// RejectionCause is the kind of thing that was rejected.
type RejectionCause string

// The causes.
const (
	CauseMeaning  RejectionCause = "meaning"  // a concept that the answers used
	CauseQuestion RejectionCause = "question" // one calculation, or one declined question
	CauseTable    RejectionCause = "table"    // several calculations on one table
)

// RepeatedRejection is the payload of repeated_rejection.
type RepeatedRejection struct {
	Key        string         `json:"key" help:"The concept's knowledge key, the question's text, or the table's name."`
	Cause      RejectionCause `json:"cause" help:"meaning, question or table."`
	Table      string         `json:"table,omitzero" help:"The table of the last answer, unless that was declined."`
	Count      int            `json:"count" help:"How many rejections there were."`
	Questions  []string       `json:"questions" help:"The questions whose answers were rejected."`
	RequestIDs []string       `json:"request_ids" help:"Those answers, for question.get."`
}
