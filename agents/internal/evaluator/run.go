package evaluator

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/moot/moot/agents"
	"github.com/moot/moot/agents/internal/probe"
	"github.com/moot/moot/agents/internal/runs"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

const (
	atOnce = 4 // questions of one run
	// maxNamed is how many questions an event names.
	maxNamed = 10
)

type kept = runs.Kept[contracts.Evaluation]

// run is one attempt at one set.
type run struct {
	job     *agents.Job
	set     contracts.QuestionSet
	basis   runs.Basis
	replies []probe.Reply
}

func evaluate(ctx context.Context, job *agents.Job, set contracts.QuestionSet) (_ *kept, err error) {
	r := &run{job: job, set: set}
	if r.basis, err = runs.ReadBasis(ctx, job.Client()); err != nil {
		return nil, err
	}
	// A confirmation and its task are written together. No other task may take answers.
	if job.SubmittedAt.Equal(set.ConfirmedAt) && slices.ContainsFunc(set.Questions, contracts.SetQuestion.Open) {
		if err := r.take(ctx); err != nil {
			return nil, err
		}
	}
	basis := runs.Digest(r.set.Version) + runs.Digest(r.set.Questions) + runs.Digest(r.basis)
	done, err := runs.Once(ctx, job, set.Name, basis, func(last *kept) (runs.Record[contracts.Evaluation], error) {
		if err := r.ask(ctx); err != nil {
			return runs.Record[contracts.Evaluation]{}, err
		}
		return r.compare(last), nil
	})
	if err != nil || !done.RanBy(job) {
		return done, err
	}
	return done, announce(ctx, job, done)
}

func (r *run) ask(ctx context.Context) error {
	if r.replies != nil {
		return nil
	}
	r.replies = make([]probe.Reply, len(r.set.Questions))
	basis := runs.Digest(r.basis)
	asking, ctx := errgroup.WithContext(ctx)
	asking.SetLimit(atOnce)
	for i, q := range r.set.Questions {
		asking.Go(func() (err error) {
			r.replies[i], err = probe.Ask(ctx, r.job, basis, contracts.Query{Text: q.Text, Table: q.Table})
			return err
		})
	}
	return asking.Wait()
}

// take makes answers the expected ones. A question without an answer stays open.
func (r *run) take(ctx context.Context) error {
	if err := r.ask(ctx); err != nil {
		return err
	}
	in := contracts.TakeAnswers{Name: r.set.Name, Version: r.set.Version, Questions: slices.Clone(r.set.Questions)}
	for i, reply := range r.replies {
		if q := &in.Questions[i]; q.Open() && reply.Reason == "" {
			q.Expected, q.Digest, q.Taken = shown(reply.Rows), digestOf(reply), true
			for _, t := range reply.Tables {
				in.DataTypes = in.DataTypes.With(contracts.DataTypes{r.basis.DataTypes[t.Table]})
			}
		}
	}
	taken, err := client.Do(ctx, r.job.Client(), contracts.QuestionSetTake, in)
	r.set = taken.QuestionSet
	return err
}

// announce publishes the questions that are worse for the first time.
func announce(ctx context.Context, job *agents.Job, done *kept) error {
	var questions []string
	for _, q := range done.Report.Questions {
		if q.Trend == contracts.TrendWorse && q.Since == done.Report.Previous && len(questions) < maxNamed {
			questions = append(questions, q.Text)
		}
	}
	if len(questions) == 0 {
		return nil
	}
	payload, err := json.Marshal(struct {
		QuestionSet string   `json:"question_set"`
		ID          uint64   `json:"id"`
		Passed      int      `json:"passed"`
		Total       int      `json:"total"`
		Worse       int      `json:"worse"`
		Questions   []string `json:"questions"`
	}{done.Target, done.ID, done.Report.Passed, done.Report.Total, done.Report.Worse, questions})
	if err != nil {
		return err
	}
	_, err = job.Client().EventPublish(ctx, contracts.PublishEvent{EventType: contracts.EventEvaluationRegressed.Name(), Payload: payload},
		client.WithKey(contracts.MadeUpKeyPrefix+runs.ChildID(job, string(payload))))
	if errors.Is(err, contracts.ErrKeyReused) { // by an earlier attempt
		return nil
	}
	return err
}
