package main

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/spf13/cobra"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// errand defines the command of an operation that may wait for a built-in agent.
// It fails if the agent's result is not ok, or if judge, which may be nil, says so.
func errand[Out any](a *app, op *contracts.Operation, v verb, show func(Out), judge func(contracts.Result) error) *invocation {
	call := a.define(op, v)
	call.RunE = func(_ *cobra.Command, args []string) error {
		if err := call.prepare(args); err != nil {
			return err
		}
		input, _, err := call.input.encode()
		if err != nil {
			return err
		}
		return a.connected(call.Command, func(ctx context.Context, c *client.Client) error {
			output, err := c.Call(ctx, op.Name(), input, call.write.options()...)
			if err != nil {
				return err
			}
			var out struct{ Result *contracts.Result }
			switch err := errors.Join(json.Unmarshal(output, &out), present(a, output, show)); {
			case err != nil || out.Result == nil:
				return err
			case out.Result.ResultStatus != contracts.ResultOK:
				return exitError{exitTaskFailed, errors.New(out.Result.Reason)}
			case judge != nil:
				return judge(*out.Result)
			}
			return nil
		})
	}
	return call
}

// refusable is the whole command of an errand that needs no flag of its own.
func refusable[Out any](a *app, op *contracts.Operation, v verb, show func(Out)) *cobra.Command {
	return a.asClient(a.withJSON(errand(a, op, v, show, nil).Command))
}
