package meaning

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/moot/moot/agents/internal/calculator"
	"github.com/moot/moot/agents/internal/catalog"
	"github.com/moot/moot/agents/internal/interpreter"
	"github.com/moot/moot/agents/internal/sheet"
	"github.com/moot/moot/agents/internal/wording"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// The bounds of a precheck, behind which the domain's other changes wait.
const (
	mostTried    = 1000
	mostShown    = 100
	precheckTime = 30 * time.Second
)

// precheck drafts a batch and writes none of it. It shows the new meanings as if
// they had won any conflict and reached the domain's tier.
func (w *work) precheck(ctx context.Context) error {
	in, err := changesIn(w.job.Request.RequestPayload)
	if err != nil {
		return err
	}
	if err := w.draftBatch(ctx, in); err != nil {
		return err
	}
	v, err := w.catalog.Open(ctx, w.client)
	if err != nil {
		return err
	}
	for _, key := range w.order {
		e := w.book[key]
		if e.Usable = stands(e); w.drafts[key].rival {
			w.note("This would be a rival of the meaning that %q has, %q. These are the answers if it wins, or with replace.", e.Says.Name, w.before[key].Says.Means)
		}
		w.book[key] = e
	}
	questions, err := w.questionsToTry(ctx)
	if err != nil {
		return err
	}
	out := contracts.Precheck{Concepts: w.drafted(v), Changed: []contracts.AnswerChange{}, Answered: []contracts.AnswerChange{}}
	before, after, until := v.With(w.before.meanings(v)), v.With(w.book.meanings(v)), time.Now().Add(precheckTime)
	for _, q := range questions {
		if out.Checked == mostTried || len(out.Changed)+len(out.Answered) == mostShown || time.Now().After(until) {
			w.note("Only %d of %d questions were tried.", out.Checked, len(questions))
			break
		}
		if err := compare(ctx, before, after, q, &out); err != nil {
			return err
		}
	}
	w.result.Payload = out
	return nil
}

// trial is a question to try.
type trial struct {
	contracts.RecentQuestion
	confirmed bool
}

// read takes the question as its asker did: after those that it follows, and with their choices.
func (t trial) read(tables *sheet.Catalog) (reading interpreter.Reading) {
	for _, text := range slices.Concat(t.Follows, []string{t.Text}) {
		reading = interpreter.Interpret(tables, interpreter.Request{Text: text, Table: t.Table, Previous: reading.Slots, Chosen: t.Chosen})
	}
	return reading
}

// questionsToTry gives the confirmed questions, and then the recent ones.
func (w *work) questionsToTry(ctx context.Context) (all []trial, _ error) {
	seen := map[string]bool{}
	add := func(q contracts.RecentQuestion, confirmed bool) {
		if id := digest(append([]string{q.Text, q.Table}, q.Follows...)...); !seen[id] {
			seen[id], all = true, append(all, trial{q, confirmed})
		}
	}
	for set, err := range client.All(ctx, w.client, contracts.QuestionSetList, contracts.ListQuestionSets{}) {
		var got contracts.OneQuestionSet
		if err == nil && set.Confirmed {
			got, err = client.Do(ctx, w.client, contracts.QuestionSetGet, contracts.GetQuestionSet{Name: set.Name})
		}
		if err != nil && !refused(err) {
			return nil, err
		}
		for _, q := range got.QuestionSet.Questions {
			add(contracts.RecentQuestion{Text: q.Text, Table: q.Table}, true)
		}
	}
	recent, err := client.Do(ctx, w.client, contracts.QuestionListRecent, contracts.ListRecentQuestions{})
	for _, q := range recent.Items {
		add(q, false)
	}
	return all, err
}

// attempt is a question, read under one set of concepts.
type attempt struct {
	tables  *sheet.Catalog
	reading interpreter.Reading
	result  *calculator.Result
	// said is the answer, or why there is none.
	said string
}

func compare(ctx context.Context, before, after *catalog.View, t trial, out *contracts.Precheck) error {
	q := contracts.AnswerChange{Text: strings.Join(slices.Concat(t.Follows, []string{t.Text}), " / "), Table: t.Table, Confirmed: t.confirmed}
	var attempts [2]attempt
	out.Checked++
	for i, v := range []*catalog.View{before, after} {
		loaded, err := v.Load(ctx, v.Pick(q.Text, q.Table))
		if refused(err) {
			return nil // no concept mends a table that cannot be read
		} else if err != nil {
			return err
		}
		attempts[i] = attempt{tables: loaded.Catalog, reading: t.read(loaded.Catalog)}
	}
	was, now := &attempts[0], &attempts[1]
	if same(was.reading.Plan, now.reading.Plan) {
		return nil
	}
	was.run(ctx)
	now.run(ctx)
	switch q.Before, q.After = brief(was.said), brief(now.said); {
	case was.result == nil && now.result != nil:
		out.Answered = append(out.Answered, q)
	case was.result != nil && (now.result == nil || was.result.Total != now.result.Total || !slices.EqualFunc(was.result.Rows, now.result.Rows, same)):
		out.Changed = append(out.Changed, q)
	}
	return ctx.Err()
}

func (a *attempt) run(ctx context.Context) {
	switch plan := a.reading.Plan; {
	case a.reading.Choice != nil:
		a.said = a.reading.Choice.Question
	case plan == nil:
		a.said = a.reading.Reason
	default:
		if result, err := calculator.Run(ctx, a.tables, plan); err != nil {
			a.said = "I cannot calculate this: " + detail(err) + "."
		} else {
			a.result, a.said = result, wording.Sentence(plan, result)
		}
	}
}
