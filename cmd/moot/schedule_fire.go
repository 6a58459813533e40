package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

const scheduleFireHelp = `

Without --approval-id it uses a standing approval, or else asks for one. --wait does both phases: it waits for
the decision, and then submits the task. It does not wait for the task. A token that is narrowed to
schedule.fire:NAME is enough.

The exit status is 0 if the task was submitted, also by another fire of the slot, and without --wait if an
approval was asked for. It is 77 if the approval is refused, and 78 if nobody has decided yet.`

func (a *app) scheduleFire() *cobra.Command {
	call := a.define(contracts.ScheduleFire.Operation, verb{"fire NAME", "name", `
moot schedule fire nightly --slot auto --wait
moot schedule fire nightly --slot 2030-01-01 --wait=1h
moot schedule fire nightly --approval-id 1-9f86d081`})
	call.Long += scheduleFireHelp
	var wait optionalWait
	dropFlags(call.Command, "wait")
	wait.define(call.Flags(), "Wait for the decision, and then fire. --wait=1h gives up after that long.")
	call.RunE = func(_ *cobra.Command, args []string) error {
		if err := cmp.Or(wait.checkArguments(args), call.prepare(args)); err != nil {
			return err
		}
		_, input, err := call.input.encode()
		if err != nil {
			return err
		}
		in := *input.(*contracts.FireSchedule)
		return a.connected(call.Command, func(ctx context.Context, c *client.Client) error {
			if wait.on {
				return a.fireWhenDecided(ctx, c, in, call.write, wait.limit)
			}
			out, err := c.ScheduleFire(ctx, in, call.write.options()...)
			if err != nil {
				return err
			}
			return a.presentFired(out, in.IfDecided)
		})
	}
	return a.asClient(a.withJSON(call.Command))
}

func (a *app) fireWhenDecided(ctx context.Context, c *client.Client, in contracts.FireSchedule, write writeFlags, patience time.Duration) error {
	if in.ApprovalID == "" {
		out, err := c.ScheduleFire(ctx, in, write.options()...)
		if err != nil {
			return err
		}
		if out.OpStatus != contracts.OpRequested {
			return a.presentFired(out, true)
		}
		if out.GateStatus == contracts.GatePending {
			a.screen.Remark(`Waiting for an admin to run "moot approval decide %s".`, out.ApprovalID)
		}
		if in.ApprovalID, in.Slot = out.ApprovalID, out.Slot; write.key != "" {
			write.key = "fire " + out.ApprovalID
		}
	}
	for began := time.Now(); ; {
		in.IfDecided, in.Wait = true, contracts.Duration(min(max(patience-time.Since(began), 0), contracts.MaxWait))
		out, err := c.ScheduleFire(ctx, in, write.options()...)
		if err != nil {
			return err
		}
		if out.OpStatus != contracts.OpRequested || time.Since(began) >= patience {
			return a.presentFired(out, true)
		}
	}
}

// presentFired prints what came of a fire, and gives its exit status. wantedTask
// says that a request which is still open is no success.
func (a *app) presentFired(out contracts.Fired, wantedTask bool) error {
	output, err := contracts.EncodeOutput(&out)
	if err == nil {
		err = present(a, output, a.showFired)
	}
	switch {
	case err != nil:
		return err
	case out.OpStatus == contracts.OpRequested && wantedTask:
		return exitError{exitUndecided, fmt.Errorf("nobody has decided approval %s yet, so nothing ran: it stays open, and --approval-id fires under it", out.ApprovalID)}
	case out.OpStatus == contracts.OpDenied && out.GateStatus == contracts.GatePending:
		return exitError{exitUndecided, errors.New(out.Reason)}
	case out.OpStatus == contracts.OpDenied:
		return exitError{exitNotApproved, errors.New(out.Reason)}
	}
	return nil
}

func (a *app) showFired(out contracts.Fired) {
	if out.Duplicate {
		a.screen.Remark("Another fire of this slot has submitted its task already.")
	}
	a.screen.Fields("status", string(out.OpStatus), "gate", string(out.GateStatus), "approval", out.ApprovalID, "slot", out.Slot, "task", out.RequestID)
}
