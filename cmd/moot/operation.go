package main

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/moot/moot/client"
	"github.com/moot/moot/cmd/moot/internal/screen"
	"github.com/moot/moot/contracts"
)

// operationKey is the annotation that names the operation of a command.
const operationKey = "operation"

const jsonSources = " @FILE reads it from a file, and - from standard input."

// verb is how an operation looks on the command line. The rest comes from its declaration.
type verb struct {
	use        string
	positional string // the fields that the arguments fill, space separated
	example    string
}

// invocation is an operation's command, with what its flags collect.
type invocation struct {
	*cobra.Command
	input *input
	write writeFlags
	all   bool
}

func (a *app) define(op *contracts.Operation, v verb) *invocation {
	call := &invocation{Command: command(v.use, op.Help(), v.example)}
	call.Args, call.Annotations = cobra.ArbitraryArgs, map[string]string{operationKey: op.Name()}
	if _, own, _ := strings.Cut(op.Name(), "."); own != call.Name() && strings.ReplaceAll(own, "_", "-") == call.Name() {
		call.Aliases = []string{own}
	}
	call.input = defineInput(call.Command, op, strings.Fields(v.positional))
	call.Long = op.Help()
	for i, name := range call.input.positional {
		if i == 0 {
			call.Long += "\n"
		}
		call.Long += fmt.Sprintf("\n  %s: %s", strings.Trim(strings.Fields(v.use)[i+1], "[]."), call.Flag(call.input.field(name).flagName()).Usage)
		if call.input.field(name).kind == "json" {
			call.Long += jsonSources
		}
	}
	if op.Writes() && !op.Recorded() {
		call.write.define(call.Flags(), call.fenced())
	}
	if call.input.field("after") != nil && !op.Streams() {
		call.Flags().BoolVar(&call.all, "all", false, "go on to the last page; with --json each is a line")
	}
	return call
}

// fenced reports that --fence is a condition on the write, and not one of its fields.
func (call *invocation) fenced() bool {
	op := call.input.op
	return op.Writes() && !op.Recorded() && !op.SwarmWide() && call.input.field("fence") == nil
}

func (call *invocation) prepare(args []string) error {
	if err := call.input.take(call.Command, args); err != nil || !call.fenced() {
		return err
	}
	return call.write.inherit(call.Command)
}

// operation makes the command of op. show prints its output for people.
func operation[In, Out any](a *app, op contracts.Op[In, Out], v verb, show func(Out)) *cobra.Command {
	call := a.define(op.Operation, v)
	call.RunE = func(_ *cobra.Command, args []string) error { return perform(a, call, args, show) }
	return a.asClient(a.withJSON(call.Command))
}

func perform[Out any](a *app, call *invocation, args []string, show func(Out)) error {
	if err := call.prepare(args); err != nil {
		return err
	}
	input, _, err := call.input.encode()
	if err != nil {
		return err
	}
	return a.connected(call.Command, func(ctx context.Context, c *client.Client) error {
		for {
			output, err := c.Call(ctx, call.input.op.Name(), input, call.write.options()...)
			if err == nil {
				err = present(a, output, show)
			}
			after := call.input.field("after")
			if err != nil || after == nil {
				return err
			}
			var page struct{ Next string }
			if err := json.Unmarshal(output, &page); err != nil || page.Next == "" {
				return err
			}
			if !call.all {
				if !a.json {
					a.screen.Remark("There is more: add --all, or --after %s", shellWord(page.Next))
				}
				return nil
			}
			after.texts = []string{page.Next}
			if input, _, err = call.input.encode(); err != nil {
				return err
			}
		}
	})
}

func present[Out any](a *app, output json.RawMessage, show func(Out)) error {
	if a.json {
		a.screen.JSON(output)
		return a.screen.Failure()
	}
	var out Out
	if err := json.Unmarshal(output, &out); err != nil {
		return fmt.Errorf("the answer cannot be read (%w): see it with --json", err)
	}
	show(out)
	return a.screen.Failure()
}

// table prints a page under a header, whose names are space separated.
func table[Item any](a *app, header string, row func(Item) []string) func(contracts.Page[Item]) {
	return func(page contracts.Page[Item]) {
		rows := [][]string{strings.Fields(header)}
		for _, item := range page.Items {
			rows = append(rows, row(item))
		}
		a.screen.Table(rows)
	}
}

func (a *app) warn(warnings []string) {
	for _, warning := range warnings {
		a.screen.Remark("warning: %s", screen.Escape(warning))
	}
}

func moment(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

// count leaves out a zero.
func count[N int | uint64](n N) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprint(n)
}

func yesNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}

// shellWord quotes text for a command that the user may paste.
func shellWord(text string) string {
	plain := !slices.ContainsFunc([]byte(text), func(c byte) bool {
		return (c|0x20 < 'a' || c|0x20 > 'z') && (c < '0' || c > '9') && !strings.ContainsRune("-_.,/:@=", rune(c))
	})
	if plain && text != "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
