package dialogue

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/moot/moot/agents/internal/definitions"
	"github.com/moot/moot/contracts"
)

// passOn sends a correction that defines a word to A7, and says what came of it.
func (t *turn) passOn(ctx context.Context, correction string) error {
	if len(definitions.Find(correction)) == 0 {
		t.note(`The correction defines no word, so it changes no concept. One that does is "revenue is price times quantity".`)
		return nil
	}
	opinion := contracts.MeaningOpinion{Text: correction, Answer: t.origin.stored.RequestID, Person: t.job.Request.Requester.InternalUserID, Question: t.origin.Text}
	if t.origin.Plan != nil {
		opinion.Table = t.origin.Plan.Table
	}
	payload, _ := json.Marshal(opinion) // it holds only text
	id := "opinion-" + digest(t.job.Request.RequestID+string(payload))
	_, err := t.job.Submit(ctx, contracts.SubmitTask{RequestType: contracts.RequestMeaningOpinion, RequestPayload: payload, RequestID: id})
	if errors.Is(err, contracts.ErrInvalid) || errors.Is(err, contracts.ErrDelegationLimit) {
		t.note("The correction was not passed on: %s.", contracts.AsError(err).Detail)
		t.blame(&failure{unit: unitMeaning})
		return nil
	} else if err != nil {
		return err
	}
	got, err := t.job.Client().TaskGet(ctx, contracts.GetTask{RequestID: id, Wait: contracts.Duration(editWait)})
	switch result := got.Task.Result; {
	case err != nil:
		return err
	case result == nil:
		t.note("The correction is an opinion on a concept now, and waits its turn as task %q.", id)
	case result.ResultStatus == contracts.ResultOK:
		var outcome contracts.ConceptOutcome
		_ = json.Unmarshal(result.ResultPayload, &outcome) // it is only for the notes
		for _, concept := range outcome.Concepts {
			t.note("The correction is an opinion on the concept %q, which is %s now: ask again.", concept.Name, concept.Tier)
		}
		for _, open := range outcome.Questions {
			t.note("The correction changed no concept, and left a question: %s", open.Question)
		}
		t.out.Notes = append(t.out.Notes, result.UserNotesList...)
	default:
		t.note("The correction changed no concept: %s", cmp.Or(result.Reason, string(result.ResultStatus)))
		t.out.Notes = append(t.out.Notes, result.UserNotesList...)
	}
	return nil
}
