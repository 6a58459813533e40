package contracts

import "cmp"

// The operations by which a schedule's task comes to run. What the gate says to
// a fire is in its output. A fire that cannot get that far is an error, such as
// [ErrNoGate] or [ErrNoDispatcher]. The ledger has both sorts.
var (
	ScheduleFire = declare[FireSchedule, Fired]("schedule.fire", write, MayGovern,
		"Ask to run a schedule's task, or run it under an approval.")
	ScheduleAsk = declare[NameSchedule, Fired]("schedule.ask", write, MayGovern,
		"Give a schedule's pending request, or open one for its owner, to be decided as a standing approval.")
)

// The ledger's entries about runs of the schedule that is their subject. Each
// detail has plan_hash, gate_status, op_status, owner and revision.
var (
	LedgerFireRequest = ledgerKind("fire_request",
		"A fire asked for approval, was refused before it could, or found its slot dispatched. The detail has plan_hash, gate_status, op_status and the owner.")
	LedgerFire = ledgerKind("fire",
		"A fire under an approval was dispatched or denied. The detail also has approval_id, and request_id or any reason.")
	LedgerCadenceMiss = ledgerKind("cadence_miss", "The schedule's subject was silent for too long. The detail also has any last_seen.")
)

// OpStatus says what came of a fire.
type OpStatus string

// The statuses.
const (
	OpRequested  OpStatus = "requested" // nothing ran: fire again with the approval_id
	OpDispatched OpStatus = "dispatched"
	OpDenied     OpStatus = "denied"
	OpMissed     OpStatus = "missed" // of a cadence miss in the ledger
)

// SlotAuto stands for the multiple of a schedule's interval that is nearest to
// the swarm's time, counted from 1970 in UTC.
const SlotAuto = "auto"

// FireSchedule is the input of schedule.fire.
type FireSchedule struct {
	Name       string   `json:"name" help:"The schedule."`
	ApprovalID string   `json:"approval_id,omitzero" help:"The approval to spend. Without it the fire uses a standing approval, or else asks for one."`
	Slot       string   `json:"slot,omitzero" help:"Fires with one slot share one approval and one task. auto is the nearest multiple of expected_interval."`
	IfDecided  bool     `json:"if_decided,omitzero" help:"While approval_id is pending, answer requested and record nothing, instead of a refusal."`
	Wait       Duration `json:"wait,omitzero" help:"How long to wait while approval_id is pending, at most 5m. It implies if_decided."`
}

func (in *FireSchedule) prepare() error {
	if in.IfDecided = in.IfDecided || in.Wait > 0; in.IfDecided && in.ApprovalID == "" {
		return ErrInvalid.Errorf("wait and if_decided are about an approval_id: fire without them to get one")
	}
	return cmp.Or(CheckName("name", in.Name), optionalName("approval_id", in.ApprovalID), optionalName("slot", in.Slot), checkWait("wait", in.Wait))
}

func (in *FireSchedule) names() []string      { return []string{in.Name} }
func (in *FireSchedule) waitField() *Duration { return &in.Wait }

// Fired is the output of schedule.fire and schedule.ask.
type Fired struct {
	OpStatus   OpStatus   `json:"op_status" help:"requested, dispatched or denied."`
	GateStatus GateStatus `json:"gate_status" help:"pending or approved; with denied also rejected, expired, revoked, used or plan_changed."`
	ApprovalID string     `json:"approval_id" help:"The approval that was asked for, spent or refused."`
	PlanHash   string     `json:"plan_hash" help:"The hash of the schedule's plan."`
	RequestID  string     `json:"request_id,omitzero" help:"With dispatched: the task."`
	Slot       string     `json:"slot,omitzero" help:"The fire's slot, with auto worked out. Give this one in the second phase."`
	Duplicate  bool       `json:"duplicate,omitzero" help:"An earlier fire of the slot submitted the task."`
	Reason     string     `json:"reason,omitzero" help:"With denied: why, and what to do next."`
}
