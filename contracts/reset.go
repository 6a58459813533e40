package contracts

import (
	"cmp"
	"encoding/json"
	"time"
)

// The operations that start a domain afresh. They concern all its tables, so an
// admin whom allowed_types limits is denied them.
var (
	DomainReset = declare[ResetDomain, ResetOutcome]("domain.reset", write|shrinks|lingers, MayResetDomain,
		"Remove the domain's tables, knowledge and work. Its ledger, roles, gate and settings stay.")
	DomainListCarryover = declare[ListCarryover, CarryoverSources]("domain.list_carryover", read, MayChooseCarryover,
		"List the sources of a carry-over: what people had confirmed before each of the last resets.")
	DomainGetCarryover = declare[GetCarryover, Page[CarriedItem]]("domain.get_carryover", read, MayChooseCarryover,
		"List the items of a source, and for the chosen one which came back, and why the others did not.")
	DomainChooseCarryover = declare[ChooseCarryover, CarryoverSources]("domain.choose_carryover", write|lingers, MayChooseCarryover,
		"Choose the source whose knowledge comes back where it fits the new tables, or none.")
)

// The operations by which [AgentStructure] matches the chosen source to the tables.
var (
	CarryoverPending = grant(declare[ListPendingCarryover, Page[CarriedItem]]("carryover.pending", read, MayBeBuiltin,
		"List the items of the chosen source that may still come back."), AgentStructure)
	CarryoverSettle = grant(declare[SettleCarryover, Empty]("carryover.settle", write, MayBeBuiltin,
		"Bring an item of the chosen source back, or say why it does not fit."), AgentStructure)
)

// EventDomainReset is the first event after a reset.
var EventDomainReset = declareEvent("domain.reset", MayViewDomain, "name",
	"The domain was reset, and its earlier events are gone.")

// The ledger's entries about resets.
var (
	LedgerDomainReset     = ledgerKind("domain_reset", "An admin reset the domain that is the subject. The detail has the reset's number.")
	LedgerCarryoverChosen = ledgerKind("carryover_chosen", "An admin chose the source that is the subject, or none.")
)

// MaxCarryoverSources is how many sources a domain keeps. A further one pushes the oldest out.
const MaxCarryoverSources = 5

// The words that stand for a source.
const (
	NoCarryover     = "none"
	LatestCarryover = "latest"
)

const carryoverWait = 30 * time.Second

// ResetDomain is the input of domain.reset.
type ResetDomain struct {
	Wait *Duration `json:"wait,omitzero" help:"How long to wait for the end of the reset (5m). It goes on without the caller."`
}

func (in *ResetDomain) prepare() error { return checkErrandWait(&in.Wait) }

func (in *ResetDomain) waitField() *Duration { return in.Wait }

// ResetOutcome is the output of domain.reset.
type ResetOutcome struct {
	Name   string           `json:"name" help:"The domain."`
	Reset  uint64           `json:"reset" help:"The number of this reset, from 1."`
	Done   bool             `json:"done" help:"False if the wait ran out first. Until the end, calls in the domain give overloaded."`
	Source *CarryoverSource `json:"source,omitzero" help:"What was kept for a carry-over, if people had confirmed anything."`
}

// CarryoverSource is what people had confirmed or approved when a domain was reset.
type CarryoverSource struct {
	Name    string    `json:"name" help:"Its name, such as reset-1."`
	Items   int64     `json:"items" help:"The number of its knowledge items."`
	ResetBy string    `json:"reset_by" help:"The admin who reset the domain."`
	ResetAt time.Time `json:"reset_at" help:"When the reset began."`
}

// CarryoverSources is what can be carried over, and what was chosen.
type CarryoverSources struct {
	Sources  []CarryoverSource `json:"sources" help:"The sources, oldest first."`
	Chosen   string            `json:"chosen,omitzero" help:"The source that was chosen since the last reset, or none."`
	ChosenBy string            `json:"chosen_by,omitzero" help:"The admin who chose it."`
	Matched  bool              `json:"matched" help:"Whether it has been matched to the tables that were there."`
	Restored int64             `json:"restored" help:"How many of its items have come back so far."`
}

