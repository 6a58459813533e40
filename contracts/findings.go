package contracts

import (
	"cmp"
	"time"
)

// FindingList reads what is or was wrong with a domain's schedules.
var FindingList = declare[ListFindings, Page[Finding]]("finding.list", read, MayViewDomain,
	"List findings, newest first: missed cadences, ungoverned fires and failed runs.")

// The events of a finding.
var (
	EventFindingReported = declareEvent("finding.reported", MayViewDomain, "id kind subject schedule opened_at last_seen request_id exit_status",
		"A schedule missed its cadence, was fired with no gate, or had a run that failed.")
	EventFindingResolved = declareEvent("finding.resolved", MayViewDomain, "id kind subject schedule opened_at resolved_at resolution",
		"What a finding reported is over.")
)

// FindingKind says what is wrong. A schedule has at most one open finding of each.
type FindingKind string

// The kinds.
const (
	FindingCadenceMiss    FindingKind = "orchestration_cadence_miss"
	FindingUngovernedFire FindingKind = "orchestration_ungoverned_fire"
	FindingRunFailed      FindingKind = "orchestration_run_failed"
)

// Resolution says what resolved a finding.
type Resolution string

// The resolutions.
const (
	ResolvedSeen      Resolution = "seen"             // the silent subject was seen again
	ResolvedSucceeded Resolution = "succeeded"        // a later run went well
	ResolvedGateSet   Resolution = "gate_set"         // the domain has a gate
	ResolvedChanged   Resolution = "schedule_changed" // the schedule was retired, or no longer expects that subject
)

// Finding is something that was wrong with a schedule for a while.
type Finding struct {
	ID         string      `json:"id" help:"Its name in the domain."`
	Kind       FindingKind `json:"kind" help:"orchestration_cadence_miss, orchestration_ungoverned_fire or orchestration_run_failed."`
	Subject    string      `json:"subject" help:"The schedule's subject."`
	Schedule   string      `json:"schedule" help:"The schedule."`
	OpenedAt   time.Time   `json:"opened_at" help:"When it was reported."`
	ResolvedAt time.Time   `json:"resolved_at,omitzero" help:"When it was resolved."`
	Resolution Resolution  `json:"resolution,omitzero" help:"By what: seen, succeeded, gate_set or schedule_changed."`
	LastSeen   time.Time   `json:"last_seen,omitzero" help:"With a miss: the last activity before it."`
	RequestID  string      `json:"request_id,omitzero" help:"With a failed run: the task, unless a ping reported it."`
	ExitStatus int         `json:"exit_status,omitzero" help:"With a failed run: the exit status that the ping gave."`
}

// ListFindings is the input of finding.list. A page may be short and have a next.
type ListFindings struct {
	Open     bool        `json:"open,omitzero" help:"Only those that are not resolved."`
	Kind     FindingKind `json:"kind,omitzero" help:"Only those of this kind."`
	Schedule string      `json:"schedule,omitzero" help:"Only those of this schedule."`
	After    string      `json:"after,omitzero" help:"The next of the page before."`
	Limit    int         `json:"limit,omitzero" help:"The most items on the page (100, at most 1000)."`
	Stale    bool        `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum, and look for no new miss."`
}

func (in *ListFindings) prepare() error {
	return cmp.Or(
		checkChoice("kind", cmp.Or(in.Kind, FindingCadenceMiss), FindingCadenceMiss, FindingUngovernedFire, FindingRunFailed),
		optionalName("schedule", in.Schedule),
		checkPage(in.After, &in.Limit),
	)
}

func (in *ListFindings) names() []string { return []string{in.Schedule} }
