package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/moot/moot/cmd/moot/internal/screen"
	"github.com/moot/moot/contracts"
)

func (a *app) schedule() *cobra.Command {
	show := func(out contracts.OneSchedule) { a.showSchedule(out.Schedule) }
	return group("schedule", "Declare recurring work, fire it under the gate, and watch it", "moot schedule list\nmoot schedule fire nightly --slot auto --wait",
		operation(a, contracts.SchedulePut, verb{"put NAME", "name", `
moot schedule put backup --subject backup --trigger cron --expected-interval 1d
moot schedule put nightly --subject reporter --trigger cron --cadence-spec '0 3 * * *' --expected-interval 1d --request-type report`}, show),
		operation(a, contracts.ScheduleGet, verb{"get NAME", "name", "moot schedule get nightly"}, show),
		operation(a, contracts.ScheduleList, verb{"list", "", "moot schedule list"},
			table(a, "NAME SUBJECT TRIGGER STATUS EVERY HEALTH LAST-SEEN OWNER", func(s contracts.Schedule) []string {
				return []string{s.Name, s.Subject, string(s.Trigger), string(s.Status), interval(s), string(s.Health), moment(s.LastSeen), s.Owner}
			})),
		a.scheduleFire(),
		a.scheduleApprove(),
		operation(a, contracts.ScheduleAsk, verb{"ask NAME", "name", "moot schedule ask nightly"}, a.showFired),
		operation(a, contracts.ScheduleRotate, verb{"rotate NAME", "name", "moot schedule rotate backup"},
			func(out contracts.OneSchedule) { a.screen.Line("%s", out.Schedule.PingURL) }),
	)
}

func interval(s contracts.Schedule) string {
	if s.ExpectedInterval == 0 {
		return ""
	}
	return s.ExpectedInterval.String()
}

func (a *app) showSchedule(s contracts.Schedule) {
	var every, fired string
	if s.ExpectedInterval != 0 {
		every = fmt.Sprintf("%s, with a grace factor of %v", interval(s), s.GraceFactor)
	}
	if s.LastRequestID != "" {
		fired = moment(s.LastFiredAt) + ", task " + s.LastRequestID
	}
	a.screen.Fields(
		"name", s.Name, "subject", s.Subject, "trigger", string(s.Trigger), "cadence", s.CadenceSpec, "every", every, "status", string(s.Status),
		"request type", s.RequestType, "payload", screen.Shorten(string(s.RequestPayload)), "owner", s.Owner, "revision", count(s.Revision),
		"plan hash", s.PlanHash, "health", string(s.Health), "last seen", moment(s.LastSeen), "misses at", moment(s.MissesAt),
		"last fired", fired, "ping url", s.PingURL,
	)
}

func (a *app) finding() *cobra.Command {
	return group("finding", "See which schedules have gone quiet, failed or fired with no gate", "moot finding list --open",
		operation(a, contracts.FindingList, verb{"list", "", "moot finding list --open\nmoot finding list --schedule nightly"},
			table(a, "ID KIND SCHEDULE SUBJECT OPENED RESOLVED BY", func(f contracts.Finding) []string {
				return []string{f.ID, string(f.Kind), f.Schedule, f.Subject, moment(f.OpenedAt), moment(f.ResolvedAt), string(f.Resolution)}
			})),
	)
}
