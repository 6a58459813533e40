package tasks

import (
	"cmp"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// registerErrands serves every operation that is declared as a task to wait for.
func (limit capacity) registerErrands(r *ops.Registry) {
	for _, op := range contracts.Operations() {
		if op.RequestType() == "" {
			continue
		}
		ops.Errand(r, op, func(tx *store.Tx, c *ops.Call, in contracts.Input) (*number, error) {
			if about, ok := in.(contracts.AboutQuestion); ok {
				if _, err := findQuestion(tx, c, about.QuestionID()); err != nil {
					return nil, err
				}
			}
			task, err := op.Submission(in)
			if err != nil {
				return nil, err
			}
			s, err := limit.submitPaced(tx, c, task)
			if err != nil {
				return nil, err
			}
			// A request_id is no way to the result of somebody else's task.
			if t := load(tx, s.seq); t.requester != c.Caller.Account {
				return nil, contracts.ErrConflict.Errorf("another account has a task %q: give this one another request_id", t.id)
			}
			return &number{s.seq}, nil
		}, untilResult, showResult)
	}
}

// Request submits a built-in request as the caller's own, for an operation that
// has more to do than an errand. It gives the task's id.
func (s Submitter) Request(tx *store.Tx, c *ops.Call, requestType string, payload []byte) (string, error) {
	made, err := capacity(s).submit(tx, c, &contracts.SubmitTask{
		RequestType: requestType, RequestPayload: payload, FormatVersion: 1, MaxAttempts: contracts.DefaultMaxAttempts,
	})
	if err != nil {
		return "", err
	}
	return load(tx, made.seq).id, nil
}

func untilResult(tx *store.Tx, n *number) []store.WaitKey {
	if t := load(tx, n.seq); t != nil && t.state.unfinished() && t.state != waiting {
		return []store.WaitKey{t.waitKey(tx)}
	}
	return nil
}

func showResult(tx *store.Tx, c *ops.Call, n *number) (*contracts.OneResult, error) {
	t, err := stillKept(tx, n.seq)
	if err != nil {
		return nil, err
	}
	task, _ := t.show(tx, c)
	if task.Result != nil && (t.state == done || t.state == waiting) {
		return &contracts.OneResult{Result: *task.Result, State: task.State}, nil
	}
	none := (&result{reason: "the wait ran out, and the task goes on: repeat the call with the same Idempotency-Key to wait again"}).show(t)
	if none.ResultStatus = contracts.ResultPartial; t.state == canceled {
		none.ResultStatus, none.Reason = contracts.ResultFailed, cmp.Or(t.lastFailure, "the task was canceled")
	}
	return &contracts.OneResult{Result: *none, State: task.State}, nil
}
