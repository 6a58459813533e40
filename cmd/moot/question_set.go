package main

import (
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/moot/moot/cmd/moot/internal/screen"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/internal/questions"
)

func (a *app) questionSet() *cobra.Command {
	sets := group("question-set", "Keep questions with their expected answers, for evaluations", "moot question-set put basics questions.csv\nmoot question-set confirm basics",
		a.putQuestionSet(),
		operation(a, contracts.QuestionSetConfirm, verb{"confirm NAME", "name", "moot question-set confirm basics"}, a.showQuestionSet),
		operation(a, contracts.QuestionSetGet, verb{"get NAME", "name", "moot question-set get basics"}, a.showQuestionSet),
		operation(a, contracts.QuestionSetList, verb{"list", "", "moot question-set list"},
			table(a, "NAME VERSION QUESTIONS CONFIRMED_BY", func(s contracts.QuestionSet) []string {
				return []string{s.Name, count(s.Version), count(s.Count), s.ConfirmedBy}
			})),
		operation(a, contracts.QuestionSetDelete, verb{"delete NAME", "name", "moot question-set delete basics"}, func(contracts.Empty) {}),
	)
	sets.Aliases = []string{"question_set"}
	return sets
}

func (a *app) putQuestionSet() *cobra.Command {
	call := a.define(contracts.QuestionSetPut.Operation, verb{"put NAME FILE", "name", "moot question-set put basics questions.csv"})
	call.Long += `
  FILE: a table with the columns question and expected, and maybe table and decline; or JSON; or a question on each line. - is standard input.`
	call.RunE = func(_ *cobra.Command, args []string) error {
		if field := call.input.field("questions"); len(field.texts) == 0 {
			if len(args) < 2 {
				return invalid("FILE is missing: write %q", usageOf(call.Command))
			}
			data, err := readQuestions(args[len(args)-1])
			if err != nil {
				return invalid("%s: %w (nothing was stored)", args[len(args)-1], err)
			}
			field.texts, args = []string{string(data)}, args[:len(args)-1]
		}
		return perform(a, call, args, func(out contracts.OneQuestionSet) {
			if a.showQuestionSet(out); !out.QuestionSet.Confirmed {
				a.screen.Remark("It is not run until a person confirms it: moot question-set confirm %s", shellWord(out.QuestionSet.Name))
			}
		})
	}
	return a.asClient(a.withJSON(call.Command))
}

func readQuestions(path string) ([]byte, error) {
	if path != "-" {
		path = "@" + path
	}
	text, err := readArgument(path)
	if err != nil {
		return nil, err
	}
	all, err := questions.Read(text)
	if err != nil {
		return nil, err
	}
	return json.Marshal(all)
}

func (a *app) showQuestionSet(out contracts.OneQuestionSet) {
	s := out.QuestionSet
	a.screen.Fields("name", s.Name, "version", count(s.Version), "confirmed", yesNo(s.Confirmed), "confirmed by", s.ConfirmedBy)
	a.screen.Line("")
	table(a, "QUESTION EXPECTED", func(q contracts.SetQuestion) []string {
		switch {
		case q.Decline:
			return []string{q.Text, "a decline"}
		case q.Taken:
			return []string{q.Text, screen.Shorten(string(q.Expected)) + " (taken at confirmation)"}
		case q.Open() && s.Confirmed:
			return []string{q.Text, "any answer (there was none to take)"}
		case q.Open():
			return []string{q.Text, "the answer at confirmation"}
		}
		return []string{q.Text, screen.Shorten(string(q.Expected))}
	})(contracts.Page[contracts.SetQuestion]{Items: s.Questions})
	if out.Result != nil {
		a.screen.Line("")
		if a.showOutcome(contracts.OneResult{Result: *out.Result}); out.Result.Reason != "" {
			a.screen.Remark("Its first run has no report: %s", screen.Escape(out.Result.Reason))
		}
	}
}
