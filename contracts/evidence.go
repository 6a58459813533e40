package contracts

import (
	"cmp"
	"encoding/json"
	"math"
)

// EvidenceGet is served by the node that takes it, which runs the answer's plan
// again on the tables as they were read then.
var EvidenceGet = declare[GetEvidence, Page[SourceRow]]("evidence.get", read|byNode, MayViewEvidence,
	"List the source rows of an answer, with their cells.")

// MaxListedSourceRows is how many source rows an entry of evidence_list names.
const MaxListedSourceRows = 100

// EvidenceKind tells the entries of an answer's evidence_list apart.
type EvidenceKind string

// The kinds.
const (
	EvidenceRows     EvidenceKind = "rows"
	EvidenceDecision EvidenceKind = "decision"
)

// Evidence is an entry of an answer's evidence_list: the source rows in one
// table, or a decision between helpers that disagreed.
type Evidence struct {
	Kind     EvidenceKind `json:"kind" help:"rows or decision."`
	Table    string       `json:"table,omitzero" help:"The table."`
	Version  uint64       `json:"version,omitzero" help:"Its version."`
	RowCount *int         `json:"row_count,omitzero" help:"How many of its rows the answer rests on."`
	Rows     []int        `json:"rows,omitzero" help:"The first 100 of them, counted from 1 without the header. evidence.get gives all."`
	Included []int        `json:"included,omitzero" help:"The rows that feedback has included."`
	Excluded []int        `json:"excluded,omitzero" help:"The rows that feedback has left out."`

	Winner Author       `json:"winner,omitzero" help:"Whose plan was taken."`
	Rule   ConflictRule `json:"rule,omitzero" help:"The conflict rule that decided."`
	Reason string       `json:"reason,omitzero" help:"The decision in words."`
	Rival  *QueryPlan   `json:"rival,omitzero" help:"The plan that was not taken."`
}

// GetEvidence is the input of evidence.get.
type GetEvidence struct {
	RequestID string `json:"request_id" help:"The question."`
	ResultRow int    `json:"result_row,omitzero" nonzero:"1 or more" help:"Only the sources of this row of the answer, from 1."`
	Table     string `json:"table,omitzero" help:"Only the rows of this table."`
	After     string `json:"after,omitzero" help:"The next of the page before."`
	Limit     int    `json:"limit,omitzero" help:"The most items on the page (100, at most 1000)."`
}

func (in *GetEvidence) prepare() error {
	if in.ResultRow < 0 || in.ResultRow > math.MaxInt32 {
		return ErrInvalid.Errorf("result_row is %d: count the answer's rows from 1, or leave it out for all", in.ResultRow)
	}
	return cmp.Or(CheckName("request_id", in.RequestID), optionalName("table", in.Table), checkPage(in.After, &in.Limit))
}

// SourceRow is a row of a table that an answer rests on.
type SourceRow struct {
	Table   string          `json:"table" help:"The table."`
	Version uint64          `json:"version" help:"Its version."`
	Row     int             `json:"row" help:"The row, counted from 1 without the header."`
	Line    int             `json:"line" help:"Its line in the file, or its row in the worksheet."`
	Cells   json.RawMessage `json:"cells" help:"An object with each cell as it is written, by column, in the table's order."`

	Included    bool     `json:"included,omitzero" help:"Whether feedback has included it."`
	ConfirmedBy []string `json:"confirmed_by,omitzero" help:"Who has confirmed it as evidence of this calculation."`
}
