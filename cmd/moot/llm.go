package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moot/moot/contracts"
)

const apiKeyVariable = "MOOT_LLM_API_KEY"

func (a *app) llm() *cobra.Command {
	return group("llm", "Let a language model draft plans and sentences", "moot llm get-policy",
		a.llmSetPolicy(),
		operation(a, contracts.LLMGetPolicy, verb{"get-policy", "", "moot llm get-policy"}, a.showLLM),
		operation(a, contracts.LLMClearPolicy, verb{"clear-policy", "", "moot llm clear-policy"}, a.showLLM),
	)
}

func (a *app) llmSetPolicy() *cobra.Command {
	call := a.define(contracts.LLMSetPolicy.Operation, verb{"set-policy", "", `
moot llm set-policy --url https://api.example.com/v1 --model small --api-key @key.txt --egress column_names --monthly-cap 20 --input-price 0.15 --output-price 0.6`})
	call.Flag("api-key").Usage = "Where the key is: @FILE, - for standard input, or env for " + apiKeyVariable +
		". If it is left out, the stored key is kept as long as the url stays the same."
	call.RunE = func(_ *cobra.Command, args []string) (err error) {
		if key := call.input.field("api_key"); len(key.texts) > 0 {
			if key.texts[0], err = readAPIKey(key.texts[0]); err != nil {
				return err
			}
		} else if os.Getenv(apiKeyVariable) != "" && !call.Flag("drop-api-key").Changed {
			a.screen.Remark("%s is set, and is sent only with --api-key env", apiKeyVariable)
		}
		return perform(a, call, args, a.showLLM)
	}
	return a.asClient(a.withJSON(call.Command))
}

// readAPIKey takes the environment only when told to, so that a key which was
// left there never goes to a new URL by accident.
func readAPIKey(source string) (string, error) {
	key := os.Getenv(apiKeyVariable)
	if source != "env" {
		if source != "-" && !strings.HasPrefix(source, "@") {
			return "", invalid("other users can read a command line, so --api-key does not take the key itself: give @FILE, - for standard input, or env for %s", apiKeyVariable)
		}
		text, err := readArgument(source)
		if err != nil {
			return "", err
		}
		key = string(text)
	}
	if key = strings.TrimSpace(strings.ToValidUTF8(key, "\uFFFD")); key == "" {
		return "", invalid("the API key is empty: put it in the file, in standard input or in %s, or leave --api-key out", apiKeyVariable)
	}
	return key, nil
}

func (a *app) showLLM(out contracts.LLMStatus) {
	p, s := out.Policy, out.Spending
	spent := fmt.Sprintf("%s in %s", s.Spent, s.Month)
	if s.Reserved != "0" {
		spent += fmt.Sprintf(", of which %s is reserved", s.Reserved)
	}
	if p == nil {
		a.screen.Line(`The domain has no language model, and needs none: an admin can add one with "moot llm set-policy".`)
		if s.Calls > 0 {
			a.screen.Fields("spent", spent)
		}
		return
	}
	failure := cmp.Or(out.LastFailure, &contracts.LLMFailure{})
	a.screen.Fields("url", p.URL, "model", p.Model, "api key", yesNo(p.HasAPIKey), "egress", string(p.Egress),
		"prices", fmt.Sprintf("%s in and %s out, for a million tokens", p.InputPrice, p.OutputPrice),
		"timeout", p.Timeout.String(), "max tokens", fmt.Sprint(p.MaxTokens), "monthly cap", string(p.MonthlyCap),
		"spent", spent, "calls", fmt.Sprint(s.Calls),
		"last failure", strings.TrimSpace(moment(failure.Time)+" "+failure.Reason), "paused until", moment(out.PausedUntil))
	a.warn(out.Warnings)
}
