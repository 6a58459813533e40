package contracts

import "cmp"

// The operations on the questions that A8 suggests.
var (
	SuggestionList = declare[ListSuggestions, Page[Suggestion]]("suggestion.list", read, MayViewAnswers,
		"List the suggested questions, the most interesting first.")
	SuggestionPut = grant(declare[PutSuggestions, Empty]("suggestion.put", write, MayBeBuiltin,
		"Replace the suggested questions about a table."), AgentExplorer)
)

// Limits on suggestions.
const (
	MaxTableSuggestions = 8
	MaxSuggestedTables  = 200 // in one domain
)

// SuggestionKind says what a suggested question looks for.
type SuggestionKind string

// The kinds.
const (
	SuggestTrend   SuggestionKind = "trend"
	SuggestOutlier SuggestionKind = "outlier"
	SuggestGap     SuggestionKind = "gap"
	SuggestConcept SuggestionKind = "concept"
)

// Suggestion is a question that A0 has answered as it was meant. It names tables,
// columns and concepts, and holds no cell and no part of the answer. It is also
// the payload of exploratory_question.
type Suggestion struct {
	Question string         `json:"question" help:"The text for question.ask."`
	Table    string         `json:"table" help:"The table that it is about."`
	Kind     SuggestionKind `json:"kind" help:"trend, outlier, gap or concept."`
	Interest int            `json:"interest" help:"Its rank by the measure, from 1 to 10."`
	Measure  string         `json:"measure" help:"How the interest is computed."`
}

// ListSuggestions is the input of suggestion.list.
type ListSuggestions struct {
	Table string `json:"table,omitzero" help:"Only those about this table."`
	After string `json:"after,omitzero" help:"The next of the page before."`
	Limit int    `json:"limit,omitzero" help:"The most items on the page (100, at most 1000)."`
	Stale bool   `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *ListSuggestions) prepare() error {
	return cmp.Or(optionalName("table", in.Table), checkPage(in.After, &in.Limit))
}

// PutSuggestions is the input of suggestion.put.
type PutSuggestions struct {
	Table       string       `json:"table" help:"The table."`
	Suggestions []Suggestion `json:"suggestions,omitzero" help:"Up to 8 questions."`
	DataTypes   DataTypes    `json:"data_types,omitzero" help:"Those of the tables that they name."`
}

func (in *PutSuggestions) prepare() error {
	if len(in.Suggestions) > MaxTableSuggestions {
		return ErrInvalid.Errorf("suggestions has %d entries: give at most %d", len(in.Suggestions), MaxTableSuggestions)
	}
	return cmp.Or(CheckName("table", in.Table), in.DataTypes.check())
}

// Probes reports a question that A4 or A8 asks. It learns nothing, belongs to no
// conversation, and makes no progress events.
// It is for moot's own packages, and promises nothing.
func (r Request) Probes() bool {
	asker := BuiltinAgent(r.Requester.InternalUserID)
	return r.RequestType == RequestExecuteQuery && (asker == AgentEvaluator || asker == AgentExplorer)
}
