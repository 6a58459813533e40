package dialogue

import (
	"cmp"
	"context"
	"time"

	"github.com/moot/moot/agents"
	"github.com/moot/moot/contracts"
)

// authorize is step 1. The swarm holds each later read to the task's
// authorization, so a table that the asker may not see never gets here.
func (t *turn) authorize(ctx context.Context) (err error) {
	request := t.job.Request
	if role := t.job.Authorization.Role; contracts.Decide(role, contracts.MayAsk) == contracts.Denied {
		return agents.Permanent(contracts.ErrDenied.Errorf("the role %s may not ask questions", role))
	}
	if t.query, err = contracts.ParseQuery(request.RequestPayload); err != nil {
		return agents.Permanent(err)
	}
	t.answer.Text, t.answer.ReplayOf = t.query.Text, t.query.ReplayOf
	t.answer.ThreadID = cmp.Or(request.ThreadID, request.RequestID)
	if t.thread = newThread(request.Requester.InternalUserID, t.answer.ThreadID); request.ThreadID == "" || t.byAgent() {
		return nil
	}
	return t.thread.load(ctx, t.job.Client(), time.Now())
}
