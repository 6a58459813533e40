package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/moot/moot"
	"github.com/moot/moot/client"
	"github.com/moot/moot/cmd/moot/internal/screen"
	"github.com/moot/moot/contracts"
)

const incarnationHelp = `The result is a new incarnation of the swarm, with one voter, for "moot node" to run. Members of the old one cannot
talk to it: stop them, and join their machines again with empty folders. The CA and the tokens still work, and
owner.token has a new one for the owner. All leases and invites end, and fences jump to the time in microseconds,
so this machine's clock must be right.`

func (a *app) backup() *cobra.Command {
	cmd := command("backup FILE", "Save all of a running swarm's data to a new file", `
moot backup monday.moot
moot backup - | age -r "$RECIPIENT" > monday.moot.age`)
	cmd.Long = cmd.Short + `.

It has all that was acknowledged before the command began. Any node serves it, to a server admin. FILE appears only
when it is whole and checked, and never replaces a file; - is standard output.

A backup holds the swarm's secret and is not encrypted. Whoever reads it has all the data, and can join the swarm.`
	cmd.Args, cmd.ValidArgsFunction = arguments(1, 1), nil
	cmd.Annotations = map[string]string{operationKey: contracts.SwarmBackup.Name()}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		path := args[0]
		switch _, err := os.Lstat(path); {
		case path == "":
			return invalid("FILE is empty: name the file to write")
		case path == "-" && (a.json || screen.IsTerminal(a.screen.Out)):
			return invalid("a backup is neither text nor JSON: name a file, or pipe it to a program")
		case path != "-" && err == nil:
			return exitError{exitConflict, errors.New(path + " exists, and a backup replaces nothing: give a new name, or delete it")}
		}
		return a.connected(cmd, func(ctx context.Context, c *client.Client) error { return a.saveBackup(ctx, c, path) })
	}
	return a.asClient(a.withJSON(cmd))
}

func (a *app) saveBackup(ctx context.Context, c *client.Client, path string) error {
	stream, err := c.SwarmBackup(ctx, contracts.Empty{})
	if err != nil {
		return err
	}
	defer stream.Close()
	if path == "-" {
		_, err := moot.CheckBackup(io.TeeReader(stream, a.screen.Out))
		return err
	}
	saved, err := moot.SaveBackup(path, stream)
	if err != nil {
		return err
	}
	return tell(a, saved, func() {
		a.screen.Line("Saved and checked %s: the swarm at log entry %d.", path, saved.Index)
		a.screen.Remark("It holds the swarm's secret and is not encrypted: keep it as you would a private key.")
	})
}

// tell prints the outcome of a command that is no operation's.
func tell[Outcome any](a *app, outcome Outcome, show func()) error {
	if !a.json {
		show()
		return nil
	}
	text, err := json.Marshal(outcome)
	a.screen.JSON(text)
	return err
}

// onFolder makes a command that works on a data folder itself. It has no
// default, since what it does is not for a folder that nobody named.
func (a *app) onFolder(cmd *cobra.Command, usage string, run func(ctx context.Context, dataDir string, args []string) error) *cobra.Command {
	var dataDir string
	addSettings(cmd, func(flags *pflag.FlagSet) { flags.StringVar(&dataDir, "data", "", usage) })
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if usual, _ := moot.DefaultDataDir(); dataDir == "" {
			return invalid(`--data is missing: name the data folder; that of a plain "moot node" is %s`, usual)
		}
		ctx, stop := a.interruptible(true)
		defer stop()
		return run(ctx, dataDir, args)
	}
	return a.withJSON(cmd)
}

func (a *app) restore() *cobra.Command {
	cmd := command("restore FILE --data DIR", "Make a new swarm of one from a backup", `
moot restore monday.moot --data /var/lib/moot
age -d -i key monday.moot.age | moot restore - --data /var/lib/moot`)
	cmd.Long = cmd.Short + ".\n\nDIR must be missing or empty, and - is standard input. What happened after the backup is lost, revocations too.\n\n" + incarnationHelp
	cmd.Args, cmd.ValidArgsFunction = arguments(1, 1), nil
	return a.onFolder(cmd, "the `folder` to restore into", func(ctx context.Context, dataDir string, args []string) (err error) {
		source := os.Stdin
		if args[0] != "-" {
			if source, err = os.Open(args[0]); errors.Is(err, fs.ErrNotExist) {
				return invalid(`there is no file %s: give one that "moot backup" wrote`, args[0])
			} else if err != nil {
				return err
			}
			defer source.Close()
		}
		made, err := moot.Restore(ctx, source, dataDir)
		if err != nil {
			return err
		}
		return a.showIncarnation("Restored", made)
	})
}

func (a *app) recover() *cobra.Command {
	var dryRun bool
	cmd := command("recover --data DIR", "Make a new swarm of one from a member, when the quorum is lost for good", `
moot recover --data /var/lib/moot --dry-run
moot recover --data /var/lib/moot`)
	cmd.Long = cmd.Short + `.

Stop every member that is left, and run this with --dry-run on each. Recover only the best: the one with the highest
term and, among those, the highest index. It takes over that member's whole log, whose last writes may never have been
acknowledged. What only the lost members had is lost. The folder as it was is kept inside DIR.

` + incarnationHelp
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only print the term and the index at which the member's log ends")
	return a.onFolder(cmd, "the data `folder` of a stopped member", func(ctx context.Context, dataDir string, _ []string) error {
		if dryRun {
			found, err := moot.Examine(dataDir)
			if err != nil {
				return err
			}
			return tell(a, found, func() {
				a.screen.Fields("term", count(found.Term), "index", count(found.Index))
				a.screen.Remark("Recover the member with the highest term and, among those, the highest index.")
			})
		}
		made, err := moot.Recover(ctx, dataDir)
		if err != nil {
			return err
		}
		return a.showIncarnation("Recovered", made)
	})
}

func (a *app) showIncarnation(done string, made moot.Incarnation) error {
	return tell(a, made, func() {
		a.warn(made.Warnings)
		a.screen.Line("%s the swarm at log entry %d, as a new incarnation with one voter.", done, made.Index)
		if made.Kept != "" {
			a.screen.Line("The folder as it was is in %s: delete that once all is well.", made.Kept)
		}
		a.screen.Line("The owner has a new token, in %s.", filepath.Join(made.DataDir, "owner.token"))
		a.screen.Line(`Stop all members from before, and run "moot node --data %s" with this machine's usual settings.`, shellWord(made.DataDir))
		a.screen.Line(`Then the others join with empty folders: by their --peers and --secret-file, or by "moot invite".`)
	})
}

func (a *app) replaceOwnerToken() *cobra.Command {
	cmd := command("replace-owner --data DIR", "Replace a lost owner's token, with a member's data folder", "moot token replace-owner --data /var/lib/moot")
	cmd.Long = cmd.Short + `.

It needs no token, but a swarm that runs and has a quorum. All the tokens of the account "owner" end, and the new one
goes into owner.token in DIR. Other accounts and their tokens stay, also those that the lost token made.`
	return a.onFolder(cmd, "the data `folder` of any member, which may be running", func(ctx context.Context, dataDir string, _ []string) error {
		token, err := moot.ReplaceOwnerToken(ctx, dataDir)
		if err != nil {
			return err
		}
		return tell(a, map[string]string{"token": token}, func() {
			a.screen.Line("The owner's old tokens have ended. The new one is in %s.", filepath.Join(dataDir, "owner.token"))
		})
	})
}
