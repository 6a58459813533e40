package main

import (
	"encoding/json"
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/moot/moot/cmd/moot/internal/demo"
	"github.com/moot/moot/cmd/moot/internal/procs"
)

func (a *app) demo() *cobra.Command {
	cmd := command("demo [FOLDER]", "Watch three nodes and their agents survive a killed leader", "moot demo\nmoot demo ~/notes --json")
	cmd.Long = cmd.Short + `.

The nodes are real processes, on free loopback ports and in a temporary folder that is removed at the end. The
agents checksum the files of FOLDER, by default the current one, which is only read. The exit code is 1 if a
task was lost or done twice.`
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
		return a.runDemo(folder)
	}
	return a.withJSON(cmd)
}

func (a *app) runDemo(folder string) error {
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
	counts, err := demo.Run(ctx, watch, folder, tell)
	if counts.Submitted == 0 {
		return err
	}
	tell("")
	tell("submitted %d, done %d, lost %d, done twice %d", counts.Submitted, counts.Done, counts.Lost, counts.DoneTwice)
	if a.json {
		text, _ := json.Marshal(counts) // it has only numbers
		a.screen.JSON(text)
	}
	if counts.Lost > 0 || counts.DoneTwice > 0 {
		return exitError{exitFailure, errors.Join(errors.New("the swarm broke its promise: please report this"), err)}
	}
	return err
}
