package main

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moot/moot/contracts"
)

func (a *app) demand() *cobra.Command {
	show := table(a, "TERM STATUS COUNT QUESTIONS", func(d contracts.Demand) []string {
		return []string{d.Term, string(d.Status), count(d.Count), strings.Join(d.Questions, "; ")}
	})
	return group("demand", "See the unknown terms that people ask for", "moot demand list",
		operation(a, contracts.DemandList, verb{"list", "", "moot demand list --status open"}, show),
		operation(a, contracts.DemandClose, verb{"close TERM", "term", `moot demand close weather --reason "not our business"`}, func(out contracts.OneDemand) {
			show(contracts.Page[contracts.Demand]{Items: []contracts.Demand{out.Demand}})
		}),
	)
}

func (a *app) preference() *cobra.Command {
	return group("preference", "List and forget your remembered choices", "moot preference list",
		operation(a, contracts.PreferenceList, verb{"list", "", "moot preference list"},
			table(a, "ID WORDS OPTION CHOSEN", func(p contracts.Preference) []string {
				return []string{p.ID, p.Words, p.Option, moment(p.ChosenAt)}
			})),
		operation(a, contracts.PreferenceForget, verb{"forget [ID]", "id", "moot preference forget 5d41402abc4b\nmoot preference forget --every"},
			func(out contracts.ForgottenChoices) { a.screen.Line("choices forgotten: %d", out.Forgotten) }),
	)
}

// quality is quality.get by itself too.
func (a *app) quality() *cobra.Command {
	cmd := operation(a, contracts.QualityGet, verb{"quality", "", "moot quality"}, a.showQuality)
	cmd.AddCommand(operation(a, contracts.QualityGet, verb{"get", "", "moot quality get --json"}, a.showQuality))
	return cmd
}

func (a *app) showQuality(q contracts.Quality) {
	row := func(name string, n int64) []string { return []string{name, strconv.FormatInt(n, 10)} }
	a.screen.Table([][]string{
		{"FIGURE", "COUNT"},
		row("answers", q.Answers), row("declines", q.Declines), row("choices", q.Choices),
		row("confirmations", q.Confirmations), row("rejections", q.Rejections), row("confirmed rows", q.ConfirmedRows),
		row("meaning changes", q.MeaningChanges), row("structure changes", q.StructureChanges), row("confirmed reuses", q.ConfirmedReuses),
		row("deliberation questions", q.DeliberationQuestions), row("exploratory questions", q.ExploratoryQuestions),
	})
}
