package dialogue

import (
	"context"

	"github.com/moot/moot/agents/internal/model"
	"github.com/moot/moot/agents/internal/wording"
	"github.com/moot/moot/contracts"
)

// wordings is how often the model may try.
const wordings = 2

// guard is step 5. The template is made of the result's own values. Any other
// sentence stands only if each number and name in it is in the result.
func (t *turn) guard(ctx context.Context) (err error) {
	plan, result := t.reading.Plan, t.result
	t.answer.Answer, err = help(ctx, t.Agent, unitWording, func(context.Context) (string, error) { return wording.Sentence(plan, result), nil })
	if t.answer.WordedBy = contracts.ByTemplate; err != nil || t.modelless || t.query.Plan != nil {
		return err
	}
	ctx, stop := within(ctx, toDoWithout)
	defer stop()
	ask := model.Wording{Question: t.query.Text, Result: result, Sentence: t.answer.Answer}
	for range wordings {
		type verdict struct {
			sentence string
			refusal  error
		}
		this := ask
		got, err := help(ctx, t.Agent, unitModel, func(ctx context.Context) (verdict, error) {
			sentence, err := t.Model.Word(ctx, t.job.Client(), this)
			if err != nil {
				return verdict{}, err
			}
			return verdict{sentence, wording.Guard(sentence, plan, result)}, nil
		})
		if t.doWithoutModel(err); err != nil {
			return nil // the template stands
		}
		if got.refusal == nil {
			t.answer.Answer, t.answer.WordedBy = got.sentence, contracts.ByModel
			return nil
		}
		ask.Refused = got.refusal.Error()
	}
	t.note("The language model's sentence was not used: it had a number or a name that is not in the result.")
	return nil
}
