package contracts

import "time"

// InvestigationKind says what an investigation is about.
type InvestigationKind string

// The kinds. The target of the first is the term in lower case. Those of the others
// are the kind, a colon, and the question or the table.
const (
	InvestigateTerm     InvestigationKind = "term"
	InvestigateQuestion InvestigationKind = "question"
	InvestigateTable    InvestigationKind = "table"
	InvestigateDomain   InvestigationKind = "survey"
)

// InvestigationStatus says whether an investigation still needs a person.
type InvestigationStatus string

// The statuses. Every investigation ends in the first.
const (
	InvestigationWaiting   InvestigationStatus = "awaiting_review"
	InvestigationResolved  InvestigationStatus = "resolved"
	InvestigationDismissed InvestigationStatus = "dismissed"
)

// The causes that A5 finds by itself.
const (
	CauseUnknownTerm DataCauseKind = "unknown_term"
	CauseKnownTerm   DataCauseKind = "known_term" // it has a meaning, which may be the wrong one
	CauseDeclined    DataCauseKind = "declined"   // the question has no plan, for another reason
	CauseRejected    DataCauseKind = "rejected"
)

// Investigation is A5's report. It holds no cell and no answer.
type Investigation struct {
	Kind    InvestigationKind   `json:"kind" help:"term, question, table or survey."`
	Status  InvestigationStatus `json:"status" help:"awaiting_review, resolved or dismissed."`
	Summary string              `json:"summary" help:"What was found, in short."`
	Term    string              `json:"term,omitzero" help:"The words whose meaning is sought. For a question, its first unknown term."`
	Unknown bool                `json:"unknown,omitzero" help:"Whether the term had no meaning then."`
	Table   string              `json:"table,omitzero" help:"The table, if it is about one."`

	Questions  []string                 `json:"questions,omitzero" help:"Questions that led to it."`
	Tables     []AnalyzedTable          `json:"tables,omitzero" help:"The tables that the structure agent looked at."`
	Causes     []DataCause              `json:"causes,omitzero" help:"What may be behind it."`
	Candidates []InvestigationCandidate `json:"candidates,omitzero" help:"What its terms may mean, the likeliest first."`
	Passages   []string                 `json:"passages,omitzero" help:"Where documents name them."`
	Helpers    []InvestigationHelper    `json:"helpers,omitzero" help:"The requests to the structure and meaning agents."`
	Partial    bool                     `json:"partial,omitzero" help:"Whether one of them failed or was late."`

	Review     *InvestigationDecision `json:"review,omitzero" help:"The last review."`
	ResolvedBy *KnowledgeTier         `json:"resolved_by,omitzero" help:"The concept that resolves it, unless new data did."`
}

// InvestigationCandidate is a meaning that a review can accept.
type InvestigationCandidate struct {
	Name string `json:"name" help:"The term."`
	MeaningCandidate
}

// InvestigationHelper is a child task of an investigation.
type InvestigationHelper struct {
	Unit      string `json:"unit" help:"structure or meaning."`
	RequestID string `json:"request_id" help:"The task."`
	Failure   string `json:"failure,omitzero" help:"Why it gave nothing."`
}

// InvestigationDecision is what a person made of an investigation.
type InvestigationDecision struct {
	By        string    `json:"by" help:"The person."`
	At        time.Time `json:"at" help:"When."`
	Dismissed bool      `json:"dismissed,omitzero" help:"Whether it was dismissed."`
	Name      string    `json:"name,omitzero" help:"The word that was given a meaning."`
	Means     string    `json:"means,omitzero" help:"That meaning."`
	RequestID string    `json:"request_id,omitzero" help:"The request to the meaning agent, which may have refused it."`
	Reason    string    `json:"reason,omitzero" help:"Why."`
}
