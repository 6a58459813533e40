package dialogue

import (
	"context"
	"slices"
	"strings"

	"github.com/moot/moot/agents/internal/interpreter"
	"github.com/moot/moot/contracts"
)

// preferenceID names a choice by its words and its options, so that a new option is asked about.
func preferenceID(choice *interpreter.Choice) string {
	return digest(choice.Slot + "\x00" + strings.Join(slices.Sorted(slices.Values(choice.Options)), "\x00"))[:12]
}

// settle gives the option that the asker takes: in an answer to this question's
// choice, or else in one that is remembered.
func (t *turn) settle(ctx context.Context, choice *interpreter.Choice, recall bool) (option string, settled bool, _ error) {
	id := preferenceID(choice)
	if option, settled = t.answered(choice.Question, choice.Options); settled {
		// What another person answers in the asker's place is no preference of the asker's.
		if t.learns() && !slices.ContainsFunc(t.job.Answers, func(a contracts.Answer) bool {
			return a.Question == choice.Question && a.AnsweredBy != t.job.Request.Requester.InternalUserID
		}) {
			t.chosen = append(t.chosen, contracts.Preference{ID: id, Words: choice.Slot, Question: choice.Question, Option: option})
		}
		return option, true, nil
	}
	if !recall || !t.learns() {
		return "", false, nil
	}
	page, err := t.job.Client().PreferenceList(ctx, contracts.ListPreferences{Limit: contracts.MaxPreferences})
	for _, p := range page.Items {
		if p.ID == id {
			t.note(`For %q I took %q, as you chose before. To be asked again, run "moot preference forget %s".`, p.Words, p.Option, id)
			return p.Option, true, nil
		}
	}
	return "", false, err
}
