package contracts

import (
	"cmp"
	"encoding/json"
	"math"
)

// The operations by which tasks are asked for and followed.
var (
	TaskSubmit = declare[SubmitTask, Submitted]("task.submit", write, MayCoordinate,
		"Queue a task.")
	TaskGet = declare[GetTask, OneTask]("task.get", read, MayReadWork,
		"Read a task, or wait until it is done, canceled or waiting.")
	TaskList = declare[ListTasks, Page[Task]]("task.list", read, MayReadWork,
		"List tasks.")
	TaskCount = declare[CountTasks, Page[TaskCounts]]("task.count", read, MayReadWork,
		"Count the tasks of each type by state.")
	TaskCancel = declare[CancelTask, OneTask]("task.cancel", write|shrinks, MayCoordinate,
		"Cancel an unfinished task and its descendants.")
	TaskRetry = declare[RetryTask, OneTask]("task.retry", write, MayCoordinate,
		"Queue again a task that failed, ended as partial or was canceled.")
)

// SubmitTask is the input of task.submit.
//
// A repeated request_id gives the first task with duplicate set, or conflict if
// the content differs. A call under a task's fence submits a child of that
// task, unless it has a cause_ref.
type SubmitTask struct {
	RequestType    string          `json:"request_type" help:"The kind of work."`
	RequestPayload json.RawMessage `json:"request_payload,omitzero" help:"Any JSON, up to 1 MiB."`
	RequestID      string          `json:"request_id,omitzero" help:"The task's name. A repeat gives the first task. Made up if left out."`
	FormatVersion  int             `json:"format_version,omitzero" help:"The version of the payload's format (1)."`
	DomainID       string          `json:"domain_id,omitzero" help:"If given, it must be the call's domain."`
	Requester      Requester       `json:"requester,omitzero" help:"If it names an account, that must be the caller's."`
	TraceID        string          `json:"trace_id,omitzero" help:"The parent's, or that of the call's traceparent, or 32 new hex digits, if left out."`
	ThreadID       string          `json:"thread_id,omitzero" help:"The conversation that it belongs to."`
	CauseRef       string          `json:"cause_ref,omitzero" help:"The parent task. A child inherits its trace, and ends no later than its deadline."`
	Deadline       When            `json:"deadline,omitzero" help:"A time or a duration, at which the task is done as partial."`
	DedupKey       string          `json:"dedup_key,omitzero" help:"While a task with this key is unfinished, that one is returned and no second is run."`
	Priority       int             `json:"priority,omitzero" help:"Higher goes first (0)."`
	MaxAttempts    int             `json:"max_attempts,omitzero" help:"The attempts after which it is done as failed (3)."`
	NotBefore      When            `json:"not_before,omitzero" help:"A time or a duration, before which it is not handed out."`
	DependsOn      []string        `json:"depends_on,omitzero" help:"Tasks that must be done first. If one fails or is canceled, this one fails."`
	Needs          *Needs          `json:"needs,omitzero" help:"The labels and free resources that a worker's member must have."`
	Bidding        Duration        `json:"bidding,omitzero" help:"How long workers may bid for it (1ms to 1d). The lowest cost wins."`
}

func (in *SubmitTask) prepare() error {
	if in.Priority < math.MinInt32 || in.Priority > math.MaxInt32 {
		return ErrInvalid.Errorf("priority is %d: give %d to %d", in.Priority, math.MinInt32, math.MaxInt32)
	}
	return cmp.Or(
		CheckName("request_type", in.RequestType),
		checkPayload("request_payload", &in.RequestPayload),
		optionalName("request_id", in.RequestID),
		checkCount("format_version", &in.FormatVersion, 1, math.MaxInt32),
		optionalName("domain_id", in.DomainID),
		optionalName("requester.internal_user_id", in.Requester.InternalUserID),
		optionalName("requester.session_id", in.Requester.SessionID),
		optionalName("trace_id", in.TraceID),
		optionalName("thread_id", in.ThreadID),
		optionalName("cause_ref", in.CauseRef),
		optionalName("dedup_key", in.DedupKey),
		checkCount("max_attempts", &in.MaxAttempts, DefaultMaxAttempts, 1_000_000),
		checkNames("depends_on", &in.DependsOn, MaxPageItems),
		checkNeeds(&in.Needs),
		checkBidding(in.Bidding),
	)
}

