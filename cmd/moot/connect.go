package main

import (
	"context"
	"os"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/moot/moot/client"
	"github.com/moot/moot/cmd/moot/internal/settings"
	"github.com/moot/moot/cmd/moot/internal/target"
	"github.com/moot/moot/cmd/moot/internal/wrap"
)

// connection is the flags of every client command.
type connection struct{ given target.Given }

func (c *connection) defineFlags(flags *pflag.FlagSet) {
	flags.Var((*settings.List)(&c.given.Addrs), "addr", "the `URLs` of nodes, comma separated")
	flags.StringVar(&c.given.Token, "token", "", "the `token`; other users can see a flag, and not MOOT_TOKEN")
	flags.StringVar(&c.given.TokenFile, "token-file", "", "read the token from this `file`")
	flags.StringVar(&c.given.Domain, "domain", "", "the `domain` (default)")
	flags.StringVar(&c.given.CA, "ca", "", "trust the CA in this `file`, as \"moot ca\" prints it")
	flags.StringVar(&c.given.DataDir, "data", "", "call the node of this data `folder`")
	flags.BoolVar(&c.given.AllowPlain, "allow-plain", false, "let the token go to other machines without TLS")
}

// asClient gives a command the flags by which it finds a swarm.
func (a *app) asClient(cmd *cobra.Command) *cobra.Command {
	addSettings(cmd, a.defineFlags)
	return cmd
}

func (a *app) withJSON(cmd *cobra.Command) *cobra.Command {
	addSettings(cmd, func(flags *pflag.FlagSet) { flags.BoolVar(&a.json, "json", false, "print JSON") })
	return cmd
}

// resolve lets a flag overrule its rivals from the environment and the file.
func (a *app) resolve(ctx context.Context, cmd *cobra.Command) (client.Config, error) {
	given, typed := a.given, cmd.Flags().Changed
	switch {
	case typed("token") && given.Token == "":
		// As from a variable that is not set. The fallback may be a stronger token.
		return client.Config{}, invalid("--token is empty: give a token, or leave the flag out")
	case typed("token") && typed("token-file"):
		return client.Config{}, invalid("--token and --token-file are both given: keep one")
	case typed("token"), !typed("token-file") && os.Getenv(settings.Variable("token")) != "":
		given.TokenFile = ""
	}
	given.Wrapped = os.Getenv(wrap.AgentVariable) != ""
	if typed("data") && !typed("addr") && !given.Wrapped {
		given.Addrs = nil
	}
	return target.Resolve(ctx, given)
}

// connected runs use with a client, and a context that a signal ends.
func (a *app) connected(cmd *cobra.Command, use func(context.Context, *client.Client) error) error {
	ctx, stop := a.interruptible(true)
	defer stop()
	cfg, err := a.resolve(ctx, cmd)
	if err != nil {
		return err
	}
	c, err := client.Dial(cfg)
	if err != nil {
		return err
	}
	defer c.Close()
	return use(traced(ctx), c)
}

// traced puts a command's calls in the trace that its environment names.
func traced(ctx context.Context) context.Context {
	return client.WithTraceParent(ctx, os.Getenv(wrap.TraceVariable))
}

// inherited gives what a wrapper put in the environment, unless the flags lead
// away from the wrapper's agent and domain, where it would mean nothing.
func inherited(cmd *cobra.Command, variable string) string {
	for _, name := range []string{"token", "token-file", "domain"} {
		if flag := cmd.Flag(name); flag.Changed && flag.Value.String() != os.Getenv(settings.Variable(name)) {
			return ""
		}
	}
	return os.Getenv(variable)
}

// writeFlags are what a write can carry beside its input.
type writeFlags struct {
	key   string
	fence uint64
}

func (w *writeFlags) define(flags *pflag.FlagSet, fenced bool) {
	flags.StringVar(&w.key, "idempotency-key", "", "for 24 h, a repeat with this `key` gets the first answer")
	if fenced {
		flags.Uint64Var(&w.fence, "fence", 0, "write only while the lease with this `fence` is yours (MOOT_FENCE; 0 for none)")
	}
}

func (w *writeFlags) inherit(cmd *cobra.Command) (err error) {
	if text := inherited(cmd, wrap.FenceVariable); text != "" && !cmd.Flags().Changed("fence") {
		if w.fence, err = strconv.ParseUint(text, 10, 64); err != nil {
			return invalid("%s is %q, which is no fence: unset it", wrap.FenceVariable, text)
		}
	}
	return nil
}

func (w *writeFlags) options() []client.Option {
	return []client.Option{client.WithKey(w.key), client.WithFence(w.fence)}
}
