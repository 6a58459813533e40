package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/moot/moot/client"
	"github.com/moot/moot/cmd/moot/internal/target"
	"github.com/moot/moot/contracts"
)

const (
	// doctorPatience is short, since a node that does not answer is a finding.
	doctorPatience = time.Second
	// ownClockOff allows for the answer's way here.
	ownClockOff = 10 * time.Second
)

func (a *app) doctor() *cobra.Command {
	cmd := a.define(contracts.SwarmDoctor.Operation, verb{"doctor", "", "moot doctor\nmoot doctor --json | jq .checks"}).Command
	cmd.Args = noArguments
	cmd.Long += "\n\nIt needs no quorum, and changes nothing. The exit code is 1 if it finds a fault, and 0 for warnings."
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx, stop := a.interruptible(true)
		defer stop()
		diagnosis, err := a.diagnose(ctx, cmd)
		if err != nil {
			return err
		}
		output, err := json.Marshal(diagnosis)
		if err == nil {
			err = present(a, output, a.showDiagnosis)
		}
		if err == nil && diagnosis.Outcome == contracts.CheckFault {
			return exitError{code: exitFailure}
		}
		return err
	}
	return a.asClient(a.withJSON(cmd))
}

func (a *app) diagnose(ctx context.Context, cmd *cobra.Command) (contracts.Diagnosis, error) {
	cfg, err := a.resolve(ctx, cmd)
	if errors.Is(err, contracts.ErrNoQuorum) {
		return unanswered(target.Silence{Detail: err.Error(), Remedy: "if the node should be running, the end of its log says why it stopped; if it has another data folder, give that with --data"}), nil
	}
	if err != nil {
		return contracts.Diagnosis{}, err
	}
	cfg.Patience = doctorPatience
	c, err := client.Dial(cfg)
	if err != nil {
		return contracts.Diagnosis{}, err
	}
	defer c.Close()
	diagnosis, err := c.SwarmDoctor(traced(ctx), contracts.Empty{})
	if err == nil {
		checkOwnClock(&diagnosis)
		return diagnosis, nil
	}
	if exitCodeOf(err) != exitDenied {
		if silences := target.Knock(ctx, cfg); len(silences) > 0 && ctx.Err() == nil {
			return unanswered(silences...), nil
		}
	}
	return diagnosis, err
}

func unanswered(silences ...target.Silence) contracts.Diagnosis {
	d := contracts.Diagnosis{Time: time.Now().UTC(), Outcome: contracts.CheckFault, Members: []contracts.ExaminedMember{}}
	for _, s := range silences {
		d.Checks = append(d.Checks, contracts.DoctorCheck{Topic: "api", Outcome: contracts.CheckFault, Detail: s.Detail, Remedy: s.Remedy})
	}
	return d
}

// checkOwnClock can find what the members cannot: that all of them are wrong.
func checkOwnClock(d *contracts.Diagnosis) {
	off := time.Since(d.Time).Abs()
	if off <= ownClockOff {
		return
	}
	d.Checks = append(d.Checks, contracts.DoctorCheck{
		Topic: "clocks", Outcome: contracts.CheckWarning, Member: d.Node,
		Detail: fmt.Sprintf("the clocks of this machine and of %q are %v apart", d.Node, off.Round(time.Second)),
		Remedy: "have both machines set their clocks by NTP: deadlines and schedules follow the swarm's",
	})
	if d.Outcome == contracts.CheckOK {
		d.Outcome = contracts.CheckWarning
	}
}

func (a *app) showDiagnosis(d contracts.Diagnosis) {
	for _, check := range d.Checks {
		a.screen.Line("%-7s  %-8s  %s", check.Outcome, check.Topic, check.Detail)
		if check.Remedy != "" {
			a.screen.Line("%17s  %s", "to do:", check.Remedy)
		}
	}
	if len(d.Members) == 0 {
		return
	}
	a.screen.Line("")
	table(a, "NAME VERSION CLOCK SYNC FREE TCP-FROM UDP-FROM", func(m contracts.ExaminedMember) []string {
		return []string{
			m.Name, m.Version, fmt.Sprintf("%+.1fms", m.ClockAheadMs), fmt.Sprintf("%.1fms", m.SyncMs), fmt.Sprintf("%dMiB", m.FreeBytes>>20),
			strings.Join(m.ReachedOverTCP, ","), strings.Join(m.ReachedOverUDP, ","),
		}
	})(contracts.Page[contracts.ExaminedMember]{Items: d.Members})
}