// ListCarryover is the input of domain.list_carryover.
type ListCarryover struct {
	Stale bool `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (*ListCarryover) prepare() error { return nil }

// ChooseCarryover is the input of domain.choose_carryover.
type ChooseCarryover struct {
	Source string    `json:"source" help:"A source's name, latest, or none. What an earlier choice brought back stays."`
	Wait   *Duration `json:"wait,omitzero" help:"How long to wait until it is matched to the tables that are there (30s)."`
}

func (in *ChooseCarryover) prepare() error {
	if in.Source == "" {
		return ErrInvalid.Errorf(`source is missing: give "latest", "none", or a name from domain.list_carryover, as in {"source": "reset-1"}`)
	}
	in.Wait = cmp.Or(in.Wait, new(Duration(carryoverWait)))
	return cmp.Or(CheckName("source", in.Source), checkWait("wait", *in.Wait))
}

func (in *ChooseCarryover) waitField() *Duration { return in.Wait }

// GetCarryover is the input of domain.get_carryover.
type GetCarryover struct {
	Source string `json:"source,omitzero" help:"A source's name (the chosen one, or else the latest)."`
	After  string `json:"after,omitzero" help:"The next of the page before."`
	Limit  int    `json:"limit,omitzero" help:"The most items on the page (100, at most 1000)."`
	Stale  bool   `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *GetCarryover) prepare() error {
	return cmp.Or(optionalName("source", in.Source), checkPage(in.After, &in.Limit))
}

// CarryoverStatus says what has become of an item of a source.
type CarryoverStatus string

// The statuses.
const (
	CarryoverKept       CarryoverStatus = "kept"       // its source is not the chosen one
	CarryoverWaiting    CarryoverStatus = "waiting"    // it fits no table yet, and each upload is tried
	CarryoverRestored   CarryoverStatus = "restored"   // it has come back
	CarryoverSuperseded CarryoverStatus = "superseded" // people have judged its key since the reset
)

// CarriedItem is a knowledge item as it was before a reset.
type CarriedItem struct {
	Source    string          `json:"source" help:"Its source."`
	Key       string          `json:"key" help:"Its key."`
	Value     json.RawMessage `json:"value" help:"Its value."`
	Tier      Tier            `json:"tier" help:"Its tier then. It comes back as confirmed."`
	DataTypes DataTypes       `json:"data_types,omitzero" help:"Those of the tables that it was about."`
	Status    CarryoverStatus `json:"status" help:"waiting, restored or superseded; kept if its source is not chosen."`
	Reason    string          `json:"reason,omitzero" help:"Why it has not come back."`
}

// ListPendingCarryover is the input of carryover.pending.
type ListPendingCarryover struct {
	After string `json:"after,omitzero" help:"The next of the page before."`
	Limit int    `json:"limit,omitzero" help:"The most items on the page (100, at most 1000)."`
}

func (in *ListPendingCarryover) prepare() error { return checkPage(in.After, &in.Limit) }

// SettleCarryover is the input of carryover.settle. It carries no value, so the
// agent can bring back only what people had confirmed.
type SettleCarryover struct {
	Source    string    `json:"source" help:"The chosen source. For another, nothing is done."`
	Key       string    `json:"key,omitzero" help:"The item. Without one, all have been looked at."`
	Misfit    string    `json:"misfit,omitzero" help:"Why it does not come back."`
	DataTypes DataTypes `json:"data_types,omitzero" help:"Those of the tables that it fits."`
}

func (in *SettleCarryover) prepare() error {
	return cmp.Or(CheckName("source", in.Source), optionalName("key", in.Key), checkText("misfit", in.Misfit), in.DataTypes.check())
}
