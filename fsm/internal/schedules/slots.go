package schedules

import (
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/approvals"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/timers"
)

// slotLife is the least time for which a slot is remembered after its last change.
const slotLife = 7 * 24 * 3600 * timers.Second

var (
	slots = store.DomainTable[slot](store.ScheduleSlots) // by schedule and name
	// askedFor names the slot that asked for an approval, by schedule and approval.
	askedFor = store.DomainTable[store.Ref](store.ScheduleSlotsAsked)
)

// slot is what the fires with one slot share.
type slot struct {
	schedule, name string // from the key

	asked    string // the approval that it asked for, if any
	spent    string // the approval under which it was dispatched
	hash     string // of the plan that was dispatched
	request  string
	forgetAt int64
}

func (l *slot) Fields(c *store.Codec) {
	store.String(c, 1, &l.asked)
	store.String(c, 2, &l.spent)
	store.String(c, 3, &l.hash)
	store.String(c, 4, &l.request)
	store.Int(c, 5, &l.forgetAt)
}

func (l *slot) key() store.Key      { return store.K().Str(l.schedule).Tail(l.name) }
func (l *slot) askedKey() store.Key { return store.K().Str(l.schedule).Tail(l.asked) }

func (l *slot) timer() timers.Timer {
	return timers.Timer{Due: l.forgetAt, Kind: timers.SlotRemoval, ID: string(l.key())}
}

func loadSlot(tx *store.Tx, schedule, name string) *slot {
	l := slots.GetOrZero(tx, store.K().Str(schedule).Tail(name))
	l.schedule, l.name = schedule, name
	return l
}

// slotOf gives a fire's slot, which has no name if the fire has none. An approval
// for one use is its own slot's, whenever it is spent and whether or not the fire
// says so: auto may have moved on while people decided.
func (s *schedule) slotOf(tx *store.Tx, in *contracts.FireSchedule) (*slot, error) {
	name := in.Slot
	if name == "" || name == contracts.SlotAuto {
		own := askedFor.Get(tx, store.K().Str(s.name).Tail(in.ApprovalID))
		if own != nil && !approvals.IsStanding(tx, in.ApprovalID) {
			return loadSlot(tx, s.name, own.ID), nil
		}
	}
	if name == contracts.SlotAuto {
		if s.interval == 0 {
			return nil, contracts.ErrInvalid.Errorf("the slot auto is a multiple of expected_interval, and schedule %q has none: give it one, or name the slot", s.name)
		}
		name = ops.Time((tx.Now + s.interval/2) / s.interval * s.interval).Format(time.RFC3339Nano)
	}
	return loadSlot(tx, s.name, name), nil
}

func (l *slot) ask(tx *store.Tx, s *schedule, approval string) {
	if l.name != "" {
		askedFor.Delete(tx, l.askedKey())
		l.asked = approval
		askedFor.Put(tx, l.askedKey(), &store.Ref{ID: l.name})
		l.keep(tx, s)
	}
}

func (l *slot) dispatched(tx *store.Tx, s *schedule, approval, request string) {
	if l.name != "" {
		l.spent, l.hash, l.request = approval, s.hash, request
		l.keep(tx, s)
		tx.WakeAll(l.waitKey(tx))
	}
}

func (l *slot) keep(tx *store.Tx, s *schedule) {
	l.timer().Cancel(tx)
	l.forgetAt = tx.Now + max(slotLife, 2*s.interval)
	l.timer().Set(tx)
	slots.Put(tx, l.key(), l)
}

func (l *slot) waitKey(tx *store.Tx) store.WaitKey {
	return tx.Domain().WaitKey(store.ScheduleSlots, string(l.key()))
}

// ForgetSlot is the callback of timers.SlotRemoval. A slot outlasts its request,
// which could otherwise dispatch it a second time.
func ForgetSlot(tx *store.Tx, id string) {
	key := store.Parts(id)
	s := load(tx, key.Str())
	l := loadSlot(tx, s.name, key.Tail())
	if l.forgetAt > tx.Now {
		return
	}
	status, _ := approvals.Check(tx, l.asked, s.hash) // one that is gone has no status
	if status == contracts.GatePending || status == contracts.GateApproved && !approvals.IsStanding(tx, l.asked) {
		l.keep(tx, s)
		return
	}
	askedFor.Delete(tx, l.askedKey())
	slots.Delete(tx, l.key())
}

// Reset cancels the timers of the domain's slots and of its cadence until the
// command is busy, and reports whether its schedules can be dropped. The timers of
// findings fire without effect.
func Reset(tx *store.Tx) bool {
	for key, l := range slots.Scan(tx, nil) {
		if tx.Busy() {
			return false
		}
		l.schedule, l.name = key.Str(), key.Tail()
		l.timer().Cancel(tx)
		slots.Delete(tx, l.key())
		askedFor.Delete(tx, l.askedKey())
		tx.WakeAll(l.waitKey(tx))
	}
	if y := tallies.GetOrZero(tx, nil); y.checkAt != 0 {
		y.timer().Cancel(tx)
		y.checkAt = 0
		tallies.Put(tx, nil, y)
	}
	return true
}
