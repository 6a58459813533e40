package contracts

import "encoding/json"

// Author says who made a part of an answer.
type Author string

// The authors.
const (
	ByInterpreter Author = "interpreter" // the built-in grammar
	ByTemplate    Author = "template"
	ByModel       Author = "model"
	ByAsker       Author = "asker"
)

// QueryAnswer is the result_payload of a question, whatever its status, and the
// progress of its task. It holds no evidence.
type QueryAnswer struct {
	Answer    string              `json:"answer" help:"The sentence. Without a plan, it says why there is no answer."`
	Columns   []string            `json:"columns" help:"The names of the result's columns."`
	Rows      [][]json.RawMessage `json:"rows" help:"The computed values: numbers, strings, and null for unknown. One number is one row of one cell."`
	TotalRows int                 `json:"total_rows" help:"The rows of the result, which may be more than are given."`
	Plan      *QueryPlan          `json:"plan" help:"The calculation, or null if there is none."`
	Steps     []string            `json:"steps" help:"The plan in words."`
	Knowledge []KnowledgeUsed     `json:"knowledge" help:"Each item that was used, with its tier."`
	Text      string              `json:"text" help:"The question as it was asked."`
	ThreadID  string              `json:"thread_id" help:"Pass it to question.ask to follow on."`
	Tables    []TableReading      `json:"tables,omitzero" help:"The versions of the tables that the plan ran on."`
	PlannedBy Author              `json:"planned_by,omitzero" help:"interpreter, model or asker."`
	WordedBy  Author              `json:"worded_by,omitzero" help:"template or model."`
	ReplayOf  string              `json:"replay_of,omitzero" help:"The question whose plan was run again."`
	Cached    bool                `json:"cached,omitzero" help:"Whether the node had this calculation's result already."`

	Question string   `json:"question,omitzero" help:"With needs_user: what choice.answer is to answer."`
	Options  []string `json:"options,omitzero" help:"With needs_user: the answers on offer."`

	KnownWords   []string       `json:"known_words,omitzero" help:"If it is declined: the words that were understood."`
	UnknownWords []string       `json:"unknown_words,omitzero" help:"If it is declined: those that were not."`
	Available    []TableOutline `json:"available,omitzero" help:"If it is declined: what the tables hold."`

	Reached string `json:"reached,omitzero" help:"If the work did not finish: the step that it was in."`
}

// The reasons of a question's result that is not ok. With failed, the reason is
// a sentence.
const (
	ReasonDeclined     = "declined"      // the question cannot be answered from these tables
	ReasonDeadline     = "deadline"      // the time ran out
	ReasonHelperFailed = "helper_failed" // failed_units_list names it
	ReasonDataGone     = "data_gone"     // a version or column that the plan needs is no longer there
	ReasonAmbiguous    = "ambiguous"     // a built-in agent asked, and question and options have the choice that a person would get
)

// KnowledgeUsed is a knowledge item as it stood when an answer used it.
type KnowledgeUsed struct {
	Key      string `json:"key" help:"The key."`
	Version  uint64 `json:"version" help:"The item's version."`
	Tier     Tier   `json:"tier" help:"candidate, confirmed or approved."`
	Disputed bool   `json:"disputed,omitzero" help:"Whether its conflict was open."`
	Source   string `json:"source,omitzero" help:"Where it comes from, if it is no item of the domain's own: an adopted formula."`
}

// TableReading is a version of a table, and the way in which it was read.
type TableReading struct {
	Table   string          `json:"table" help:"The table's name."`
	Version uint64          `json:"version" help:"Its version."`
	ReadAs  json.RawMessage `json:"read_as,omitzero" help:"What people had decided about its format and columns."`
}

// TableOutline says what a table can be asked about.
type TableOutline struct {
	Table   string   `json:"table" help:"The table's name."`
	Columns []string `json:"columns" help:"Its first columns."`
}
