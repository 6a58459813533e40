package main

import (
	"fmt"
	"os/signal"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/moot/moot/cmd/moot/internal/procs"
	"github.com/moot/moot/cmd/moot/internal/settings"
	"github.com/moot/moot/cmd/moot/internal/wrap"
	"github.com/moot/moot/contracts"
)

const approvalRunHelp = `Ask for approval of exactly this command line, folder and program, wait for it, spend it and run CMD.
All of that and the pins are checked again after the approval: if anything has changed, nothing is run. The
environment and the input are no part of the plan. A request that is given up on is withdrawn.

CMD has this command's input, output and terminal, and gets the signals that it gets. The exit status is CMD's;
77 if it was not approved or has changed, and 78 if nobody decided within --wait.

It asks as an agent. Given a person's token, it makes one (--as). CMD gets MOOT_APPROVAL_ID, MOOT_ADDR,
MOOT_DOMAIN and in MOOT_TOKEN the agent's token. Its process group is ended when it exits.`

func onlyProgram(cmd *cobra.Command, args []string) error {
	if cmd.ArgsLenAtDash() != 0 || len(args) == 0 {
		return fmt.Errorf("give the program after --, and only flags before it: write %q", usageOf(cmd))
	}
	return nil
}

func (a *app) approvalRun() *cobra.Command {
	var (
		gated wrap.Gated
		as    string
		wait  settings.Duration
	)
	cmd := command("run -- CMD [ARG...]", "Run a program once people have approved exactly that", `
moot approval run -- ./deploy.sh production
moot approval run --pin plan.tfplan -- terraform apply plan.tfplan
moot approval run --pin-cmd 'git rev-parse HEAD' --wait 1h -- git push origin main`)
	cmd.Long, cmd.Args, cmd.ValidArgsFunction = approvalRunHelp, onlyProgram, nil
	flags := cmd.Flags()
	flags.StringArrayVar(&gated.PinFiles, "pin", nil, "a `file` that must not change; repeat it for more")
	flags.StringArrayVar(&gated.PinCommands, "pin-cmd", nil, "a shell `command` whose output must not change; it runs before the approval too")
	flags.StringVar(&gated.Action, "action", "run", "the action's `name`")
	flags.StringVar(&gated.Summary, "summary", "", "a `note` for the approvers")
	flags.StringVar(&gated.Approval, "approval-id", "", "ask for nothing, and use the standing approval with this `id`")
	flags.Var(&wait, "wait", "how long to wait for the decision (until the request expires)")
	addSettings(cmd, func(flags *pflag.FlagSet) { defineAs(flags, &as) })
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var outer writeFlags
		if err := outer.inherit(cmd); err != nil {
			return err
		}
		if err := checkInput(contracts.ApprovalRequest, contracts.RequestApproval{Action: gated.Action, Plan: []byte("{}"), Summary: gated.Summary}); err != nil {
			return err
		}
		if gated.Args, gated.Fence, gated.Wait = args, outer.fence, time.Duration(wait); !flags.Changed("wait") {
			gated.Wait = forEver
		}
		return a.runGated(cmd, as, gated)
	}
	return a.asClient(cmd)
}

func (a *app) runGated(cmd *cobra.Command, as string, gated wrap.Gated) error {
	signals := notifyStop()
	defer signal.Stop(signals)
	ctx, stop := a.interruptible(false)
	defer stop()
	ctx = traced(ctx)
	return a.wrapping(ctx, cmd, as, gated.Args[0], 0, func(agent *wrap.Agent, watch *procs.Watch) error {
		gated.Agent, gated.Watch, gated.Signals, gated.Remark = agent, watch, signals, a.screen.Remark
		code, err := gated.Run(ctx)
		if err == nil && code != 0 {
			return exitError{code: code}
		}
		return err
	})
}
