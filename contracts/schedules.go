package contracts

import (
	"cmp"
	"encoding/json"
	"math"
	"time"
)

// The operations that declare and read schedules. A read that is not stale first
// reports the domain's cadence misses.
var (
	SchedulePut = declare[PutSchedule, OneSchedule]("schedule.put", write|signed, MayCurate,
		"Declare or change a schedule. It never fires by itself.")
	ScheduleGet = declare[GetSchedule, OneSchedule]("schedule.get", read|signed, MayViewDomain,
		"Read a schedule, with its health.")
	ScheduleList = declare[ListSchedules, Page[Schedule]]("schedule.list", read|signed, MayViewDomain,
		"List the schedules, by name.")
	ScheduleRotate = declare[NameSchedule, OneSchedule]("schedule.rotate", write|signed, MayCurate,
		"Give a schedule a new ping URL, and end the old one.")
)

// The ledger's entries about changes of the schedule that is their subject.
var (
	LedgerSchedulePut     = ledgerKind("schedule_put", "The schedule was declared or changed. The detail has revision, status and plan_hash.")
	LedgerScheduleRotated = ledgerKind("schedule_rotated", "The schedule got a new ping URL.")
)

const (
	minInterval, maxInterval         = Duration(time.Second), Duration(366 * day)
	minGrace, defaultGrace, maxGrace = 1, 2, 10
)

// PutSchedule is the input of schedule.put. It gives the whole schedule. Any
// change makes the caller its owner, and voids its approvals.
type PutSchedule struct {
	Name             string          `json:"name" help:"The schedule."`
	Subject          string          `json:"subject" help:"Who does the work: a name in the graph, such as an agent's."`
	Trigger          Trigger         `json:"trigger" help:"What is meant to fire it: cron, event or manual."`
	CadenceSpec      string          `json:"cadence_spec,omitzero" help:"When it runs, as any text. It is for people, and never parsed."`
	ExpectedInterval Duration        `json:"expected_interval,omitzero" nonzero:"1s to 366d" help:"How often the subject should be seen, 1s to 366d. Without it the schedule never misses."`
	GraceFactor      float64         `json:"grace_factor,omitzero" nonzero:"1 to 10" help:"How many intervals of silence make a miss (2; 1 to 10)."`
	Status           ScheduleStatus  `json:"status,omitzero" help:"active (the default), paused or retired."`
	RequestType      string          `json:"request_type,omitzero" help:"The type of the task that a fire submits. Without it the schedule is only watched."`
	FormatVersion    int             `json:"format_version,omitzero" help:"The version of the payload's format (1)."`
	RequestPayload   json.RawMessage `json:"request_payload,omitzero" help:"The task's payload: any JSON, up to 1 MiB."`
}

func (in *PutSchedule) prepare() error {
	in.Status, in.GraceFactor = cmp.Or(in.Status, ScheduleActive), cmp.Or(in.GraceFactor, defaultGrace)
	if string(in.RequestPayload) == "null" {
		in.RequestPayload = nil
	}
	switch {
	case in.ExpectedInterval != 0 && (in.ExpectedInterval < minInterval || in.ExpectedInterval > maxInterval):
		return ErrInvalid.Errorf("expected_interval is %v: give 1s to 366d", in.ExpectedInterval)
	case !(in.GraceFactor >= minGrace && in.GraceFactor <= maxGrace):
		return ErrInvalid.Errorf("grace_factor is %v: give %d to %d", in.GraceFactor, minGrace, maxGrace)
	}
	return cmp.Or(
		CheckName("name", in.Name),
		CheckName("subject", in.Subject),
		checkChoice("trigger", in.Trigger, TriggerCron, TriggerEvent, TriggerManual),
		checkText("cadence_spec", in.CadenceSpec),
		checkChoice("status", in.Status, ScheduleActive, SchedulePaused, ScheduleRetired),
		optionalName("request_type", in.RequestType),
		checkCount("format_version", &in.FormatVersion, 1, math.MaxInt32),
		checkPayload("request_payload", &in.RequestPayload),
	)
}

func (in *PutSchedule) names() []string { return []string{in.Name} }

// NameSchedule is the input of schedule.rotate and schedule.ask.
type NameSchedule struct {
	Name string `json:"name" help:"The schedule."`
}

func (in *NameSchedule) prepare() error  { return CheckName("name", in.Name) }
func (in *NameSchedule) names() []string { return []string{in.Name} }

// GetSchedule is the input of schedule.get.
type GetSchedule struct {
	Name  string `json:"name" help:"The schedule."`
	Stale bool   `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum, and look for no new miss."`
}

func (in *GetSchedule) prepare() error  { return CheckName("name", in.Name) }
func (in *GetSchedule) names() []string { return []string{in.Name} }

// ListSchedules is the input of schedule.list.
type ListSchedules struct {
	After string `json:"after,omitzero" help:"The next of the page before."`
	Limit int    `json:"limit,omitzero" help:"The most items on the page (100, at most 1000)."`
	Stale bool   `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum, and look for no new miss."`
}

func (in *ListSchedules) prepare() error { return checkPage(in.After, &in.Limit) }
