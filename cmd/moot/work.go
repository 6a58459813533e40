package main

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/moot/moot/agents"
	"github.com/moot/moot/cmd/moot/internal/procs"
	"github.com/moot/moot/cmd/moot/internal/settings"
	"github.com/moot/moot/cmd/moot/internal/wrap"
	"github.com/moot/moot/contracts"
)

const workHelp = `Claim tasks and run CMD for each, until a signal stops it.

CMD reads the request envelope on standard input, with "answers" and "progress" if the task has any. Its output
is the result: a result envelope (an object with result_status or result_payload), other JSON, or text. A
non-zero exit is a failure that is retried, and the end of CMD's standard error is the reason. CMD also gets
MOOT_REQUEST_ID, MOOT_REQUEST_TYPE, MOOT_ATTEMPT and TRACEPARENT, and what it submits is a child of its task.

For each resource that a task needs, such as gpu, CMD gets the amount in MOOT_AMOUNT_GPU and, if that is at most
256, the numbers of its units in MOOT_RESOURCE_GPU. The line of --bid reads the same request as CMD, and prints a
cost. It declines by printing nothing, or with a non-zero exit.

` + wrapperHelp + `

On SIGINT or SIGTERM, running programs get --grace to finish, then SIGTERM, and 5 s later SIGKILL. Their tasks
go back to the queue at no cost of an attempt.`

const (
	maxConcurrency = 1000
	// So that "moot node &" and "moot work" can stand on consecutive lines.
	nodePatience = 5 * time.Second
)

type workFlags struct {
	wrapperFlags
	concurrency    int
	grace          settings.Duration
	worker, member string
	bid            string
	log            logFlags
}

func (w *workFlags) define(flags *pflag.FlagSet) {
	w.wrapperFlags.define(flags)
	flags.IntVar(&w.concurrency, "concurrency", 1, "run up to this `number` of tasks at once")
	flags.Var(&w.grace, "grace", "how long running programs may go on after a signal")
	flags.StringVar(&w.worker, "worker", "", "a `label` for this process, shown on its tasks (HOST:PID)")
	flags.StringVar(&w.member, "member", "", "the `name` of the member that this process runs on (that of the node, if it is on this machine)")
	flags.StringVar(&w.bid, "bid", "", "a `line` for the shell that prints the cost of a task that is open for bids")
	w.log.define(flags)
}

func (a *app) work() *cobra.Command {
	var flags workFlags
	cmd := command("work TYPE... -- CMD [ARG...]", "Make a program an agent: run it for each task", `
moot work echo -- cat
moot work review --as reviewer --concurrency 4 -- ./review.py
moot work train --bid ./estimate.sh -- ./train.sh
moot work count -- jq '.request_payload.items | length'`)
	cmd.Long, cmd.Args, cmd.ValidArgsFunction = workHelp, namesThenProgram, nil
	addSettings(cmd, flags.define)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var types settings.List
		_ = types.Set(strings.Join(args[:cmd.ArgsLenAtDash()], ",")) // it never fails
		return a.runWorker(cmd, &flags, types, args[cmd.ArgsLenAtDash():])
	}
	return a.asClient(cmd)
}

func (w *workFlags) config(types []string) (agents.Config, error) {
	if w.worker == "" {
		w.worker = processLabel()
	}
	if w.concurrency < 1 || w.concurrency > maxConcurrency {
		return agents.Config{}, invalid("--concurrency is %d: give 1 to %d", w.concurrency, maxConcurrency)
	}
	claim := contracts.ClaimTasks{Types: types, Lease: contracts.Duration(w.lease), Worker: w.worker, Member: w.member}
	return agents.Config{
		Types: types, Concurrency: w.concurrency, Lease: time.Duration(w.lease), Grace: time.Duration(w.grace), Worker: w.worker, Member: w.member,
	}, checkInput(contracts.TaskClaim, claim)
}

// checkInput refuses what the swarm would, before an agent is made for nothing.
func checkInput[In, Out any](op contracts.Op[In, Out], in In) error {
	input, err := json.Marshal(in)
	if err == nil {
		_, err = op.Decode(input)
	}
	return err
}

func (a *app) runWorker(cmd *cobra.Command, flags *workFlags, types, program []string) error {
	cfg, err := flags.config(types)
	if err != nil {
		return err
	}
	cfg.Logger = flags.log.logger(a.screen.Err)
	signaled, stop := a.interruptible(true)
	defer stop()
	err = a.wrapping(signaled, cmd, flags.as, program[0], nodePatience, func(agent *wrap.Agent, watch *procs.Watch) error {
		ctx, broken := context.WithCancelCause(signaled)
		defer broken(nil)
		worker := wrap.Worker{Agent: agent, Watch: watch, Args: program, BidLine: flags.bid, Lease: cfg.Lease, Stderr: a.screen.Err, Broken: broken}
		if cfg.Member == "" {
			cfg.Member = agent.OwnMember(ctx)
		}
		if flags.bid != "" {
			cfg.Bid = worker.Bid
		}
		cfg.Logger.Info("waiting for tasks", "types", strings.Join(types, ","), "agent", agent.Name, "domain", agent.Client.Domain(), "member", cfg.Member)
		return errors.Join(agents.Run(ctx, agent.Client, cfg, worker.Handle), context.Cause(ctx))
	})
	if signaled.Err() != nil {
		return nil
	}
	return err
}
