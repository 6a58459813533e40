package tasks

import (
	"encoding/json"
	"time"

	"github.com/moot/moot/contracts"
	"github.com/moot/moot/fsm/internal/events"
	"github.com/moot/moot/fsm/internal/leases"
	"github.com/moot/moot/fsm/internal/ops"
	"github.com/moot/moot/fsm/internal/store"
)

// frameSize bounds the names, numbers and times of a task as JSON.
const frameSize = 1300

// size bounds the task as JSON, but for its result.
func (t *task) size() int {
	return frameSize + t.requestSize + t.progressSize + t.answersSize + ops.TextSize(t.holder, t.worker, t.member, t.lastFailure)
}

func (r *result) size() int {
	size := len(r.payload) + ops.TextSize(r.reason) + ops.TextSize(r.notes...) + ops.TextSize(r.failedUnits...)
	for _, evidence := range r.evidence {
		size += len(evidence) + 1
	}
	return size
}

// showAsSubmitted is the task before anything happened to it.
func (t *task) showAsSubmitted(c *ops.Call, r *request) contracts.Task {
	out := contracts.Task{
		Request: contracts.Request{
			RequestID: t.id, RequestType: t.kind, FormatVersion: r.formatVersion, DomainID: c.Caller.Domain,
			Requester: contracts.Requester{InternalUserID: t.requester, SessionID: r.sessionID},
			TraceID:   t.traceID, ThreadID: r.threadID, CauseRef: t.cause, RequestPayload: ops.JSON(r.payload),
		},
		Authorization: contracts.Authorization{Role: r.role, Learn: r.learn, AllowedTypes: ops.List(r.allowedTypes)},
		State:         contracts.TaskQueued, MaxAttempts: t.maxAttempts, Priority: t.priority, DedupKey: t.dedupKey,
		DependsOn: r.dependsOn, NotBefore: ops.Time(r.notBefore), SubmittedAt: ops.Time(r.submittedAt), Subscription: r.subscription, Schedule: t.schedule,
	}
	if t.deadline != 0 {
		out.Request.Deadline = new(ops.Time(t.deadline))
	}
	return out
}

// show returns the task as it is, and a bound on its size as JSON.
func (t *task) show(tx *store.Tx, c *ops.Call) (out contracts.Task, size int) {
	key := keyOf(t.seq)
	asked := requests.Get(tx, key)
	out, size = t.showAsSubmitted(c, asked), t.size()
	if t.origin != "" && t.holder != c.Caller.Account && !events.Sees(tx, &c.Caller, asked.eventType) {
		out.Request.RequestPayload = nil
	}
	out.State, out.Attempt, out.LastFailure, out.Duplicates = stateNames[t.state], t.attempt, t.lastFailure, t.duplicates
	out.Holder, out.Worker, out.Member, out.Fence = t.holder, t.worker, t.member, t.fence
	out.NotBefore, out.FinishedAt = ops.Time(t.notBefore), ops.Time(t.finishedAt)
	if t.state == claimed {
		out.TraceParent = t.traceParent(asked.span)
		out.LeaseExpiresAt = ops.Time(leases.Get(tx, t.fence).Expires)
	}
	if t.negotiated {
		t.showDeal(tx, &out)
	}
	if t.progressSize != 0 {
		out.Progress = ops.JSON(progress.Get(tx, key).payload)
	}
	if t.answersSize != 0 {
		for _, a := range answers.Get(tx, key).items {
			out.Answers = append(out.Answers, contracts.Answer{Question: a.question, Answer: ops.JSON(a.answer), AnsweredBy: a.by, AnsweredAt: ops.Time(a.at)})
		}
	}
	if t.status != "" {
		r := results.Get(tx, key)
		out.Result, size = r.show(t), size+r.size()+ops.TextSize(t.id, t.traceID)
	}
	if t.builtin || t.labelled {
		t.withhold(&c.Caller, asked, &out)
	}
	return out, size
}

func (r *result) show(t *task) *contracts.Result {
	out := &contracts.Result{
		RequestID: t.id, ResultStatus: t.status, ResultPayload: ops.JSON(r.payload), EvidenceList: []json.RawMessage{},
		UserNotesList: ops.List(r.notes), FailedUnitsList: ops.List(r.failedUnits), Reason: r.reason, TraceID: t.traceID,
	}
	for _, evidence := range r.evidence {
		out.EvidenceList = append(out.EvidenceList, ops.JSON(evidence))
	}
	return out
}

// showAfterWrite is for the answer of a write, which may be a late repeat. It
// shows no fence but the call's own, so that nobody takes another's hold for its
// own, and no work to a caller that could not read it.
func (t *task) showAfterWrite(tx *store.Tx, c *ops.Call, ownFence uint64) contracts.Task {
	out, _ := t.show(tx, c)
	if out.Fence != ownFence {
		out.Fence, out.LeaseExpiresAt = 0, time.Time{}
	}
	if !c.Caller.May(contracts.MayReadWork) {
		out.Progress, out.Result = nil, nil
	}
	return out
}

// stillKept loads the task of a receipt, which can outlast it.
func stillKept(tx *store.Tx, seq uint64) (*task, error) {
	if t := load(tx, seq); t != nil {
		return t, nil
	}
	return nil, contracts.ErrNotFound.Errorf("this call was done before, and its task has since finished and been removed: use a new idempotency key to do it again")
}

func showOne[In any](tx *store.Tx, c *ops.Call, _ *In, n *number) (*contracts.OneTask, error) {
	t, err := stillKept(tx, n.seq)
	if err != nil {
		return nil, err
	}
	return &contracts.OneTask{Task: t.showAfterWrite(tx, c, 0)}, nil
}

func get(tx *store.Tx, c *ops.Call, in *contracts.GetTask) (*contracts.OneTask, error) {
	t, err := find(tx, c, "request_id", in.RequestID)
	if err != nil {
		return nil, err
	}
	if t.state.unfinished() && t.state != waiting {
		c.WaitOn = []store.WaitKey{t.waitKey(tx)}
	}
	task, _ := t.show(tx, c)
	if task.LastFailure != "" { // which is withheld from some
		task.FailedAttempts = t.showSetbacks()
	}
	if t.state == queued && task.WhyUnclaimed == "" && !t.builtin && useOf(tx, t.kind).unclaimed {
		task.WhyUnclaimed = unclaimedWarning(tx, t.kind)
	}
	return &contracts.OneTask{Task: task}, nil
}
