package schedules

import (
	"strconv"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/approvals"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/retention"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/timers"
)

// findingsAtOnce bounds those that one step opens or resolves. Their events are
// followed afterwards, by a task for each subscription, which tx.Busy cannot see.
const findingsAtOnce = 50

// Keys of findings end in their number turned over, so that the newest is first.
var (
	findings   = store.DomainTable[finding](store.Findings)
	bySchedule = store.DomainTable[store.Empty](store.FindingsBySchedule)
	opened     = store.DomainTable[store.Empty](store.FindingsOpen)
	// byCure has the open findings that one thing may resolve many of: misses by
	// their subject, and ungoverned fires under the empty name.
	byCure = store.DomainTable[store.Empty](store.FindingsByCure)
)

type finding struct {
	seq                  uint64
	kind                 contracts.FindingKind
	subject, schedule    string
	openedAt, resolvedAt int64
	resolution           contracts.Resolution
	lastSeen             int64
	request              string
	exitStatus           int
	traceID              string // of the request, for its event; not stored
}

func (f *finding) Fields(c *store.Codec) {
	store.Uint(c, 1, &f.seq)
	store.String(c, 2, &f.kind)
	store.String(c, 3, &f.subject)
	store.String(c, 4, &f.schedule)
	store.Int(c, 5, &f.openedAt)
	store.Int(c, 6, &f.resolvedAt)
	store.String(c, 7, &f.resolution)
	store.Int(c, 8, &f.lastSeen)
	store.String(c, 9, &f.request)
	store.Int(c, 10, &f.exitStatus)
}

func findingKey(seq uint64) store.Key { return store.K().Uint(^seq) }

func (f *finding) id() string             { return strconv.FormatUint(f.seq, 10) }
func (f *finding) scheduleKey() store.Key { return store.K().Str(f.schedule).Uint(^f.seq) }

// cureKey is nil for a finding that is resolved only through its schedule.
func (f *finding) cureKey() store.Key {
	switch f.kind {
	case contracts.FindingCadenceMiss:
		return store.K().Str(f.subject).Uint(^f.seq)
	case contracts.FindingUngovernedFire:
		return store.K().Str("").Uint(^f.seq)
	}
	return nil
}

// report opens a finding in one of the schedule's places, unless that has one.
// The caller saves s.
func (s *schedule) report(tx *store.Tx, place *uint64, by string, f finding) {
	if *place != 0 {
		return
	}
	y := tallies.GetOrZero(tx, nil)
	y.lastFinding++
	y.open++
	tallies.Put(tx, nil, y)
	*place, f.seq, f.subject, f.schedule, f.openedAt = y.lastFinding, y.lastFinding, s.subject, s.name, tx.Now
	findings.Put(tx, findingKey(f.seq), &f)
	bySchedule.Put(tx, f.scheduleKey(), &store.Empty{})
	opened.Put(tx, findingKey(f.seq), &store.Empty{})
	if key := f.cureKey(); key != nil {
		byCure.Put(tx, key, &store.Empty{})
	}
	payload := f.payload().Time("last_seen", f.lastSeen).TextIfAny("request_id", f.request)
	if f.exitStatus != 0 {
		payload = payload.Number("exit_status", int64(f.exitStatus))
	}
	tx.Emit(store.Event{
		Type: contracts.EventFindingReported.Name(), Subject: f.id(), Principal: by, TraceID: f.traceID, Task: f.request, CauseRef: f.request, Payload: payload.String(),
	})
}

// resolve ends the finding in one of a schedule's places, if there is one. The
// caller saves the schedule.
func resolve(tx *store.Tx, place *uint64, by string, how contracts.Resolution) {
	if *place == 0 {
		return
	}
	f := findings.Get(tx, findingKey(*place))
	*place, f.resolvedAt, f.resolution = 0, tx.Now, how
	findings.Put(tx, findingKey(f.seq), f)
	opened.Delete(tx, findingKey(f.seq))
	y := tallies.Get(tx, nil)
	y.open--
	tallies.Put(tx, nil, y)
	if key := f.cureKey(); key != nil {
		byCure.Delete(tx, key)
	}
	timers.Timer{Due: tx.Now + retention.Period(tx), Kind: timers.FindingRemoval, ID: string(findingKey(f.seq))}.Set(tx)
	payload := f.payload().Time("resolved_at", f.resolvedAt).Text("resolution", string(how))
	tx.Emit(store.Event{Type: contracts.EventFindingResolved.Name(), Subject: f.id(), Principal: by, Payload: payload.String()})
}

func (f *finding) payload() ops.Object {
	return ops.Object{}.Text("id", f.id()).Text("kind", string(f.kind)).Text("subject", f.subject).Text("schedule", f.schedule).Time("opened_at", f.openedAt)
}

// ResolveMany resolves the misses of a subject that an edge came from, or with no
// name the ungoverned fires. It is the callback of timers.FindingResolution too.
func ResolveMany(tx *store.Tx, subject string) {
	if subject == "" && !approvals.HasGate(tx) {
		return
	}
	resolved := 0
	for key := range byCure.Scan(tx, store.K().Str(subject)) {
		if resolved == findingsAtOnce {
			timers.Timer{Due: tx.Now, Kind: timers.FindingResolution, ID: subject}.Set(tx)
			break
		}
		f := findings.Get(tx, store.Key(key))
		s := load(tx, f.schedule)
		if s.catchUp(tx); subject == "" {
			resolve(tx, &s.ungoverned, "", contracts.ResolvedGateSet)
		} else if s.seen > f.lastSeen && s.missesAt(tx) >= tx.Now {
			resolve(tx, &s.missed, "", contracts.ResolvedSeen)
		} else {
			continue // the edge is too old to end this silence
		}
		s.index(tx)
		resolved++
	}
	if resolved > 0 {
		planCheck(tx, 0)
	}
}

// RemoveFinding is the callback of timers.FindingRemoval.
func RemoveFinding(tx *store.Tx, id string) {
	if f := findings.Get(tx, store.Key(id)); f != nil {
		bySchedule.Delete(tx, f.scheduleKey())
		findings.Delete(tx, store.Key(id))
	}
}

// CountOpenFindings counts the domain's findings that are not resolved.
func CountOpenFindings(tx *store.Tx) int64 { return tallies.GetOrZero(tx, nil).open }

// ResetCounts is for when the rows of the findings are dropped.
func ResetCounts(tx *store.Tx) {
	if y := tallies.Get(tx, nil); y != nil {
		y.open = 0
		tallies.Put(tx, nil, y)
	}
}
