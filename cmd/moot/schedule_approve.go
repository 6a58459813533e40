package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/moot/moot/client"
	"github.com/moot/moot/cmd/moot/internal/screen"
	"github.com/moot/moot/contracts"
)

const scheduleApproveHelp = `Show a schedule's whole plan, and ask at the terminal whether it may be fired without a further decision. The
standing approval ends with any change of the schedule. The request is the owner's, so the owner can approve
it only if the gate has allow_self. Under a gate of several people, each runs this command.

With no terminal it asks nothing, and takes a token that is named by --token, --token-file or MOOT_TOKEN. The
exit status is 78 while more people have to approve.`

func (a *app) scheduleApprove() *cobra.Command {
	var (
		uses     int
		validFor string
		given    = contracts.DecideApproval{Approve: new(true), Uses: &uses}
	)
	cmd := command("approve NAME", "Give a schedule a standing approval", "moot schedule approve nightly\nmoot schedule approve nightly --uses 30 --valid-for 31d")
	cmd.Long, cmd.Args = scheduleApproveHelp, arguments(1, 1)
	cmd.Flags().IntVar(&uses, "uses", 0, "how many fires it allows; 0 is any number")
	cmd.Flags().StringVar(&validFor, "valid-for", "0s", "the `duration` for which it lasts; 0s is until it is revoked")
	cmd.Flags().StringVar(&given.Reason, "reason", "", "why")
	cmd.Flags().StringVar(&given.PlanHash, "plan-hash", "", "refuse unless the plan has this `hash`")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		d := &decider{app: a, asks: screen.IsTerminal(os.Stdin)}
		if given.ValidFor, err = contracts.ParseDuration(validFor); err != nil {
			return invalid("valid-for: %w", err)
		}
		switch d.given = given; {
		case uses < 0 || uses == 1:
			return invalid(`--uses is %d, and a standing approval has 2 or more, or 0 for any number: "moot approval decide" approves one fire`, uses)
		case !d.asks && !a.tokenNamed():
			return needsNamedToken()
		}
		return a.connected(cmd, func(ctx context.Context, c *client.Client) error { return d.approveSchedule(ctx, c, args[0]) })
	}
	return a.asClient(a.withJSON(cmd))
}

func (d *decider) approveSchedule(ctx context.Context, c *client.Client, name string) error {
	asked, err := c.ScheduleAsk(ctx, contracts.NameSchedule{Name: name})
	if err != nil {
		return err
	}
	d.given.ID = asked.ApprovalID
	if err := d.run(ctx, c); err != nil {
		return err
	}
	out, err := c.ApprovalGet(ctx, contracts.GetApproval{ID: asked.ApprovalID})
	switch p := out.Approval; {
	case err != nil:
		return err
	case p.Status == contracts.GatePending:
		return exitError{exitUndecided, fmt.Errorf("your approval counts, and the gate asks for more people: it has %s", consent(p))}
	case p.Status == contracts.GateRejected:
		return exitError{code: exitNotApproved}
	case p.Uses == 1:
		return exitError{exitNotApproved, errors.New("another person approved this request for one use, which holds: all run this command again for a standing approval")}
	}
	return nil
}
