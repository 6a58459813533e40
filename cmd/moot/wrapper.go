package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/moot/moot/client"
	"github.com/moot/moot/cmd/moot/internal/procs"
	"github.com/moot/moot/cmd/moot/internal/settings"
	"github.com/moot/moot/cmd/moot/internal/target"
	"github.com/moot/moot/cmd/moot/internal/wrap"
	"github.com/moot/moot/contracts"
)

const guardName = "guard-process-groups"

const wrapperHelp = `CMD gets MOOT_ADDR, MOOT_DOMAIN, MOOT_FENCE and in MOOT_TOKEN an agent's token, never a person's. Given a
person's token, the wrapper makes an agent (--as) and a token for it, which it revokes at the end. CMD runs
in a process group of its own, which is ended when the lease is lost, when the wrapper dies, and when CMD
itself exits.`

// wrapperFlags belong to the commands that wrap a program.
type wrapperFlags struct {
	as    string
	lease settings.Duration
}

func (w *wrapperFlags) define(flags *pflag.FlagSet) { w.defineWith(flags, contracts.DefaultLease) }

func (w *wrapperFlags) defineWith(flags *pflag.FlagSet, lease time.Duration) {
	w.lease = settings.Duration(lease)
	defineAs(flags, &w.as)
	flags.Var(&w.lease, "lease", "how long the hold lasts if this process dies (1s to 1h)")
}

func defineAs(flags *pflag.FlagSet, as *string) {
	flags.StringVar(as, "as", "", "with a person's token: the `name` of the agent to act as (PERSON-agent)")
}

// namesThenProgram accepts NAME... -- CMD.
func namesThenProgram(cmd *cobra.Command, args []string) error {
	switch dash := cmd.ArgsLenAtDash(); {
	case dash < 0:
		return fmt.Errorf("-- must stand before the program: write %q", usageOf(cmd))
	case dash == 0:
		return fmt.Errorf("there is nothing before --: write %q", usageOf(cmd))
	case dash == len(args):
		return fmt.Errorf("there is no program after --: write %q", usageOf(cmd))
	}
	return nil
}

// wrapping runs use as an agent, once program is known to exist. For so long as
// patience, it waits for a local node that may be starting.
func (a *app) wrapping(ctx context.Context, cmd *cobra.Command, as, program string, patience time.Duration, use func(*wrap.Agent, *procs.Watch) error) error {
	if err := procs.Find(program); err != nil {
		return cannotRun(err)
	}
	cfg, err := a.resolveWithin(ctx, cmd, patience)
	if err != nil {
		return err
	}
	watch, err := procs.NewWatch(guardName)
	if err != nil {
		return err
	}
	defer watch.Close()
	err = a.asAgent(ctx, cfg, as, func(agent *wrap.Agent) error { return use(agent, watch) })
	if _, ok := errors.AsType[*procs.StartError](err); ok {
		return cannotRun(err)
	}
	return err
}

func (a *app) resolveWithin(ctx context.Context, cmd *cobra.Command, patience time.Duration) (client.Config, error) {
	cfg, err := a.resolve(ctx, cmd)
	for limit := time.Now().Add(patience); target.MayBeStarting(err) && time.Now().Before(limit) && ctx.Err() == nil; {
		time.Sleep(50 * time.Millisecond)
		cfg, err = a.resolve(ctx, cmd)
	}
	return cfg, err
}

func (a *app) asAgent(ctx context.Context, cfg client.Config, as string, use func(*wrap.Agent) error) error {
	agent, err := wrap.Become(ctx, cfg, as, append(a.settings, settings.FileFlag))
	if err != nil {
		return err
	}
	err = use(agent)
	if left := agent.Close(); left != nil {
		a.screen.Remark("moot: %v", left)
	}
	return err
}

// guard is the process that a wrapper leaves behind to end its programs if it is killed.
func guard() *cobra.Command {
	return &cobra.Command{Use: guardName, Hidden: true, Run: func(*cobra.Command, []string) { procs.Guard(os.Stdin) }}
}
