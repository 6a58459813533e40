package dialogue

import (
	"encoding/json"
	"slices"

	"github.com/moot/moot/contracts"
)

// answered gives the option that the asker took. An answer that is no longer on
// offer, as after a new upload, is none.
func (t *turn) answered(question string, options []string) (option string, _ bool) {
	for i, given := range t.open {
		if given.Question == question && json.Unmarshal(given.Answer, &option) == nil && slices.Contains(options, option) {
			t.open = slices.Delete(slices.Clone(t.open), i, i+1)
			return option, true
		}
	}
	return "", false
}

// ask opens a choice. Its answer starts a new attempt.
func (t *turn) ask(question string, options []string) {
	t.out.Status = contracts.ResultNeedsUser
	t.answer.Answer, t.answer.Question, t.answer.Options = question, question, options
}
