package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/moot/moot/client"
	"github.com/moot/moot/cmd/moot/internal/bulk"
	"github.com/moot/moot/cmd/moot/internal/screen"
	"github.com/moot/moot/cmd/moot/internal/wrap"
	"github.com/moot/moot/contracts"
)

const submitHelp = `

It prints the task's id; with --wait, the result's payload. Under "moot work" the task is a child of the
one that is being worked on.

--needs takes JSON, or pairs such as gpu=2,model=a100: a whole number is a resource, and any other value a label.

--each submits a task for each line of JSON Lines, or each row of CSV as an object of strings by header.
It finds the separator, the encoding and the header by itself, and says what it skips. The whole file is
checked before anything is submitted. A row's id is PREFIX-LINE, where PREFIX is --request-id or made up,
so the same command with the same --request-id submits only what is missing. The output has a line for
each row, in the file's order.`

// submission is the command task submit.
type submission struct {
	*app
	*invocation
	wait optionalWait
	each eachFlags
}

func (a *app) taskSubmit() *cobra.Command {
	s := &submission{app: a, invocation: a.define(contracts.TaskSubmit.Operation, verb{"submit TYPE [JSON]", "request_type request_payload", `
moot task submit review '{"pr":7}' --wait
moot task submit review @request.json --request-id pr-7 --deadline 10m
moot task submit train --needs gpu=2,model=a100 --bidding 2s
moot task submit ship --each orders.csv --wait > results.jsonl`})}
	s.Long += submitHelp
	s.wait.define(s.Flags(), "Wait for the result, and print it. --wait=1h stops waiting after that long, and leaves the task as it is.")
	s.each.define(s.Flags())
	s.RunE = func(_ *cobra.Command, args []string) error { return s.run(args) }
	return a.asClient(a.withJSON(s.Command))
}

func (s *submission) run(args []string) error {
	if err := cmp.Or(s.wait.checkArguments(args), s.prepare(args)); err != nil {
		return err
	}
	if err := spellOutNeeds(s.input.field("needs")); err != nil {
		return err
	}
	// The fence would say the same, but under a lock inside a task it is the lock's.
	if parent, cause := inherited(s.Command, wrap.RequestVariable), s.input.field("cause_ref"); parent != "" && len(cause.texts) == 0 && s.write.fence != 0 {
		cause.texts = []string{parent}
	}
	if s.Flags().Changed("each") {
		return s.runEach()
	}
	for _, name := range eachOnly {
		if s.Flags().Changed(name) {
			return invalid("--%s is about the file of --each: add that, or leave it out", name)
		}
	}
	input, _, err := s.input.encode()
	if err != nil {
		return err
	}
	return s.connected(s.Command, func(ctx context.Context, c *client.Client) error { return s.submitOne(ctx, c, input) })
}

func (s *submission) submitOne(ctx context.Context, c *client.Client, input json.RawMessage) error {
	output, err := c.Call(ctx, contracts.TaskSubmit.Name(), input, s.write.options()...)
	if err != nil {
		return err
	}
	var submitted contracts.Submitted
	if err := json.Unmarshal(output, &submitted); err != nil {
		return err
	}
	id := submitted.Task.Request.RequestID
	if !s.json || s.wait.on {
		s.warn(submitted.Warnings)
	}
	if submitted.Duplicate && !s.json {
		s.screen.Remark("The task %s was there already.", id)
	}
	if !s.wait.on {
		return present(s.app, output, func(contracts.Submitted) { s.screen.Line("%s", id) })
	}
	return s.bounded(ctx, func(ctx context.Context) error {
		task, output, err := bulk.Await(ctx, c, id)
		if err != nil {
			s.screen.Remark("The task goes on: follow it with \"moot task get %s\".", shellWord(id))
			return err
		}
		s.showOutcome(task, output)
		return outcomeOf(task)
	})
}

// bounded applies the limit of --wait.
func (s *submission) bounded(ctx context.Context, wait func(context.Context) error) error {
	if s.wait.limit == forEver {
		return wait(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, s.wait.limit)
	defer cancel()
	err := wait(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		return exitError{exitUnknown, fmt.Errorf("no result within %v", contracts.Duration(s.wait.limit))}
	}
	return err
}

func (s *submission) showOutcome(task contracts.Task, output json.RawMessage) {
	if !s.json {
		output = resultOf(task).ResultPayload
	}
	s.screen.JSON(output)
}

// outcomeOf is nil for a task that ended well.
func outcomeOf(task contracts.Task) error {
	id, result := task.Request.RequestID, resultOf(task)
	switch {
	case task.State == contracts.TaskWaiting:
		question, _ := contracts.ParseQuestion(result.ResultPayload) // the swarm has checked it
		return exitError{exitNeedsAnswer, fmt.Errorf(`the task asks %q: answer with "moot choice answer %s ANSWER"`, question.Question, shellWord(id))}
	case task.State == contracts.TaskCanceled:
		return exitError{exitTaskFailed, fmt.Errorf("the task %s was canceled%s", id, because(task.LastFailure))}
	case result.ResultStatus != contracts.ResultOK:
		return exitError{exitTaskFailed, fmt.Errorf("the task %s ended as %s%s", id, result.ResultStatus, because(result.Reason))}
	}
	return nil
}

func because(reason string) string {
	if reason == "" {
		return ""
	}
	return ": " + screen.Escape(reason)
}
