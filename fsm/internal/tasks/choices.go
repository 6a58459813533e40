package tasks

import (
	"encoding/json"
	"strconv"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// maxAnswersSize keeps a task that asks for ever within a page.
const maxAnswersSize = contracts.MaxPayloadBytes

// choices has each waiting task twice: by its requester and number, and by
// anybody and its number.
var choices = store.DomainTable[store.Empty](store.ChoicesByRequester)

const anybody = ""

func (t *task) openChoice(tx *store.Tx) {
	choices.Insert(tx, store.K().Str(t.requester).Uint(t.seq), nothing)
	choices.Insert(tx, store.K().Str(anybody).Uint(t.seq), nothing)
}

func (t *task) closeChoice(tx *store.Tx) {
	choices.Delete(tx, store.K().Str(t.requester).Uint(t.seq))
	choices.Delete(tx, store.K().Str(anybody).Uint(t.seq))
}

func (t *task) ask(tx *store.Tx, r *result) error {
	if t.answersSize > maxAnswersSize {
		return contracts.ErrTooLarge.Errorf("task %q has more than %d bytes of answers: finish it, and ask further in a new task", t.id, maxAnswersSize)
	}
	t.attempt--
	t.setResult(tx, contracts.ResultNeedsUser, r)
	t.pace(tx, contracts.DefaultChoiceTime)
	t.move(tx, waiting)
	t.emit(tx, "choice.opened", t.holder)
	return nil
}

func listChoices(tx *store.Tx, c *ops.Call, in *contracts.ListChoices) (*contracts.Page[contracts.Choice], error) {
	after, _, err := parseCursor(in.After)
	if err != nil {
		return nil, err
	}
	whose := c.Caller.Account
	if c.Caller.May(contracts.MayCurate) {
		whose = anybody
	}
	pager := ops.NewPager[contracts.Choice](in.Limit)
	for key := range choices.After(tx, store.K().Str(whose), store.Parts(keyOf(after))) {
		t := load(tx, seqOf(key))
		if !t.seenBy(tx, &c.Caller) {
			if pager.Skip(cursor(t.seq)) {
				continue
			}
			break
		}
		r := results.Get(tx, store.Key(key))
		q, err := contracts.ParseQuestion(ops.JSON(r.payload))
		if err != nil {
			return nil, err
		}
		item := contracts.Choice{
			RequestID: t.id, RequestType: t.kind, Requester: t.requester,
			Question: q.Question, Options: ops.List(q.Options), OpenedAt: ops.Time(r.at),
		}
		if !pager.Add(item, cursor(t.seq), len(r.payload)+ops.TextSize(t.id, t.kind, t.requester, q.Question)+256) {
			break
		}
	}
	return pager.Page(), nil
}

func answerChoice(tx *store.Tx, c *ops.Call, in *contracts.AnswerChoice) (*number, error) {
	t, err := find(tx, c, "request_id", in.RequestID)
	if err != nil {
		return nil, err
	}
	if t.requester != c.Caller.Account && !c.Caller.May(contracts.MayCurate) {
		return nil, contracts.ErrDenied.Errorf("task %q is another account's: its requester, an admin or a learner can answer", t.id)
	}
	if t.state != waiting {
		return nil, contracts.ErrConflict.Errorf("task %q is %s, and waits for no answer: choice.list gives those that do", t.id, stateNames[t.state])
	}
	q, err := contracts.ParseQuestion(ops.JSON(results.Get(tx, keyOf(t.seq)).payload))
	if err != nil {
		return nil, err
	}
	if !onOffer(in.Answer, q.Options) {
		return nil, contracts.ErrInvalid.Errorf("the answer %.200s is not on offer: give one of the options, such as %.200s", in.Answer, q.Options[0])
	}
	if err := t.resume(tx, &c.Caller, true); err != nil {
		return nil, err
	}
	list := answers.GetOrZero(tx, keyOf(t.seq))
	list.items = append(list.items, answer{q.Question, string(in.Answer), c.Caller.Account, tx.Now})
	answers.Put(tx, keyOf(t.seq), list)
	t.answersSize += len(in.Answer) + ops.TextSize(q.Question, c.Caller.Account) + 128
	t.pace(tx, contracts.DefaultQuestionTime)
	t.move(tx, queued)
	t.emit(tx, "choice.answered", c.Caller.Account)
	return &number{t.seq}, nil
}

// onOffer holds an answer to the options only if they are all strings or numbers.
func onOffer(answer json.RawMessage, options []json.RawMessage) bool {
	given, _ := plainValue(answer)
	for _, option := range options {
		if value, plain := plainValue(option); !plain || value == given {
			return true
		}
	}
	return len(options) == 0
}

// plainValue gives a string or a number in one spelling, however it was written.
func plainValue(raw json.RawMessage) (string, bool) {
	var text string
	if len(raw) > 0 && raw[0] == '"' && json.Unmarshal(raw, &text) == nil {
		return `"` + text, true
	}
	if n, err := strconv.ParseInt(string(raw), 10, 64); err == nil {
		return strconv.FormatInt(n, 10), true
	}
	if f, err := strconv.ParseFloat(string(raw), 64); err == nil {
		return strconv.FormatFloat(f, 'f', -1, 64), true
	}
	return "", false
}
