package schedules

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/approvals"
	"github.com/moot/moot/fsm/internal/ledger"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/subscriptions"
	"github.com/moot/moot/fsm/internal/timers"
)

const (
	// maxOutdated is how many due rows a read looks at and finds to be no miss,
	// before it has them moved.
	maxOutdated = 100
	// checkAgain is for a timer that came before the leader's note of an absence.
	checkAgain = timers.Second / 4
)

// byDue is by time and name. An edge or an absence leaves a row too early, since
// either may concern any number of schedules. It is moved when it falls due.
var byDue = store.DomainTable[store.Empty](store.SchedulesByDue)

func (s *schedule) dueKey() store.Key { return store.K().Int(s.due).Tail(s.name) }

// allowance is how long the subject may be silent.
func (d declaration) allowance() int64 { return d.interval * d.grace / 1000 }

// missesAt gives the last moment at which the schedule has not missed.
func (s *schedule) missesAt(tx *store.Tx) int64 {
	from, _ := s.countsFrom(tx)
	return from + s.allowance() + awayAfter(tx, from)
}

// countsFrom gives the start of the silence, with an excuse if it is owed one.
func (s *schedule) countsFrom(tx *store.Tx) (from int64, excused bool) {
	if s.excused {
		return s.quietFrom, true
	}
	from = excuse(tx, s.quietFrom)
	return from, from != s.quietFrom
}

// index moves the schedule's row in byDue to where it belongs, and saves s.
func (s *schedule) index(tx *store.Tx) {
	if s.due != 0 {
		byDue.Delete(tx, s.dueKey())
	}
	if s.due = 0; s.watched() && s.missed == 0 {
		s.due = s.missesAt(tx)
		byDue.Insert(tx, s.dueKey(), &store.Empty{})
	}
	s.save(tx)
}

// rewatch is index, with the domain's timer.
func (s *schedule) rewatch(tx *store.Tx) {
	s.index(tx)
	planCheck(tx, 0)
}

// planCheck sets the domain's timer for its first due row, but not before a
// time. A domain that does not subscribe to findings has none.
func planCheck(tx *store.Tx, notBefore int64) {
	var at int64
	if subscriptions.Wanted(tx, contracts.EventFindingReported.Name()) {
		if key, row := byDue.First(tx, nil); row != nil {
			at = max(key.Int()+1, notBefore)
		}
	}
	y := tallies.GetOrZero(tx, nil)
	if y.checkAt == at {
		return
	}
	if y.checkAt != 0 {
		y.timer().Cancel(tx)
	}
	if y.checkAt = at; at != 0 {
		y.timer().Set(tx)
	}
	tallies.Put(tx, nil, y)
}

func (y *tally) timer() timers.Timer { return timers.Timer{Due: y.checkAt, Kind: timers.CadenceCheck} }

// checkDue tells a read whether Check has work to do.
func checkDue(tx *store.Tx) bool {
	outdated := 0
	for key := range byDue.Scan(tx, nil) {
		if key.Int() >= tx.Now {
			break
		}
		s := load(tx, key.Tail())
		s.catchUp(tx)
		if outdated++; s.missesAt(tx) < tx.Now || outdated > maxOutdated {
			return true
		}
	}
	return false
}

// CheckOnTime is the callback of timers.CadenceCheck.
func CheckOnTime(tx *store.Tx, _ string) {
	y := tallies.Get(tx, nil)
	y.timer().Cancel(tx) // if this is a retry, it may be a later one
	y.checkAt = 0
	tallies.Put(tx, nil, y)
	Check(tx)
}

// Check reports the misses of the transaction's domain, as many as fit in the command.
func Check(tx *store.Tx) {
	if !accountedFor(tx) {
		planCheck(tx, tx.Now+checkAgain)
		return
	}
	for misses := 0; misses < findingsAtOnce && !tx.Busy(); {
		key, row := byDue.First(tx, nil)
		if row == nil || key.Int() >= tx.Now {
			break
		}
		s := load(tx, key.Tail())
		s.catchUp(tx)
		if s.missesAt(tx) < tx.Now {
			s.miss(tx)
			misses++
		} else {
			s.quietFrom, s.excused = s.countsFrom(tx)
		}
		s.index(tx)
	}
	planCheck(tx, 0)
}

func (s *schedule) miss(tx *store.Tx) {
	gate := contracts.GatePending
	if !approvals.HasGate(tx) {
		gate = contracts.GateNone
	} else if approvals.Standing(tx, s.hash) != "" {
		gate = contracts.GateApproved
	}
	ledger.Append(tx, contracts.LedgerCadenceMiss, "", s.name, s.detail(contracts.OpMissed, gate).Time("last_seen", s.seen))
	s.report(tx, &s.missed, "", finding{kind: contracts.FindingCadenceMiss, lastSeen: s.seen})
}

// PullIn is the callback of timers.CadencePullIn, after the clock went back. It
// dates what lies ahead to now, lest a silence go unnoticed until the clock has
// caught up. Its id is where it left off.
func PullIn(tx *store.Tx, id string) {
	for _, s := range schedules.After(tx, nil, store.Parts(id)) {
		if row := subjects.Get(tx, named(s.subject)); row.seen > tx.Now {
			row.seen = tx.Now
			subjects.Put(tx, named(s.subject), row)
		}
		s.seen, s.quietFrom = min(s.seen, tx.Now), min(s.quietFrom, tx.Now)
		if s.index(tx); tx.Busy() {
			timers.Timer{Due: tx.Now, Kind: timers.CadencePullIn, ID: s.name}.Set(tx)
			break
		}
	}
	planCheck(tx, 0)
}
