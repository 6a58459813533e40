package contracts

import (
	"cmp"
	"strings"
	"time"
)

// The operations on the terms that people asked for, and that the domain lacks.
var (
	DemandList = grant(declare[ListDemand, Page[Demand]]("demand.list", read, MayReadWork,
		"List the unknown terms for which questions were declined."))
	DemandClose = grant(declare[CloseDemand, OneDemand]("demand.close", write, MayInvestigate,
		"Close the demand for a term, so that it is no longer looked into."), AgentInvestigator)
)

// Limits on demand.
const (
	// DemandThreshold is the asking that publishes demand_accumulated.
	DemandThreshold = 3
	// MaxDemandTerms is how many terms a domain keeps. The one that was asked longest ago makes room.
	MaxDemandTerms    = 500
	MaxDemandExamples = 3
)

// DemandStatus says whether a term is still wanted.
type DemandStatus string

// The statuses.
const (
	DemandOpen   DemandStatus = "open"
	DemandMet    DemandStatus = "met"    // a question with the term was answered; another decline opens it anew
	DemandClosed DemandStatus = "closed" // further askings are counted, and set nothing off
)

// Demand is an unknown term, as far as the caller may know of it. It is also the
// payload of demand_accumulated.
type Demand struct {
	Term       string       `json:"term" help:"The term in lower case, as it was first asked for. Its other forms count with it."`
	Status     DemandStatus `json:"status" help:"open, met or closed."`
	Count      int          `json:"count" help:"How many questions were declined for it."`
	Questions  []string     `json:"questions" help:"A few of the latest."`
	Tables     []string     `json:"tables" help:"The tables that they may have been about."`
	Reason     string       `json:"reason,omitzero" help:"Why it was closed."`
	FirstAsked time.Time    `json:"first_asked" help:"When it was first asked for."`
	LastAsked  time.Time    `json:"last_asked" help:"When it was last asked for."`
	DataTypes  DataTypes    `json:"data_types,omitzero" help:"The label of what tells of these questions."`
}

// OneDemand is the output of demand.close.
type OneDemand struct {
	Demand Demand `json:"demand" help:"The term."`
}

// ListDemand is the input of demand.list.
type ListDemand struct {
	Status DemandStatus `json:"status,omitzero" help:"Only terms that are open, met or closed."`
	Term   string       `json:"term,omitzero" help:"Only this term."`
	After  string       `json:"after,omitzero" help:"The next of the page before."`
	Limit  int          `json:"limit,omitzero" help:"The most items on the page (100, at most 1000)."`
	Stale  bool         `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *ListDemand) prepare() error {
	in.Term = strings.ToLower(in.Term)
	return cmp.Or(checkChoice("status", cmp.Or(in.Status, DemandOpen), DemandOpen, DemandMet, DemandClosed),
		optionalName("term", in.Term), checkPage(in.After, &in.Limit))
}

// CloseDemand is the input of demand.close.
type CloseDemand struct {
	Term   string       `json:"term" help:"The term, as demand.list has it."`
	Status DemandStatus `json:"status,omitzero" help:"closed (the default), or met if its questions are answered now."`
	Reason string       `json:"reason,omitzero" help:"Why."`
}

func (in *CloseDemand) prepare() error {
	in.Term, in.Status = strings.ToLower(in.Term), cmp.Or(in.Status, DemandClosed)
	return cmp.Or(CheckName("term", in.Term), checkChoice("status", in.Status, DemandClosed, DemandMet), checkText("reason", in.Reason))
}
