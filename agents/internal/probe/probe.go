// Package probe is how A4 and A8 put a question to A0, and compare its answer.
// Such a question is a child of the agent's task: see [contracts.Request.Probes].
package probe

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/moot/moot/agents"
	"github.com/moot/moot/agents/internal/runs"
	"github.com/moot/moot/contracts"
)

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
		if err != nil {
			return reply, err
		}
		if got.State.Finished() {
			if json.Unmarshal(got.Result.ResultPayload, &reply.QueryAnswer) != nil || got.Result.ResultStatus != contracts.ResultOK {
				reply.Reason = cmp.Or(got.Result.Reason, string(contracts.ResultFailed))
			}
			return reply, nil
		}
	}
}
