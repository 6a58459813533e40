// Package evaluator is A4: it runs confirmed question sets through A0, and says
// what got worse and what got better.
//
// All that it remembers is in the records of its runs: see package runs.
package evaluator

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/moot/moot/agents"
	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
)

// Slots is how many domains one node evaluates at once.
const Slots = 8

// maxOutcomeBytes leaves room in a payload.
const maxOutcomeBytes = contracts.MaxPayloadBytes * 3 / 4

// Handle is the handler of all the agent's tasks.
func Handle(ctx context.Context, job *agents.Job) (agents.Result, error) {
	outcome, err := serve(ctx, job)
	if problem, ok := errors.AsType[*contracts.Error](err); ok {
		switch problem.Code {
		case contracts.ErrInvalid, contracts.ErrNotFound, contracts.ErrDenied, contracts.ErrConflict, contracts.ErrTooLarge, contracts.ErrDelegationLimit:
			return agents.Result{Status: contracts.ResultFailed, Reason: problem.Detail}, nil
		}
	}
	if data, _ := json.Marshal(outcome); len(data) > maxOutcomeBytes {
		for i, run := range outcome.Evaluations {
			outcome.Evaluations[i].Report, outcome.Evaluations[i].JoinedBy = brief(run.Report), nil
		}
		return agents.Result{Payload: outcome, Notes: []string{"The reports are long, so they are given in short: evaluation.get has each in full."}}, err
	}
	return agents.Result{Payload: outcome}, err
}

func serve(ctx context.Context, job *agents.Job) (contracts.EvaluationOutcome, error) {
	outcome := contracts.EvaluationOutcome{Worse: []string{}, Better: []string{}, Duplicate: true, Evaluations: []contracts.Run[contracts.Evaluation]{}}
	sets, err := setsFor(ctx, job)
	if err != nil {
		return outcome, err
	}
	for _, set := range sets {
		run, err := evaluate(ctx, job, set)
		if err != nil {
			return outcome, err
		}
		outcome.Evaluations, outcome.Duplicate = append(outcome.Evaluations, run.Run), outcome.Duplicate && !run.RanBy(job)
		outcome.Total, outcome.Passed = outcome.Total+run.Report.Total, outcome.Passed+run.Report.Passed
		outcome.Accuracy = float64(outcome.Passed) / float64(outcome.Total)
		for _, q := range run.Report.Questions {
			switch q.Trend {
			case contracts.TrendWorse:
				outcome.Worse = append(outcome.Worse, q.Text)
			case contracts.TrendBetter:
				outcome.Better = append(outcome.Better, q.Text)
			}
		}
	}
	return outcome, nil
}

func asked(requestType string) bool {
	return requestType == contracts.RequestRunEvaluation || requestType == contracts.RequestExecuteSchedule
}

// setsFor gives the sets that a task is about. Only a request that finds none is refused.
func setsFor(ctx context.Context, job *agents.Job) ([]contracts.QuestionSet, error) {
	name, err := nameIn(job.Request)
	if err != nil {
		return nil, err
	}
	if name == "" {
		sets, err := confirmed(ctx, job.Client())
		if err == nil && len(sets) == 0 && asked(job.Request.RequestType) {
			err = contracts.ErrNotFound.Errorf(`there is no confirmed question set: store one with "moot question-set put", and then "moot question-set confirm" it`)
		}
		return sets, err
	}
	got, err := job.Client().QuestionSetGet(ctx, contracts.GetQuestionSet{Name: name})
	if err == nil && !got.QuestionSet.Confirmed {
		err = contracts.ErrConflict.Errorf(`question set %q is not confirmed as it is now: a learner or an admin can run "moot question-set confirm"`, name)
	}
	return []contracts.QuestionSet{got.QuestionSet}, err
}

// nameIn gives the set that a request names, or "".
func nameIn(request contracts.Request) (string, error) {
	if !asked(request.RequestType) || len(request.RequestPayload) == 0 {
		return "", nil
	}
	var in struct {
		Name        string `json:"name"`
		QuestionSet string `json:"question_set"`
		Target      string `json:"target"`
	}
	if jsonv2.Unmarshal(request.RequestPayload, &in, jsonv2.RejectUnknownMembers(true)) != nil {
		return "", contracts.ErrInvalid.Errorf(`%s needs a request_payload such as {"target": "A4", "name": "basics"}: name is the question set, and without it all are run`, request.RequestType)
	}
	// Elsewhere a run's target is its set, and here it may be the receiver.
	fire, _ := contracts.LookupBuiltinRequest(contracts.RequestExecuteSchedule)
	if _, err := fire.Receiver(request.RequestPayload); err == nil {
		in.Target = ""
	}
	return cmp.Or(in.Name, in.QuestionSet, in.Target), nil
}

// confirmed gives the confirmed sets that a client may know of, with their questions.
func confirmed(ctx context.Context, c *client.Client) (sets []contracts.QuestionSet, _ error) {
	page, err := c.QuestionSetList(ctx, contracts.ListQuestionSets{Limit: contracts.MaxQuestionSets})
	if err != nil {
		return nil, err
	}
	for _, set := range slices.DeleteFunc(page.Items, func(s contracts.QuestionSet) bool { return !s.Confirmed }) {
		got, err := c.QuestionSetGet(ctx, contracts.GetQuestionSet{Name: set.Name})
		if err != nil && !errors.Is(err, contracts.ErrNotFound) {
			return nil, err
		}
		if got.QuestionSet.Confirmed {
			sets = append(sets, got.QuestionSet)
		}
	}
	return sets, nil
}
