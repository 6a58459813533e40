// Package schedules keeps each domain's schedules: what they declare, their fires
// under the gate, their activity, and the findings about them.
//
// Only a caller's fire submits a task, and only together with the use of an
// approval of the current plan. A schedule that could miss, and has not, has one
// row in the index of due times, which is never later than its miss.
//
// The package makes no compatibility promise.
package schedules

import (
	"encoding/json"
	"strconv"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/tasks"
)

// Register adds the area's operations.
func Register(r *ops.Registry, submitter tasks.Submitter) {
	ops.Write(r, contracts.SchedulePut, put, showPut)
	ops.Write(r, contracts.ScheduleRotate, rotate, showSaved[contracts.NameSchedule])
	ops.Write(r, contracts.ScheduleFire, dispatcher(submitter).fire, showOutcome[contracts.FireSchedule])
	ops.Write(r, contracts.ScheduleAsk, askStanding, showOutcome[contracts.NameSchedule])
	ops.OnDenied(r, contracts.ScheduleFire, recordDenied)
	ops.Ask(r, contracts.SchedulePut, askPut)
	ops.Ask(r, contracts.ScheduleFire, askFire)
	ops.Read(r, contracts.ScheduleGet, get)
	ops.Read(r, contracts.ScheduleList, list)
	ops.Read(r, contracts.FindingList, listFindings)
}

var (
	schedules = store.DomainTable[schedule](store.Schedules)      // by name
	texts     = store.DomainTable[text](store.ScheduleTexts)      // by name
	pings     = store.DomainTable[store.Ref](store.SchedulePings) // names, by ping id
	tallies   = store.DomainTable[tally](store.ScheduleTally)     // one row
)

// declaration is what a put says, but for its text.
type declaration struct {
	subject       string
	trigger       contracts.Trigger
	status        contracts.ScheduleStatus
	interval      int64
	grace         int64 // in thousandths
	requestType   string
	formatVersion int
}

// text is kept apart, because it may be large and activity rewrites a schedule.
type text struct{ cadence, payload string }

func (t *text) Fields(c *store.Codec) {
	store.String(c, 1, &t.cadence)
	store.String(c, 2, &t.payload)
}

type schedule struct {
	name string
	declaration
	owner, hash, pingID  string
	revision             int
	createdAt, updatedAt int64

	seen int64 // its last activity, unless its subject's row has a later one
	// quietFrom is where its silence is counted from. Excused says that an absence
	// of the swarm has moved that already.
	quietFrom int64
	excused   bool
	due       int64 // its row in byDue, or zero

	missed, failed, ungoverned uint64 // its open findings
	firedAt                    int64
	lastRequest                string
}

func (s *schedule) Fields(c *store.Codec) {
	store.String(c, 1, &s.name)
	store.String(c, 2, &s.subject)
	store.String(c, 3, &s.trigger)
	store.String(c, 4, &s.status)
	store.Int(c, 5, &s.interval)
	store.Int(c, 6, &s.grace)
	store.String(c, 7, &s.requestType)
	store.Int(c, 8, &s.formatVersion)
	store.String(c, 9, &s.owner)
	store.String(c, 10, &s.hash)
	store.String(c, 11, &s.pingID)
	store.Int(c, 12, &s.revision)
	store.Int(c, 13, &s.createdAt)
	store.Int(c, 14, &s.updatedAt)
	store.Int(c, 15, &s.seen)
	store.Int(c, 16, &s.quietFrom)
	store.Bool(c, 17, &s.excused)
	store.Int(c, 18, &s.due)
	store.Uint(c, 19, &s.missed)
	store.Uint(c, 20, &s.failed)
	store.Uint(c, 21, &s.ungoverned)
	store.Int(c, 22, &s.firedAt)
	store.String(c, 23, &s.lastRequest)
}

type tally struct {
	lastFinding uint64
	open        int64 // findings
	checkAt     int64 // when the domain's timer is due, or zero
}

func (y *tally) Fields(c *store.Codec) {
	store.Uint(c, 1, &y.lastFinding)
	store.Int(c, 2, &y.checkAt)
	store.Int(c, 3, &y.open)
}

func named(name string) store.Key { return store.K().Tail(name) }

func load(tx *store.Tx, name string) *schedule { return schedules.Get(tx, named(name)) }

func find(tx *store.Tx, name string) (*schedule, error) {
	if s := load(tx, name); s != nil {
		return s, nil
	}
	return nil, contracts.ErrNotFound.Errorf("there is no schedule %q in this domain: schedule.list gives the names", name)
}

func (s *schedule) save(tx *store.Tx) { schedules.Put(tx, named(s.name), s) }

func (s *schedule) text(tx *store.Tx) *text { return texts.GetOrZero(tx, named(s.name)) }

// watched reports whether the schedule can miss.
func (d declaration) watched() bool {
	return d.status == contracts.ScheduleActive && d.trigger == contracts.TriggerCron && d.interval != 0
}

func (d declaration) expectedInterval() contracts.Duration {
	return contracts.Duration(time.Duration(d.interval) * time.Microsecond)
}

func (d declaration) graceFactor() float64 { return float64(d.grace) / 1000 }

// plan is what approvers are shown, and what is hashed with the domain's name.
func (s *schedule) plan(t *text) json.RawMessage {
	plan := ops.Object{}.Text("name", s.name).Number("revision", int64(s.revision)).Text("owner", s.owner).
		Text("subject", s.subject).Text("trigger", string(s.trigger)).TextIfAny("cadence_spec", t.cadence)
	if s.interval != 0 {
		plan = plan.Text("expected_interval", s.expectedInterval().String())
	}
	return ops.JSON(plan.JSON("grace_factor", strconv.FormatFloat(s.graceFactor(), 'f', -1, 64)).TextIfAny("request_type", s.requestType).
		Number("format_version", int64(s.formatVersion)).JSON("request_payload", t.payload).String())
}

// detail starts a ledger entry about a run.
func (s *schedule) detail(op contracts.OpStatus, gate contracts.GateStatus) ops.Object {
	return ops.Object{}.Text("plan_hash", s.hash).Text("gate_status", string(gate)).Text("op_status", string(op)).
		Text("owner", s.owner).Number("revision", int64(s.revision))
}
