package schedules

import (
	"encoding/hex"
	"math"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/approvals"
	"github.com/moot/moot/fsm/internal/ledger"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
	"github.com/moot/moot/fsm/internal/tasks"
	"github.com/moot/moot/fsm/internal/terms"
)

const (
	payloadField = "request_payload"
	pingIDBytes  = 10
)

func askPut(tx *store.Tx, c *ops.Call, in *contracts.PutSchedule) *ops.Question {
	return terms.Request(in.RequestType).Ask(tx, c, in.FormatVersion, payloadField, in.RequestPayload)
}

func put(tx *store.Tx, c *ops.Call, in *contracts.PutSchedule) (_ *schedule, err error) {
	wanted := declaration{
		subject: in.Subject, trigger: in.Trigger, status: in.Status, interval: ops.Micros(in.ExpectedInterval),
		grace: int64(math.Round(in.GraceFactor * 1000)), requestType: in.RequestType, formatVersion: in.FormatVersion,
	}
	t, s := &text{in.CadenceSpec, string(in.RequestPayload)}, load(tx, in.Name)
	if s == nil {
		s = &schedule{name: in.Name, createdAt: tx.Now}
		s.newPingID(tx, c)
	}
	was, sameText := s.declaration, *s.text(tx) == *t
	if wanted == was && sameText {
		return s.receipt(tx), nil
	}
	// No later contract keeps a schedule from being paused or retired as it is.
	stops := wanted.status != contracts.ScheduleActive && sameText && wanted.requestType == was.requestType
	if in.RequestType != "" && !stops {
		if err := mayRequest(tx, c, wanted, t); err != nil {
			return nil, err
		}
	}

	if s.revision > 0 {
		approvals.Void(tx, c.Caller.Account, s.hash)
		s.catchUp(tx)
	}
	s.declaration, s.owner, s.revision, s.updatedAt = wanted, c.Caller.Account, s.revision+1, tx.Now
	if s.hash, err = approvals.Hash(tx, contracts.ActionFireSchedule, s.plan(t)); err != nil {
		return nil, err
	}
	if !sameText {
		texts.Put(tx, named(s.name), t)
	}
	ledger.Append(tx, contracts.LedgerSchedulePut, s.owner, s.name,
		ops.Object{}.Number("revision", int64(s.revision)).Text("status", string(s.status)).Text("plan_hash", s.hash))
	s.followChange(tx, was)
	return s.receipt(tx), nil
}

// receipt is the schedule as a put leaves it. A repeat must not get the hash of a
// plan that somebody else has put since, which its caller might then approve.
func (s *schedule) receipt(tx *store.Tx) *schedule {
	left := *s
	left.catchUp(tx)
	return &left
}

// mayRequest decides whether the call's account could submit a schedule's task.
func mayRequest(tx *store.Tx, c *ops.Call, d declaration, t *text) error {
	if err := tasks.MayFire(&c.Caller, d.requestType); err != nil {
		return err
	}
	return terms.Request(d.requestType).Send(tx, c, d.formatVersion, payloadField, ops.JSON(t.payload))
}

// followChange brings the watch and the findings in step with a new declaration, and saves s.
func (s *schedule) followChange(tx *store.Tx, was declaration) {
	if s.subject != was.subject {
		if s.seen = 0; was.subject != "" {
			countSubject(tx, was.subject, -1)
		}
		countSubject(tx, s.subject, 1)
	}
	if s.subject != was.subject || s.watched() != was.watched() {
		resolve(tx, &s.missed, s.owner, contracts.ResolvedChanged)
		s.quietFrom, s.excused = tx.Now, false
	}
	if s.status == contracts.ScheduleRetired {
		resolve(tx, &s.failed, s.owner, contracts.ResolvedChanged)
		resolve(tx, &s.ungoverned, s.owner, contracts.ResolvedChanged)
	}
	if s.watched() {
		beginPresence(tx)
	}
	s.rewatch(tx)
}

// newPingID need not be secret: a URL also has a code that only members can make.
func (s *schedule) newPingID(tx *store.Tx, c *ops.Call) {
	s.pingID = hex.EncodeToString(c.Seed[:pingIDBytes])
	pings.Put(tx, named(s.pingID), &store.Ref{ID: s.name})
}

func rotate(tx *store.Tx, c *ops.Call, in *contracts.NameSchedule) (*store.Ref, error) {
	s, err := find(tx, in.Name)
	if err != nil {
		return nil, err
	}
	pings.Delete(tx, named(s.pingID))
	s.newPingID(tx, c)
	s.save(tx)
	ledger.Append(tx, contracts.LedgerScheduleRotated, c.Caller.Account, s.name, nil)
	return &store.Ref{ID: s.name}, nil
}