// Submitted is the output of task.submit.
type Submitted struct {
	Task      Task     `json:"task" help:"The task."`
	Duplicate bool     `json:"duplicate" help:"The task was there already, by its request_id or its dedup_key."`
	Warnings  []string `json:"warnings" help:"What looks like a mistake, such as a type that nobody has ever claimed."`
}

// OneTask is the output of operations on one task.
type OneTask struct {
	Task Task `json:"task" help:"The task."`
}

// GetTask is the input of task.get.
type GetTask struct {
	RequestID string   `json:"request_id" help:"The task."`
	Wait      Duration `json:"wait,omitzero" help:"How long to wait until it is done, canceled or waiting, at most 5m. After that it is given as it is."`
	Stale     bool     `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *GetTask) prepare() error {
	return cmp.Or(CheckName("request_id", in.RequestID), checkWait("wait", in.Wait))
}

func (in *GetTask) waitField() *Duration { return &in.Wait }

// ListTasks is the input of task.list.
type ListTasks struct {
	State        TaskState    `json:"state,omitzero" help:"Only tasks in this state."`
	RequestType  string       `json:"request_type,omitzero" help:"Only tasks of this type."`
	ResultStatus ResultStatus `json:"result_status,omitzero" help:"Only tasks whose result has this status. With ok or partial, a page can be empty and have a next."`
	Tree         string       `json:"tree,omitzero" help:"Only the tasks that have the same root as this one, that root included. They come newest first."`
	NewestFirst  bool         `json:"newest_first,omitzero" help:"Begin with the task that was submitted last."`
	After        string       `json:"after,omitzero" help:"The next of the page before."`
	Limit        int          `json:"limit,omitzero" help:"The most items on the page (100, at most 1000)."`
	Stale        bool         `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *ListTasks) prepare() error {
	return cmp.Or(
		checkChoice("state", cmp.Or(in.State, TaskQueued), TaskQueued, TaskBidding, TaskClaimed, TaskWaiting, TaskDone, TaskCanceled),
		optionalName("request_type", in.RequestType),
		checkChoice("result_status", cmp.Or(in.ResultStatus, ResultOK), ResultOK, ResultPartial, ResultNeedsUser, ResultFailed),
		optionalName("tree", in.Tree),
		checkPage(in.After, &in.Limit),
	)
}

// CountTasks is the input of task.count.
type CountTasks struct {
	RequestType string `json:"request_type,omitzero" help:"Only this type."`
	After       string `json:"after,omitzero" help:"The next of the page before."`
	Limit       int    `json:"limit,omitzero" help:"The most items on the page (100, at most 1000)."`
	Stale       bool   `json:"stale,omitzero" help:"Answer from this node's copy, also without a quorum."`
}

func (in *CountTasks) prepare() error {
	return cmp.Or(optionalName("request_type", in.RequestType), checkPage(in.After, &in.Limit))
}

// TaskCounts counts the tasks of one type that the domain still keeps.
type TaskCounts struct {
	RequestType string `json:"request_type" help:"The type."`
	Queued      int64  `json:"queued" help:"Tasks that wait for a worker, a time or a dependency."`
	Bidding     int64  `json:"bidding" help:"Tasks that are open for bids."`
	Claimed     int64  `json:"claimed" help:"Tasks that a worker holds."`
	Waiting     int64  `json:"waiting" help:"Tasks that wait for an answer."`
	Done        int64  `json:"done" help:"Tasks with a result, the failed ones included."`
	Failed      int64  `json:"failed" help:"Done tasks whose result is failed."`
	Canceled    int64  `json:"canceled" help:"Canceled tasks."`
}

// CancelTask is the input of task.cancel. Only an admin cancels another's
// task. Cancelling twice is harmless; a task that is done gives conflict.
type CancelTask struct {
	RequestID string `json:"request_id" help:"The task."`
	Reason    string `json:"reason,omitzero" help:"Why."`
}

func (in *CancelTask) prepare() error {
	return cmp.Or(CheckName("request_id", in.RequestID), checkText("reason", in.Reason))
}

// RetryTask is the input of task.retry. The task starts again with all its
// attempts, and without a deadline that has passed. Only an admin retries
// another's task.
type RetryTask struct {
	RequestID string `json:"request_id" help:"The task."`
}

func (in *RetryTask) prepare() error { return CheckName("request_id", in.RequestID) }
