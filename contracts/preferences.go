package contracts

import (
	"time"
)

// The operations on the caller's own remembered choices. A0 reads those of its task's requester.
var (
	PreferenceList = declare[ListPreferences, Page[Preference]]("preference.list", read, MayAsk,
		"List the answers to choices that are remembered for you.")
	PreferenceForget = declare[ForgetPreference, ForgottenChoices]("preference.forget", write|shrinks, MayAsk,
		"Forget a remembered choice, so that you are asked again.")
)

// MaxPreferences is how many choices are remembered for one person in a domain.
// The oldest makes room.
const MaxPreferences = 200

// Preference is a person's answer to a choice between readings of some words.
type Preference struct {
	ID       string    `json:"id" help:"Its name, which follows from the words and the options."`
	Words    string    `json:"words" help:"The words that were ambiguous, or table."`
	Question string    `json:"question" help:"What was asked."`
	Option   string    `json:"option" help:"The answer."`
	ChosenAt time.Time `json:"chosen_at,omitzero" help:"When it was remembered."`
}

// ListPreferences is the input of preference.list.
type ListPreferences struct {
	After string `json:"after,omitzero" help:"The next of the page before."`
	Limit int    `json:"limit,omitzero" help:"The most items on the page (100, at most 1000)."`
	Stale bool   `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *ListPreferences) prepare() error { return checkPage(in.After, &in.Limit) }

// ForgetPreference is the input of preference.forget.
type ForgetPreference struct {
	ID    string `json:"id,omitzero" help:"The choice, as preference.list or an answer's note names it."`
	Every bool   `json:"every,omitzero" help:"Forget all of yours in this domain."`
}

func (in *ForgetPreference) prepare() error {
	if in.Every == (in.ID != "") {
		return ErrInvalid.Errorf("give either the id of a choice from preference.list, or every")
	}
	return optionalName("id", in.ID)
}

// ForgottenChoices is the output of preference.forget.
type ForgottenChoices struct {
	Forgotten int `json:"forgotten" help:"How many choices were forgotten."`
}
