package main

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moot/moot/contracts"
)

func (a *app) choice() *cobra.Command {
	return group("choice", "List and answer the questions of tasks", "moot choice list",
		operation(a, contracts.ChoiceList, verb{"list", "", "moot choice list"},
			table(a, "TASK TYPE QUESTION OPTIONS", func(c contracts.Choice) []string {
				var options []string
				for _, option := range c.Options {
					options = append(options, string(option))
				}
				return []string{c.RequestID, c.RequestType, c.Question, strings.Join(options, " ")}
			})),
		a.choiceAnswer(),
	)
}

func (a *app) choiceAnswer() *cobra.Command {
	call := a.define(contracts.ChoiceAnswer.Operation, verb{"answer ID ANSWER", "request_id answer", "moot choice answer pr-7 yes\nmoot choice answer pr-7 '{\"year\":2024}'"})
	call.Long = strings.TrimSuffix(call.Long, jsonSources) + " What is not JSON is taken as text."
	answer := call.input.field("answer")
	answer.orText = true
	show := func(out contracts.OneTask) { a.showTask(out.Task) }
	call.RunE = func(_ *cobra.Command, args []string) error {
		err := perform(a, call, args, show)
		if !errors.Is(err, contracts.ErrInvalid) || call.write.key != "" || len(answer.texts) == 0 {
			return err
		}
		// The shell has taken the quotes off an option such as "2024".
		if text := answer.texts[0]; json.Valid([]byte(text)) && !strings.ContainsAny(text, `"[{`) {
			answer.texts[0] = strconv.Quote(text)
			return perform(a, call, nil, show)
		}
		return err
	}
	return a.asClient(a.withJSON(call.Command))
}
