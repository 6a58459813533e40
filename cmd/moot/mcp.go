package main

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/moot/moot"
	"github.com/moot/moot/cmd/moot/internal/wrap"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/api/mcp"
)

const mcpHelp = `Serve MCP on standard input and output, for the client that starts this command.

The tools act as an agent, never as a person. Given a person's token, the command makes an agent (--as) and a
token for it, which it revokes at the end. It renews the leases of the tasks and locks that the client takes, and
releases them when its input ends or a signal stops it. If it is killed, they run out within --lease.

Every node also serves MCP over HTTP, at /v1/DOMAIN/mcp.`

// mcpLease is short, since nothing is lost when a renewal comes late through an outage.
const mcpLease = 15 * time.Second

type mcpFlags struct {
	wrapperFlags
	log logFlags
}

func (m *mcpFlags) define(flags *pflag.FlagSet) {
	m.defineWith(flags, mcpLease)
	m.log.define(flags)
}

func (a *app) mcp() *cobra.Command {
	var flags mcpFlags
	cmd := command("mcp", "Give an MCP client the swarm's tools, on standard input and output", `
moot mcp --as coder
moot mcp --addr https://a:7400,https://b:7400 --ca ca.pem --token-file coder.token`)
	cmd.Long = mcpHelp
	addSettings(cmd, flags.define)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return a.serveMCP(cmd, &flags) }
	return a.asClient(cmd)
}

func (a *app) serveMCP(cmd *cobra.Command, flags *mcpFlags) error {
	lease := time.Duration(flags.lease)
	if lease < contracts.MinLease || lease > contracts.MaxLease {
		return invalid("--lease is %v: give 1s to 1h", lease)
	}
	// A write to a client that has died must not end the process before it has released its leases.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := a.interruptible(true)
	defer stop()
	cfg, err := a.resolveWithin(ctx, cmd, nodePatience)
	if err != nil {
		return err
	}
	return a.asAgent(ctx, cfg, flags.as, func(agent *wrap.Agent) error {
		user, err := mcp.Identify(ctx, agent.Client)
		if err != nil {
			return err
		}
		server := mcp.Stdio{
			User: user, Version: moot.Version(), Lease: lease, Worker: processLabel(), Member: agent.OwnMember(ctx), Logger: flags.log.logger(a.screen.Err),
		}
		server.Logger.Info("serving MCP on standard input and output", "agent", agent.Name, "domain", agent.Client.Domain())
		return server.Serve(traced(ctx), os.Stdin, os.Stdout)
	})
}

// processLabel names this process on the tasks that it holds.
func processLabel() string {
	host, _ := os.Hostname() // the process id alone is still a label
	return fmt.Sprintf("%.100s:%d", host, os.Getpid())
}
