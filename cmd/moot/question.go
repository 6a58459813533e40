package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

const askHelp = `Ask a question about the domain's tables. It prints the answer, its rows, any notes, and the tier of each
piece of knowledge that it used. The exit code is 0 for an answer, 6 if the question is declined or the
answer is partial, and 7 if a choice is left open.

With no TEXT it is a conversation, at a terminal or from a pipe: each line is a question that may follow on
from the last, or the number of a choice. /steps and /evidence explain the last answer, /right and
/wrong [CORRECTION] give feedback on it, /new forgets what was said, and /quit or Ctrl-D ends it.`

func (a *app) question() *cobra.Command {
	return group("question", "Ask about tables, and read or repeat an answer", "moot question get ID",
		a.ask(),
		a.answering(contracts.QuestionGet.Operation, verb{"get ID", "request_id", "moot question get ID --steps\nmoot question get ID --wait 1m"}),
		a.answering(contracts.QuestionReplay.Operation, verb{"replay ID", "request_id", "moot question replay ID\nmoot question replay ID --on newest"}),
	)
}

func (a *app) ask() *cobra.Command {
	call := a.define(contracts.QuestionAsk.Operation, verb{"ask [TEXT]", "text", `
moot ask "total quantity by product"
moot ask "and in 2024?" --thread ID
moot ask --table orders`})
	text := call.input.field("text")
	call.Long, text.required = askHelp, false
	rename(call, "thread_id", "thread")
	t := a.newTalk(call)
	call.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) > 1 { // typed without quotes
			args = []string{strings.Join(args, " ")}
		}
		if err := call.prepare(args); err != nil {
			return err
		}
		if len(text.texts) > 0 {
			return t.once(call)
		}
		if call.write.key != "" {
			return invalid("--idempotency-key is for one question: give its text, or leave the flag out")
		}
		text.texts = []string{"?"} // so that the other flags are checked before anything is read
		_, in, err := call.input.encode()
		if err != nil {
			return err
		}
		return a.connected(call.Command, func(ctx context.Context, c *client.Client) error {
			return t.converse(ctx, c, *in.(*contracts.AskQuestion))
		})
	}
	return a.asClient(a.withJSON(call.Command))
}

// rename gives a field's flag a shorter name. The longer one still works.
func rename(call *invocation, name, short string) {
	f := call.input.field(name)
	long := call.Flag(f.flagName())
	call.Flags().Var(f, short, long.Usage)
	long.Hidden = true
}

func (a *app) answering(op *contracts.Operation, v verb) *cobra.Command {
	call := a.define(op, v)
	t := a.newTalk(call)
	call.RunE = func(_ *cobra.Command, args []string) error {
		if err := call.prepare(args); err != nil {
			return err
		}
		return t.once(call)
	}
	return a.asClient(a.withJSON(call.Command))
}

// once makes one call. Only at a terminal does it go on to settle a choice.
func (t *talk) once(call *invocation) error {
	input, _, err := call.input.encode()
	if err != nil {
		return err
	}
	return t.connected(call.Command, func(ctx context.Context, c *client.Client) error {
		output, err := c.Call(ctx, call.input.op.Name(), input, t.write.options()...)
		if err == nil {
			err = t.take(output)
		}
		if err == nil && t.terminal && !t.json {
			_, err = t.settle(ctx, c)
		}
		if err != nil {
			return err
		}
		t.showNextSteps()
		return t.outcome()
	})
}

// take shows the output of an operation on a question, and keeps it as the last.
func (t *talk) take(output json.RawMessage) error {
	var (
		out    contracts.OneResult
		answer contracts.QueryAnswer
	)
	err := json.Unmarshal(output, &out)
	if err == nil && len(out.Result.ResultPayload) > 0 {
		err = json.Unmarshal(out.Result.ResultPayload, &answer)
	}
	if err != nil {
		return fmt.Errorf(`the answer cannot be read (%w): use a client of the swarm's release`, err)
	}
	t.last, t.answer = out, answer
	if t.json {
		t.screen.JSON(output)
	} else {
		t.showAnswer()
	}
	return t.screen.Failure()
}

// outcome is nil for a whole answer. What there is to say has been shown.
func (t *talk) outcome() error {
	switch {
	case t.last.State == contracts.TaskWaiting:
		return exitError{code: exitNeedsAnswer}
	case !t.last.State.Finished():
		return exitError{code: exitUnknown}
	case t.last.Result.ResultStatus != contracts.ResultOK:
		return exitError{code: exitTaskFailed}
	}
	return nil
}
