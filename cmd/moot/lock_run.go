package main

import (
	"os/signal"
	"time"

	"github.com/spf13/cobra"

	"github.com/moot/moot/cmd/moot/internal/procs"
	"github.com/moot/moot/cmd/moot/internal/settings"
	"github.com/moot/moot/cmd/moot/internal/wrap"
	"github.com/moot/moot/contracts"
)

const lockRunHelp = `Wait for a lock, run CMD while holding it, and release it. Several locks are taken all or none.

CMD has this command's input, output and terminal, and gets the signals that it gets. Ctrl-Z has no effect. The
exit status is CMD's; 75 if the lock was not had within --wait, and 76 if it was lost.

` + wrapperHelp

const forEver = 100 * 365 * 24 * time.Hour

func (a *app) lockRun() *cobra.Command {
	var (
		flags wrapperFlags
		wait  settings.Duration
		slots int
	)
	cmd := command("run NAME... -- CMD [ARG...]", "Run a program while holding a lock", `
moot lock run deploy -- ./deploy.sh
moot lock run nightly --wait 0 -- ./backup.sh
moot lock run gpu --slots 2 -- python train.py`)
	cmd.Long, cmd.Args, cmd.ValidArgsFunction = lockRunHelp, namesThenProgram, nil
	cmd.Flags().Var(&wait, "wait", "how long to wait for the lock; 0 gives up at once (for ever)")
	cmd.Flags().IntVar(&slots, "slots", 1, "the `number` that may hold the lock at once")
	addSettings(cmd, flags.define)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var names settings.List
		for _, name := range args[:cmd.ArgsLenAtDash()] {
			_ = names.Set(name) // it never fails
		}
		lock := contracts.AcquireLock{Names: names, Lease: contracts.Duration(flags.lease), Slots: slots}
		if err := checkInput(contracts.LockAcquire, lock); err != nil {
			return err
		}
		if lock.Wait = contracts.Duration(wait); !cmd.Flags().Changed("wait") {
			lock.Wait = contracts.Duration(forEver)
		}
		return a.runLocked(cmd, flags.as, lock, args[cmd.ArgsLenAtDash():])
	}
	return a.asClient(cmd)
}

func (a *app) runLocked(cmd *cobra.Command, as string, lock contracts.AcquireLock, program []string) error {
	signals := notifyStop()
	defer signal.Stop(signals)
	ctx, stop := a.interruptible(false)
	defer stop()
	ctx = traced(ctx)
	return a.wrapping(ctx, cmd, as, program[0], 0, func(agent *wrap.Agent, watch *procs.Watch) error {
		code, err := wrap.Locked{Agent: agent, Watch: watch, Args: program, Lock: lock, Signals: signals, Remark: a.screen.Remark}.Run(ctx)
		if err == nil && code != 0 {
			return exitError{code: code}
		}
		return err
	})
}
