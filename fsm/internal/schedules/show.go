package schedules

import (
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// frameSize bounds the names, numbers, times and URL of a schedule as JSON.
const frameSize = 4096

func (s *schedule) show(tx *store.Tx, p *ops.Principal) contracts.Schedule {
	s.catchUp(tx)
	return s.showWith(tx, p, s.text(tx))
}

// showWith has the domain and the ping id in the URL's place. The node that took
// the call makes the URL of them.
func (s *schedule) showWith(tx *store.Tx, p *ops.Principal, t *text) contracts.Schedule {
	out := contracts.Schedule{
		Name: s.name, Subject: s.subject, Trigger: s.trigger, CadenceSpec: t.cadence, ExpectedInterval: s.expectedInterval(),
		GraceFactor: s.graceFactor(), Status: s.status, RequestType: s.requestType, Owner: s.owner, Revision: s.revision,
		PlanHash: s.hash, Health: s.health(), LastSeen: ops.Time(s.seen), LastFiredAt: ops.Time(s.firedAt), LastRequestID: s.lastRequest,
		CreatedAt: ops.Time(s.createdAt), UpdatedAt: ops.Time(s.updatedAt),
	}
	if s.requestType != "" {
		out.FormatVersion = s.formatVersion
	}
	if s.due != 0 {
		out.MissesAt = ops.Time(s.missesAt(tx))
	}
	if p.May(contracts.MayReadWork) {
		out.RequestPayload = ops.JSON(t.payload)
	}
	if mayEdit(p, s.name) {
		out.PingURL = p.Domain + "/" + s.pingID
	}
	return out
}

func mayEdit(p *ops.Principal, name string) bool {
	allows := func(op *contracts.Operation) bool {
		return p.May(op.Permission()) && p.Only.Lacks(contracts.Narrowing{op.Name() + ":" + name}) == ""
	}
	return !p.Builtin && (allows(contracts.SchedulePut.Operation) || allows(contracts.ScheduleRotate.Operation))
}

func (s *schedule) health() contracts.Health {
	switch {
	case s.missed != 0:
		return contracts.HealthMissed
	case s.failed != 0:
		return contracts.HealthFailed
	case s.seen != 0:
		return contracts.HealthOK
	}
	return contracts.HealthUnknown
}

func showPut(tx *store.Tx, c *ops.Call, in *contracts.PutSchedule, s *schedule) (*contracts.OneSchedule, error) {
	return &contracts.OneSchedule{Schedule: s.showWith(tx, &c.Caller, &text{in.CadenceSpec, string(in.RequestPayload)})}, nil
}

func showSaved[In any](tx *store.Tx, c *ops.Call, _ *In, saved *store.Ref) (*contracts.OneSchedule, error) {
	s, err := find(tx, saved.ID)
	if err != nil {
		return nil, err
	}
	return &contracts.OneSchedule{Schedule: s.show(tx, &c.Caller)}, nil
}

func get(tx *store.Tx, c *ops.Call, in *contracts.GetSchedule) (*contracts.OneSchedule, error) {
	c.CheckDue = !in.Stale && checkDue(tx)
	return showSaved(tx, c, in, &store.Ref{ID: in.Name})
}

func list(tx *store.Tx, c *ops.Call, in *contracts.ListSchedules) (*contracts.Page[contracts.Schedule], error) {
	c.CheckDue = !in.Stale && checkDue(tx)
	pager := ops.NewPager[contracts.Schedule](in.Limit)
	for _, s := range schedules.After(tx, nil, store.Parts(in.After)) {
		out := s.show(tx, &c.Caller)
		if !pager.Add(out, s.name, frameSize+len(out.RequestPayload)+ops.TextSize(s.name, s.subject, s.requestType, s.owner, out.CadenceSpec)) {
			break
		}
	}
	return pager.Page(), nil
}
