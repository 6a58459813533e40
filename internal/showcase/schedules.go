package showcase

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// The schedules that the day refers to again.
const (
	backup    = "nightly-backup"
	priceSync = "supplier-prices"
	digest    = "weekly-digest"
)

func (s *script) schedules() {
	for _, schedule := range []contracts.PutSchedule{
		// Only so short an interval can be missed while the domain is being filled.
		{Name: "stock-feed", Subject: "stock-watcher", CadenceSpec: "every second", ExpectedInterval: contracts.Duration(time.Second)},
		{Name: backup, Subject: "housekeeper", CadenceSpec: "every night at 02:00", ExpectedInterval: day, RequestType: backUp, RequestPayload: raw(`{"database":"shop","keep_days":30}`)},
		{Name: priceSync, Subject: "researcher", CadenceSpec: "every six hours", ExpectedInterval: day / 4, RequestType: syncPrices, RequestPayload: raw(`{"suppliers":["highland-estate","river-roasters"]}`)},
		{Name: digest, Subject: "support", CadenceSpec: "Mondays at 08:00", ExpectedInterval: 7 * day, RequestType: sendDigest, RequestPayload: raw(`{"audience":"wholesale","recipients":42}`)},
		{Name: "summer-sale", Subject: "planner", CadenceSpec: "daily in July", ExpectedInterval: day, Status: contracts.SchedulePaused},
	} {
		schedule.Trigger = contracts.TriggerCron
		do(s, s.manager, contracts.SchedulePut, schedule)
	}
	s.fireWithoutGate()
	// Whoever tries the console is one person, and has to be able to approve what they fire.
	do(s, s.owner, contracts.GateSet, contracts.SetGate{Approvals: 1, AllowSelf: true})
}

// fires leaves the last one waiting for approval.
func (s *script) fires() {
	s.allowAlways(backup)
	for _, megabytes := range []int{412, 415, 421} {
		s.run(backup, s.housekeeper, backUp, contracts.CompleteTask{ResultPayload: raw(`{"megabytes":%d,"verified":true}`, megabytes)})
	}
	s.allowAlways(priceSync)
	s.run(priceSync, s.researcher, syncPrices, contracts.CompleteTask{ResultPayload: raw(`{"prices_changed":7}`)})
	s.run(priceSync, s.researcher, syncPrices, contracts.CompleteTask{ResultStatus: contracts.ResultFailed, Reason: "river-roasters sent a price list without a currency"})

	fire := contracts.FireSchedule{Name: digest, Slot: "last-week"}
	fired := do(s, s.manager, contracts.ScheduleFire, fire)
	do(s, s.owner, contracts.ApprovalDecide, contracts.DecideApproval{ID: fired.ApprovalID, PlanHash: fired.PlanHash, Approve: new(true)})
	fire.ApprovalID = fired.ApprovalID
	do(s, s.manager, contracts.ScheduleFire, fire)
	s.finish(s.support, sendDigest, contracts.CompleteTask{ResultPayload: raw(`{"sent":42}`)})

	s.fire = contracts.FireSchedule{Name: digest, Slot: "this-week"}
	s.fire.ApprovalID = do(s, s.manager, contracts.ScheduleFire, s.fire).ApprovalID
}

// fireWithoutGate is refused, and leaves a finding that the gate then resolves.
func (s *script) fireWithoutGate() {
	if s.err != nil {
		return
	}
	if _, err := s.manager.ScheduleFire(s.ctx, contracts.FireSchedule{Name: backup}); !errors.Is(err, contracts.ErrNoGate) {
		s.check(contracts.ScheduleFire.Name(), err)
	}
}

func (s *script) allowAlways(schedule string) {
	asked := do(s, s.manager, contracts.ScheduleAsk, contracts.NameSchedule{Name: schedule})
	do(s, s.owner, contracts.ApprovalDecide, contracts.DecideApproval{
		ID: asked.ApprovalID, PlanHash: asked.PlanHash, Approve: new(true), Uses: new(0), Reason: "Routine, for as long as the plan stays the same.",
	})
}

func (s *script) run(schedule string, agent *client.Client, requestType string, result contracts.CompleteTask) {
	do(s, s.manager, contracts.ScheduleFire, contracts.FireSchedule{Name: schedule})
	s.finish(agent, requestType, result)
}

func (s *script) missedSchedule() {
	s.await("finding.reported", func(payload json.RawMessage) bool {
		var finding contracts.Finding
		return json.Unmarshal(payload, &finding) == nil && finding.Kind == contracts.FindingCadenceMiss
	})
}
