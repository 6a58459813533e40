package main

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/moot/moot"
	"github.com/moot/moot/cmd/moot/internal/screen"
	"github.com/moot/moot/cmd/moot/internal/settings"
	"github.com/moot/moot/contracts"
)

// app is what the commands of one run share.
type app struct {
	screen *screen.Screen
	connection
	json      bool
	settings  []string // the names of all commands' settings
	running   bool     // the command line was understood
	stoppedBy atomic.Pointer[interruption]
}

const rootHelp = `moot lets agents in any language share tasks and locks, with no master and no outside database.

Client commands call the node in --addr; else the one that "moot login" saved; else the node of this
machine. Flags that are settings, unlike an operation's own fields, are also MOOT_<FLAG> in the environment
and keys of the TOML file in --config. A flag beats the environment, which beats the file.
"moot help exit-codes" lists the exit codes.`

func (a *app) root() *cobra.Command {
	root := group("moot", "Share work among agents, with no master", `
moot demo
moot node &
moot work echo -- cat &
moot task submit echo '{"a":1}' --wait`)
	root.Long, root.Version = rootHelp, moot.Version()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetOut(a.screen.Out)
	root.SetErr(a.screen.Err)
	root.SetVersionTemplate("moot {{.Version}}\n")
	root.SetFlagErrorFunc(suggestFlag)
	root.PersistentFlags().String(settings.FileFlag, "", "read settings from this TOML `file`")
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := settings.Apply(cmd.Flags(), a.settings)
		a.running = err == nil
		return err
	}
	section := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	section("Running a swarm", a.demo(), a.node(), a.join(), a.invite(), a.status(), a.ready(), a.members(), a.doctor(), a.leave(), a.remove(), a.ca(), a.metrics(), a.keygen(), a.keys(), a.swarm())
	section("Backup and recovery", a.backup(), a.restore(), a.recover())
	section("The ledger", a.ledger())
	section("Tasks, leases and locks", a.task(), a.work(), a.mcp(), a.choice(), a.lock(), a.lease(), a.state())
	section("Events", a.event(), a.subscription())
	section("The graph", a.graph())
	section("Approvals", a.gate(), a.approval())
	section("Schedules", a.schedule(), a.finding())
	section("Votes", a.proposal(), a.policy(), a.reputation(), a.quarantine())
	section("Knowledge", a.knowledge(), a.conflict())
	section("Tables and questions", a.ask(), a.question(), a.evidence(), a.tables(), a.structure(), a.documents(), a.concept())
	section("Feedback and quality", a.feedback(), a.demand(), a.investigations(), a.preference(), a.quality())
	section("Evaluations and suggestions", a.questionSet(), a.evaluation(), a.suggestion())
	section("The language model", a.llm())
	section("Accounts and domains", a.login(), a.logout(), a.whoami(), a.console(), a.signIn(), a.account(), a.person(), a.agent(), a.tokens(), a.domain(), a.role(), a.contract(), a.asset())
	root.AddCommand(a.call(), a.version(), exitCodesTopic(), guard())

	visit(root, func(command *cobra.Command) {
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			if settings.Marked(flag) && !slices.Contains(a.settings, flag.Name) {
				a.settings = append(a.settings, flag.Name)
			}
		})
	})
	return root
}

func visit(command *cobra.Command, use func(*cobra.Command)) {
	use(command)
	for _, child := range command.Commands() {
		visit(child, use)
	}
}

// command starts a command. Its example is one or more lines.
func command(use, short, example string) *cobra.Command {
	cmd := &cobra.Command{
		Use: use, Short: strings.TrimSuffix(short, "."), Args: noArguments, ValidArgsFunction: cobra.NoFileCompletions,
		Example: "  " + strings.ReplaceAll(strings.TrimSpace(example), "\n", "\n  "),
	}
	cmd.Flags().SortFlags = false
	return cmd
}

// group is a noun, whose verbs are its children.
func group(use, short, example string, children ...*cobra.Command) *cobra.Command {
	cmd := command(use, short, example)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	// Flags after a misspelled verb are not what is wrong.
	cmd.FParseErrWhitelist.UnknownFlags = true
	cmd.AddCommand(children...)
	return cmd
}

func noArguments(cmd *cobra.Command, args []string) error {
	var verbs []string
	for _, child := range cmd.Commands() {
		if child.IsAvailableCommand() {
			verbs = append(verbs, child.Name())
		}
	}
	switch {
	case len(args) == 0:
		return nil
	case len(verbs) == 0:
		return fmt.Errorf("%q takes no arguments, and got %q", cmd.CommandPath(), args[0])
	}
	return fmt.Errorf("there is no command %q: the nearest is %q", cmd.CommandPath()+" "+args[0], contracts.Nearest(args[0], verbs))
}

// arguments accepts from fewest to most.
func arguments(fewest, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < fewest || len(args) > most {
			return fmt.Errorf("got %d arguments: write %q", len(args), usageOf(cmd))
		}
		return nil
	}
}

func usageOf(cmd *cobra.Command) string { return cmd.Parent().CommandPath() + " " + cmd.Use }

func suggestFlag(cmd *cobra.Command, err error) error {
	name, unknown := strings.CutPrefix(err.Error(), "unknown flag: --")
	if !unknown {
		return err
	}
	var known []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { known = append(known, flag.Name) })
	return fmt.Errorf("there is no flag --%s: the nearest is --%s", name, contracts.Nearest(name, known))
}

// addSettings gives a command flags that the environment and the file can set too.
func addSettings(cmd *cobra.Command, define func(*pflag.FlagSet)) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SortFlags = false
	define(flags)
	settings.Mark(flags)
	cmd.Flags().AddFlagSet(flags)
}
