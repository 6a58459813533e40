package contracts

import (
	"cmp"
	"encoding/json"
	"time"
)

// The operations by which A4 and A5 run once for many triggers, and keep their
// runs. Each is about the caller's own runs, and the task under its fence.
var (
	RunJoin = grant(declare[JoinRun, JoinedRun]("run.join", write, MayBeBuiltin,
		"Put the task on record with the target's last run, if that has done its work."), AgentEvaluator, AgentInvestigator)
	RunKeep = grant(declare[KeepRun, KeptRun]("run.keep", write, MayBeBuiltin,
		"Keep the record of a run, or replace its report."), AgentEvaluator, AgentInvestigator)
	RunRead = grant(declare[GetRun, KeptRun]("run.read", read, MayBeBuiltin,
		"Read a run with its memo."), AgentEvaluator, AgentInvestigator)
)

// Limits on the records of runs. Beyond them the oldest go.
const (
	MaxRunsOfTarget = 20
	MaxRuns         = 1000 // of one agent in one domain
	MaxRunTriggers  = 100  // that a run names; it counts them all
)

// Run is one run of a built-in agent, with its report.
type Run[T any] struct {
	ID         uint64       `json:"id" help:"Its number in the domain."`
	Target     string       `json:"target" help:"What it was about."`
	Trigger    RunTrigger   `json:"trigger" help:"The task that ran it."`
	Joined     int          `json:"joined" help:"The other triggers that it served."`
	JoinedBy   []RunTrigger `json:"joined_by,omitzero" help:"The tasks of the first 100 of them. Lists leave this out."`
	FinishedAt time.Time    `json:"finished_at" help:"When it ended."`
	Report     T            `json:"report" help:"What it found. Lists give it in short."`
}

// RunTrigger is a task that asked for a run.
type RunTrigger struct {
	RequestID   string    `json:"request_id" help:"The task."`
	RequestType string    `json:"request_type" help:"The request, or the type of the event."`
	Requester   string    `json:"requester" help:"The account behind it."`
	Schedule    string    `json:"schedule,omitzero" help:"The schedule whose fire it is."`
	Duplicates  int       `json:"duplicates,omitzero" help:"Further triggers that the task had absorbed."`
	SubmittedAt time.Time `json:"submitted_at" help:"When it came."`
}

// ListRuns is the input of a list of runs, which has the newest first.
type ListRuns struct {
	Target string `json:"target,omitzero" help:"Only the runs about this."`
	After  string `json:"after,omitzero" help:"The next of the page before."`
	Limit  int    `json:"limit,omitzero" help:"The most items on the page (100, at most 1000)."`
	Stale  bool   `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *ListRuns) prepare() error {
	return cmp.Or(optionalName("target", in.Target), checkPage(in.After, &in.Limit))
}

// GetRun is the input of a read of one run. With no field it is the newest.
type GetRun struct {
	ID     uint64 `json:"id,omitzero" help:"The run's number."`
	Target string `json:"target,omitzero" help:"In place of id: the newest run about this."`
	Stale  bool   `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *GetRun) prepare() error {
	if in.ID != 0 && in.Target != "" {
		return ErrInvalid.Errorf("there is both id and target: give one")
	}
	return optionalName("target", in.Target)
}

// JoinRun is the input of run.join.
type JoinRun struct {
	Target string `json:"target" help:"What the run is about."`
	Basis  string `json:"basis" help:"A digest of all that its outcome depends on."`
	Late   bool   `json:"late,omitzero" help:"Join also a run that had ended before the task came."`
}

func (in *JoinRun) prepare() error {
	return cmp.Or(CheckName("target", in.Target), CheckName("basis", in.Basis))
}

// JoinedRun is the output of run.join.
type JoinedRun struct {
	Joined bool     `json:"joined" help:"Whether the last run serves the task."`
	Last   *KeptRun `json:"last,omitzero" help:"The target's last run under the same allowed_types."`
}

// KeepRun is the input of run.keep.
type KeepRun struct {
	ID        uint64          `json:"id,omitzero" help:"The run whose report is replaced. Without it the run is new."`
	Target    string          `json:"target" help:"What the run is about."`
	Basis     string          `json:"basis,omitzero" help:"As in run.join. A replaced run keeps its own if this is left out."`
	Brief     json.RawMessage `json:"brief" help:"The report as lists give it."`
	Report    json.RawMessage `json:"report" help:"The whole report."`
	Memo      json.RawMessage `json:"memo,omitzero" help:"What only the agent reads."`
	DataTypes DataTypes       `json:"data_types,omitzero" help:"Its label. Without any, all that the task could read."`
}

func (in *KeepRun) prepare() error {
	return cmp.Or(CheckName("target", in.Target), optionalName("basis", in.Basis), in.DataTypes.check(),
		checkPayload("brief", &in.Brief), checkPayload("report", &in.Report), checkPayload("memo", &in.Memo))
}

// KeptRun is a run as its agent sees it.
type KeptRun struct {
	Run  Run[json.RawMessage] `json:"run" help:"The run."`
	Memo json.RawMessage      `json:"memo,omitzero" help:"What only the agent reads."`
}
