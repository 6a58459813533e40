package investigator

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/moot/moot/agents/internal/runs"
	"github.com/moot/moot/contracts"
)

// child is a request to A6 or A7.
type child struct {
	contracts.InvestigationHelper
	// take adds its result to the report.
	take func(json.RawMessage) error
}

// consult asks A6 and A7 at once. One that fails or is late leaves the report partial.
func (w *work) consult(ctx context.Context, q *inquiry) error {
	until := time.Now().Add(patience)
	if deadline := w.job.Request.Deadline; deadline != nil {
		// The children end with this task, and the report must come before that.
		until = time.Now().Add(min(patience, time.Until(*deadline)*2/3))
	}
	first, err := ask(ctx, w, "structure", contracts.RequestReanalyzeData, q.data, func(found contracts.Reanalysis) {
		q.Tables, q.Causes = found.Tables, append(q.Causes, found.Causes...)
	})
	if err != nil {
		return err
	}
	children := []*child{first}
	for _, term := range q.terms {
		in := contracts.DeliberateCandidate{Term: term, Table: q.Table, Questions: q.Questions}
		next, err := ask(ctx, w, "meaning", contracts.RequestDeliberateCandidate, in, func(found contracts.Deliberation) {
			q.Passages = append(q.Passages, found.Passages...)
			for _, candidate := range found.Candidates {
				q.Candidates = append(q.Candidates, contracts.InvestigationCandidate{Name: term, MeaningCandidate: candidate})
			}
		})
		if err != nil {
			return err
		}
		children = append(children, next)
	}
	for _, c := range children {
		if c.Failure == "" {
			if c.Failure, err = w.await(ctx, c, until); err != nil {
				return err
			}
		}
		q.Helpers, q.Partial = append(q.Helpers, c.InvestigationHelper), q.Partial || c.Failure != ""
	}
	return nil
}

// ask submits a child, or finds the one that an earlier attempt left.
func ask[In, Out any](ctx context.Context, w *work, unit, kind string, in In, take func(Out)) (*child, error) {
	payload, err := json.Marshal(in)
	if err != nil {
		return nil, err
	}
	c := &child{contracts.InvestigationHelper{Unit: unit, RequestID: runs.ChildID(w.job, kind, string(payload))}, func(result json.RawMessage) error {
		var out Out
		if err := json.Unmarshal(result, &out); err != nil {
			return err
		}
		take(out)
		return nil
	}}
	_, err = w.job.Submit(ctx, contracts.SubmitTask{
		RequestID: c.RequestID, RequestType: kind, RequestPayload: payload, Deadline: contracts.When{In: contracts.Duration(patience)},
	})
	// A limit of the domain's will not pass by another attempt.
	if errors.Is(err, contracts.ErrDelegationLimit) || errors.Is(err, contracts.ErrInvalid) {
		c.Failure, err = contracts.AsError(err).Detail, nil
	}
	return c, err
}

// await takes a child's result, or says why there is none.
func (w *work) await(ctx context.Context, c *child, until time.Time) (failure string, _ error) {
	got, err := w.client.TaskGet(ctx, contracts.GetTask{RequestID: c.RequestID, Wait: contracts.Duration(max(time.Until(until), 0))})
	switch task := got.Task; {
	case err != nil:
		return "", err
	case task.State == contracts.TaskCanceled:
		return cmp.Or(task.LastFailure, "it was canceled"), nil
	case task.State != contracts.TaskDone:
		return "it was late", nil
	case task.Result.ResultStatus != contracts.ResultOK:
		return cmp.Or(task.Result.Reason, string(task.Result.ResultStatus)), nil
	case c.take(task.Result.ResultPayload) != nil:
		return "its result cannot be read", nil //nolint:nilerr // the report goes on without it
	}
	return "", nil
}
