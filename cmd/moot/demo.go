package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/moot/moot/cmd/moot/internal/demo"
	"github.com/moot/moot/cmd/moot/internal/procs"
	"github.com/moot/moot/cmd/moot/internal/screen"
)

func (a *app) demo() *cobra.Command {
	cmd := command("demo [FOLDER]", "Watch three nodes survive a killed leader, then look around their console", "moot demo\nmoot demo ~/notes --stay --json")
	cmd.Long = cmd.Short + `.

The nodes are real processes, on free loopback ports and in a temporary folder that is removed at the end. The
agents checksum the files of FOLDER, by default the current one, which is only read. The exit code is 1 if a
task was lost or done twice.

Then the killed node comes back, the swarm is filled with the day of a made-up shop, and you get a one-use
sign-in link to the console. At a terminal the swarm stays up until Ctrl-C, and Enter gives another link.`
	stay := cmd.Flags().Bool("stay", false, "Keep the swarm up until interrupted. At a terminal that is the default.")
	cmd.Args = arguments(0, 1)
	cmd.ValidArgsFunction = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		folder, err := filepath.Abs(append(args, ".")[0])
		if err == nil {
			folder, err = filepath.EvalSymlinks(folder)
		}
		if err != nil {
			return invalid("the folder cannot be read: %w", err)
		}
		if !cmd.Flags().Changed("stay") {
			*stay = a.isInteractive()
		}
		return a.runDemo(folder, *stay)
	}
	return a.withJSON(cmd)
}

func (a *app) isInteractive() bool {
	return screen.IsTerminal(os.Stdin) && screen.IsTerminal(a.screen.Out)
}

func (a *app) runDemo(folder string, stay bool) error {
	// Under "moot demo | head" the nodes' folder still has to be removed.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := a.interruptible(false)
	defer stop()
	watch, err := procs.NewWatch(guardName)
	if err != nil {
		return err
	}
	defer watch.Close()
	tell := a.screen.Line
	if a.json {
		tell = a.screen.Remark
	}
	d, err := demo.New(watch, tell)
	if err != nil {
		return err
	}
	defer d.Close()
	counts, err := d.Play(ctx, folder)
	if counts.Submitted == 0 {
		return err
	}
	tell("")
	tell("submitted %d, done %d, lost %d, done twice %d", counts.Submitted, counts.Done, counts.Lost, counts.DoneTwice)
	if counts.Lost > 0 || counts.DoneTwice > 0 {
		err = exitError{exitFailure, errors.Join(errors.New("the swarm broke its promise: please report this"), err)}
	}
	outcome := struct {
		demo.Counts
		Link string `json:"link,omitempty"`
	}{Counts: counts}
	if err == nil {
		outcome.Link, err = d.Furnish(ctx)
	}
	if a.json {
		text, _ := json.Marshal(outcome) // it has only numbers and a string
		a.screen.JSON(text)
	}
	switch {
	case err != nil:
		return err
	case !stay:
		tell(`The swarm ends now, and that link with it. "moot demo --stay" keeps it up until interrupted.`)
		return nil
	case !screen.IsTerminal(os.Stdin):
		tell("The swarm stays up until it is interrupted.")
		return d.Stay(ctx, nil)
	}
	tell("The swarm stays up until Ctrl-C. Press Enter for another link.")
	return d.Stay(ctx, func(ctx context.Context) bool {
		_, err := readAnswer(ctx)
		return err == nil
	})
}
