package contracts

import (
	"encoding/json"
	"time"
)

// Trigger says what is meant to fire a schedule. None fires it by itself.
type Trigger string

// The triggers. Only a cron schedule can miss its cadence.
const (
	TriggerCron   Trigger = "cron"
	TriggerEvent  Trigger = "event"
	TriggerManual Trigger = "manual"
)

// ScheduleStatus says whether a schedule is in use.
type ScheduleStatus string

// The statuses. Only an active schedule can be fired, or miss.
const (
	ScheduleActive  ScheduleStatus = "active"
	SchedulePaused  ScheduleStatus = "paused"
	ScheduleRetired ScheduleStatus = "retired"
)

// Health sums up a schedule's open findings and its activity.
type Health string

// The healths. The first that applies is given.
const (
	HealthMissed  Health = "missed"  // a cadence miss is open
	HealthFailed  Health = "failed"  // a failed run is open
	HealthOK      Health = "ok"      // its subject has been seen
	HealthUnknown Health = "unknown" // it has not
)

// Schedule declares that some work is meant to happen, and how often.
type Schedule struct {
	Name             string          `json:"name" help:"Its name in the domain."`
	Subject          string          `json:"subject" help:"Who does the work: a name in the graph."`
	Trigger          Trigger         `json:"trigger" help:"cron, event or manual."`
	CadenceSpec      string          `json:"cadence_spec,omitzero" help:"When it runs, as text for people."`
	ExpectedInterval Duration        `json:"expected_interval,omitzero" help:"How often the subject should be seen."`
	GraceFactor      float64         `json:"grace_factor" help:"How many intervals of silence make a miss."`
	Status           ScheduleStatus  `json:"status" help:"active, paused or retired."`
	RequestType      string          `json:"request_type,omitzero" help:"The type of the task that a fire submits."`
	FormatVersion    int             `json:"format_version,omitzero" help:"The version of that task's payload."`
	RequestPayload   json.RawMessage `json:"request_payload,omitzero" help:"That task's payload. Readers do not get it."`
	Owner            string          `json:"owner" help:"The account that last changed it, and as which its tasks run."`
	Revision         int             `json:"revision" help:"1, and one more with each change."`
	PlanHash         string          `json:"plan_hash" help:"The hash to which approvals of this revision are bound."`
	Health           Health          `json:"health" help:"missed, failed, ok, or unknown while its subject has not been seen."`
	PingURL          string          `json:"ping_url,omitzero" help:"A secret URL whose call counts as activity. Only those who may edit the schedule get it."`
	LastSeen         time.Time       `json:"last_seen,omitzero" help:"The time of its last activity."`
	MissesAt         time.Time       `json:"misses_at,omitzero" help:"When it will miss, if it stays silent."`
	LastFiredAt      time.Time       `json:"last_fired_at,omitzero" help:"When a fire last submitted a task."`
	LastRequestID    string          `json:"last_request_id,omitzero" help:"That task."`
	CreatedAt        time.Time       `json:"created_at" help:"When it was declared."`
	UpdatedAt        time.Time       `json:"updated_at" help:"When it was last changed."`
}

// OneSchedule is the output of the operations on one schedule.
type OneSchedule struct {
	Schedule Schedule `json:"schedule" help:"The schedule."`
}

// PingPath starts the path of a ping URL. The domain and the secret follow.
const PingPath = "/ping/"

// Ping is one call of a ping URL. With neither flag it reports a run that went well.
type Ping struct {
	Domain, Secret  string
	Started, Failed bool
	// ExitStatus is that of a failed run, if the URL gave one.
	ExitStatus int
}

// UnknownPing is the error for a ping URL that is wrong, or has been replaced.
// It is for moot's own packages, and promises nothing.
func UnknownPing() error {
	return ErrNotFound.Errorf(`no schedule has this ping URL: "moot schedule get NAME" shows the current one to those who may edit it`)
}
