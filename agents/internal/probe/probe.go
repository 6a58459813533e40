// Package probe is how A4 and A8 put a question to A0, and compare its answer.
// Such a question is a child of the agent's task: see [contracts.Request.Probes].
package probe

import (
	"context"
	"encoding/json"

	"github.com/moot/moot/agents"
	"github.com/moot/moot/agents/internal/runs"
	"github.com/moot/moot/contracts"
)

// Ambiguous is the reason of a question for which A0 opened a choice.
const Ambiguous = "ambiguous"

// Reply is what became of a question.
type Reply struct {
	contracts.QueryAnswer
	RequestID string
	// Reason says why there is no answer, and is empty if there is one.
	Reason string
}

// Ask waits for the reply. Another attempt at the job finds the same question,
// unless the basis differs, which stands for all that the answer depends on.
func Ask(ctx context.Context, job *agents.Job, basis string, query contracts.Query) (Reply, error) {
	reply := Reply{RequestID: runs.ChildID(job, basis, query.Text, query.Table)}
	payload, err := json.Marshal(query)
	if err != nil {
		return reply, err
	}
	if _, err := job.Submit(ctx, contracts.SubmitTask{RequestType: contracts.RequestExecuteQuery, RequestID: reply.RequestID, RequestPayload: payload}); err != nil {
		return reply, err
	}
	for {
		got, err := job.Client().QuestionGet(ctx, contracts.GetQuestion{RequestID: reply.RequestID, Wait: contracts.Duration(contracts.MaxWait)})
		switch {
		case err != nil:
			return reply, err
		case got.State == contracts.TaskWaiting: // nobody is there to choose
			reply.Reason = Ambiguous
			_, err := job.Client().TaskCancel(ctx, contracts.CancelTask{RequestID: reply.RequestID, Reason: Ambiguous})
			return reply, err
		case got.State.Finished():
			reply.read(got.Result)
			return reply, nil
		}
	}
}

// read counts a whole answer as one, also if a model failed on the way to it.
func (r *Reply) read(result contracts.Result) {
	readable := json.Unmarshal(result.ResultPayload, &r.QueryAnswer) == nil
	if !readable || result.ResultStatus != contracts.ResultOK && (result.Reason != contracts.ReasonHelperFailed || len(r.Columns) == 0) {
		if r.Reason = result.Reason; r.Reason == "" {
			r.Reason = string(contracts.ResultFailed)
		}
	}
}
