package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/moot/moot/client"
	"github.com/moot/moot/cmd/moot/internal/screen"
	"github.com/moot/moot/contracts"
)

const (
	talkCommands = "/steps, /evidence, /right, /wrong, /new and /quit"
	// A reply to a choice that has this many words, and is no option, is the next question.
	questionWords = 3
	evidenceShown = 20
)

// talk is one run of a command that shows answers.
type talk struct {
	*app
	write    *writeFlags
	steps    bool
	terminal bool
	lines    *bufio.Scanner

	last   contracts.OneResult
	answer contracts.QueryAnswer
}

func (a *app) newTalk(call *invocation) *talk {
	t := &talk{app: a, write: &call.write, terminal: screen.IsTerminal(os.Stdin) && screen.IsTerminal(a.screen.Err)}
	call.Flags().BoolVar(&t.steps, "steps", false, "also print how the answer was calculated")
	return t
}

// converse asks each line of the input in one thread. From a pipe it ends with
// the code of the last question that got no whole answer.
func (t *talk) converse(ctx context.Context, c *client.Client, in contracts.AskQuestion) error {
	if t.terminal {
		t.screen.Remark("Ask about the tables of %q. There are also %s.", c.Domain(), talkCommands)
	}
	var (
		outcome error
		line    string
	)
	for {
		var err error
		if line == "" {
			line, err = t.read(ctx, "> ")
		}
		command, correction, _ := strings.Cut(line, " ")
		command = strings.ToLower(command)
		switch said := strings.ToLower(line); {
		case err != nil || said == "":
		case said == "/quit" || said == "quit" || said == "exit":
			err = io.EOF
		case said == "/new":
			in.ThreadID, line = "", ""
		case command == "/right" || command == "/wrong":
			line, err = "", t.judge(ctx, c, contracts.Judgement(command[1:]), correction)
		case said[0] == '/':
			line, err = "", t.explain(ctx, c, said)
		default:
			in.Text = line
			if line, err = t.turn(ctx, c, in); err == nil {
				in.ThreadID, outcome = cmp.Or(t.answer.ThreadID, in.ThreadID), cmp.Or(t.outcome(), outcome)
			}
		}
		switch code := exitCodeOf(err); {
		case err == nil:
		case errors.Is(err, io.EOF) && t.terminal:
			return nil
		case errors.Is(err, io.EOF):
			return outcome
		case errors.As(err, new(*contracts.Error)) && (code == exitInvalid || code == exitConflict || t.terminal):
			t.screen.Remark("moot: %v", err)
			outcome = exitError{code: code}
		default:
			return err
		}
	}
}

// turn asks one question to its end. It gives the next if that came in place of a choice.
func (t *talk) turn(ctx context.Context, c *client.Client, in contracts.AskQuestion) (next string, err error) {
	input, err := json.Marshal(in)
	if err != nil {
		return "", err
	}
	output, err := c.Call(ctx, contracts.QuestionAsk.Name(), input, t.write.options()...)
	if err == nil {
		err = t.take(output)
	}
	if err != nil {
		return "", err
	}
	if next, err = t.settle(ctx, c); err == nil && t.last.State != contracts.TaskDone {
		t.showNextSteps()
	}
	return next, err
}

// settle answers the last question's choices, until there is none or one is left open.
func (t *talk) settle(ctx context.Context, c *client.Client) (next string, err error) {
	for t.last.State == contracts.TaskWaiting {
		options, id := t.answer.Options, t.last.Result.RequestID
		line, err := t.read(ctx, "Its number, or Enter for none: ")
		if errors.Is(err, io.EOF) {
			return "", nil
		}
		i := pick(options, line)
		switch {
		case err != nil || line == "":
			return "", err
		case i < 0 && (line[0] == '/' || len(strings.Fields(line)) >= questionWords):
			return line, nil
		case i < 0:
			t.screen.Remark("%q is not on offer: give a number from 1 to %d.", line, len(options))
			continue
		}
		answer, _ := json.Marshal(options[i]) // a string always can be
		if _, err := c.ChoiceAnswer(ctx, contracts.AnswerChoice{RequestID: id, Answer: answer}, t.write.options()[1:]...); err != nil {
			return "", err
		}
		input, _ := json.Marshal(contracts.GetQuestion{RequestID: id, Wait: contracts.Duration(contracts.MaxWait)})
		output, err := c.Call(ctx, contracts.QuestionGet.Name(), input)
		if err == nil {
			err = t.take(output)
		}
		if err != nil {
			return "", err
		}
	}
	return "", nil
}

// pick finds an option by its number or its text, or gives -1.
func pick(options []string, reply string) int {
	if n, err := strconv.Atoi(strings.TrimRight(reply, ").")); err == nil && n >= 1 && n <= len(options) {
		return n - 1
	}
	if i := slices.Index(options, reply); i >= 0 {
		return i
	}
	return slices.IndexFunc(options, func(option string) bool { return strings.EqualFold(option, reply) })
}

func (t *talk) explain(ctx context.Context, c *client.Client, command string) error {
	switch {
	case command != "/steps" && command != "/evidence":
		t.screen.Remark("Type a question, or one of %s.", talkCommands)
	case t.answer.Plan == nil:
		t.screen.Remark("There is no answer to explain.")
	case command == "/steps":
		t.showSteps()
	default:
		id := t.last.Result.RequestID
		page, err := c.EvidenceGet(ctx, contracts.GetEvidence{RequestID: id, Limit: evidenceShown})
		if errors.Is(err, contracts.ErrDenied) {
			t.screen.Remark("Your role is not shown evidence.")
			return nil
		} else if err != nil {
			return err
		}
		if t.showSourceRows(page); page.Next != "" {
			t.screen.Remark("There is more: moot evidence get %s --all", shellWord(id))
		}
	}
	return nil
}

// read gives the next line without the space around it. A read cannot be
// interrupted, so after a signal its goroutine ends with the process.
func (t *talk) read(ctx context.Context, prompt string) (string, error) {
	if t.lines == nil {
		input, err := openText("-")
		if err != nil {
			return "", err
		}
		if t.terminal { // where waiting for a byte order mark would swallow a short line
			input = os.Stdin
		}
		t.lines = bufio.NewScanner(input)
		t.lines.Buffer(nil, contracts.MaxPayloadBytes)
	}
	if t.terminal {
		fmt.Fprint(t.screen.Err, prompt)
	}
	more := make(chan bool, 1)
	go func() { more <- t.lines.Scan() }()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case ok := <-more:
		if ok {
			return strings.TrimSpace(t.lines.Text()), nil
		}
	}
	if err := t.lines.Err(); err != nil {
		return "", invalid("the questions cannot be read (%w): give one on each line", err)
	}
	return "", io.EOF
}
