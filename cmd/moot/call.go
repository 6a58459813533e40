package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

func (a *app) call() *cobra.Command {
	var write writeFlags
	cmd := command("call OP [JSON]", "Call any operation, with its input and output as JSON", `
moot call swarm.status
moot call task.submit '{"request_type":"review"}'
moot call state.put @input.json`)
	cmd.Long = cmd.Short + "." + jsonSources + "\nThe node judges the input, so this also reaches the operations of a newer release."
	cmd.Args = arguments(1, 2)
	cmd.ValidArgsFunction = func(_ *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
		for _, op := range contracts.Operations() {
			if len(args) == 0 {
				names = append(names, cobra.CompletionWithDesc(op.Name(), op.Help()))
			}
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
	write.define(cmd.Flags(), true)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		input, err := readJSON(append(args, "{}")[1])
		if err != nil {
			return invalid("%w", err)
		}
		if op, unknown := contracts.Lookup(args[0]); unknown == nil && op.Writes() && !op.SwarmWide() {
			if err := write.inherit(cmd); err != nil {
				return err
			}
		}
		if args[0] == contracts.ApprovalDecide.Name() && !a.tokenNamed() {
			return needsNamedToken()
		}
		return a.connected(cmd, func(ctx context.Context, c *client.Client) error {
			output, err := c.Call(ctx, args[0], input, write.options()...)
			if err == nil {
				a.screen.JSON(output)
			}
			return err
		})
	}
	return a.asClient(a.withJSON(cmd))
}
