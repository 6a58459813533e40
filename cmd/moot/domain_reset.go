package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moot/moot/client"
	"github.com/moot/moot/cmd/moot/internal/screen"
	"github.com/moot/moot/contracts"
)

func (a *app) domainReset() *cobra.Command {
	call := a.define(contracts.DomainReset.Operation, verb{"reset", "", `
moot domain reset --domain ops
moot domain reset --domain ops --yes`})
	call.Long += "\n\nIt cannot be undone, so the command asks at the terminal. \"moot domain export\" makes a copy first."
	yes := call.Flags().Bool("yes", false, "do not ask")
	call.RunE = func(cmd *cobra.Command, args []string) error {
		if err := call.prepare(args); err != nil {
			return err
		}
		if !*yes && !screen.IsTerminal(os.Stdin) {
			return invalid("a reset cannot be undone, and there is no terminal to ask at: add --yes")
		}
		if !*yes {
			if err := a.connected(cmd, a.confirmReset); err != nil {
				return err
			}
		}
		return perform(a, call, args, a.showReset)
	}
	return a.asClient(a.withJSON(call.Command))
}

func (a *app) confirmReset(ctx context.Context, c *client.Client) error {
	fmt.Fprintf(a.screen.Err, "This removes all tables, knowledge, schedules and tasks of domain %q, for good. Type its name to go on: ", c.Domain())
	line, err := readAnswer(ctx)
	if errors.Is(err, io.EOF) || err == nil && strings.TrimSpace(line) != c.Domain() {
		return invalid("that is not the domain's name, so nothing was reset")
	}
	return err
}

func (a *app) showReset(out contracts.ResetOutcome) {
	switch {
	case !out.Done:
		a.screen.Line("The reset of domain %s is under way. Until it ends, calls there give overloaded.", out.Name)
	case out.Source == nil:
		a.screen.Line("Domain %s is reset. Nothing had been confirmed, so nothing was kept to carry over.", out.Name)
	default:
		a.screen.Line("Domain %s is reset. What people had confirmed is kept as %s (items: %d).", out.Name, out.Source.Name, out.Source.Items)
		a.screen.Remark("To bring it back where it fits: moot domain choose-carryover %s --domain %s", out.Source.Name, shellWord(out.Name))
	}
}

func (a *app) carryover() []*cobra.Command {
	return []*cobra.Command{
		operation(a, contracts.DomainListCarryover, verb{"list-carryover", "", "moot domain list-carryover"}, a.showSources),
		operation(a, contracts.DomainChooseCarryover, verb{"choose-carryover SOURCE", "source", `
moot domain choose-carryover latest
moot domain choose-carryover none`}, a.showSources),
		operation(a, contracts.DomainGetCarryover, verb{"get-carryover [SOURCE]", "source", "moot domain get-carryover"},
			table(a, "KEY WAS STATUS REASON", func(it contracts.CarriedItem) []string {
				return []string{it.Key, string(it.Tier), string(it.Status), it.Reason}
			})),
	}
}

func (a *app) showSources(out contracts.CarryoverSources) {
	rows := [][]string{{"SOURCE", "ITEMS", "RESET-AT", "RESET-BY", "CHOSEN-BY", "RESTORED"}}
	left := false
	for _, s := range out.Sources {
		row := []string{s.Name, strconv.FormatInt(s.Items, 10), moment(s.ResetAt), s.ResetBy, "", ""}
		if s.Name == out.Chosen {
			row[4], row[5], left = out.ChosenBy, strconv.FormatInt(out.Restored, 10), out.Restored < s.Items
		}
		rows = append(rows, row)
	}
	a.screen.Table(rows)
	switch {
	case out.Chosen == contracts.NoCarryover:
		a.screen.Remark("Nothing is carried over.")
	case left:
		a.screen.Remark(`The rest comes back when a table fits it. "moot domain get-carryover" says why each item has not.`)
	}
}
