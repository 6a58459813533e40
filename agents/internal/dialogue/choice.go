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

// ask opens a choice. Its answer starts a new attempt. Nobody would answer that
// of a built-in agent's question, which is only told of it.
func (t *turn) ask(question string, options []string) {
	if t.out.Status = contracts.ResultNeedsUser; t.byAgent() {
		t.out.Status, t.out.Reason = contracts.ResultPartial, contracts.ReasonAmbiguous
	}
	t.answer.Answer, t.answer.Question, t.answer.Options = question, question, options
}
